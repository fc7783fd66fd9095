// RUN: echo 1 2 3 4 5 6 | espalier run %s --target=native --check | xargs \
// RUN:   | FileCheck %s --match-full-lines
// CHECK: 6 12 5 2 1 2 1 4 5 4

memref.global "private" @counts : memref<2xi18> = dense<[10, 20]>

func.func @count() -> i18 {
  %one = arith.constant 1 : i18
  %counts = memref.get_global @counts : memref<2xi18>
  %old = affine.load %counts[0] : memref<2xi18>
  %new = arith.addi %old, %one : i18
  affine.store %new, %counts[0] : memref<2xi18>
  return %new : i18
}

func.func @main(%m: memref<2x3xi18>) -> memref<2x3xi18> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index

  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi18> into memref<6xi18>
  %tall = memref.expand_shape %flat [[0, 1]] output_shape [3, 2]
      : memref<6xi18> into memref<3x2xi18>
  %last = memref.load %tall[%c2, %c1] : memref<3x2xi18>
  dataflow.write %last : i18

  %first = func.call @count() : () -> i18
  %second = func.call @count() : () -> i18
  dataflow.write %second : i18

  %turned = memref.transpose %m (i, j) -> (j, i)
      : memref<2x3xi18> to memref<3x2xi18, strided<[1, 3]>>
  %middle = memref.load %turned[%c1, %c1] : memref<3x2xi18, strided<[1, 3]>>
  dataflow.write %middle : i18

  // Copies the first column over the last.
  %left = memref.subview %m[0, 0] [2, 1] [1, 1]
      : memref<2x3xi18> to memref<2xi18, strided<[3]>>
  %right = memref.subview %m[0, %c2] [2, 1] [1, 1]
      : memref<2x3xi18> to memref<2xi18, strided<[3], offset: ?>>
  %heap = memref.alloc(%c2) : memref<?xi18>
  %size = memref.dim %heap, %c0 : memref<?xi18>
  dataflow.write %size : index
  %column = memref.cast %heap : memref<?xi18> to memref<2xi18>
  memref.copy %left, %column : memref<2xi18, strided<[3]>> to memref<2xi18>
  memref.copy %column, %right : memref<2xi18> to memref<2xi18, strided<[3], offset: ?>>
  memref.dealloc %heap : memref<?xi18>
  return %m : memref<2x3xi18>
}

// RUN: espalier-opt %s --split-input-file --espalier-lower-to-words | FileCheck %s

// A narrow sum is extended only where its upper bits matter.
// CHECK-LABEL: func @main
//       CHECK:   %[[X:.*]] = dataflow.read : i18
//  CHECK-NEXT:   %[[SUM:.*]] = arith.addi %[[X]], %[[X]] : i18
//       CHECK:   %[[MASK:.*]] = arith.constant 255 : i18
//       CHECK:   %[[WIDE:.*]] = arith.andi %[[SUM]], %[[MASK]]
//  CHECK-NEXT:   dataflow.write %[[WIDE]] : i18
func.func @main() {
  %x = dataflow.read : i8
  %sum = arith.addi %x, %x : i8
  %wide = arith.extui %sum : i8 to i16
  dataflow.write %wide : i16
  return
}

// -----

// A product that is widened only to be shifted back needs no wide type.
// CHECK-LABEL: func @main
//       CHECK:   dataflow.mul_shift %{{.*}}, %{{.*}}, 15 : i18
//   CHECK-NOT:   i36
func.func @main() {
  %x = dataflow.read : i18
  %y = dataflow.read : i18
  %shift = arith.constant 15 : i36
  %wx = arith.extsi %x : i18 to i36
  %wy = arith.extsi %y : i18 to i36
  %product = arith.muli %wx, %wy : i36
  %scaled = arith.shrsi %product, %shift : i36
  %result = arith.trunci %scaled : i36 to i18
  dataflow.write %result : i18
  return
}

// -----

// Loops count from 0, and arrays are flat and static.
// CHECK-LABEL: func @main
//  CHECK-NEXT:   %[[ARRAY:.*]] = spatial.storage -> memref<6xi18>
//       CHECK:   scf.for unsigned %{{.*}} = %c0_i18 to %c2_i18 step %c1_i18
//       CHECK:     memref.store %{{.*}}, %[[ARRAY]][%{{.*}}] : memref<6xi18>
func.func @main() {
  %array = memref.alloca() : memref<2x3xi16>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c2 {
    %x = dataflow.read : i16
    memref.store %x, %array[%c0, %i] : memref<2x3xi16>
  }
  return
}

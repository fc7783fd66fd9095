// RUN: espalier-opt %s --canonicalize --cse | FileCheck %s

// Folding keeps what the user said about partitions.
// CHECK-LABEL: func @kept
//       CHECK:   %[[X:.*]] = spatial.at 1, %arg0 : i18
//       CHECK:   %[[PRODUCT:.*]] = arith.muli %[[X]], %arg1
//       CHECK:   spatial.on 2, %[[PRODUCT]] : i18
//       CHECK:   memref.store {{.*}} memref<4xi18, #spatial.partition<3>>
func.func @kept(%x: i18, %y: i18, %array: memref<4xi18, #spatial.partition<3>>) {
  %zero = arith.constant 0 : i18
  %first = arith.constant 0 : index
  %same = arith.addi %x, %zero : i18
  %x1 = spatial.at 1, %same : i18
  %product = arith.muli %x1, %y : i18
  %placed = spatial.on 2, %product : i18
  memref.store %placed, %array[%first] : memref<4xi18, #spatial.partition<3>>
  return
}

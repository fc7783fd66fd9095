// RUN: espalier-opt %s --espalier-use-ga144 --espalier-split-arrays -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 0 2 3 5 | espalier run %t.mlir --target=interpreter | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK: spatial.storage dense<[10, 11, 12]> {{.*}} memref<3xi18, #spatial.partition<4>>
// CHECK: spatial.storage dense<[13, 14, 15]> {{.*}} memref<3xi18>
// CHECK: scf.if
// OUT:      10
// OUT-NEXT: 12
// OUT-NEXT: 13
// OUT-NEXT: 15
!table = memref<6xi18, #spatial.distribution<ends = [3, 6], partitions = [4, -1]>>
func.func @main() {
  %table = spatial.storage dense<[10, 11, 12, 13, 14, 15]> : tensor<6xi18> -> !table
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %at = dataflow.read : index
    %x = memref.load %table[%at] : !table
    dataflow.write %x : i18
  }
  return
}

// RUN: espalier-opt %s --espalier-unroll-in-part=processors=1 | FileCheck %s
// DEFINE: %{run} = espalier run %s --target=toolkit --processors=1 --check
// The stores are apart, in place, just behind, just ahead, and over the scale.
// RUN: echo 0 40 20 90 | %{run}
// RUN: echo 5 5 20 90 | %{run}
// RUN: echo 5 4 20 90 | %{run}
// RUN: echo 5 6 20 90 | %{run}
// RUN: echo 5 12 20 90 | %{run}
// RUN: echo 0 40 20 43 | %{run}

// CHECK: arith.select
// CHECK: scf.for
// CHECK-NOT: memref.store
// CHECK-COUNT-8: arith.muli
// CHECK-COUNT-8: memref.store
memref.global "private" @words : memref<96xi64> = dense<3>
func.func @main(%from: index, %to: index, %n: index, %scale: index) -> memref<96xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %words = memref.get_global @words : memref<96xi64>
  scf.for %i = %c0 to %n step %c1 {
    %source = arith.addi %from, %i : index
    %target = arith.addi %to, %i : index
    %x = memref.load %words[%source] : memref<96xi64>
    %k = memref.load %words[%scale] : memref<96xi64>
    %y = arith.muli %x, %k : i64
    memref.store %y, %words[%target] : memref<96xi64>
  }
  return %words : memref<96xi64>
}

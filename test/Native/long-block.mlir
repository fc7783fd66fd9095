// RUN: espalier-opt %s --espalier-lower-entry --espalier-partial-evaluate=unroll-budget=10000 -o %t.mlir
// RUN: espalier-opt %t.mlir --espalier-lower-to-host --espalier-split-blocks | FileCheck %s
// RUN: echo 3 | espalier run %t.mlir --target=native --check
// RUN: echo 3 | espalier run %t.mlir --target=native --check -O0

// CHECK-COUNT-8: call @piece
func.func @main(%x: i64) -> (i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 2000 : index
  %r:2 = scf.for %i = %c0 to %steps step %c1 iter_args(%a = %x, %b = %x) -> (i64, i64) {
    %product = arith.muli %a, %x : i64
    %sum = arith.addi %product, %b : i64
    scf.yield %sum, %a : i64, i64
  }
  return %r#0, %r#1 : i64, i64
}

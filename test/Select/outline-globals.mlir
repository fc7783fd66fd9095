// RUN: espalier-opt %s --espalier-lower-entry --espalier-partial-evaluate --espalier-outline -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 3 0.5 | espalier run %s --target=interpreter > %t.expected
// RUN: echo 3 0.5 | espalier run %t.mlir --target=interpreter | diff - %t.expected

// A subroutine names a global, which so stays free to be in either bank.
// CHECK:     call @repeat
// CHECK-NOT: @repeat{{.*}}memref
// CHECK:     func private @repeat
// CHECK:     memref.get_global @table

memref.global "private" @table : memref<4096xf64> = dense<2.0>

func.func @main(%at: index, %x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %table = memref.get_global @table : memref<4096xf64>
  %r = scf.for %i = %c0 to %c64 step %c1 iter_args(%a = %x) -> f64 {
    %j = arith.addi %at, %i : index
    %old = memref.load %table[%j] : memref<4096xf64>
    %sum = arith.addf %old, %a : f64
    %root = math.sqrt %sum : f64
    %ratio = arith.divf %x, %root : f64
    %scaled = arith.mulf %ratio, %a : f64
    %new = arith.addf %scaled, %x : f64
    memref.store %new, %table[%j] : memref<4096xf64>
    scf.yield %new : f64
  }
  return %r : f64
}

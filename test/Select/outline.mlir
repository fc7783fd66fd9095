// RUN: espalier-opt %s --espalier-lower-entry --espalier-partial-evaluate -o %t.mlir
// RUN: espalier-opt %t.mlir --espalier-outline -o %t.outlined.mlir
// RUN: FileCheck %s < %t.outlined.mlir
// RUN: echo 0.25 0.5 | espalier run %s --target=interpreter > %t.expected
// RUN: echo 0.25 0.5 | espalier run %t.outlined.mlir --target=interpreter | diff - %t.expected
// RUN: espalier-opt %t.mlir --espalier-outline=max-operations=10000 | FileCheck %s --check-prefix=ROOM

// The copies differ in a constant, which becomes an argument.
// CHECK: func @main
// CHECK-COUNT-2: call @repeat
// CHECK: func private @repeat
// CHECK: arith.divf
// ROOM-NOT: call

func.func @main(%x: f64, %y: f64) -> (f64, f64) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c64 = arith.constant 64 : i32
  %one = arith.constant 1.0 : f64
  %r:2 = scf.for %i = %c0 to %c64 step %c1 iter_args(%a = %x, %b = %x) -> (f64, f64) : i32 {
    %k = arith.sitofp %i : i32 to f64
    %product = arith.mulf %a, %b : f64
    %sum = arith.addf %product, %k : f64
    %root = math.sqrt %sum : f64
    %more = arith.addf %root, %one : f64
    %ratio = arith.divf %y, %more : f64
    %scaled = arith.mulf %ratio, %a : f64
    %shifted = arith.addf %scaled, %y : f64
    %mixed = arith.addf %b, %ratio : f64
    scf.yield %shifted, %mixed : f64, f64
  }
  return %r#0, %r#1 : f64, f64
}

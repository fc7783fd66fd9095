// RUN: espalier-opt %s --espalier-partial-evaluate --split-input-file --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK-NOT: @square
// CHECK-NOT: @unused
// CHECK: func.func @main
// CHECK-NEXT: arith.muli %arg0, %arg0 : i8 loc("square.cll":2:3)
memref.global "private" @unused : memref<4xi8> = dense<1>
func.func private @square(%x: i8) -> i8 {
  %p = arith.muli %x, %x : i8 loc("square.cll":2:3)
  return %p : i8
}
func.func @main(%x: i8) -> i8 {
  %r = call @square(%x) : (i8) -> i8
  return %r : i8
}

// -----

// CHECK: func.func private @power
// CHECK: scf.if
// CHECK: call @power
func.func private @power(%x: i32, %n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  %r = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %m = arith.subi %n, %one : i32
    %rest = func.call @power(%x, %m) : (i32, i32) -> i32
    %p = arith.muli %rest, %x : i32
    scf.yield %p : i32
  }
  return %r : i32
}

// CHECK-LABEL: @static_depth
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.muli
// CHECK-NEXT: return
func.func @static_depth(%x: i32) -> i32 {
  %n = arith.constant 3 : i32
  %r = call @power(%x, %n) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @run_time_depth
// CHECK-NEXT: call @power(%arg0, %arg0)
// CHECK-NEXT: return
func.func @run_time_depth(%x: i32) -> i32 {
  %r = call @power(%x, %x) : (i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @too_deep
// CHECK: call @power(%c-1_i32, %c-1_i32)
func.func @too_deep() -> i32 {
  %n = arith.constant -1 : i32
  %r = call @power(%n, %n) : (i32, i32) -> i32
  return %r : i32
}

// -----

// A callee of several blocks stays, and finds the global up to date.
// CHECK: memref.global "private" constant @g : memref<i8> = dense<5>
// CHECK: func.func private @jumps
// CHECK: cf.br
// CHECK: func.func @main
// CHECK-NEXT: call @jumps
memref.global "private" @g : memref<i8> = dense<0>
func.func private @jumps() -> i8 {
  cf.br ^next
^next:
  %g = memref.get_global @g : memref<i8>
  %v = memref.load %g[] : memref<i8>
  return %v : i8
}
func.func @main() -> i8 {
  %c5 = arith.constant 5 : i8
  %g = memref.get_global @g : memref<i8>
  memref.store %c5, %g[] : memref<i8>
  %r = call @jumps() : () -> i8
  return %r : i8
}

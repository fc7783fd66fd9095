// RUN: espalier-opt %s --espalier-pack-vectors=bits=256 | FileCheck %s
// RUN: not espalier-opt %s --espalier-pack-vectors=bits=100 2>&1 | FileCheck %s --check-prefix=BITS
// BITS: error: the bits of a vector must be a power of two

// The loop carries the vector, and its spare lane needs no shuffle.
// CHECK-LABEL: func @state
// CHECK: scf.while {{.*}}: (index, vector<4xf64>) -> (index, vector<4xf64>)
// CHECK: ^bb0(%{{.*}}: index, %[[X:.*]]: vector<4xf64>):
// CHECK-NEXT: %[[ROOT:.*]] = math.sqrt %[[X]] : vector<4xf64>
// CHECK-NEXT: %[[K:.*]] = arith.constant dense<[1.{{0*}}e+00, 2.{{0*}}e+00, 3.{{0*}}e+00, 3.{{0*}}e+00]>
// CHECK-NEXT: %[[NEXT:.*]] = arith.addf %[[ROOT]], %[[K]] : vector<4xf64>
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield %{{.*}}, %[[NEXT]]
func.func @state(%n: index, %x: f64, %y: f64, %z: f64) -> (f64, f64, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y, %c = %z) -> (f64, f64, f64) {
    %ra = math.sqrt %a : f64
    %sa = arith.addf %ra, %one : f64
    %rb = math.sqrt %b : f64
    %sb = arith.addf %two, %rb : f64
    %rc = math.sqrt %c : f64
    %sc = arith.addf %rc, %three : f64
    scf.yield %sa, %sb, %sc : f64, f64, f64
  }
  return %r#0, %r#1, %r#2 : f64, f64, f64
}

// Ops that depend on each other, or that shuffles would outweigh, stay scalar.
// CHECK-LABEL: func @scalar
// CHECK-NOT: vector
func.func @scalar(%x: f64, %y: f64, %z: f64) -> (f64, f64, f64) {
  %a = math.sqrt %x : f64
  %b = math.sqrt %a : f64
  %c = arith.addf %x, %y : f64
  %d = arith.addf %y, %z : f64
  return %b, %c, %d : f64, f64, f64
}

// CHECK-LABEL: func @arrays
// CHECK: %[[X:.*]] = vector.load {{.*}} : memref<4xf32>, vector<2xf32>
// CHECK-NEXT: %[[Y:.*]] = math.sqrt %[[X]]
// CHECK-NEXT: vector.store %[[Y]]
func.func @arrays(%x: memref<2x2xf32> {llvm.noalias}, %y: memref<2xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0, %c1] : memref<2x2xf32>
  %aa = math.sqrt %a : f32
  memref.store %aa, %y[%c0] : memref<2xf32>
  %b = memref.load %x[%c1, %c0] : memref<2x2xf32>
  %bb = math.sqrt %b : f32
  memref.store %bb, %y[%c1] : memref<2xf32>
  return
}

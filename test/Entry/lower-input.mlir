// RUN: espalier-opt %s --espalier-lower-input --split-input-file --verify-diagnostics | FileCheck %s

// A loop keeps its tensor in one buffer.
// CHECK-LABEL: func @steps(%{{.*}}: memref<4xf64>
// CHECK-NOT: iter_args
// CHECK: arith.mulf %{{.*}} : f64
// CHECK-NOT: tensor
func.func @steps(%u: tensor<4xf64>, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %t = %c0 to %n step %c1 iter_args(%a = %u) -> tensor<4xf64> {
    %square = arith.mulf %a, %a : tensor<4xf64>
    scf.yield %square : tensor<4xf64>
  }
  %x = tensor.extract %r[%c0] : tensor<4xf64>
  return %x : f64
}

// -----

// A reduction keeps its order.
// CHECK-LABEL: func @sum(
// CHECK-SAME: %[[A:.*]]: f32, %[[B:.*]]: f32, %[[START:.*]]: f32) -> f32
// CHECK-NEXT: %[[FIRST:.*]] = arith.addf %[[START]], %[[A]]
// CHECK-NEXT: %[[SECOND:.*]] = arith.addf %[[FIRST]], %[[B]]
// CHECK-NEXT: return %[[SECOND]]
func.func @sum(%v: vector<2xf32>, %start: f32) -> f32 {
  %sum = vector.reduction <add>, %v, %start : vector<2xf32> into f32
  return %sum : f32
}

// -----

// CHECK-LABEL: func @imaginary(
// CHECK-SAME: %{{.*}}: memref<3xf64>, %[[IM:.*]]: memref<3xf64>, %[[I:.*]]: index)
// CHECK-NEXT: memref.load %[[IM]][%[[I]]]
func.func @imaginary(%a: memref<3xcomplex<f64>>, %i: index) -> f64 {
  %z = memref.load %a[%i] : memref<3xcomplex<f64>>
  %im = complex.im %z : complex<f64>
  return %im : f64
}

// -----

// CHECK-LABEL: func @halve(
// CHECK: scf.while
// CHECK: arith.shrui
// CHECK-NOT: cf.cond_br
func.func @halve(%x: index, %limit: index) -> index {
  %c1 = index.constant 1
  cf.br ^loop(%x : index)
^loop(%y: index):
  %half = index.shru %y, %c1
  %again = index.cmp ugt(%half, %limit)
  cf.cond_br %again, ^loop(%half : index), ^done
^done:
  return %half : index
}

// -----

func.func @unknown(%v: vector<2xi32>) -> vector<2xi32> {
  // expected-error @below {{failed to legalize operation 'llvm.intr.bswap'}}
  %swapped = llvm.intr.bswap(%v) : (vector<2xi32>) -> vector<2xi32>
  return %swapped : vector<2xi32>
}

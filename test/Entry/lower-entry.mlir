// RUN: espalier-opt %s --espalier-lower-entry --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @main() {
// CHECK-NEXT: %[[A:.*]] = dataflow.read : i18
// CHECK-NEXT: %[[B:.*]] = dataflow.read : f64
// CHECK-NEXT: dataflow.write %[[B]]
// CHECK-NEXT: dataflow.write %[[A]]
// CHECK-NEXT: return{{$}}
func.func @main(%a: i18 {test.note}, %b: f64) -> (f64, i18) {
  return %b, %a : f64, i18
}

// -----

// CHECK: memref.global "private" @input : memref<2x3xi16> = uninitialized
// CHECK: %[[ARRAY:.*]] = memref.get_global @input
// CHECK: scf.for %[[I:.*]] = {{.*}} to %c2
// CHECK-NEXT: scf.for %[[J:.*]] = {{.*}} to %c3
// CHECK-NEXT: %[[IN:.*]] = dataflow.read : i16
// CHECK-NEXT: memref.store %[[IN]], %[[ARRAY]][%[[I]], %[[J]]]
// CHECK: %[[OUT:.*]] = memref.load %[[ARRAY]]
// CHECK-NEXT: dataflow.write %[[OUT]]
func.func @main(%a: memref<2x3xi16>, %b: memref<i16>) -> memref<2x3xi16> {
  return %a : memref<2x3xi16>
}

// -----

// CHECK: func.func @main() {
// CHECK: call @[[COPY:main_[0-9]+]](
// CHECK: func.func private @[[COPY]](%{{.*}}: i8) -> i8
// CHECK-NEXT: call @[[COPY]](
func.func @main(%a: i8) -> i8 {
  %b = call @main(%a) : (i8) -> i8
  return %b : i8
}

// -----

// CHECK: memref.global "private" @table
// CHECK: func.func private @helper
// CHECK: func.func @main() {
// CHECK-NEXT: return
memref.global @table : memref<2xi8> = dense<1>
func.func @helper() { return }
func.func @main() { return }

// -----

// A dynamic dimension is a number before its array.
// CHECK: %[[SIZE:.*]] = dataflow.read : index
// CHECK: %[[ARRAY:.*]] = memref.alloc(%[[SIZE]]) : memref<2x?xf32>
// CHECK: dataflow.read : f32
// CHECK: %[[TENSOR:.*]] = bufferization.to_tensor %[[ARRAY]] restrict writable
// CHECK: dataflow.write %{{.*}} : index
// CHECK: tensor.extract %[[TENSOR]]
func.func @main(%a: tensor<2x?xf32>) -> tensor<2x?xf32> {
  return %a : tensor<2x?xf32>
}

// -----

// CHECK: module {
// CHECK-NEXT: }
module {}

// -----

// expected-error @below {{the program has no entry point; define a function @main}}
func.func @mian() { return }

// -----

// expected-error @below {{argument 0 of @main has type 'memref<*xi8>', which cannot be read}}
func.func @main(%a: memref<*xi8>) { return }

// -----

// expected-error @below {{result 0 of @main has type 'tensor<2xui8>', which cannot be written}}
func.func @main() -> tensor<2xui8> {
  %a = arith.constant dense<1> : tensor<2xui8>
  return %a : tensor<2xui8>
}

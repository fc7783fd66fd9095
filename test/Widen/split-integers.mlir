// RUN: espalier-opt %s --split-input-file --verify-diagnostics --espalier-split-integers | FileCheck %s

// A counter and extended bytes fit a word, and so does their stream.
// CHECK: module {
// CHECK-NEXT: func.func @main
// CHECK-NOT: i64
// CHECK: scf.for {{.*}} : i18 {
// CHECK-NOT: i64
// CHECK-COUNT-1: dataflow.write {{.*}} : i18
// CHECK-NOT: dataflow.write
// CHECK: return
func.func @main() {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c100 = arith.constant 100 : i64
  scf.for %i = %c0 to %c100 step %c1 : i64 {
    %byte = dataflow.read : i8
    %wide = arith.extui %byte : i8 to i64
    %product = arith.muli %wide, %i : i64
    dataflow.write %product : i64
  }
  return
}

// -----

// An array has as many parts as its elements need.
// CHECK: module attributes {dataflow.input_bits = 64 : i64, dataflow.output_bits = 32 : i64}
// CHECK-NEXT: func.func @main
// CHECK-NEXT: spatial.storage dense<[3, -5]>
// CHECK-NEXT: spatial.storage dense<[1, 65535]>
// CHECK-NEXT: spatial.storage dense<[1, -32768]>
// CHECK-NOT: spatial.storage
// CHECK-COUNT-4: dataflow.read : i18
// CHECK-COUNT-4: dataflow.write {{.*}} : i18
func.func @main() {
  %small = spatial.storage dense<[3, -5]> : tensor<2xi64> -> memref<2xi64>
  %large = spatial.storage dense<[65537, -2147418113]> : tensor<2xi64> -> memref<2xi64>
  %n = dataflow.read : i64
  %i = arith.index_cast %n : i64 to index
  %x = memref.load %small[%i] : memref<2xi64>
  %y = memref.load %large[%i] : memref<2xi64>
  dataflow.write %x : i64
  dataflow.write %y : i64
  return
}

// -----

// CHECK: func.func @main
// CHECK-NEXT: %[[DIVIDE:.*]] = spatial.subroutine
// CHECK-COUNT-2: spatial.call %[[DIVIDE]]
func.func @main() {
  %x = dataflow.read : i32
  %y = dataflow.read : i32
  %p = arith.divui %x, %y : i32
  %q = arith.divui %y, %p : i32
  dataflow.write %q : i32
  return
}

// -----

// CHECK: func.func @main
// CHECK: dataflow.mul_shift {{.*}}, 15 : i18
func.func @main() {
  %x = dataflow.read : i18
  %c15 = arith.constant 15 : i36
  %wide = arith.extsi %x : i18 to i36
  %square = arith.muli %wide, %wide : i36
  %scaled = arith.shrsi %square, %c15 : i36
  %y = arith.trunci %scaled : i36 to i18
  dataflow.write %y : i18
  return
}

// -----

func.func @main() {
  %x = dataflow.read : i32
  // expected-error @below {{the target has no floating point for 'f32'}}
  %y = arith.sitofp %x : i32 to f32
  dataflow.write %y : f32
  return
}

// -----

func.func @main() {
  // expected-error @below {{the target has integers of up to 4096 bits, but not 'i5000'}}
  %x = dataflow.read : i5000
  return
}

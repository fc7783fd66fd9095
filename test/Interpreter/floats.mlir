// The interpreter and native code give the same bits.
// RUN: echo 0.1 10 1e-20 0.1 | espalier run %s --target=native --check \
// RUN:   | FileCheck %s --match-full-lines

func.func @main(%a: f64, %b: f64, %tiny: f64, %single: f32) {
  %one = arith.constant 1.0 : f64
  %minus = arith.constant -2 : i32

  // A product is rounded before it is used, whatever its flags say.
  // CHECK: 0
  %product = arith.mulf %a, %b fastmath<fast> : f64
  %apart = arith.subf %product, %one fastmath<fast> : f64
  dataflow.write %apart : f64
  // CHECK-NEXT: 5.551115123125783e-17
  %negated = arith.negf %one : f64
  %fused = math.fma %a, %b, %negated : f64
  dataflow.write %fused : f64

  // CHECK-NEXT: 1e-20
  %expm1 = math.expm1 %tiny : f64
  dataflow.write %expm1 : f64
  // CHECK-NEXT: 3.1622776601683795
  %root = math.sqrt %b : f64
  dataflow.write %root : f64
  // CHECK-NEXT: 0.0099996666866{{.*}}
  %angle = math.atan2 %a, %b : f64
  dataflow.write %angle : f64
  // CHECK-NEXT: 0.01
  %power = math.fpowi %b, %minus : f64, i32
  dataflow.write %power : f64
  // CHECK-NEXT: 4
  %ceiling = math.ceil %root : f64
  dataflow.write %ceiling : f64
  // CHECK-NEXT: 1
  %clamped = math.clampf %b to [%a, %one] : f64
  dataflow.write %clamped : f64

  // CHECK-NEXT: nan
  // CHECK-NEXT: 1
  // CHECK-NEXT: 0.1
  %nan = arith.divf %apart, %apart : f64
  %unordered = arith.cmpf uno, %nan, %a : f64
  %number = arith.maxnumf %nan, %a : f64
  dataflow.write %nan : f64
  dataflow.write %unordered : i1
  dataflow.write %number : f64

  // CHECK-NEXT: 0.20000000298023224
  // CHECK-NEXT: 0.0999755859375
  %twice = arith.addf %single, %single : f32
  %half = arith.truncf %single : f32 to f16
  dataflow.write %twice : f32
  dataflow.write %half : f16

  // CHECK-NEXT: 3
  // CHECK-NEXT: 4294967294
  %whole = arith.fptosi %root : f64 to i8
  %unsigned = arith.uitofp %minus : i32 to f64
  dataflow.write %whole : i8
  dataflow.write %unsigned : f64
  return
}

// RUN: espalier-opt %s --split-input-file --verify-diagnostics | espalier-opt --split-input-file --canonicalize | FileCheck %s

// Input and output stay although nothing uses them.
// CHECK-LABEL: func @streams
//  CHECK-NEXT:   dataflow.read : i18
//  CHECK-NEXT:   %[[X:.*]] = dataflow.read : f64
//  CHECK-NEXT:   dataflow.write %[[X]] : f64
//  CHECK-NEXT:   dataflow.keep %[[X]] : f64
func.func @streams() {
  %unused = dataflow.read : i18
  %x = dataflow.read : f64
  dataflow.write %x : f64
  dataflow.keep %x : f64
  return
}

// -----

// The product is formed in full and rounded down: -3000000000 / 65536.
// CHECK-LABEL: func @fold
//  CHECK-NEXT:   arith.constant -45777 : i18
func.func @fold() -> i18 {
  %a = arith.constant -100000 : i18
  %b = arith.constant 30000 : i18
  %product = dataflow.mul_shift %a, %b, 16 : i18
  return %product : i18
}

// -----

func.func @shift(%a: i18) {
  // expected-error @+1 {{shifts by 19, but 'i18' has only 18 bits}}
  %product = dataflow.mul_shift %a, %a, 19 : i18
  return
}

// -----

func.func @grain(%a: i18) {
  %x = dataflow.grain -> i8 {
    // expected-error @+1 {{yields ('i18'), but its grain gives ('i8')}}
    dataflow.yield %a : i18
  }
  return
}

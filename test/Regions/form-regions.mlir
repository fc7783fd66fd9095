// RUN: espalier-opt %s --espalier-form-regions | FileCheck %s
// RUN: espalier-opt %s --espalier-form-regions=limit=1 | FileCheck %s --check-prefix=NONE

// NONE-NOT: dataflow.grain

// A value with two users ends a grain.
// CHECK-LABEL: func @shared
//  CHECK-NEXT:   %[[SHARED:.*]] = dataflow.grain
//  CHECK-NEXT:     arith.addf
//  CHECK-NEXT:     arith.mulf
//  CHECK-NEXT:     dataflow.yield
//       CHECK:   dataflow.grain
//  CHECK-NEXT:     arith.negf %[[SHARED]]
//  CHECK-NEXT:     arith.subf
//       CHECK:   return %[[SHARED]]
func.func @shared(%x: f64, %y: f64) -> (f64, f64) {
  %sum = arith.addf %x, %y : f64
  %square = arith.mulf %sum, %sum : f64
  %negated = arith.negf %square : f64
  %rest = arith.subf %negated, %y : f64
  return %square, %rest : f64, f64
}

// CHECK-LABEL: func @effects
//  CHECK-NEXT:   dataflow.read
//  CHECK-NEXT:   arith.addi
//  CHECK-NEXT:   dataflow.write
func.func @effects() {
  %x = dataflow.read : i18
  %twice = arith.addi %x, %x : i18
  dataflow.write %twice : i18
  return
}

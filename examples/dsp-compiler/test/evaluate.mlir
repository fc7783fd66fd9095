// RUN: dsp-opt '%s' --espalier-partial-evaluate | FileCheck '%s'

// CHECK-LABEL: func @known_exponent
// CHECK-SAME:  (%[[X:.*]]: i32)
// CHECK-NEXT:  %[[SQUARE:.*]] = arith.muli %[[X]], %[[X]]
// CHECK-NEXT:  %[[FOURTH:.*]] = arith.muli %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT:  %[[FIFTH:.*]] = arith.muli %[[FOURTH]], %[[X]]
// CHECK-NEXT:  return %[[FIFTH]]
func.func @known_exponent(%x: i32) -> i32 {
  %square = arith.constant 25 : i32
  %five = dsp.root %square
  %y = dsp.power %x, %five
  return %y : i32
}

// CHECK-LABEL: func @unknown_exponent
// CHECK:       dsp.power
func.func @unknown_exponent(%x: i32, %n: i32) -> i32 {
  %y = dsp.power %x, %n
  return %y : i32
}

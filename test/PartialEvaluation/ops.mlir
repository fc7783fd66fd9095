// RUN: espalier-opt %s --espalier-partial-evaluate | FileCheck %s

// CHECK-LABEL: @folds
// CHECK-SAME: (%[[X:.*]]: i18)
// CHECK-NEXT: %[[C:.*]] = arith.constant -131072 : i18
// CHECK-NEXT: return %[[C]], %[[X]]
func.func @folds(%x: i18) -> (i18, i18) {
  %one = arith.constant 1 : i18
  %max = arith.constant 131071 : i18
  %wrapped = arith.addi %max, %one : i18
  %same = arith.muli %one, %x : i18
  return %wrapped, %same : i18, i18
}

// CHECK-LABEL: @reassociates
// CHECK-NEXT: %[[C:.*]] = arith.constant 2 : i8
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg0, %[[C]]
// CHECK-NEXT: return %[[SUM]]
func.func @reassociates(%x: i8) -> i8 {
  %c3 = arith.constant 3 : i8
  %c5 = arith.constant 5 : i8
  %a = arith.addi %c5, %x : i8
  %b = arith.subi %a, %c3 : i8
  return %b : i8
}

// CHECK-LABEL: @floats_stay_exact
// CHECK-COUNT-2: arith.addf
// CHECK: arith.mulf
func.func @floats_stay_exact(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %a = arith.addf %x, %one : f64
  %b = arith.addf %a, %one : f64
  %c = arith.mulf %b, %zero : f64
  return %c : f64
}

// CHECK-LABEL: @condition_as_number
// CHECK-NEXT: %[[NOT:.*]] = arith.cmpi sge, %arg0, %arg1
// CHECK-NEXT: return %[[NOT]]
func.func @condition_as_number(%x: i8, %y: i8) -> i1 {
  %zero = arith.constant 0 : i8
  %less = arith.cmpi slt, %x, %y : i8
  %number = arith.extui %less : i1 to i8
  %not = arith.cmpi eq, %number, %zero : i8
  return %not : i1
}

// CHECK-LABEL: @reuses_equal_ops
// CHECK-NEXT: %[[P:.*]] = arith.muli
// CHECK-NEXT: return %[[P]], %[[P]]
func.func @reuses_equal_ops(%x: i8, %y: i8) -> (i8, i8) {
  %a = arith.muli %x, %y : i8
  %b = arith.muli %x, %y : i8
  return %a, %b : i8, i8
}

// CHECK-LABEL: @trap_stays_guarded
// CHECK: scf.if
// CHECK-NEXT: arith.divsi %c1_i8, %c0_i8
func.func @trap_stays_guarded(%c: i1) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r = scf.if %c -> i8 {
    %q = arith.divsi %one, %zero : i8
    scf.yield %q : i8
  } else {
    scf.yield %one : i8
  }
  return %r : i8
}

// CHECK-LABEL: @annotations
// CHECK-NEXT: %[[C:.*]] = arith.constant 3
// CHECK-NEXT: %[[AT:.*]] = spatial.at 1, %arg0
// CHECK-NEXT: %[[P:.*]] = arith.muli %[[AT]], %[[C]]
// CHECK-NEXT: %[[ON:.*]] = spatial.on 2, %[[P]]
// CHECK-NEXT: return %[[ON]], %[[AT]]
func.func @annotations(%x: i18) -> (i18, i18) {
  %c3 = arith.constant 3 : i18
  %k = spatial.at 1, %c3 : i18
  %a = spatial.at 1, %x : i18
  %b = spatial.at 1, %x : i18
  %c = spatial.at 1, %b : i18
  %p = arith.muli %a, %k : i18
  %on = spatial.on 2, %p : i18
  return %on, %c : i18, i18
}

// Equal ops that are asked to run in different partitions stay apart.
// CHECK-LABEL: @computed_twice
// CHECK-NEXT: %[[FIRST:.*]] = arith.muli
// CHECK-NEXT: spatial.on 1, %[[FIRST]]
// CHECK-NEXT: %[[SECOND:.*]] = arith.muli
// CHECK-NEXT: spatial.on 2, %[[SECOND]]
func.func @computed_twice(%x: i18) -> (i18, i18) {
  %a = arith.muli %x, %x : i18
  %first = spatial.on 1, %a : i18
  %b = arith.muli %x, %x : i18
  %second = spatial.on 2, %b : i18
  return %first, %second : i18, i18
}

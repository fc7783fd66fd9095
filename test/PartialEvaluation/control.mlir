// RUN: espalier-opt %s --espalier-partial-evaluate=unroll-budget=0 | FileCheck %s --check-prefixes=CHECK,SMALL
// RUN: espalier-opt %s --espalier-partial-evaluate=unroll-budget=100 | FileCheck %s --check-prefixes=CHECK,LARGE
// RUN: espalier-opt %s --espalier-partial-evaluate=work-budget=0 | FileCheck %s --check-prefix=IDLE

// CHECK-LABEL: @merges_cells
// CHECK-NOT: memref
// CHECK: %[[R:.*]] = scf.if %arg0 -> (i8) {
// CHECK-NEXT: %[[IN:.*]] = dataflow.read
// CHECK-NEXT: scf.yield %[[IN]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %c7_i8
// CHECK: return %[[R]]
func.func @merges_cells(%c: i1) -> i8 {
  %c7 = arith.constant 7 : i8
  %v = memref.alloca() : memref<i8>
  memref.store %c7, %v[] : memref<i8>
  scf.if %c {
    scf.if %c {
      %in = dataflow.read : i8
      memref.store %in, %v[] : memref<i8>
    }
  }
  %r = memref.load %v[] : memref<i8>
  return %r : i8
}

// CHECK-LABEL: @switch
// CHECK: %[[IS:.*]] = arith.cmpi eq, %arg0, %c4
// CHECK-NEXT: %[[R:.*]] = arith.select %[[IS]], %arg1, %arg2
// CHECK-NEXT: return %[[R]]
func.func @switch(%i: index, %x: i8, %y: i8) -> i8 {
  %r = scf.index_switch %i -> i8
  case 4 { scf.yield %x : i8 }
  default { scf.yield %y : i8 }
  return %r : i8
}

// CHECK-LABEL: @static_loop
// CHECK-NEXT: arith.constant 4950 : index
// CHECK-NEXT: return
// IDLE-LABEL: @static_loop
// IDLE: scf.for
func.func @static_loop() -> index {
  %zero = arith.constant 0 : index
  %r = affine.for %i = 0 to 100 iter_args(%sum = %zero) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %r : index
}

// CHECK-LABEL: @by_budget
// SMALL: scf.for
// LARGE-NOT: scf.for
// LARGE-COUNT-10: dataflow.write
func.func @by_budget() {
  affine.for %i = 0 to 10 {
    dataflow.write %i : index
  }
  return
}

// CHECK-LABEL: @no_larger_unrolled
// CHECK-NOT: scf.for
// CHECK-COUNT-2: dataflow.write
func.func @no_larger_unrolled() {
  affine.for %i = 0 to 2 {
    dataflow.write %i : index
  }
  return
}

// CHECK-LABEL: @unsigned_range
// CHECK-NEXT: arith.constant -56 : i8
// CHECK-NEXT: return
func.func @unsigned_range() -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %end = arith.constant 200 : i8
  %r = scf.for unsigned %i = %zero to %end step %one iter_args(%n = %zero) -> i8 : i8 {
    %next = arith.addi %n, %one : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// A value that never changes is not carried, and nor is one that is dead.
// CHECK-LABEL: @carries_what_changes
// CHECK: scf.for {{.*}} iter_args(%[[P:[a-z0-9]+]] = %c3) -> (index)
// CHECK-NEXT: %[[NEXT:.*]] = arith.muli %[[P]], %c3
// CHECK-NEXT: scf.yield %[[NEXT]]
func.func @carries_what_changes(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.for %i = %c1 to %n step %c1
      iter_args(%p = %c3, %fixed = %c3, %dead = %c1) -> (index, index, index) {
    %next = arith.muli %p, %fixed : index
    %same = arith.muli %fixed, %c1 : index
    %more = arith.addi %dead, %i : index
    scf.yield %next, %same, %more : index, index, index
  }
  return %r#0 : index
}

// CHECK-LABEL: @billion
// CHECK: scf.for {{.*}} to %c1000000000
func.func @billion() -> index {
  %zero = arith.constant 0 : index
  %r = affine.for %i = 0 to 1000000000 iter_args(%sum = %zero) -> index {
    %next = arith.xori %sum, %i : index
    affine.yield %next : index
  }
  return %r : index
}

// CHECK-LABEL: @static_while
// CHECK-NEXT: arith.constant 128
// CHECK-NEXT: return
func.func @static_while() -> i16 {
  %one = arith.constant 1 : i16
  %limit = arith.constant 100 : i16
  %r = scf.while (%x = %one) : (i16) -> i16 {
    %again = arith.cmpi slt, %x, %limit : i16
    scf.condition(%again) %x : i16
  } do {
  ^bb0(%x: i16):
    %next = arith.addi %x, %x : i16
    scf.yield %next : i16
  }
  return %r : i16
}

// CHECK-LABEL: @endless
// CHECK: scf.while : () -> ()
// CHECK-NEXT: scf.condition(%true)
func.func @endless() {
  %true = arith.constant true
  %one = arith.constant 1 : i64
  %r = scf.while (%x = %one) : (i64) -> i64 {
    scf.condition(%true) %x : i64
  } do {
  ^bb0(%x: i64):
    %next = arith.addi %x, %one : i64
    scf.yield %next : i64
  }
  return
}

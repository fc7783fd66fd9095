// DEFINE: %{run} = espalier run %s --target=toolkit
// RUN: echo 2000 | %{run} --processors=1 | FileCheck %s
// RUN: echo 2000 | %{run} | FileCheck %s
// RUN: echo 100000 | not %{run} 2>&1 | FileCheck %s --check-prefix=DEEP

// Each level keeps a number and an array across its call.
// CHECK: 2001000
// CHECK-NEXT: 1
// DEEP: recursion.mlir:{{.*}} error: out of memory
func.func private @sum(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %done = arith.cmpi eq, %n, %c0 : i64
  %r = scf.if %done -> i64 {
    scf.yield %c0 : i64
  } else {
    %bit = arith.andi %n, %c1 : i64
    %i = arith.index_cast %bit : i64 to index
    %own = memref.alloca() : memref<2xi64>
    memref.store %n, %own[%i] : memref<2xi64>
    %m = arith.subi %n, %c1 : i64
    %rest = func.call @sum(%m) : (i64) -> i64
    %kept = memref.load %own[%i] : memref<2xi64>
    %sum = arith.addi %rest, %kept : i64
    scf.yield %sum : i64
  }
  return %r : i64
}

func.func private @alternate(%n: i64, %even: i1) -> i1 {
  %c0 = arith.constant 0 : i64
  %done = arith.cmpi eq, %n, %c0 : i64
  cf.cond_br %done, ^stop, ^deeper
^stop:
  return %even : i1
^deeper:
  %r = call @flip(%n, %even) : (i64, i1) -> i1
  return %r : i1
}

func.func private @flip(%n: i64, %even: i1) -> i1 {
  %c1 = arith.constant 1 : i64
  %m = arith.subi %n, %c1 : i64
  %r = call @alternate(%m, %even) : (i64, i1) -> i1
  %flipped = arith.xori %r, %even : i1
  return %flipped : i1
}

func.func @main(%n: i64) -> (i64, i1) {
  %true = arith.constant true
  %sum = call @sum(%n) : (i64) -> i64
  %even = call @alternate(%n, %true) : (i64, i1) -> i1
  return %sum, %even : i64, i1
}

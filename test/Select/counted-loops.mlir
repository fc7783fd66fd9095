// RUN: espalier-opt %s --espalier-unroll-in-part | FileCheck %s
// DEFINE: %{run} = espalier run %s --target=toolkit
// RUN: echo 100 100 | %{run} | FileCheck %s --check-prefix=SUM
// RUN: echo 0 -1 | %{run} | FileCheck %s --check-prefix=NONE
// RUN: echo 100 99 | not %{run} 2>&1 | FileCheck %s --check-prefix=FAILS

// The test of a counter leaves the groups, and the loop itself finishes.
// CHECK: cf.assert
// CHECK: scf.for
// CHECK-NOT: cf.assert
// CHECK: scf.while
// SUM: {{^}}338350{{$}}
// NONE: {{^}}0{{$}}
// FAILS: error: too far
func.func @main(%n: i64, %limit: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %r:2 = scf.while (%k = %n, %sum = %c0) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %k, %c0 : i64
    scf.condition(%more) %sum, %k : i64, i64
  } do {
  ^bb0(%sum: i64, %k: i64):
    %next = arith.subi %k, %c1 : i64
    %near = arith.cmpi ult, %next, %limit : i64
    cf.assert %near, "too far"
    %square = arith.muli %k, %k : i64
    %grown = arith.addi %sum, %square : i64
    scf.yield %next, %grown : i64, i64
  }
  return %r#0 : i64
}

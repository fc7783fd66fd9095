// RUN: espalier-opt %s --espalier-fuse-loops -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 5 100 | espalier run %t.mlir --target=interpreter | FileCheck %s --check-prefix=OUT
// RUN: echo 5 100 | espalier run %s --target=toolkit | FileCheck %s --check-prefix=OUT

// The first two loops are independent; the third starts from a result.
// CHECK: %[[BOTH:.+]]:4 = scf.while
// CHECK: arith.ori
// CHECK: %[[SUM:.+]] = arith.addi %[[BOTH]]#0
// CHECK: scf.while (%{{.+}} = %[[SUM]])
// CHECK-NOT: scf.while

// They end after 3, 0 and 0 doublings.
// OUT: {{^}}40
// OUT-NEXT: 100
// OUT-NEXT: 45

func.func @main(%x: i64, %y: i64) -> (i64, i64, i64) {
  %limit = arith.constant 33 : i64
  %a = scf.while (%v = %x) : (i64) -> i64 {
    %small = arith.cmpi slt, %v, %limit : i64
    scf.condition(%small) %v : i64
  } do {
  ^bb0(%v: i64):
    %twice = arith.addi %v, %v : i64
    scf.yield %twice : i64
  }
  %sum = arith.addi %a, %x : i64
  %b = scf.while (%v = %y) : (i64) -> i64 {
    %small = arith.cmpi slt, %v, %limit : i64
    scf.condition(%small) %v : i64
  } do {
  ^bb0(%v: i64):
    %twice = arith.addi %v, %v : i64
    scf.yield %twice : i64
  }
  %c = scf.while (%v = %sum) : (i64) -> i64 {
    %small = arith.cmpi slt, %v, %limit : i64
    scf.condition(%small) %v : i64
  } do {
  ^bb0(%v: i64):
    %twice = arith.addi %v, %v : i64
    scf.yield %twice : i64
  }
  return %a, %b, %c : i64, i64, i64
}

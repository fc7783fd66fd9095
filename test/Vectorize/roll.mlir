// RUN: espalier-opt %s --espalier-roll-loops=least-ops=8 -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 3 5 | espalier run %s --target=interpreter > %t.expected
// RUN: echo 3 5 | espalier run %t.mlir --target=interpreter | diff - %t.expected

// Each step takes the last two results, and a constant of its own.
// CHECK: %[[LOOP:.*]]:2 = scf.for %[[I:.*]] = {{.*}} iter_args(%[[LAST:.*]] = %{{.*}}, %[[BEFORE:.*]] = %{{.*}})
// CHECK: %[[K:.*]] = memref.load %{{.*}}[%[[I]]] : memref<4xi32>
// CHECK-NEXT: %[[P:.*]] = arith.muli %[[LAST]], %[[K]]
// CHECK-NEXT: %[[S:.*]] = arith.subi %[[P]], %[[BEFORE]]
// CHECK-NEXT: scf.yield %[[S]], %[[LAST]]
// CHECK: return %[[LOOP]]#1, %[[LOOP]]#0
// CHECK: memref.global "private" constant @table : memref<4xi32> = dense<[2, 3, 5, 7]>
func.func @main(%x: i32, %y: i32) -> (i32, i32) {
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %c7 = arith.constant 7 : i32
  %s0 = arith.xori %x, %y : i32
  %p1 = arith.addi %x, %y : i32
  %s1 = arith.addi %p1, %x : i32
  %p2 = arith.muli %s1, %c2 : i32
  %s2 = arith.subi %p2, %s0 : i32
  %p3 = arith.muli %s2, %c3 : i32
  %s3 = arith.subi %p3, %s1 : i32
  %p4 = arith.muli %s3, %c5 : i32
  %s4 = arith.subi %p4, %s2 : i32
  %p5 = arith.muli %s4, %c7 : i32
  %s5 = arith.subi %p5, %s3 : i32
  return %s4, %s5 : i32, i32
}

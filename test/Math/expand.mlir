// RUN: espalier-opt %s --espalier-expand-math | FileCheck %s
// RUN: espalier-opt %s --espalier-expand-math -o %t.inlined.mlir
// RUN: espalier-opt %s --espalier-expand-math=inline-budget=0 -o %t.called.mlir
// RUN: FileCheck %s --check-prefix=CALLED < %t.called.mlir
// RUN: echo 1e22 0.5 2.5 -3 > %t.in
// RUN: espalier run %t.inlined.mlir --target=interpreter --input=%t.in > %t.out
// RUN: espalier run %t.called.mlir --target=interpreter --input=%t.in | diff %t.out -
// RUN: FileCheck %s --check-prefix=OUT --match-full-lines < %t.out

// Independent angles share a branch; one that depends on them gets the next.
// CHECK-LABEL: func.func @main
// CHECK:       :6 = scf.if
// CHECK:       :3 = scf.if
// CHECK-NOT:   scf.if
// CHECK:       func.func private @espalier.reduce

// CALLED-COUNT-2: call @espalier.sin
// CALLED:         func.func private @espalier.sin

// OUT:      -0.852200849767188{{.*}}
// OUT-NEXT: -0.75273110821802{{.*}}
// OUT-NEXT: 0.479425538604203{{.*}}
// OUT-NEXT: 0.877582561890372{{.*}}
// OUT-NEXT: 12.1824941{{.*}}
// OUT-NEXT: 8
// OUT-NEXT: 0.03125
// OUT-NEXT: 0
// OUT-NEXT: 81
// OUT-NEXT: -8.673617379884035e-19
// OUT-NEXT: 1
func.func @main(%far: f64, %x: f64, %narrow: f32, %n: i32)
    -> (f64, f64, f64, f64, f32, f64, f64, i32, i32, f64, i1) {
  %a = math.sin %far : f64
  %b = math.sin %a : f64
  %s, %c = math.sincos %x : f64
  %e = math.exp %narrow : f32
  %four = arith.constant 4 : i32
  %five = arith.constant 5 : i32
  %p = math.fpowi %x, %n : f64, i32
  %q = math.fpowi %x, %five : f64, i32
  %i = math.ipowi %four, %n : i32
  %j = math.ipowi %n, %four : i32
  %above = arith.constant 0x3FF0000000400000 : f64
  %below = arith.constant 0x3FEFFFFFFF800000 : f64
  %minus_one = arith.constant -1.0 : f64
  %f = math.fma %above, %below, %minus_one : f64
  %normal = math.isnormal %narrow : f32
  return %a, %b, %s, %c, %e, %p, %q, %i, %j, %f, %normal
      : f64, f64, f64, f64, f32, f64, f64, i32, i32, f64, i1
}

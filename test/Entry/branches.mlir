// DEFINE: %{run} = echo 9 1 1 2 3 0.5 0.25 | espalier run %s --check
// RUN: %{run} --target=native | tr '\n' ' ' | FileCheck %s
// RUN: %{run} --target=toolkit --processors=1

// The loop has two entries and two exits, and carries a tensor.
// CHECK: 409113 10 1534 49206 1.59746{{[0-9]*}} 0.40790

func.func @main(%n: i32, %c: i1, %t: tensor<3xf64>, %z: complex<f32>) -> (i32, tensor<3xf64>, complex<f32>, complex<f32>, complex<f32>) {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %e = complex.exp %z : complex<f32>
  %l = complex.log %z : complex<f32>
  %pw = complex.pow %z, %l : complex<f32>
  cf.cond_br %c, ^a(%n, %zero, %t : i32, i32, tensor<3xf64>), ^b(%n, %one, %t : i32, i32, tensor<3xf64>)
^a(%x: i32, %s: i32, %u: tensor<3xf64>):
  %x1 = arith.subi %x, %one : i32
  %s1 = arith.addi %s, %x : i32
  %u1 = arith.addf %u, %t : tensor<3xf64>
  %d = arith.cmpi sle, %x1, %zero : i32
  cf.cond_br %d, ^out(%s1, %u1 : i32, tensor<3xf64>), ^b(%x1, %s1, %u1 : i32, i32, tensor<3xf64>)
^b(%y: i32, %r: i32, %w: tensor<3xf64>):
  %r1 = arith.muli %r, %y : i32
  %w1 = arith.mulf %w, %t : tensor<3xf64>
  %q = arith.cmpi eq, %r1, %n : i32
  cf.cond_br %q, ^early, ^a(%y, %r1, %w1 : i32, i32, tensor<3xf64>)
^early:
  return %n, %t, %z, %z, %z : i32, tensor<3xf64>, complex<f32>, complex<f32>, complex<f32>
^out(%o: i32, %ot: tensor<3xf64>):
  return %o, %ot, %e, %l, %pw : i32, tensor<3xf64>, complex<f32>, complex<f32>, complex<f32>
}

// DEFINE: %{run} = echo 3000 1 2 3 4 5 6 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 | espalier run %s --check
// RUN: %{run} --target=native | tr '\n' ' ' | FileCheck %s
// RUN: %{run} --target=toolkit --processors=1

// CHECK: 4.5 9 6.5 4.5 3 1.5 3.5 7 10.5 7.5 5 2.5 3 2 1 -5 -4 0 0 -9 -8 0 0 -13 -29 -18 -19 -37
// CHECK-SAME: 4.5 9 6.5 4.5 3 1.5 1 2 3 4 5 6 1 -13 -21 -103 1 2 5 6 3 4 7 8 9 10 13 14 11 12 15 16 1 5 9 13 2 6
// CHECK-SAME: 10 14 3 7 11 15 4 8 12 16 1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 16

func.func @main(%n: index, %u: tensor<6xf64>, %img: tensor<4x4xf64>) -> (tensor<6xf64>, tensor<6xf64>, tensor<4x4xf64>, tensor<12xf64>, tensor<4xf64>, tensor<2x2x2x2xf64>, tensor<4x4xf64>, tensor<2x8xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f64
  %h = arith.constant dense<0.5> : tensor<6xf64>
  %r:2 = scf.for %t = %c0 to %n step %c1 iter_args(%a = %u, %b = %h) -> (tensor<6xf64>, tensor<6xf64>) {
    %p = tensor.pad %a low[1] high[1] { ^bb0(%i: index): tensor.yield %z : f64 } : tensor<6xf64> to tensor<8xf64>
    %l = tensor.extract_slice %p[0][6][1] : tensor<8xf64> to tensor<6xf64>
    %rr = tensor.extract_slice %p[2][6][1] : tensor<8xf64> to tensor<6xf64>
    %s = arith.addf %l, %rr : tensor<6xf64>
    %d = arith.subf %s, %b : tensor<6xf64>
    scf.yield %d, %a : tensor<6xf64>, tensor<6xf64>
  }
  %pp = tensor.pad %img low[1,1] high[1,1] { ^bb0(%i: index, %j: index): tensor.yield %z : f64 } : tensor<4x4xf64> to tensor<6x6xf64>
  %k = arith.constant dense<[[0.,1.,0.],[1.,-4.,1.],[0.,1.,0.]]> : tensor<3x3xf64>
  %o = tensor.splat %z : tensor<4x4xf64>
  %c = linalg.conv_2d ins(%pp, %k : tensor<6x6xf64>, tensor<3x3xf64>) outs(%o : tensor<4x4xf64>) -> tensor<4x4xf64>
  %cc = tensor.concat dim(0) %r#0, %u : (tensor<6xf64>, tensor<6xf64>) -> tensor<12xf64>
  %o4 = tensor.splat %z : tensor<4xf64>
  %red = linalg.reduce { arith.addf } ins(%c : tensor<4x4xf64>) outs(%o4 : tensor<4xf64>) dimensions = [1]
  %e = tensor.empty() : tensor<2x2x2x2xf64>
  %pk = linalg.pack %img inner_dims_pos = [0,1] inner_tiles = [2,2] into %e : tensor<4x4xf64> -> tensor<2x2x2x2xf64>
  %tr = linalg.transpose ins(%img : tensor<4x4xf64>) outs(%o : tensor<4x4xf64>) permutation = [1,0]
  %sh = arith.constant dense<[2,8]> : tensor<2xindex>
  %rs = tensor.reshape %tr(%sh) : (tensor<4x4xf64>, tensor<2xindex>) -> tensor<2x8xf64>
  return %r#0, %r#1, %c, %cc, %red, %pk, %tr, %rs : tensor<6xf64>, tensor<6xf64>, tensor<4x4xf64>, tensor<12xf64>, tensor<4xf64>, tensor<2x2x2x2xf64>, tensor<4x4xf64>, tensor<2x8xf64>
}

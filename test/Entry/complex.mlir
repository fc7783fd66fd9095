// DEFINE: %{run} = echo 1 2 3 4 5 6 7 8 0.5 -1.5 2 | espalier run %s --check
// RUN: %{run} --target=native | tr '\n' ' ' | FileCheck %s
// RUN: %{run} --target=toolkit --processors=1

// CHECK: 5 -1 2 10.5 13 -1 4 24.5 -13.9 7.299999999999999 15.70031846810758 0 7 0.9487672180539288
// CHECK-SAME: 3.8470975077392815

func.func @main(%a: tensor<2x2xcomplex<f64>>, %w: complex<f64>, %k: i32) -> (tensor<2x2xcomplex<f64>>, complex<f64>, f64, i1, i32, complex<f64>) {
  %t = arith.constant dense<[[(1.0,0.0),(0.0,1.0)],[(0.0,-1.0),(2.0,0.5)]]> : tensor<2x2xcomplex<f64>>
  %z = complex.constant [0.0, 0.0] : complex<f64>
  %e = tensor.empty() : tensor<2x2xcomplex<f64>>
  %o = linalg.fill ins(%z : complex<f64>) outs(%e : tensor<2x2xcomplex<f64>>) -> tensor<2x2xcomplex<f64>>
  %m = linalg.matmul ins(%a, %t : tensor<2x2xcomplex<f64>>, tensor<2x2xcomplex<f64>>) outs(%o : tensor<2x2xcomplex<f64>>) -> tensor<2x2xcomplex<f64>>
  %c1 = arith.constant 1 : index
  %x = tensor.extract %m[%c1,%c1] : tensor<2x2xcomplex<f64>>
  %d = complex.div %x, %w : complex<f64>
  %ab = complex.abs %d : complex<f64>
  %eq = complex.eq %d, %w : complex<f64>
  %sq = complex.sqrt %d : complex<f64>
  %c7 = arith.constant 7 : i32
  cf.switch %k : i32, [default: ^d(%k : i32), 1: ^a, 2: ^d(%c7 : i32)]
^a:
  %kk = arith.muli %k, %c7 : i32
  cf.br ^d(%kk : i32)
^d(%r: i32):
  return %m, %d, %ab, %eq, %r, %sq : tensor<2x2xcomplex<f64>>, complex<f64>, f64, i1, i32, complex<f64>
}

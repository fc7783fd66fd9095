// Counts the steps in which each of four points escapes, up to a limit.
func.func private @escape(%c: complex<f64>, %limit: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %four = arith.constant 4.0 : f64
  cf.br ^test(%c, %c0 : complex<f64>, i32)
^test(%z: complex<f64>, %steps: i32):
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %re2 = arith.mulf %re, %re : f64
  %im2 = arith.mulf %im, %im : f64
  %norm = arith.addf %re2, %im2 : f64
  %far = arith.cmpf ogt, %norm, %four : f64
  cf.cond_br %far, ^done, ^count
^count:
  %more = arith.cmpi slt, %steps, %limit : i32
  cf.cond_br %more, ^step, ^done
^step:
  %square = complex.mul %z, %z : complex<f64>
  %next = complex.add %square, %c : complex<f64>
  %counted = arith.addi %steps, %c1 : i32
  cf.br ^test(%next, %counted : complex<f64>, i32)
^done:
  return %steps : i32
}

func.func @main(%limit: i32, %points: tensor<4xcomplex<f64>>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %counts = linalg.map ins(%points : tensor<4xcomplex<f64>>) outs(%empty : tensor<4xi32>)
    (%c: complex<f64>, %unused: i32) {
      %steps = func.call @escape(%c, %limit) : (complex<f64>, i32) -> i32
      linalg.yield %steps : i32
    }
  return %counts : tensor<4xi32>
}

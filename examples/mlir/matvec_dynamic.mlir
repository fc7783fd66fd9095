// A matrix times a vector, both of a size that the input gives.
func.func @main(%a: tensor<?x?xf64>, %x: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %rows = tensor.dim %a, %c0 : tensor<?x?xf64>
  %empty = tensor.empty(%rows) : tensor<?xf64>
  %zeros = linalg.fill ins(%zero : f64) outs(%empty : tensor<?xf64>) -> tensor<?xf64>
  %y = linalg.matvec ins(%a, %x : tensor<?x?xf64>, tensor<?xf64>)
                     outs(%zeros : tensor<?xf64>) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

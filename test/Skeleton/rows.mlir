// Tensors, rows and tuples, from a source that only the input's end stops.
// RUN: echo 1 2 3 4 5 6  6 5 4 3 2 1 > %t.in
// RUN: espalier run %s --target=interpreter --input=%t.in | xargs | FileCheck %s
// RUN: espalier run %s --target=toolkit --input=%t.in --check | xargs | FileCheck %s
// RUN: espalier-opt %s --espalier-lower-entry --espalier-lower-input --espalier-expand-skeletons \
// RUN:   --espalier-specialize-processes -o %t.mlir
// RUN: espalier run %t.mlir --target=interpreter --input=%t.in | xargs | FileCheck %s

// CHECK: {{^}}35 56 56 35{{$}}

func.func private @read() -> (i1, memref<3x2xf64>) {
  %true = arith.constant true
  %matrix = memref.alloc() : memref<3x2xf64>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 2 {
      %x = dataflow.read : f64
      affine.store %x, %matrix[%i, %j] : memref<3x2xf64>
    }
  }
  return %true, %matrix : i1, memref<3x2xf64>
}
func.func private @square(%row: tensor<2xf64>) -> tensor<2xf64> {
  %squares = arith.mulf %row, %row : tensor<2xf64>
  return %squares : tensor<2xf64>
}
func.func private @split(%row: tensor<2xf64>) -> (f64, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.extract %row[%c0] : tensor<2xf64>
  %b = tensor.extract %row[%c1] : tensor<2xf64>
  return %a, %b : f64, f64
}
func.func private @add(%a: f64, %b: f64, %c: f64, %d: f64) -> (f64, f64) {
  %left = arith.addf %a, %c : f64
  %right = arith.addf %b, %d : f64
  return %left, %right : f64, f64
}
func.func private @show(%a: f64, %b: f64) {
  dataflow.write %a : f64
  dataflow.write %b : f64
  return
}

func.func @main() {
  %zero = arith.constant 0.0 : f64
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @read
      skeleton.map 2 { skeleton.seq @square }
      skeleton.map 2 { skeleton.farm 2 { skeleton.seq @split } }
      skeleton.reduce 4 @add init(%zero, %zero : f64, f64)
      skeleton.seq @show
    }
  }
  return
}

// RUN: espalier-opt %s --espalier-lower-to-words -o %t.mlir
// RUN: echo 5 | espalier run %t.mlir --target=interpreter | xargs | FileCheck %s
// CHECK: {{^}}5{{$}}

// The span of the loop folds to 0, although its bounds are unknown.
func.func @main() {
  %c2 = arith.constant 2 : index
  %x = dataflow.read : i18
  %first = arith.index_cast %x : i18 to index
  scf.for %i = %first to %first step %c2 {
    dataflow.write %x : i18
  }
  dataflow.write %x : i18
  return
}

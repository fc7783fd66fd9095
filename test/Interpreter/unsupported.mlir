// RUN: split-file %s %t
// DEFINE: %{check} = FileCheck %s --check-prefix
// RUN: not espalier run %t/op.mlir --target=interpreter 2>&1 | %{check}=OP
// RUN: not espalier run %t/op.mlir --target=native -O0 2>&1 | %{check}=OP
// RUN: not espalier run %t/type.mlir --target=interpreter 2>&1 | %{check}=TYPE
// RUN: not espalier run %t/type.mlir --target=native -O0 2>&1 | %{check}=TYPE
// RUN: not espalier run %t/external.mlir --target=interpreter 2>&1 | %{check}=EXTERNAL
// RUN: not espalier run %t/external.mlir --target=native 2>&1 | %{check}=C
// RUN: not espalier run %t/empty.mlir --target=interpreter 2>&1 | %{check}=EMPTY
// RUN: not espalier run %t/empty.mlir --target=native 2>&1 | %{check}=EMPTY

// OP: op.mlir:2:8: error: the {{.*}} cannot {{run|compile}} 'shape.add'
// TYPE: type.mlir:2:8: error: the {{.*}} cannot hold a value of type 'vector<[2]xi8>'
// EXTERNAL: external.mlir:3:3: error: cannot call @abort, which has no body
// C: external.mlir:2:1: error: the program aborted
// EMPTY: empty.mlir{{.*}} error: {{.*}}function @main

//--- op.mlir
func.func @main(%x: index) -> index {
  %y = shape.add %x, %x : index, index -> index
  return %y : index
}

//--- type.mlir
func.func @main() {
  %v = arith.constant dense<1> : vector<[2]xi8>
  dataflow.keep %v : vector<[2]xi8>
  return
}

//--- external.mlir
func.func private @abort()
func.func @main() {
  func.call @abort() : () -> ()
  return
}

//--- empty.mlir

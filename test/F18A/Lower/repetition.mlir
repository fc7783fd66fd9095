// RUN: espalier-opt %s --espalier-lower-to-f18a=objective=size -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 7 -1 9 | espalier run %t.mlir --target=ga144 --random-state=5 | xargs \
// RUN:   | FileCheck %s --check-prefix=OUT
// OUT: {{^}}7 1 2 2 0 9{{$}}

// A repeat that holds a branch and a loop is stored once.
// CHECK: f18a.minus_if
// CHECK-NOT: f18a.minus_if
spatial.network {
  spatial.core @core at <7, 1> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c2 = arith.constant 2 : i18
    %x = dataflow.read : i18
    %xNegative = arith.cmpi slt, %x, %c0 : i18
    scf.if %xNegative {
      scf.for %i = %c0 to %c2 step %c1 : i18 {
        dataflow.write %c2 : i18
      }
    } else {
      dataflow.write %x : i18
    }
    dataflow.write %c1 : i18
    %y = dataflow.read : i18
    %yNegative = arith.cmpi slt, %y, %c0 : i18
    scf.if %yNegative {
      scf.for %i = %c0 to %c2 step %c1 : i18 {
        dataflow.write %c2 : i18
      }
    } else {
      dataflow.write %y : i18
    }
    dataflow.write %c0 : i18
    %z = dataflow.read : i18
    %zNegative = arith.cmpi slt, %z, %c0 : i18
    scf.if %zNegative {
      scf.for %i = %c0 to %c2 step %c1 : i18 {
        dataflow.write %c2 : i18
      }
    } else {
      dataflow.write %z : i18
    }
  }
}

// RUN: espalier-opt %s --espalier-lower-to-f18a=objective=time -o %t.time.mlir
// RUN: espalier-opt %s --espalier-lower-to-f18a=objective=size -o %t.size.mlir
// RUN: FileCheck %s --check-prefix=TIME < %t.time.mlir
// RUN: FileCheck %s --check-prefix=SIZE < %t.size.mlir
// RUN: echo 131071 -131072 -1 5 | espalier run %t.time.mlir --target=ga144 -O0 --random-state=1 \
// RUN:   | xargs | FileCheck %s --check-prefix=OUT
// RUN: echo 131071 -131072 -1 5 | espalier run %t.size.mlir --target=ga144 -O0 --random-state=1 \
// RUN:   | xargs | FileCheck %s --check-prefix=OUT
// OUT: {{^}}19661 -19662 -1 0{{$}}

// For time, the product takes one step for each set bit of 9831 but the lowest.
// TIME-NOT: f18a.next
// TIME-COUNT-7: f18a.multiply_step
// TIME-NOT: f18a.{{multiply_step|next}}

// For size it is a loop.
// SIZE: a 9831
// SIZE: f18a.multiply_step
// SIZE: f18a.next

// A core that never ends is not `done`, and does not go to `warm`.
// SIZE-NOT: warm
spatial.network {
  spatial.core @scale at <0, 0> {
    %true = arith.constant true
    %factor = arith.constant 9831 : i18
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      %x = dataflow.read : i18
      %y = dataflow.mul_shift %x, %factor, 16 : i18
      dataflow.write %y : i18
      scf.yield
    }
  }
}

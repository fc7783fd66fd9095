// RUN: espalier-opt %s --espalier-lower-to-f18a=effort=2 --split-input-file | FileCheck %s

// A rotation by a variable is one loop of steps, without a shift or a second mask.
// CHECK-LABEL: f18a.node 1
// CHECK-NOT: f18a.shift_
// CHECK: f18a.multiply_step
// CHECK-NEXT: f18a.next
// CHECK-NOT: f18a.{{shift_|and}}
spatial.network {
  spatial.core @rotate at <0, 1> done {
    %c15 = arith.constant 15 : i18
    %c16 = arith.constant 16 : i18
    %mask = arith.constant 65535 : i18
    %word = dataflow.read : i18
    %count = dataflow.read : i18
    %x = arith.andi %word, %mask : i18
    %n = arith.andi %count, %c15 : i18
    %rest = arith.subi %c16, %n : i18
    %upper = arith.shli %x, %n : i18
    %lower = arith.shrsi %x, %rest : i18
    %both = arith.ori %upper, %lower : i18
    %y = arith.andi %both, %mask : i18
    dataflow.write %y : i18
  }
}

// -----

// A carry is tested, not shifted down.
// CHECK-LABEL: f18a.node 2
// CHECK-NOT: f18a.shift_right
// CHECK: f18a.minus_if
// CHECK-NOT: f18a.shift_right
spatial.network {
  spatial.core @carry at <0, 2> done {
    %c16 = arith.constant 16 : i18
    %mask = arith.constant 65535 : i18
    %word = dataflow.read : i18
    %high = dataflow.read : i18
    %low = arith.andi %word, %mask : i18
    %sum = arith.addi %low, %mask : i18
    %carry = arith.shrsi %sum, %c16 : i18
    %y = arith.addi %high, %carry : i18
    dataflow.write %y : i18
  }
}

// -----

// Unrolled, the weights are shifts, and their table is gone.
// CHECK-LABEL: f18a.node 3
// CHECK-NOT: f18a.{{data|multiply_step|next}}
spatial.network {
  spatial.core @blur at <0, 3> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c3 = arith.constant 3 : i18
    %weights = spatial.storage dense<[1, 2, 1]> : tensor<3xi18> -> memref<3xi18>
    %total = scf.for unsigned %i = %c0 to %c3 step %c1 iter_args(%sum = %c0) -> i18 : i18 {
      %index = arith.index_cast %i : i18 to index
      %weight = memref.load %weights[%index] : memref<3xi18>
      %x = dataflow.read : i18
      %part = arith.muli %x, %weight : i18
      %more = arith.addi %sum, %part : i18
      scf.yield %more : i18
    }
    dataflow.write %total : i18
  }
}

// -----

// The bank steps through its elements by itself, so the core then only receives.
// CHECK-LABEL: f18a.node 4
// CHECK: f18a.fetch_b
// CHECK-NOT: f18a.store_b
// CHECK: f18a.jump warm
spatial.network {
  spatial.core @sum at <0, 4> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c60 = arith.constant 60 : i18
    %bank = spatial.storage bank at <1, 4> -> memref<60xi18>
    %total = scf.for unsigned %i = %c0 to %c60 step %c1 iter_args(%sum = %c0) -> i18 : i18 {
      %index = arith.index_cast %i : i18 to index
      %x = memref.load %bank[%index] : memref<60xi18>
      %more = arith.xori %sum, %x : i18
      scf.yield %more : i18
    }
    dataflow.write %total : i18
  }
}

// RUN: espalier-opt %s --espalier-lower-to-f18a --split-input-file | FileCheck %s

// An array lies at address 0, so an index is an address, and A steps on to the
// next element.
// CHECK-LABEL: f18a.node 1
// CHECK-NEXT: f18a.data [10, 20, 40]
// CHECK-NEXT: f18a.label @main
// CHECK-NEXT: f18a.fetch_b
// CHECK-NEXT: f18a.set_a
// CHECK-NEXT: f18a.fetch_plus
// CHECK-NEXT: f18a.fetch{{$}}
// CHECK-NEXT: f18a.xor
spatial.network {
  spatial.core @table at <0, 1> done {
    %c1 = arith.constant 1 : i18
    %table = spatial.storage dense<[10, 20, 40]> : tensor<3xi18> -> memref<3xi18>
    %i = dataflow.read : i18
    %j = arith.addi %i, %c1 : i18
    %first = arith.index_cast %i : i18 to index
    %second = arith.index_cast %j : i18 to index
    %x = memref.load %table[%first] : memref<3xi18>
    %y = memref.load %table[%second] : memref<3xi18>
    %z = arith.xori %x, %y : i18
    dataflow.write %z : i18
  }
}

// -----

// A shift by the index of a loop is one shift a turn.
// CHECK-LABEL: f18a.node 2
// CHECK: f18a.label @l1
// CHECK-NEXT: f18a.dup
// CHECK-NEXT: f18a.store_b
// CHECK-NEXT: f18a.shift_right
// CHECK-NEXT: f18a.next @l1
spatial.network {
  spatial.core @bits at <0, 2> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c18 = arith.constant 18 : i18
    %x = dataflow.read : i18
    scf.for unsigned %i = %c0 to %c18 step %c1 : i18 {
      %y = arith.shrsi %x, %i : i18
      dataflow.write %y : i18
    }
  }
}

// -----

// What is kept is computed; what is not is only read.
// CHECK-LABEL: f18a.node 3
// CHECK-NOT: f18a.and
// CHECK: f18a.add
// CHECK-NOT: f18a.and
spatial.network {
  spatial.core @kept at <0, 3> done {
    %x = dataflow.read : i18
    %y = dataflow.read : i18
    %unused = arith.andi %x, %y : i18
    %sum = arith.addi %x, %y : i18
    dataflow.keep %sum : i18
  }
}

// -----

// A core that is too large is no error: the caller measures it.
// CHECK-LABEL: f18a.node 4
// CHECK-NEXT: f18a.data [{{(7, ){99}7}}]
// CHECK-NEXT: f18a.label @main
spatial.network {
  spatial.core @large at <0, 4> done {
    %table = spatial.storage dense<7> : tensor<100xi18> -> memref<100xi18>
    %i = dataflow.read : i18
    %index = arith.index_cast %i : i18 to index
    %x = memref.load %table[%index] : memref<100xi18>
    dataflow.write %x : i18
  }
}

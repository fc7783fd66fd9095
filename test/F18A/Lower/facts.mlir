// RUN: espalier-opt %s --espalier-lower-to-f18a --split-input-file | FileCheck %s

// The branch shows that the dividend is not negative, so the quotient needs no
// second test to round towards zero.
// CHECK-LABEL: f18a.node 1
// CHECK: f18a.minus_if
// CHECK-NOT: f18a.minus_if
spatial.network {
  spatial.core @guarded at <0, 1> done {
    %c0 = arith.constant 0 : i18
    %c4 = arith.constant 4 : i18
    %x = dataflow.read : i18
    %positive = arith.cmpi sge, %x, %c0 : i18
    scf.if %positive {
      %y = arith.divsi %x, %c4 : i18
      dataflow.write %y : i18
    }
  }
}

// -----

// An index that steps round a ring needs a comparison, not a division.
// CHECK-LABEL: f18a.node 2
// CHECK-NOT: f18a.{{multiply_step|shift_}}
// CHECK: f18a.minus_if
// CHECK-NOT: f18a.{{multiply_step|shift_}}
spatial.network {
  spatial.core @ring at <0, 2> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c12 = arith.constant 12 : i18
    %n = dataflow.read : i18
    %last = scf.for unsigned %i = %c0 to %n step %c1 iter_args(%head = %c0) -> i18 : i18 {
      %next = arith.addi %head, %c1 : i18
      %wrapped = arith.remsi %next, %c12 : i18
      scf.yield %wrapped : i18
    }
    dataflow.write %last : i18
  }
}

// -----

// Neighbouring entries are close, so the product cannot overflow, and its four
// steps are also its mask and its shift.
// CHECK-LABEL: f18a.node 3
// CHECK-NOT: f18a.{{and|shift_right}}
// CHECK-COUNT-4: f18a.multiply_step
// CHECK-NOT: f18a.{{multiply_step|shift_right}}
spatial.network {
  spatial.core @slope at <0, 3> done {
    %c1 = arith.constant 1 : i18
    %c4 = arith.constant 4 : i18
    %c15 = arith.constant 15 : i18
    %table = spatial.storage dense<[0, 8000, 16000, 24000]> : tensor<4xi18> -> memref<4xi18>
    %i = dataflow.read : i18
    %x = dataflow.read : i18
    %j = arith.addi %i, %c1 : i18
    %first = arith.index_cast %i : i18 to index
    %second = arith.index_cast %j : i18 to index
    %low = memref.load %table[%first] : memref<4xi18>
    %high = memref.load %table[%second] : memref<4xi18>
    %rise = arith.subi %high, %low : i18
    %part = arith.andi %x, %c15 : i18
    %product = arith.muli %rise, %part : i18
    %y = arith.shrsi %product, %c4 : i18
    dataflow.write %y : i18
  }
}

// -----

// Two kinds of word take turns on one channel. The first is masked once, by the
// sender; the second once, by the receiver, which wants fewer bits.
spatial.network {
  spatial.channel @pairs : i18 from @sender to @receiver

  // CHECK-LABEL: f18a.node 4
  // CHECK: f18a.and
  // CHECK-NOT: f18a.and
  spatial.core @sender at <0, 4> {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c99 = arith.constant 99 : i18
    %c15 = arith.constant 15 : i18
    %c4095 = arith.constant 4095 : i18
    scf.for unsigned %i = %c0 to %c99 step %c1 : i18 {
      %x = dataflow.read : i18
      %narrow = arith.andi %x, %c15 : i18
      %wide = arith.andi %x, %c4095 : i18
      spatial.send %narrow to @pairs : i18
      spatial.send %wide to @pairs : i18
    }
  }

  // CHECK-LABEL: f18a.node 5
  // CHECK: f18a.and
  // CHECK-NOT: f18a.and
  spatial.core @receiver at <0, 5> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c99 = arith.constant 99 : i18
    %c255 = arith.constant 255 : i18
    scf.for unsigned %i = %c0 to %c99 step %c1 : i18 {
      %narrow = spatial.receive @pairs : i18
      %x = arith.andi %narrow, %c255 : i18
      dataflow.write %x : i18
      %wide = spatial.receive @pairs : i18
      %y = arith.andi %wide, %c255 : i18
      dataflow.write %y : i18
    }
  }
}

// -----

// Only the output needs the sum's upper bits cleared.
// CHECK-LABEL: f18a.node 6
// CHECK-NOT: f18a.and
// CHECK: f18a.next
// CHECK: f18a.and
spatial.network {
  spatial.core @checksum at <0, 6> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c99 = arith.constant 99 : i18
    %c255 = arith.constant 255 : i18
    %total = scf.for unsigned %i = %c0 to %c99 step %c1 iter_args(%sum = %c0) -> i18 : i18 {
      %x = dataflow.read : i18
      %more = arith.addi %sum, %x : i18
      %byte = arith.andi %more, %c255 : i18
      scf.yield %byte : i18
    }
    dataflow.write %total : i18
  }
}

// RUN: espalier-opt %s --espalier-lower-to-f18a -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: espalier-opt %s --espalier-lower-to-f18a --mlir-disable-threading | diff %t.mlir -
// RUN: echo 3 -1 200 70 | espalier run %t.mlir --target=ga144 -O0 --random-state=5 | xargs \
// RUN:   | FileCheck %s --check-prefix=OUT
// OUT: {{^}}15 12 4{{$}}

// The ends of a link share a name, which depends on where the link lies.
// CHECK: f18a.chip
// CHECK-SAME: input
// CHECK-SAME: output
// CHECK-SAME: done
spatial.network {
  spatial.channel @first : i18 from @source to @relay
  spatial.channel @second : i18 from @relay to @sink

  // CHECK-LABEL: f18a.node 700 entry @main a right b up
  // CHECK: f18a.jump warm
  spatial.core @source at <7, 0> {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c255 = arith.constant 255 : i18
    %n = dataflow.read : i18
    scf.for unsigned %i = %c0 to %n step %c1 : i18 {
      %x = dataflow.read : i18
      %byte = arith.andi %x, %c255 : i18
      spatial.send %byte to @first : i18
    }
  }

  // The image sets both ports, so a relay is one loop of one word.
  // CHECK-LABEL: f18a.node 701 entry @main a left b right
  // CHECK: f18a.push
  // CHECK-NEXT: f18a.label @[[LOOP:.*]]
  // CHECK-NEXT: f18a.fetch_b
  // CHECK-NEXT: f18a.store{{$}}
  // CHECK-NEXT: f18a.next @[[LOOP]]
  // CHECK-NEXT: f18a.jump warm
  spatial.core @relay at <7, 1> {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c3 = arith.constant 3 : i18
    scf.for unsigned %i = %c0 to %c3 step %c1 : i18 {
      %x = spatial.receive @first : i18
      spatial.send %x to @second : i18
    }
  }

  // Only bytes come down the channels, so the division needs no care for signs.
  // CHECK-LABEL: f18a.node 702
  // CHECK: f18a.fetch
  // CHECK-COUNT-4: f18a.shift_right
  // CHECK-NEXT: f18a.store
  spatial.core @sink at <7, 2> done {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c3 = arith.constant 3 : i18
    %c16 = arith.constant 16 : i18
    scf.for unsigned %i = %c0 to %c3 step %c1 : i18 {
      %x = spatial.receive @second : i18
      %y = arith.divsi %x, %c16 : i18
      dataflow.write %y : i18
    }
  }
}

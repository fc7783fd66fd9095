// RUN: split-file %s %t

// Without a `done` core, the end of the input is the normal end.
// RUN: echo 1 2 3 | espalier run %t/filter.mlir --target=interpreter | xargs \
// RUN:   | FileCheck %s --check-prefix=FILTER
// FILTER: {{^}}101 103 106{{$}}

//--- filter.mlir
spatial.network {
  spatial.channel @link : i18 from @source to @sum
  spatial.core @sum at <0, 1> {
    %true = arith.constant true
    %c0 = arith.constant 0 : index
    %total = spatial.storage dense<100> : tensor<1xi18> -> memref<1xi18>
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      %x = spatial.receive @link : i18
      %old = memref.load %total[%c0] : memref<1xi18>
      %new = arith.addi %old, %x : i18
      memref.store %new, %total[%c0] : memref<1xi18>
      dataflow.write %new : i18
      scf.yield
    }
  }
  spatial.core @source at <0, 0> {
    %true = arith.constant true
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      %x = dataflow.read : i18
      spatial.send %x to @link : i18
      scf.yield
    }
  }
}

//--- crossed.mlir
// Channels have no buffer, so two cores cannot both send first.
// RUN: echo 1 | not espalier run %t/crossed.mlir --target=interpreter 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEADLOCK
// DEADLOCK: error: deadlock: no core can go on
// DEADLOCK: note: @a waits for @b to receive on @there
// DEADLOCK-NEXT: spatial.send %x to @there
// DEADLOCK: note: @b waits for @a to receive on @back
// DEADLOCK-NEXT: spatial.send %one to @back

// RUN: echo | not espalier run %t/crossed.mlir --target=interpreter 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHORT
// SHORT: error: the input ends after 0 numbers
spatial.network {
  spatial.channel @there : i18 from @a to @b
  spatial.channel @back : i18 from @b to @a
  spatial.core @a at <0, 0> done {
    %x = dataflow.read : i18
    spatial.send %x to @there : i18
    %y = spatial.receive @back : i18
  }
  spatial.core @b at <0, 1> {
    %one = arith.constant 1 : i18
    spatial.send %one to @back : i18
    %x = spatial.receive @there : i18
  }
}

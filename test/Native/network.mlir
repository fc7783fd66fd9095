// RUN: split-file %s %t

// Any numbers, arrays and subroutines; an actor still waits at the end.
// RUN: echo 1.5 2 | espalier run %t/sum.mlir --target=native | xargs | FileCheck %s --check-prefix=SUM
// SUM: {{^}}101.5 103.5 1267650600228229401496703205376{{$}}
// RUN: echo 1.5 | not espalier run %t/sum.mlir --target=native 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: error: the input ends after 1 number

// Without a `done` core, the end of the input is the normal end.
// RUN: sed 's/ done / /' %t/sum.mlir > %t/filter.mlir
// RUN: echo 1.5 | espalier run %t/filter.mlir --target=native | xargs | FileCheck %s --check-prefix=FILTER
// FILTER: {{^}}101.5{{$}}

//--- sum.mlir
spatial.network {
  spatial.channel @term : f64 from @client to @adder
  spatial.channel @sum : f64 from @adder to @client
  spatial.channel @large : i128 from @source to @client
  spatial.core @client done {
    %serve = spatial.subroutine {
      %x = dataflow.read : f64
      spatial.send %x to @term : f64
      %y = spatial.receive @sum : f64
      dataflow.write %y : f64
      spatial.yield
    }
    spatial.call %serve() : () -> ()
    spatial.call %serve() : () -> ()
    %large = spatial.receive @large : i128
    dataflow.write %large : i128
  }
  spatial.core @adder {
    %true = arith.constant true
    %c0 = arith.constant 0 : index
    %total = spatial.storage dense<100.0> : tensor<1xf64> -> memref<1xf64>
    %add = spatial.subroutine {
    ^bb0(%x: f64):
      %old = memref.load %total[%c0] : memref<1xf64>
      %new = arith.addf %old, %x : f64
      memref.store %new, %total[%c0] : memref<1xf64>
      spatial.yield %new : f64
    }
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      %x = spatial.receive @term : f64
      %y = spatial.call %add(%x) : (f64) -> f64
      spatial.send %y to @sum : f64
      scf.yield
    }
  }
  spatial.core @source {
    %large = arith.constant 1267650600228229401496703205376 : i128
    spatial.send %large to @large : i128
  }
}

//--- crossed.mlir
// RUN: not espalier run %t/crossed.mlir --target=native 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// DEADLOCK: error: deadlock: no core can go on
// DEADLOCK: note: @a waits for @b to send on @back
// DEADLOCK: note: @b waits for @a to send on @there
spatial.network {
  spatial.channel @there : i8 from @a to @b
  spatial.channel @back : i8 from @b to @a
  spatial.core @a done {
    %x = spatial.receive @back : i8
    spatial.send %x to @there : i8
  }
  spatial.core @b {
    %x = spatial.receive @there : i8
    spatial.send %x to @back : i8
  }
}

//--- fault.mlir
// A fault also ends a core that spins.
// RUN: echo 0 | not espalier run %t/fault.mlir --target=native 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: error: division by zero
spatial.network {
  spatial.core @divider done {
    %x = dataflow.read : i32
    %one = arith.constant 1 : i32
    %y = arith.divsi %one, %x : i32
    dataflow.write %y : i32
  }
  spatial.core @spinner {
    %true = arith.constant true
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      scf.yield
    }
  }
}

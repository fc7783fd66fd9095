// RUN: espalier-opt %s --espalier-lower-to-f18a=objective=size -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: espalier-opt %t.mlir --espalier-superoptimize=remarks 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: echo 1 2 3 | espalier run %t.mlir --target=ga144 --random-state=5 | xargs \
// RUN:   | FileCheck %s --check-prefix=OUT
// OUT: {{^}}20 30 40 60{{$}}

spatial.network {
  spatial.channel @ask : i18 from @client to @wire
  spatial.channel @passed : i18 from @wire to @table
  spatial.channel @answer : i18 from @table to @back
  spatial.channel @returned : i18 from @back to @client

  // SIZE-DAG: node 700: {{[0-9]+}} -> {{[0-9]+}} words
  // CHECK-LABEL: f18a.node 700
  // CHECK-COUNT-3: f18a.call @[[SERVE:l[0-9]+]]
  // CHECK: f18a.label @[[SERVE]]
  // CHECK: f18a.return
  spatial.core @client at <7, 0> done {
    %nothing = spatial.subroutine {
      spatial.yield
    }
    %lookUp = spatial.subroutine {
    ^bb0(%key: i18):
      spatial.send %key to @ask : i18
      spatial.call %nothing() : () -> ()
      %value = spatial.receive @returned : i18
      spatial.yield %value : i18
    }
    %serve = spatial.subroutine {
      %key = dataflow.read : i18
      %value = spatial.call %lookUp(%key) : (i18) -> i18
      dataflow.write %value : i18
      spatial.yield %value : i18
    }
    %first = spatial.call %serve() : () -> i18
    %second = spatial.call %serve() : () -> i18
    %third = spatial.call %serve() : () -> i18
    %sum = arith.addi %first, %third : i18
    dataflow.write %sum : i18
  }

  // SIZE-DAG: node 701: 1 -> 1 words
  spatial.core @wire at <7, 1> {
    %true = arith.constant true
    scf.while : () -> () {
      %x = spatial.receive @ask : i18
      spatial.send %x to @passed : i18
      scf.condition(%true)
    } do {
      scf.yield
    }
  }

  // The driver of a bank is still superoptimized.
  // SIZE-DAG: node 601: {{[0-9]+}} -> {{[0-9]+}} words
  spatial.core @table at <6, 1> {
    %true = arith.constant true
    %values = spatial.storage bank at <5, 1> dense<[10, 20, 30, 40]> : tensor<4xi18> -> memref<4xi18>
    scf.while : () -> () {
      %key = spatial.receive @passed : i18
      %index = arith.index_cast %key : i18 to index
      %value = memref.load %values[%index] : memref<4xi18>
      spatial.send %value to @answer : i18
      scf.condition(%true)
    } do {
      scf.yield
    }
  }

  spatial.core @back at <6, 0> {
    %true = arith.constant true
    scf.while : () -> () {
      %x = spatial.receive @answer : i18
      spatial.send %x to @returned : i18
      scf.condition(%true)
    } do {
      scf.yield
    }
  }

  // CHECK-LABEL: f18a.node 501 entry up {
  // CHECK-NEXT: f18a.data [10, 20, 30, 40]
  // CHECK-NEXT: }
}

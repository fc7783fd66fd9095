// RUN: espalier-opt %s --split-input-file --espalier-infer-partitions=remarks --verify-diagnostics | FileCheck %s

// The sum goes where its operands are, so that one message is enough.
// CHECK-LABEL: func @main
//       CHECK:   spatial.compute on 3
//       CHECK:     arith.addi
//       CHECK:   spatial.move %{{.*}} : <i18, 3> to <i18, 5>
//   CHECK-NOT:   spatial.move
//       CHECK:   spatial.compute on 5
//       CHECK:     dataflow.write
//       CHECK:   return
module attributes {spatial.fabric = #spatial.fabric<rows = 2, columns = 2, capacity = 16>} {
  // expected-remark @+1 {{2 partitions, about 1 messages: optimal}}
  func.func @main() {
    %x = dataflow.read : i18
    %y = dataflow.read : i18
    %x3 = spatial.on 3, %x : i18
    %sum = arith.addi %x3, %y : i18
    %sum5 = spatial.at 5, %sum : i18
    %twice = arith.shli %sum5, %sum5 : i18
    %twice5 = spatial.on 5, %twice : i18
    dataflow.write %twice5 : i18
    return
  }
}

// -----

// Two arrays that do not fit together. Each side counts the loop for itself.
// CHECK-LABEL: func @main
//       CHECK:   memref<20xi18, #spatial.partition<0>>
//       CHECK:   memref<20xi18, #spatial.partition<1>>
//       CHECK:   spatial.for 20
//   CHECK-DAG:     spatial.iteration : <index, 0>
//   CHECK-DAG:     spatial.iteration : <index, 1>
//       CHECK:     spatial.move
//   CHECK-NOT:   spatial.move
module attributes {spatial.fabric = #spatial.fabric<rows = 2, columns = 2, capacity = 32>} {
  // expected-remark @+1 {{2 partitions, about 20 messages: optimal}}
  func.func @main() {
    %from = spatial.storage dense<7> : tensor<20xi18> -> memref<20xi18>
    %to = spatial.storage -> memref<20xi18>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c20 = arith.constant 20 : index
    scf.for %i = %c0 to %c20 step %c1 {
      %x = memref.load %from[%i] : memref<20xi18>
      memref.store %x, %to[%i] : memref<20xi18>
    }
    return
  }
}

// -----

module attributes {spatial.fabric = #spatial.fabric<rows = 2, columns = 2, capacity = 16>} {
  // expected-error @+1 {{partition 7 needs about 21 words, but a core holds 16}}
  func.func @main() {
    // expected-note @+1 {{this array takes 20 of them}}
    %array = spatial.storage -> memref<20xi18, #spatial.partition<7>>
    // expected-note @+1 {{this line takes about 1 of them}}
    dataflow.keep %array : memref<20xi18, #spatial.partition<7>>
    return
  }
}

// -----

// expected-error @+1 {{the module has no spatial.fabric attribute}}
module {
  func.func @main() {
    return
  }
}

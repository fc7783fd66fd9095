// RUN: cat %S/Inputs/stages.mlir %s | espalier-opt --espalier-lower-entry -o %t.mlir
// RUN: espalier-opt %t.mlir --espalier-expand-skeletons --espalier-specialize-processes | FileCheck %s
// RUN: espalier-opt %t.mlir --espalier-expand-skeletons=split-masters=2 | FileCheck %s --check-prefix=SPLIT \
// RUN:   --implicit-check-not=capacity --implicit-check-not=spatial.core

// Only the last stage needs %n, which reaches it beside the items.
// CHECK-DAG: spatial.channel @[[W0:.*]] : i32 from @master to @g capacity 1 elastic
// CHECK-DAG: spatial.channel @[[W1:.*]] : i32 from @master to @[[G1:g_[0-9]+]] capacity 1 elastic
// CHECK-DAG: spatial.channel @main.to.master : i32 from @main to @master link 0
// CHECK-DAG: spatial.channel @master.to.sum : i32 from @master to @sum link 0
// CHECK-DAG: spatial.channel @h.to.main from @h to @main
// CHECK:     spatial.core @main done {
// CHECK:       spatial.end @main.out
// CHECK-NEXT:  spatial.receive @h.to.main
// CHECK-NEXT:  dataflow.write
// CHECK:     spatial.core @master {
// CHECK:       spatial.select [@g.out, @[[G1]].out, @[[W0]], @[[W1]], @main.out] when
// CHECK:       spatial.end @[[W0]]
// CHECK-NEXT:  spatial.end @[[W1]]
// CHECK-NEXT:  spatial.receive_or_end @g.out
// CHECK-NEXT:  spatial.receive_or_end @[[G1]].out
// CHECK-NEXT:  spatial.end

// SPLIT: spatial.core @main
// SPLIT: spatial.core @emitter
// SPLIT: spatial.core @g
// SPLIT: spatial.core @g_
// SPLIT: spatial.core @collector
// SPLIT: spatial.core @sum
// SPLIT: spatial.core @h

func.func @main(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @f with(%n : i32) state(%zero : i32)
      skeleton.farm 2 { skeleton.seq @g }
      skeleton.seq @sum state(%n : i32)
      skeleton.seq @h
    }
  }
  return %n : i32
}

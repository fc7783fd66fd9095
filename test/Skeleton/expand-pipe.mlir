// RUN: cat %S/Inputs/stages.mlir %s | espalier-opt --espalier-lower-entry \
// RUN:   --espalier-expand-skeletons --espalier-specialize-processes -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=func. --implicit-check-not=skeleton. < %t.mlir
// RUN: echo 4 | espalier run %t.mlir --target=interpreter | xargs | FileCheck %s --check-prefix=OUT
// RUN: espalier-translate --export-dot %t.mlir | FileCheck %s --check-prefix=DOT

// OUT: {{^}}0 1 4 9{{$}}

// CHECK:      spatial.channel @main.out : i32 from @main to @g elastic
// CHECK-NEXT: spatial.channel @g.out : i32 from @g to @h elastic
// CHECK-NEXT: spatial.core @main {
// CHECK:        dataflow.read
// CHECK:        scf.while
// CHECK:          spatial.send %{{.*}} to @main.out
// CHECK:        spatial.end @main.out
// CHECK:      spatial.core @g {
// CHECK-NEXT:   scf.while
// CHECK-NEXT:     %[[MORE:.*]], %[[X:.*]] = spatial.receive_or_end @main.out
// CHECK-NEXT:     scf.if %[[MORE]] {
// CHECK-NEXT:       %[[Y:.*]] = arith.muli %[[X]], %[[X]]
// CHECK-NEXT:       spatial.send %[[Y]] to @g.out
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.condition(%[[MORE]])
// CHECK:        spatial.end @g.out
// CHECK:      spatial.core @h done {
// CHECK:        spatial.receive_or_end @g.out
// CHECK:        dataflow.write

// DOT:      digraph network {
// DOT:        0 [label="0: main"];
// DOT-NEXT:   1 [label="1: g"];
// DOT-NEXT:   2 [label="2: h"];
// DOT-NEXT:   0 -> 1 [label="i32"];
// DOT-NEXT:   1 -> 2 [label="i32"];

func.func @main(%n: i32) {
  %zero = arith.constant 0 : i32
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @f with(%n : i32) state(%zero : i32)
      skeleton.seq @g
      skeleton.seq @h
    }
  }
  return
}

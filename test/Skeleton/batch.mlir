// RUN: cat %S/Inputs/stages.mlir %s | espalier-opt --espalier-lower-entry \
// RUN:   --espalier-batch-items=size=2 --espalier-expand-skeletons -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: echo 5 | espalier run %t.mlir --target=interpreter | xargs | FileCheck %s --check-prefix=OUT

// CHECK-COUNT-7: spatial.channel @{{.*}} : memref<?xi32> from
// CHECK-NOT:     spatial.channel
// OUT: {{^}}0 1 5 14 30{{$}}

func.func @main(%n: i32) {
  %zero = arith.constant 0 : i32
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @f with(%n : i32) state(%zero : i32)
      skeleton.farm 2 ordered { skeleton.seq @g }
      skeleton.seq @sum state(%zero : i32)
      skeleton.seq @h
    }
  }
  return
}

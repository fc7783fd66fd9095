// RUN: cat %S/Inputs/stages.mlir %s | espalier-opt --espalier-lower-entry -o %t.mlir
// RUN: espalier-opt %t.mlir --espalier-size-farms=ranks=15 | FileCheck %s --check-prefix=SIZE
// RUN: espalier-opt %t.mlir --espalier-size-farms='ranks=15 speeds=1,1,8,8' | FileCheck %s --check-prefix=FAST
// RUN: espalier-opt %t.mlir --espalier-fuse-stages=ranks=11 | FileCheck %s --check-prefix=FUSE
// RUN: espalier-opt %t.mlir --espalier-fuse-stages=ranks=1 --espalier-expand-skeletons -o %t.one.mlir
// RUN: grep spatial.core %t.one.mlir | count 1
// RUN: echo 3 | espalier run %t.one.mlir --target=interpreter | xargs | FileCheck %s --check-prefix=OUT
// RUN: not espalier-opt %t.mlir --espalier-fuse-stages=ranks=0 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not espalier-opt %t.mlir --espalier-size-farms=speeds=1,0 2>&1 | FileCheck %s --check-prefix=SPEED

// The first farm's items cost three times the second's. The third keeps state.
// SIZE: skeleton.farm 6 ordered
// SIZE: skeleton.farm 2 ordered
// SIZE: skeleton.farm 2 ordered

// Its first two workers are fast.
// FAST: skeleton.farm {{[23]}} ordered
// FAST: skeleton.farm {{[56]}} ordered

// What is cheap is fused, and the workers of what is dear stay.
// FUSE:      skeleton.seq source @f
// FUSE-NEXT: skeleton.farm 4 ordered
// FUSE:      skeleton.farm {{[23]}} ordered
// FUSE-NOT:  skeleton.farm
// FUSE:      skeleton.seq @sum.h state(%{{.*}} : i32) cost

// OUT:   {{^}}0 1 17{{$}}
// NONE:  error: independent streams need a rank each, 1 in all, but are offered 0
// SPEED: error: the speed of a rank must be a positive number

func.func @main(%n: i32) {
  %zero = arith.constant 0 : i32
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @f with(%n : i32) state(%zero : i32)
      skeleton.farm 4 ordered { skeleton.seq @g cost 3000000 }
      skeleton.farm 4 ordered { skeleton.seq @g cost 1000000 }
      skeleton.farm 2 ordered { skeleton.seq @sum state(%zero : i32) }
      skeleton.seq @h
    }
  }
  return
}

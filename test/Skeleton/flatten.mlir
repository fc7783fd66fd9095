// RUN: cat %S/Inputs/stages.mlir %s | espalier-opt --espalier-flatten-skeletons | FileCheck %s

// CHECK:      skeleton.run {
// CHECK-NEXT:   skeleton.pardo {
// CHECK-NEXT:     skeleton.pipe {
// CHECK-NEXT:       skeleton.seq source @f
// CHECK-NEXT:       skeleton.farm 6 ordered {
// CHECK-NEXT:         skeleton.seq @g
// CHECK-NEXT:       }
// CHECK-NEXT:       skeleton.seq @h
// CHECK-NEXT:     }
// CHECK-NEXT:     skeleton.pipe {
// CHECK-NEXT:       skeleton.seq source @f
// CHECK-NEXT:       skeleton.seq @h
// CHECK-NEXT:     }
// CHECK-NEXT:   }
func.func @main(%n: i32, %zero: i32) {
  skeleton.run {
    skeleton.pipe {
      skeleton.pardo {
        skeleton.pipe {
          skeleton.seq source @f with(%n : i32) state(%zero : i32)
          skeleton.farm 2 ordered { skeleton.pipe { skeleton.farm 3 { skeleton.seq @g } } }
        }
        skeleton.seq source @f with(%n : i32) state(%zero : i32)
      }
      skeleton.pipe { skeleton.pardo { skeleton.seq @h skeleton.seq @h } }
    }
  }
  return
}

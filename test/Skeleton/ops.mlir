// RUN: espalier-opt %s --verify-roundtrip | FileCheck %s

memref.global @heap : memref<64xi64>
func.func private @rows(index, i8) -> (i8, i1, memref<?x3xf32>)
func.func private @norm(tensor<3xf32>) -> f32
func.func private @add(f32, f32) -> f32
func.func private @show(f32)

// CHECK:      skeleton.run extents [@heap] (%[[N:.*]]) {
// CHECK-NEXT:   skeleton.pipe {
// CHECK-NEXT:     skeleton.seq source @rows with(%[[N]] : index) state(%{{.*}} : i8)
// CHECK-NEXT:     skeleton.farm 2 ordered {
// CHECK-NEXT:       skeleton.map 4 {
// CHECK-NEXT:         skeleton.seq @norm cost 250
// CHECK:          skeleton.pardo {
// CHECK-NEXT:       skeleton.reduce 3 @add init(%{{.*}} : f32)
func.func @main(%n: index, %state: i8, %zero: f32) {
  skeleton.run extents [@heap] (%n) {
    skeleton.pipe {
      skeleton.seq source @rows with(%n : index) state(%state : i8)
      skeleton.farm 2 ordered { skeleton.map 4 { skeleton.seq @norm cost 250 } }
      skeleton.pardo { skeleton.reduce 3 @add init(%zero : f32) }
      skeleton.seq @show
    }
  }
  return
}

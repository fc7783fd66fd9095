// RUN: espalier-opt %s --espalier-route | FileCheck %s
// RUN: espalier-opt %s --espalier-route --espalier-separate -o %t.mlir
// RUN: FileCheck %s --check-prefix=CORES < %t.mlir
// RUN: echo -5 8 | espalier run %t.mlir --target=ga144 --check | FileCheck %s --check-prefix=OUT --match-full-lines

// The core between the ends passes everything one way, so it is a wire and
// knows nothing of the branch.
//      CHECK: spatial.place 2 at <0, 1>
//      CHECK: %[[FAR:.*]] = spatial.move %[[TEST:.*]] through [2] : <i18, 0> to <i18, 1>
// CHECK-NEXT: spatial.if negative (%[[TEST]], %[[FAR]] :
// CHECK-NEXT:   spatial.move %{{.*}} through [2] : <i18, 0> to <i18, 1>

//      CORES: spatial.core @p1 at <0, 2> done
//      CORES: spatial.core @p2 at <0, 1> {
// CORES-NEXT:   scf.while
//      CORES:   } do {
// CORES-NEXT:     %[[X:.*]] = spatial.receive @p0_p2
// CORES-NEXT:     spatial.send %[[X]] to @p2_p1
// CORES-NEXT:     scf.yield

// OUT: 8
module attributes {spatial.fabric = #spatial.fabric<rows = 1, columns = 3, capacity = 64>} {
  spatial.place 0 at <0, 0>
  spatial.place 1 at <0, 2>
  func.func @main() {
    %test, %x = spatial.compute on 0 () : () -> (!spatial.placed<i18, 0>, !spatial.placed<i18, 0>) {
      %first = dataflow.read : i18
      %second = dataflow.read : i18
      spatial.yield %first, %second : i18, i18
    }
    %far = spatial.move %test : <i18, 0> to <i18, 1>
    spatial.if negative (%test, %far : !spatial.placed<i18, 0>, !spatial.placed<i18, 1>) {
      %y = spatial.move %x : <i18, 0> to <i18, 1>
      spatial.compute on 1 (%y) : (!spatial.placed<i18, 1>) -> () {
      ^bb0(%value: i18):
        dataflow.write %value : i18
      }
    } else {
    }
    return
  }
}

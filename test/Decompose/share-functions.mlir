// RUN: espalier-opt %s --espalier-share-functions='evaluation=builtin.module(espalier-partial-evaluate)' \
// RUN:   | FileCheck %s --check-prefix=ROOM
// RUN: espalier-opt %s --espalier-share-functions='for-size evaluation=builtin.module(espalier-partial-evaluate)' \
// RUN:   | FileCheck %s

// ROOM-NOT: no_inline

// Calls of the small function would take more than its copies.
// CHECK: @small(%{{.*}}: i18) -> i18 {
// CHECK: @large(%{{.*}}: i18) -> i18 attributes {no_inline}
module attributes {spatial.fabric = #spatial.fabric<rows = 8, columns = 8, capacity = 64,
                                                    costs = {arith.muli = 8.0}>} {
  func.func private @small(%x: i18) -> i18 {
    %y = arith.addi %x, %x : i18
    return %y : i18
  }
  func.func private @large(%x: i18) -> i18 {
    %square = arith.muli %x, %x : i18
    %cube = arith.muli %square, %x : i18
    return %cube : i18
  }
  func.func @main() {
    %a = dataflow.read : i18
    %b = call @large(%a) : (i18) -> i18
    %c = call @small(%b) : (i18) -> i18
    %d = call @large(%c) : (i18) -> i18
    %e = call @small(%d) : (i18) -> i18
    dataflow.write %e : i18
    return
  }
}

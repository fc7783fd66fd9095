// RUN: espalier-opt %s --split-input-file --espalier-place --verify-diagnostics | FileCheck %s

// The free partition goes between its two pinned partners.
// CHECK: spatial.place 0 at <0, 0>
// CHECK: spatial.place 2 at <0, 2>
// CHECK: spatial.place 1 at <0, 1>
module attributes {spatial.fabric = #spatial.fabric<rows = 3, columns = 4, capacity = 16>} {
  spatial.place 0 at <0, 0>
  spatial.place 2 at <0, 2>
  func.func @main() {
    %x = spatial.compute on 0 () : () -> !spatial.placed<i18, 0> {
      %read = dataflow.read : i18
      spatial.yield %read : i18
    }
    %y = spatial.move %x : <i18, 0> to <i18, 1>
    %z = spatial.move %y : <i18, 1> to <i18, 2>
    return
  }
}

// -----

module attributes {spatial.fabric = #spatial.fabric<rows = 3, columns = 4, capacity = 16>} {
  // expected-error @+1 {{row 3, column 0 is outside the fabric of 3 by 4}}
  spatial.place 0 at <3, 0>
  func.func @main() {
    return
  }
}

// -----

module attributes {spatial.fabric = #spatial.fabric<rows = 3, columns = 4, capacity = 16>} {
  // expected-note @+1 {{the other placement is here}}
  spatial.place 0 at <1, 1>
  // expected-error @+1 {{partition 1 is put on the core of another partition}}
  spatial.place 1 at <1, 1>
  func.func @main() {
    return
  }
}

// -----

module attributes {spatial.fabric = #spatial.fabric<rows = 3, columns = 4, capacity = 16>} {
  func.func @main() {
    // expected-error @+1 {{'dataflow.read' has no partition; run espalier-infer-partitions first}}
    %x = dataflow.read : i18
    return
  }
}

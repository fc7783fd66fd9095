// RUN: espalier-opt %s --espalier-form-regions | FileCheck %s

// Cores of eight words take grains of two.
// CHECK-COUNT-2: dataflow.grain
module attributes {spatial.fabric = #spatial.fabric<rows = 2, columns = 2, capacity = 8, costs = {default = 1.0}>} {
  func.func @chain(%x: f64) -> f64 {
    %0 = arith.mulf %x, %x : f64
    %1 = arith.mulf %0, %x : f64
    %2 = arith.mulf %1, %x : f64
    %3 = arith.mulf %2, %x : f64
    return %3 : f64
  }
}

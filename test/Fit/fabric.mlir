// RUN: espalier-opt %s --espalier-to-network -o %t.mlir
// RUN: FileCheck %s --implicit-check-not='at <1, 1>' --implicit-check-not=bank < %t.mlir
// RUN: espalier-opt %t.mlir --espalier-check-network -o /dev/null
// RUN: seq 1 48 | espalier run %t.mlir --target=native | FileCheck %s --check-prefix=OUT

// A small torus with a dead core, which computes in floating point. The array
// is more than a core holds.
// CHECK: spatial.network
// CHECK-COUNT-3: spatial.storage -> memref<{{[0-9]+}}xf64>
// OUT: {{^}}19600
module attributes {spatial.fabric = #spatial.fabric<rows = 3, columns = 4, capacity = 32, torus = true,
                                                    dead = [#spatial.coord<1, 1>], costs = {arith.mulf = 4.0}>} {
  func.func @main(%x: memref<48xf64>) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c47 = arith.constant 47 : index
    %c48 = arith.constant 48 : index
    %zero = arith.constant 0.0 : f64
    %sum = scf.for %i = %c0 to %c48 step %c1 iter_args(%partial = %zero) -> f64 {
      %j = arith.subi %c47, %i : index
      %a = memref.load %x[%i] : memref<48xf64>
      %b = memref.load %x[%j] : memref<48xf64>
      %product = arith.mulf %a, %b : f64
      %next = arith.addf %partial, %product : f64
      scf.yield %next : f64
    }
    return %sum : f64
  }
}

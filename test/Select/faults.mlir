// DEFINE: %{run} = espalier run %s --target=toolkit
// DEFINE: %{fails} = not %{run} 2>&1 | FileCheck %s --check-prefix
// RUN: echo 2 5 4 5 | %{run} | FileCheck %s
// RUN: echo 0 5 4 5 | %{fails}=DIVISION
// RUN: echo 2 -1 4 5 | %{fails}=NEGATIVE
// RUN: echo 2 50000 4 5 | %{fails}=MEMORY
// RUN: echo 2 5 5 5 | %{fails}=INDEX
// RUN: echo 2 5 4 6 | %{fails}=LOOP
// RUN: echo 1 5 4 5 | %{fails}=ASSERTION

func.func @main(%divisor: i32, %size: index, %i: index, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %hundred = arith.constant 100 : i32
  // What comes before an error is printed.
  // DIVISION: 100
  dataflow.write %hundred : i32
  // DIVISION: faults.mlir:[[@LINE+1]]:8: error: division by zero
  %q = arith.divsi %hundred, %divisor : i32
  // NEGATIVE: faults.mlir:[[@LINE+2]]:8: error: an array has a negative size
  // MEMORY: faults.mlir:[[@LINE+1]]:8: error: out of memory
  %a = memref.alloc(%size) : memref<?xi32>
  scf.for %k = %c0 to %n step %c1 {
    // LOOP: faults.mlir:[[@LINE+1]]:5: error: an index is out of bounds
    memref.store %q, %a[%k] : memref<?xi32>
  }
  // INDEX: faults.mlir:[[@LINE+1]]:8: error: an index is out of bounds
  %x = memref.load %a[%i] : memref<?xi32>
  %differs = arith.cmpi ne, %x, %hundred : i32
  // ASSERTION: faults.mlir:[[@LINE+1]]:3: error: nothing was divided
  cf.assert %differs, "nothing was divided"
  // An arm that is computed but not taken does not fail.
  %isLarge = arith.cmpi ugt, %i, %size : index
  %r = scf.if %isLarge -> i32 {
    %y = memref.load %a[%n] : memref<?xi32>
    memref.store %hundred, %a[%c0] : memref<?xi32>
    scf.yield %y : i32
  } else {
    scf.yield %x : i32
  }
  %first = memref.load %a[%c0] : memref<?xi32>
  %sum = arith.addi %r, %first : i32
  // CHECK: 100
  // CHECK-NEXT: 100
  return %sum : i32
}

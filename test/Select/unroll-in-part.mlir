// RUN: espalier-opt %s --espalier-unroll-in-part=processors=1 --split-input-file | FileCheck %s

// Groups of 8, then of 2, then single iterations.
// CHECK-LABEL: func @scale
// CHECK: scf.for %{{.*}} to %[[EIGHTS:[0-9]+]] step %c8
// CHECK-COUNT-8: arith.mulf
// CHECK: scf.for %{{.*}} = %[[EIGHTS]] to %[[TWOS:[0-9]+]] step %c2
// CHECK-COUNT-2: arith.mulf
// CHECK: scf.for %{{.*}} = %[[TWOS]] to %{{.*}} step %c1
// CHECK: arith.mulf
// CHECK-NOT: arith.mulf
func.func @scale(%a: memref<?xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf64>
    %y = arith.mulf %x, %x : f64
    memref.store %y, %a[%i] : memref<?xf64>
  }
  return
}

// -----

// Nothing is left over.
// CHECK-LABEL: func @count
// CHECK: scf.for
// CHECK-COUNT-8: dataflow.write
// CHECK-NOT: scf.for
func.func @count() {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c64 = arith.constant 64 : i8
  scf.for %i = %c0 to %c64 step %c1 : i8 {
    dataflow.write %i : i8
  }
  return
}

// -----

// A call ends a block anyway.
// CHECK-LABEL: func @calls
// CHECK: call @calls
// CHECK-NOT: call @calls
func.func @calls(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @calls(%i) : (index) -> ()
  }
  return
}

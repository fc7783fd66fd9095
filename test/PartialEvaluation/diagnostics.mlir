// RUN: espalier-opt %s --espalier-partial-evaluate='remarks unroll-budget=4' --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT: espalier.remark

func.func private @get(%a: memref<4xi8>, %i: index) -> i8 {
  // expected-error @below {{index 4 is out of bounds for a dimension of size 4}}
  %v = memref.load %a[%i] : memref<4xi8>
  return %v : i8
}
func.func @main(%a: memref<4xi8>) -> i8 {
  %c4 = arith.constant 4 : index
  // expected-note @below {{called from here}}
  %v = call @get(%a, %c4) : (memref<4xi8>, index) -> i8
  return %v : i8
}

// -----

// A path that may never run is no error.
func.func @main(%c: i1) {
  %c4 = arith.constant 4 : index
  // expected-remark @below {{array stays in memory: an index is out of bounds}}
  %a = memref.alloca() : memref<4xi8>
  // expected-remark @below {{branch stays: its condition is known only at run time}}
  scf.if %c {
    %v = memref.load %a[%c4] : memref<4xi8>
    dataflow.write %v : i8
  }
  return
}

// -----

func.func private @external(memref<i8>)
func.func @main(%n: index) {
  // expected-remark @below {{array stays in memory: 'func.call' uses it}}
  %passed = memref.alloca() : memref<i8>
  // expected-remark @below {{call stays: the function is external}}
  call @external(%passed) : (memref<i8>) -> ()
  // expected-remark @below {{array stays in memory: an index is known only at run time}}
  %a = memref.alloca() : memref<100xindex>
  // expected-remark @below {{loop stays: unrolling it exceeds the unroll budget}}
  affine.for %i = 0 to 100 {
    %v = dataflow.read : index
    affine.store %v, %a[%i] : memref<100xindex>
  }
  // expected-remark @below {{loop stays: its range is known only at run time}}
  affine.for %i = 0 to %n {
    %v = affine.load %a[%i] : memref<100xindex>
    dataflow.write %v : index
  }
  // expected-remark @below {{loop stays: running it exceeds the work budget}}
  affine.for %i = 0 to 1000000000 {
    dataflow.write %i : index
  }
  // expected-remark @below {{loop stays: its condition is known only at run time}}
  scf.while : () -> () {
    %again = dataflow.read : i1
    scf.condition(%again)
  } do {
    scf.yield
  }
  return
}

// RUN: espalier-opt %s --pass-pipeline='builtin.module(espalier-to-toolkit{processors=1})' --split-input-file --verify-diagnostics

func.func @main(%x: index) -> index {
  // expected-error @below {{the Toolkit cannot run 'shape.add'}}
  %y = shape.add %x, %x : index, index -> index
  return %y : index
}

// -----

// expected-error @below {{the Toolkit cannot hold a value of type 'i128'; its numbers have at most 64 bits}}
func.func @main(%x: i128) -> i128 {
  return %x : i128
}

// -----

// expected-error @below {{this array has 20000 elements, but a bank holds 16384}}
memref.global @table : memref<20000xf64> = dense<1.0>
func.func @main(%i: index) -> f64 {
  %table = memref.get_global @table : memref<20000xf64>
  %x = memref.load %table[%i] : memref<20000xf64>
  return %x : f64
}

// -----

// expected-error @below {{@norm is shared with assembly, so it may take and give at most 16 numbers and dense arrays of a fixed size}}
func.func private @norm(memref<?xf64>) -> f64
func.func @main(%a: memref<?xf64>) -> f64 {
  %x = call @norm(%a) : (memref<?xf64>) -> f64
  return %x : f64
}

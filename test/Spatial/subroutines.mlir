// RUN: split-file %s %t
// RUN: espalier-opt %t/good.mlir | espalier-opt | FileCheck %s
// RUN: echo 5 | espalier run %t/good.mlir --target=interpreter | xargs | FileCheck %s --check-prefix=OUT
// RUN: espalier-opt %t/bad.mlir --split-input-file --verify-diagnostics

// CHECK: %[[SUM:.*]] = spatial.storage bank at <0, 1> dense<0>
// CHECK: %[[ADD:.*]] = spatial.subroutine {
// CHECK: memref.load %[[SUM]]
// CHECK: spatial.call %[[ADD]](%{{.*}}) : (i18) -> i18
// OUT: {{^}}5 10{{$}}

//--- good.mlir
func.func @main() {
  %c0 = arith.constant 0 : index
  %sum = spatial.storage bank at <0, 1> dense<0> : tensor<1xi18> -> memref<1xi18>
  %add = spatial.subroutine {
  ^bb0(%x: i18):
    %old = memref.load %sum[%c0] : memref<1xi18>
    %new = arith.addi %old, %x : i18
    memref.store %new, %sum[%c0] : memref<1xi18>
    spatial.yield %new : i18
  }
  %x = dataflow.read : i18
  %first = spatial.call %add(%x) : (i18) -> i18
  %second = spatial.call %add(%x) : (i18) -> i18
  dataflow.write %first : i18
  dataflow.write %second : i18
  return
}

//--- bad.mlir
func.func @main() {
  // expected-note @below {{it is defined here}}
  %x = dataflow.read : i18
  // expected-error @below {{uses a value that is no argument, array, constant or subroutine}}
  %get = spatial.subroutine {
    spatial.yield %x : i18
  }
  return
}

// -----

func.func @main() {
  %nothing = spatial.subroutine {
    spatial.yield
  }
  // expected-error @below {{results must be (), not ('i18')}}
  %x = spatial.call %nothing() : () -> i18
  return
}

// -----

func.func @main() {
  // expected-error @below {{has coordinates, which only a bank can have}}
  %array = spatial.storage at <0, 1> -> memref<4xi18>
  return
}

// Annotations, memory spaces and grains change no result.
// RUN: echo 6 7 | espalier run %s --target=native --check | FileCheck %s
// CHECK: 42

spatial.place 1 at <7, 5>

func.func @main(%x: i18, %y: i18) -> i18 {
  %cell = memref.alloca() : memref<i18, #spatial.partition<2>>
  %moved = spatial.at 1, %x : i18
  %product = dataflow.grain -> i18 {
    %0 = arith.muli %moved, %y : i18
    %1 = spatial.on 1, %0 : i18
    dataflow.yield %1 : i18
  }
  dataflow.keep %product : i18
  memref.store %product, %cell[] : memref<i18, #spatial.partition<2>>
  %result = memref.load %cell[] : memref<i18, #spatial.partition<2>>
  return %result : i18
}

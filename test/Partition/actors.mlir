// RUN: split-file %s %t
// RUN: espalier-opt %t/source.mlir --espalier-infer-partitions | FileCheck %s
// RUN: espalier-opt %t/source.mlir --espalier-infer-partitions --espalier-separate -o %t/network.mlir
// RUN: FileCheck %s --check-prefix=CORES < %t/network.mlir
// RUN: echo -3 4 -5 | espalier run %t/network.mlir --target=interpreter | xargs | FileCheck %s --check-prefix=OUT
// RUN: espalier-opt %t/bad.mlir --split-input-file --espalier-separate --verify-diagnostics

// Partition 1 works in one arm only, so it gets its operand there and no
// condition.
//      CHECK: spatial.for 3
//      CHECK:   spatial.if negative (%{{[^ ,]*}} : !spatial.placed<i18, 0>)
// CHECK-NEXT:     spatial.actor 1
// CHECK-NEXT:     spatial.move %{{.*}} : <i18, 0> to <i18, 1>

//      CORES: spatial.core @p1 {
// CORES-NEXT:   scf.while
//      CORES:   } do {
// CORES-NEXT:     spatial.receive
// CORES-NEXT:     arith.muli
// CORES-NEXT:     spatial.send
// OUT: {{^}}9 25{{$}}

//--- source.mlir
module attributes {spatial.fabric = #spatial.fabric<rows = 1, columns = 2, capacity = 16>} {
  func.func @main() {
    %c0 = arith.constant 0 : i18
    %c1 = arith.constant 1 : i18
    %c3 = arith.constant 3 : i18
    scf.for %i = %c0 to %c3 step %c1 : i18 {
      %read = dataflow.read : i18
      %x = spatial.at 0, %read : i18
      %isNegative = arith.cmpi slt, %x, %c0 : i18
      scf.if %isNegative {
        %square = arith.muli %x, %x : i18
        %there = spatial.on 1, %square : i18
        %back = spatial.at 0, %there : i18
        dataflow.write %back : i18
      }
    }
    return
  }
}

//--- bad.mlir
func.func @main() {
  spatial.for 2 {
    // expected-error @below {{partition 1 cannot be an actor here: its work does not begin with a receive}}
    spatial.actor 1
    spatial.compute on 1 () : () -> () {
      %x = dataflow.read : i18
    }
  }
  return
}

// -----

func.func @main() {
  %x = spatial.compute on 0 () : () -> !spatial.placed<i18, 0> {
    %read = dataflow.read : i18
    spatial.yield %read : i18
  }
  %early = spatial.move %x : <i18, 0> to <i18, 1>
  spatial.for 2 {
    // expected-error @below {{partition 1 cannot be an actor here: it has work or values outside this block}}
    spatial.actor 1
    %y = spatial.move %x : <i18, 0> to <i18, 1>
  }
  return
}

// -----

func.func @main() {
  %x = spatial.compute on 0 () : () -> !spatial.placed<i18, 0> {
    %read = dataflow.read : i18
    spatial.yield %read : i18
  }
  %y = spatial.move %x through [2] : <i18, 0> to <i18, 1>
  // expected-error @below {{partition 2 cannot be a wire: it has other work, or passes other values another way}}
  %z = spatial.move %y through [2] : <i18, 1> to <i18, 0>
  return
}

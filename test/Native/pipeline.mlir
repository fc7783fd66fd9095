// RUN: espalier compile %s --target=native --emit=dataflow -o - | FileCheck %s --check-prefix=DATAFLOW
// RUN: espalier compile %s --target=native --emit=llvm -o - | FileCheck %s --check-prefixes=LLVM,EXACT
// RUN: espalier compile %s --target=native --emit=llvm --fast-math -o - | FileCheck %s --check-prefixes=LLVM,FAST
// RUN: espalier-opt %s --espalier-to-native | FileCheck %s --check-prefixes=LLVM,EXACT

// DATAFLOW: func.func @main()
// DATAFLOW-NEXT: %[[X:.*]] = dataflow.read : f64
// DATAFLOW-NEXT: arith.mulf %[[X]], %[[X]]

// LLVM: llvm.func @user.main()
// LLVM: llvm.call @espalierRead
// EXACT: llvm.fmul %[[X:.*]], %[[X]] : f64
// FAST: llvm.fmul {{.*}}contract, reassoc
// LLVM: llvm.call @espalierWrite
func.func @main(%x: f64) -> f64 {
  %placed = spatial.at 1, %x : f64
  %square = arith.mulf %placed, %placed fastmath<contract> : f64
  return %square : f64
}

// The interpreter and native code agree on integers of any width.
// RUN: split-file %s %t
// DEFINE: %{run} = espalier run %t/ops.mlir --input=%t/ops.in
// RUN: %{run} --target=interpreter | xargs -n 22 | FileCheck %s --match-full-lines
// RUN: %{run} --target=native -O0 | xargs -n 22 | FileCheck %s --match-full-lines
// RUN: %{run} --target=native --check > %t/out

// CHECK:      -5 -9 -14 -3 131068 -1 1 -3 -4 131069 0 -5 -5 -7 2 -28 -2 65534 -1 1 -7 1
// The most negative word divided by -1 wraps.
// CHECK-NEXT: 131071 -131071 -131072 -131072 0 0 -131072 -131072 -131072 1 -131072 -1 131071 -131072 -1 0 -16384 16384 0 131071 65536 1

// RUN: echo 255 -1e30 | espalier run %t/casts.mlir --target=native --check \
// RUN:   | xargs | FileCheck %s --check-prefix=CASTS
// CASTS: -1 255 1 -1 255 8 0 0 1 -1 -2 1 -333333333333333333333333333333

//--- ops.in
-7 2
-131072 -1

//--- ops.mlir
func.func @main() {
  %true = arith.constant true
  %three = arith.constant 3 : i18
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    %a = dataflow.read : i18
    %b = dataflow.read : i18
    %n = arith.andi %b, %three : i18
    %0 = arith.addi %a, %b : i18
    %1 = arith.subi %a, %b : i18
    %2 = arith.muli %a, %b : i18
    %3 = arith.divsi %a, %b : i18
    %4 = arith.divui %a, %b : i18
    %5 = arith.remsi %a, %b : i18
    %6 = arith.remui %a, %b : i18
    %7 = arith.ceildivsi %a, %b : i18
    %8 = arith.floordivsi %a, %b : i18
    %9 = arith.ceildivui %a, %b : i18
    %10 = arith.andi %a, %b : i18
    %11 = arith.ori %a, %b : i18
    %12 = arith.xori %a, %b : i18
    %13 = arith.minsi %a, %b : i18
    %14 = arith.maxsi %a, %b : i18
    %15 = arith.shli %a, %n : i18
    %16 = arith.shrsi %a, %n : i18
    %17 = arith.shrui %a, %n : i18
    %low, %18 = arith.mulsi_extended %a, %b : i18
    %same, %19 = arith.mului_extended %a, %b : i18
    %20 = dataflow.mul_shift %a, %b, 1 : i18
    %21 = arith.cmpi slt, %a, %b : i18
    func.call @write(%0, %1, %2, %3, %4, %5, %6) : (i18, i18, i18, i18, i18, i18, i18) -> ()
    func.call @write(%7, %8, %9, %10, %11, %12, %13) : (i18, i18, i18, i18, i18, i18, i18) -> ()
    func.call @write(%14, %15, %16, %17, %18, %19, %20) : (i18, i18, i18, i18, i18, i18, i18) -> ()
    dataflow.write %21 : i1
    scf.yield
  }
  return
}

// The name is also one of libc's.
func.func @write(%a: i18, %b: i18, %c: i18, %d: i18, %e: i18, %f: i18, %g: i18) {
  dataflow.write %a : i18
  dataflow.write %b : i18
  dataflow.write %c : i18
  dataflow.write %d : i18
  dataflow.write %e : i18
  dataflow.write %f : i18
  dataflow.write %g : i18
  return
}

//--- casts.mlir
func.func @main(%a: i8, %wide: i128)
    -> (i32, i32, i1, index, index, i8, i8, i8, i8, i8, i8, i1, i128) {
  %three = arith.constant 3 : i128
  %five = arith.constant 5 : i8
  %0 = arith.extsi %a : i8 to i32
  %1 = arith.extui %a : i8 to i32
  %2 = arith.trunci %a : i8 to i1
  %3 = arith.index_cast %a : i8 to index
  %4 = arith.index_castui %a : i8 to index
  %5 = math.ctpop %a : i8
  %6 = math.ctlz %a : i8
  %7 = math.cttz %a : i8
  %8 = math.absi %a : i8
  %9 = math.ipowi %a, %five : i8
  %10, %11 = arith.addui_extended %a, %a : i8, i1
  %12 = arith.divsi %wide, %three : i128
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12
      : i32, i32, i1, index, index, i8, i8, i8, i8, i8, i8, i1, i128
}

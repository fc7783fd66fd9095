// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %cc -shared -fPIC %S/Inputs/functions.c -o functions.so
// DEFINE: %{input} = echo 2 1 2 3 4

// RUN: %{input} | espalier run all.mlir --target=native --link=functions.so | xargs | FileCheck %s
// CHECK: {{^}}-4 2.5 3 2 0.25 4 6 3 1 2 3{{$}}

// An executable takes a library that lies beside it, and needs no LLVM.
// RUN: espalier compile all.mlir --target=native --link=functions.so -o all
// RUN: mkdir elsewhere && mv all functions.so elsewhere
// RUN: %{input} | %t/elsewhere/all | xargs | FileCheck %s
// RUN: llvm-readelf --needed-libs elsewhere/all | not grep -E 'LLVM|MLIR|Espalier|mpi'
// RUN: %{input} 5 > long.in && %t/elsewhere/all --input=long.in 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: long.in:1:11: warning: the program read only 5 numbers
// RUN: not %t/elsewhere/all --input=absent.in 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent.in:1:1: error: cannot read: No such file
// RUN: not %t/elsewhere/all long.in 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: usage: {{.*}}all [--input=FILE]

// RUN: not espalier run all.mlir --target=native 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: all.mlir:1:1: error: cannot find the C function 'widen'; give its shared library with --link
// RUN: not espalier compile all.mlir --target=native -o all 2>&1 | FileCheck %s --check-prefix=UNLINKED
// RUN: not ls all
// UNLINKED: widen
// UNLINKED: error: cannot make native code: the linker has failed
// RUN: not espalier run all.mlir --target=native --link=%S/Inputs/functions.c 2>&1 | FileCheck %s --check-prefix=SOURCE
// SOURCE: functions.c' is not a compiled library
// RUN: not espalier run wide.mlir --target=native 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: wide.mlir:1:1: error: a C function cannot take or give a value of type 'i18'

//--- all.mlir
func.func private @widen(i1, i8, i16) -> i64
func.func private @step(f32) -> f32
func.func private @divide(i32, i32) -> (i32, i32)
func.func private @fabs(f64) -> f64
func.func private @sumRows(memref<?x2xf64>) -> memref<2xf64>
func.func private @countTo(index) -> memref<?xi16>

func.func @main(%matrix: memref<?x2xf64>)
    -> (i64, f32, i32, i32, f64, memref<2xf64>, memref<?xi16>) {
  %true = arith.constant true
  %byte = arith.constant -2 : i8
  %half = arith.constant -3 : i16
  %sum = call @widen(%true, %byte, %half) : (i1, i8, i16) -> i64
  %x = arith.constant 1.5 : f32
  %y = call @step(%x) : (f32) -> f32
  %a = arith.constant 17 : i32
  %b = arith.constant 5 : i32
  %q, %r = call @divide(%a, %b) : (i32, i32) -> (i32, i32)
  %negative = arith.constant -0.25 : f64
  %size = call @fabs(%negative) : (f64) -> f64
  %sums = call @sumRows(%matrix) : (memref<?x2xf64>) -> memref<2xf64>
  %last = arith.constant 3 : index
  %numbers = call @countTo(%last) : (index) -> memref<?xi16>
  return %sum, %y, %q, %r, %size, %sums, %numbers
      : i64, f32, i32, i32, f64, memref<2xf64>, memref<?xi16>
}

//--- wide.mlir
func.func private @f(i18)

func.func @main(%x: i18) {
  call @f(%x) : (i18) -> ()
  return
}

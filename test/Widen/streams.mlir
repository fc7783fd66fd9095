// Wide numbers cross the host port in every form that a program takes.
// RUN: echo 4000000000 -7 > %t.in
// RUN: espalier run %s --target=ga144 --check --input=%t.in | xargs | FileCheck %s
// RUN: espalier compile %s --target=ga144 --emit=image -o %t.json
// RUN: espalier run %t.json --target=ga144 --input=%t.in | xargs | FileCheck %s
// RUN: espalier compile %s --target=ga144 --emit=asm -o %t.ga
// RUN: espalier run %t.ga --target=ga144 --input=%t.in | xargs | FileCheck %s
// RUN: espalier compile %s --target=ga144 --emit=f18a -o %t.mlir
// RUN: espalier run %t.mlir --target=ga144 --input=%t.in | xargs | FileCheck %s
// RUN: espalier compile %s --target=ga144 --emit=spatial -o %t.mlir
// RUN: espalier run %t.mlir --target=interpreter --input=%t.in | xargs | FileCheck %s
// RUN: espalier run %t.mlir --target=native --input=%t.in | xargs | FileCheck %s
// CHECK: {{^}}-294967303 -7 1 2064771072{{$}}

// RUN: FileCheck %s --check-prefix=IMAGE < %t.json
// IMAGE: "input": {{.*}}, "bits": 32}
// RUN: sed 's/"bits": 32/"bits": 5/' %t.json > %t.bad.json
// RUN: not espalier run %t.bad.json --target=ga144 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: wide numbers of the input must have 19 to 4096 bits, not 5

// RUN: echo 4294967296 1 | not espalier run %t.json --target=ga144 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: {{.*}}4294967296

func.func @main(%x: i32, %y: i8) -> (i32, i8, i1, i32) {
  %wide = arith.extsi %y : i8 to i32
  %sum = arith.addi %x, %wide : i32
  %less = arith.cmpi slt, %x, %wide : i32
  %product = arith.muli %x, %wide : i32
  return %sum, %y, %less, %product : i32, i8, i1, i32
}

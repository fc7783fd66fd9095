// The source and its network give the same numbers.
// RUN: dsp-opt '%s' --dsp-run='input="2 3 4"' --dsp-map --dsp-run='input="2 3 4"' -o '%t.mlir' \
// RUN:   | FileCheck '%s' --check-prefix=OUTPUT --match-full-lines
// OUTPUT:      48
// OUTPUT-NEXT: 16
// OUTPUT-NEXT: 48
// OUTPUT-NEXT: 16

// The root is on the middle tile, and no tile is broken or overfull.
// RUN: dsp-opt '%t.mlir' --dsp-encode | FileCheck '%s' --implicit-check-not='dsp.tile 0, 0' \
// RUN:   --implicit-check-not='{{("[a-z_]+", ){12\}"}}'
// CHECK: dsp.tile 1, 1 [{{.*}}"root"

func.func @main(%x: i32, %y: i32, %n: i32) -> (i32, i32) {
  %seven = arith.constant 7 : i32
  %a = dsp.power %x, %seven
  %b = dsp.power %y, %seven
  %sum = arith.addi %a, %b : i32
  %norm = dsp.root %sum
  %c = dsp.power %x, %n
  return %norm, %c : i32, i32
}

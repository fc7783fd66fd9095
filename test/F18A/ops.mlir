// RUN: espalier-opt %s | espalier-opt | FileCheck %s
// RUN: espalier-opt %s --mlir-print-op-generic | espalier-opt | FileCheck %s
// RUN: espalier-opt %s --emit-bytecode | espalier-opt | FileCheck %s

// Generic passes change nothing, not even unused labels and dead code.
// RUN: espalier-opt %s > %t
// RUN: espalier-opt %s --canonicalize --cse --symbol-privatize --symbol-dce \
// RUN:   --inline --sccp | diff %t -

// RUN: espalier-translate --export-ga144-asm %s | FileCheck %s --check-prefix=ASM

// CHECK: f18a.chip input <701 up> output <100 left> done 701 {
f18a.chip input <701 up> output <100 left> done 701 {
  // CHECK: f18a.node 701 entry @main a @table + 1 b up io 3 {
  f18a.node 701 entry @main a @table + 1 b 0x145 io 3 {
    // CHECK-NEXT: f18a.label @table
    f18a.label @table
    // CHECK-NEXT: f18a.data [1, -1, 469, @main + -2]
    f18a.data [1, 0x3ffff, right, @main + -2]
    // CHECK-NEXT: f18a.org 8
    f18a.org 8
    // CHECK-NEXT: f18a.label @"2+" extended verbatim
    f18a.label @"2+" extended verbatim
    // CHECK-NEXT: f18a.add verbatim
    f18a.add verbatim
    // CHECK-NEXT: f18a.unext{{$}}
    f18a.unext
    // CHECK-NEXT: f18a.unext @"2+" verbatim
    f18a.unext @"2+" verbatim
    // CHECK-NEXT: f18a.jump "r-l-"
    f18a.jump "r-l-"
    f18a.label @main
    // CHECK: f18a.literal @table
    f18a.literal @table
    // CHECK-NEXT: f18a.jump warm
    f18a.jump warm
    f18a.label @unused
  }

  // Each op is the opcode that its documentation says.
  // ASM-LABEL: node 100 asm
  // ASM:       @+ @b @ .
  // ASM-NEXT:  !+ !b ! .
  // ASM-NEXT:  +* 2* 2/ .
  // ASM-NEXT:  - and or +
  // ASM-NEXT:  drop pop over dup
  // ASM-NEXT:  a push b! .
  // ASM-NEXT:  a! ex
  // ASM-NEXT:  if w0
  // ASM-NEXT:  -if w0
  // ASM-NEXT:  next w0
  // ASM-NEXT:  call w0
  // ASM-NEXT:  @p !p ;
  f18a.node 100 {
    f18a.label @top
    f18a.fetch_plus f18a.fetch_b f18a.fetch f18a.nop
    f18a.store_plus f18a.store_b f18a.store f18a.align
    f18a.multiply_step f18a.shift_left f18a.shift_right
    f18a.not f18a.and f18a.xor f18a.add
    f18a.drop f18a.pop f18a.over f18a.dup
    f18a.get_a f18a.push f18a.set_b
    f18a.set_a f18a.exchange
    f18a.if @top
    f18a.minus_if @top
    f18a.next @top
    f18a.call @top
    f18a.fetch_p f18a.store_p f18a.return
  }
}

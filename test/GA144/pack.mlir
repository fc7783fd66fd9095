// RUN: espalier-translate --export-ga144-asm %s | FileCheck %s

f18a.chip {
  // An add gets a nop unless it is in slot 3 or follows padding.
  // CHECK-LABEL: node 0 asm
  // CHECK-NEXT:  dup dup dup +
  // CHECK-NEXT:  . + 2* .
  // CHECK-NEXT:  +* . +* .
  // CHECK-NEXT:  + jump warm
  f18a.node 0 {
    f18a.dup f18a.dup f18a.dup f18a.add
    f18a.add f18a.shift_left
    f18a.multiply_step f18a.multiply_step
    f18a.label @padded
    f18a.add
    f18a.jump warm
  }

  // A loop ends in `unext` exactly when it can.
  // CHECK-LABEL: node 1 asm
  // CHECK-NEXT:  push . . .
  // CHECK-NEXT:  +* unext push .
  // CHECK-NEXT:  : w2
  // CHECK-NEXT:  @p next w2
  // CHECK-NEXT:  5
  f18a.node 1 {
    f18a.push
    f18a.label @short
    f18a.multiply_step
    f18a.next @short
    f18a.push
    f18a.label @literal
    f18a.literal 5
    f18a.unext @literal
  }

  // Slot 2 reaches only its own page, and only slot 0 reaches a port.
  // CHECK-LABEL: node 2 asm
  // CHECK-NEXT:  dup dup if w1
  // CHECK-NEXT:  : w1
  // CHECK-NEXT:  dup dup . .
  // CHECK-NEXT:  jump w8
  // CHECK:       : w8
  // CHECK-NEXT:  dup . . .
  // CHECK-NEXT:  jump right
  f18a.node 2 {
    f18a.dup f18a.dup f18a.if @near
    f18a.label @near
    f18a.dup f18a.dup f18a.jump @far
    f18a.org 8
    f18a.label @far
    f18a.dup f18a.jump right
  }

  // A change of mode takes a jump in slot 0, and unsettles the adder.
  // CHECK-LABEL: node 3 asm
  // CHECK-NEXT:  dup . . .
  // CHECK-NEXT:  jump 0x202
  // CHECK-NEXT:  . + . .
  // CHECK-NEXT:  jump warm
  f18a.node 3 {
    f18a.dup
    f18a.label @carry extended
    f18a.add
    f18a.jump warm
  }
}

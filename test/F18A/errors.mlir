// RUN: espalier-opt %s --split-input-file --verify-diagnostics

f18a.chip {
  // expected-error @below {{row (0-7) * 100 + column (0-17)}}
  f18a.node 718 {}
}

// -----

f18a.chip {
  // expected-note @below {{it first appears here}}
  f18a.node 5 {}
  // expected-error @below {{repeats node 5}}
  f18a.node 5 {}
}

// -----

// expected-error @below {{the input port must lead off the chip, but 'left' of node 701 leads to node 702}}
f18a.chip input <701 left> {
  f18a.node 701 {}
}

// -----

// expected-error @below {{the done node 003 is not among the program's nodes}}
f18a.chip done 3 {}

// -----

// expected-error @below {{expected a node and a port, as in <701 up>}}
f18a.chip output <701 north> {}

// -----

f18a.chip {
  // expected-error @below {{cannot be in a chip, which holds only nodes}}
  %0 = arith.constant 0 : i18
}

// -----

f18a.chip {
  f18a.node 0 {
    // expected-error @below {{cannot be in a node}}
    %0 = arith.constant 0 : i18
  }
}

// -----

f18a.chip {
  f18a.node 0 {
    // expected-note @below {{it is first defined here}}
    f18a.label @twice
    // expected-error @below {{redefines @twice}}
    f18a.label @twice
  }
}

// -----

f18a.chip {
  f18a.node 0 {
    f18a.label @other
  }
  f18a.node 1 {
    // expected-error @below {{uses the label @other, which the node does not define}}
    f18a.data [0, @other]
  }
}

// -----

f18a.chip {
  // expected-error @below {{uses the label @main, which the node does not define}}
  f18a.node 0 entry @main {}
}

// -----

f18a.chip {
  f18a.node 0 {
    f18a.label @top
    // expected-error @below {{cannot go to an offset from a label}}
    f18a.jump @top + 1
  }
}

// -----

f18a.chip {
  f18a.node 0 {
    // expected-error @below {{goes to 1024, which is not a 10-bit address}}
    f18a.call 1024
  }
}

// -----

f18a.chip {
  f18a.node 0 {
    // expected-error @below {{the number does not fit 18 bits}}
    f18a.literal 262144
  }
}

// -----

f18a.chip {
  f18a.node 0 {
    // expected-error @below {{'main' is not a fixed address; a label needs '@'}}
    f18a.jump main
  }
}

// RUN: espalier-translate --export-ga144-image %s --split-input-file --verify-diagnostics

f18a.chip {
  // expected-error @below {{node 012 needs 65 words, but a node holds 64}}
  f18a.node 12 {
    f18a.org 64
    // expected-note @below {{this is the first word that does not fit}}
    f18a.dup
  }
}

// -----

// expected-error @below {{the module has no 'f18a.chip'}}
module {}

// -----

f18a.chip {}
// expected-error @below {{an image holds one chip, but this is a second}}
f18a.chip {}

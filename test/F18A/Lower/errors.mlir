// RUN: espalier-opt %s --espalier-lower-to-f18a --split-input-file --verify-diagnostics
// RUN: not espalier-opt %s --espalier-lower-to-f18a=effort=5 2>&1 | FileCheck %s

// CHECK: error: the effort must be from 0 to 4, but is 5

// expected-error @below {{expected one 'spatial.network' to translate}}
module {}

// -----

spatial.network {
  // expected-error @below {{has not been placed}}
  spatial.core @a {}
}

// -----

spatial.network {
  // expected-error @below {{lies outside the 8 rows and 18 columns of a GA144}}
  spatial.core @a at <8, 0> {}
}

// -----

spatial.network {
  // expected-error @below {{joins nodes 000 and 002, which are not neighbours}}
  spatial.channel @far : i18 from @a to @b
  spatial.core @a at <0, 0> {
    %x = dataflow.read : i18
    spatial.send %x to @far : i18
  }
  spatial.core @b at <0, 2> {
    %x = spatial.receive @far : i18
  }
}

// -----

spatial.network {
  spatial.core @a at <3, 3> {
    // expected-error @below {{needs a core on the edge of the chip, but is on node 303}}
    %x = dataflow.read : i18
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    // expected-error @below {{it works on 'i16', but a word is 'i18'}}
    %x = dataflow.read : i16
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    %x = dataflow.read : i18
    // expected-error @below {{it is not word code}}
    %y = arith.maxsi %x, %x : i18
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    %x = dataflow.read : i18
    // expected-error @below {{only eq, ne, slt and sge against zero can be tested}}
    %y = arith.cmpi slt, %x, %x : i18
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    %x = dataflow.read : i18
    // expected-error @below {{a loop must count from 0 in steps of 1}}
    scf.for unsigned %i = %x to %x step %x : i18 {}
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    // expected-error @below {{an array must have one dimension and no layout}}
    %m = spatial.storage dense<0> : tensor<2x2xi18> -> memref<2x2xi18>
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    // expected-error @below {{has not been placed}}
    %m = spatial.storage bank -> memref<4xi18>
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    // expected-error @below {{is on node 101, which is no neighbour of its core's node 000}}
    %m = spatial.storage bank at <1, 1> -> memref<4xi18>
  }
}

// -----

spatial.network {
  spatial.core @a at <0, 0> {
    // expected-error @below {{shares node 001 with @b}}
    %m = spatial.storage bank at <0, 1> -> memref<4xi18>
  }
  spatial.core @b at <0, 1> {}
}

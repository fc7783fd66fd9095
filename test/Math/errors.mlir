// RUN: espalier-opt %s --espalier-expand-math --verify-diagnostics

func.func @wide(%x: f128) -> f128 {
  // expected-error @below {{the math library takes only scalars of at most 64 bits}}
  %y = math.exp %x : f128
  return %y : f128
}

// RUN: espalier-opt %s --split-input-file --espalier-lower-to-words --verify-diagnostics

func.func @main() {
  // expected-error @+1 {{the target has no floating point for 'f64'; use fixed point, or --target=native}}
  %x = dataflow.read : f64
  return
}

// -----

func.func private @outside()
func.func @main() {
  // expected-error @+1 {{cannot inline this call of 'outside'}}
  func.call @outside() : () -> ()
  return
}

// -----

func.func @main() {
  %n = dataflow.read : index
  // expected-error @+1 {{a core's array needs a fixed size}}
  %array = memref.alloc(%n) : memref<?xi18>
  return
}

// -----

// expected-error @+1 {{@main has arguments or results; run espalier-lower-entry first}}
func.func @main(%x: i18) {
  return
}

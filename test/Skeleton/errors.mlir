// RUN: espalier-opt %s --split-input-file --verify-diagnostics --espalier-expand-skeletons
// RUN: espalier-opt %s --split-input-file --verify-diagnostics --espalier-sequentialize-skeletons

func.func private @source() -> (i1, i32)
func.func private @sink(%x: i32) {
  // expected-note @below {{this stage reads here}}
  %y = dataflow.read : i32
  return
}
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{only a source may read input}}
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32) {
  %more = dataflow.read : i1
  %x = dataflow.read : i32
  return %more, %x : i1, i32
}
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.pardo {
        // expected-note @below {{this one reads too}}
        skeleton.seq source @source
        // expected-error @below {{only one source may read input}}
        skeleton.seq source @source
      }
      skeleton.pardo { skeleton.seq @sink skeleton.seq @sink }
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @once() -> i1
func.func private @sink(%x: i32) {
  // expected-note @below {{it does so here}}
  skeleton.run { skeleton.seq source @once }
  return
}
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{a stage cannot run a skeleton}}
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @once() -> i1
func.func private @again() {
  // expected-error @below {{cannot be run within a recursion}}
  skeleton.run { skeleton.seq source @once }
  call @again() : () -> ()
  return
}
func.func @main() {
  call @again() : () -> ()
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(memref<2xi32>)
// expected-error @below {{result 0 of the stage @local lies on its stack}}
func.func private @local(%x: i32) -> memref<2xi32> {
  // expected-note @below {{use memref.alloc here}}
  %array = memref.alloca() : memref<2xi32>
  return %array : memref<2xi32>
}
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      skeleton.seq @local
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i1, memref<2xi32>)
func.func private @sink(memref<2xi32>)
// expected-error @below {{result 0 of the stage @either is a new array only sometimes}}
// expected-note @below {{copy this array to a new one}}
func.func private @either(%keeps: i1, %old: memref<2xi32>) -> memref<2xi32> {
  %result = scf.if %keeps -> memref<2xi32> {
    scf.yield %old : memref<2xi32>
  } else {
    %new = memref.alloc() : memref<2xi32>
    scf.yield %new : memref<2xi32>
  }
  return %result : memref<2xi32>
}
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      skeleton.seq @either
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func private @sink(i32)
func.func @main() {
  // expected-error @below {{has more than 16384 stages}}
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      skeleton.farm 100000 { skeleton.farm 100000 { skeleton.seq @g } }
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(i32)
func.func @main(%n: i32) {
  // expected-error @below {{run espalier-lower-entry}}
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      skeleton.seq @sink
    }
  }
  return
}

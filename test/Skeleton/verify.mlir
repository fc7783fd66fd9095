// RUN: espalier-opt %s --split-input-file --verify-diagnostics

func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{is empty}}
      skeleton.pardo { ^bb0: }
    }
  }
  return
}

// -----

func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{is not a skeleton, but stands in one}}
      %c = arith.constant 0 : i32
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-note @below {{neither splits nor joins}}
      skeleton.seq source @source
      // expected-error @below {{has 2 inputs, but the stage before it gives 1}}
      skeleton.pardo { skeleton.seq @g skeleton.seq @g }
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{needs a worker with 1 input, but it has 2}}
      skeleton.farm 2 {
        // expected-note @below {{each branch of a pardo adds an input}}
        skeleton.pardo { skeleton.seq @g skeleton.seq @g }
      }
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{must hold one skeleton, but has 2}}
      skeleton.farm 2 { skeleton.seq @g skeleton.seq @g }
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{begins a stream, but is not a source}}
      skeleton.farm 2 { skeleton.seq source @source }
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{ends a stream, but is not a sink}}
      skeleton.farm 2 { skeleton.seq @sink }
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{ends a stream, but gives ('i32'); a sink gives nothing}}
      skeleton.seq @g
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{is a source, but does not begin its stream}}
      skeleton.seq source @source
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{names @source, which is not a function}}
      skeleton.seq source @source
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
// expected-note @below {{@sink takes ('f64')}}
func.func private @sink(f64)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{gives ('i32') to @sink}}
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @arrays() -> (i1, memref<?xi32>)
// expected-note @below {{@sink takes ('memref<4xi32>')}}
func.func private @sink(memref<4xi32>)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @arrays
      // expected-error @below {{gives ('memref<?xi32>') to @sink}}
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> i32
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{needs the results of @source to begin with ('i1')}}
      skeleton.seq source @source
    }
  }
  return
}

// -----

func.func private @source() -> (i1, vector<2xi8>)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      // expected-error @below {{cannot pass 'vector<2xi8>' to or from @source}}
      skeleton.seq source @source
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @g(i32) -> i32
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @source
      // expected-error @below {{needs arrays of one length, but gets ('i32')}}
      skeleton.map 2 { skeleton.seq @g }
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @arrays() -> (i1, memref<?xi32>)
func.func private @grow(i32) -> memref<?xi32>
func.func private @sink(i32)
func.func @main() {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @arrays
      // expected-error @below {{needs rows of a fixed size}}
      skeleton.map 2 { skeleton.seq @grow }
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @arrays() -> (i1, memref<?xi32>)
func.func private @g(i32) -> i32
func.func private @sink(i32)
func.func @main(%x: f32) {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @arrays
      // expected-error @below {{starts from ('f32'), but gets ('memref<?xi32>')}}
      skeleton.reduce 2 @g init(%x : f32)
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @arrays() -> (i1, memref<?xi32>)
func.func private @less(i32, i32) -> i1
func.func private @sink(i32)
func.func @main(%x: i32) {
  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @arrays
      // expected-error @below {{needs @less to give ('i32'), but it gives ('i1')}}
      skeleton.reduce 2 @less init(%x : i32)
      skeleton.seq @sink
    }
  }
  return
}

// -----

func.func private @source() -> (i1, i32)
func.func private @sink(i32)
func.func @main(%n: index) {
  // expected-error @below {{has an extent for @heap, which is not defined}}
  skeleton.run extents [@heap] (%n) {
    skeleton.pipe {
      skeleton.seq source @source
      skeleton.seq @sink
    }
  }
  return
}

// RUN: espalier-opt %s --split-input-file --verify-diagnostics

func.func @illPlaced(%x: !spatial.placed<i18, 2>) {
  // expected-error @+1 {{runs in partition 1, but input #0 is in partition 2; a spatial.move is missing}}
  spatial.compute on 1 (%x) : (!spatial.placed<i18, 2>) -> () {
  ^bb0(%a: i18):
    dataflow.write %a : i18
  }
  return
}

// -----

func.func @foreignMemory() {
  // expected-note @+1 {{it has type}}
  %array = spatial.storage -> memref<4xi18, #spatial.partition<2>>
  // expected-error @+1 {{uses a value that is neither an input nor memory of partition 1}}
  spatial.compute on 1 () : () -> () {
    dataflow.keep %array : memref<4xi18, #spatial.partition<2>>
  }
  return
}

// -----

func.func @moveInPlace(%x: !spatial.placed<i18, 2>) {
  // expected-error @+1 {{starts and ends in partition 2}}
  %y = spatial.move %x : <i18, 2> to <i18, 2>
  return
}

// -----

func.func @moveConverts(%x: !spatial.placed<i18, 2>) {
  // expected-error @+1 {{result must be ('i18'), not ('i8')}}
  %y = spatial.move %x : <i18, 2> to <i8, 1>
  return
}

// -----

func.func @uninformed(%c: !spatial.placed<i18, 0>) {
  // expected-error @+1 {{involves partition 1, which has no copy of its condition}}
  spatial.if nonzero (%c : !spatial.placed<i18, 0>) {
    %y = spatial.move %c : <i18, 0> to <i18, 1>
  } else {
  }
  return
}

// -----

func.func @twoCopies(%n: !spatial.placed<i18, 0>) {
  // expected-error @+1 {{has two copies of its count in partition 0}}
  spatial.for times(%n, %n : !spatial.placed<i18, 0>, !spatial.placed<i18, 0>) {
  }
  return
}

// -----

func.func @noCount(%x: !spatial.placed<i18, 0>) {
  // expected-error @+1 {{needs either a constant count or run-time counts}}
  spatial.for carry(%x : !spatial.placed<i18, 0>) {
  }
  return
}

// -----

func.func @carriedValueMoves(%x: !spatial.placed<i18, 0>) {
  %last = spatial.for 2 carry(%x : !spatial.placed<i18, 0>) -> !spatial.placed<i18, 0> {
  ^bb0(%a: !spatial.placed<i18, 0>):
    %b = spatial.move %a : <i18, 0> to <i18, 1>
    // expected-error @+1 {{operands must be ('!spatial.placed<i18, 0>'), not ('!spatial.placed<i18, 1>')}}
    spatial.yield %b : !spatial.placed<i18, 1>
  }
  return
}

// -----

func.func @contents() {
  // expected-error @+1 {{which do not fill 'memref<3xi18>'}}
  %taps = spatial.storage dense<[3, 5]> : tensor<2xi18> -> memref<3xi18>
  return
}

// -----

// expected-error @+1 {{cannot be placed}}
func.func private @array(!spatial.placed<memref<2xi18>, 0>)

// -----

// expected-error @+1 {{the ends of the pieces must be positive and rise}}
func.func private @pieces(memref<4xi18, #spatial.distribution<ends = [4, 2], partitions = [0, 1]>>)

// -----

// expected-error @+1 {{a core must hold at least one word}}
module attributes {spatial.fabric = #spatial.fabric<rows = 1, columns = 1, capacity = 0>} {
}

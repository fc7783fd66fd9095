// A filter that, for each n, counts to n in another partition and writes the
// last count, or n itself if that is negative.
// RUN: echo 4 -2 1 | espalier run %s --target=interpreter | xargs | FileCheck %s
// CHECK: {{^}}3 -2 0{{$}}

// RUN: not espalier run %s --target=native 2>&1 | FileCheck %s --check-prefix=NATIVE
// NATIVE: error: the program is already spread over cores

!at0 = !spatial.placed<i18, 0>
!at1 = !spatial.placed<i18, 1>

func.func @main() {
  spatial.while {
    spatial.condition always
  } do {
    %n0 = spatial.compute on 0 () : () -> !at0 {
      %n = dataflow.read : i18
      spatial.yield %n : i18
    }
    %n1 = spatial.move %n0 : <i18, 0> to <i18, 1>
    %r1 = spatial.if negative (%n1 : !at1) -> !at1 {
      spatial.yield %n1 : !at1
    } else {
      %last = spatial.for times(%n1 : !at1) carry(%n1 : !at1) -> !at1 {
      ^bb0(%previous: !at1):
        %i = spatial.iteration : <i18, 1>
        spatial.yield %i : !at1
      }
      spatial.yield %last : !at1
    }
    %r0 = spatial.move %r1 : <i18, 1> to <i18, 0>
    spatial.compute on 0 (%r0) : (!at0) -> () {
    ^bb0(%r: i18):
      dataflow.write %r : i18
    }
    spatial.yield
  }
  return
}

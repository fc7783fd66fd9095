// An undefined value is an error only where the program relies on it.
// DEFINE: %{run} = espalier run %s --target=interpreter 2>&1
// RUN: echo 0 8 | %{run} | FileCheck %s --check-prefix=UNUSED
// RUN: echo 1 8 | not %{run} | FileCheck %s --check-prefix=OUTPUT
// RUN: echo 2 8 | not %{run} | FileCheck %s --check-prefix=BRANCH
// RUN: echo 3 8 | not %{run} | FileCheck %s --check-prefix=ADDRESS
// RUN: echo 4 8 | not %{run} | FileCheck %s --check-prefix=FREED
// RUN: echo 0 8 | not %{run} --max-steps=3 | FileCheck %s --check-prefix=STEPS

// UNUSED: {{^}}8{{$}}
// OUTPUT: error: the output is undefined
// OUTPUT: note: it comes from a shift by the type's width or more
// OUTPUT-NEXT: arith.shli
// BRANCH: error: the condition is undefined
// BRANCH: note: it comes from an overflow that the op rules out
// ADDRESS: error: the index is undefined
// ADDRESS: note: it comes from an element of this array that was never set
// ADDRESS-NEXT: memref.alloc
// FREED: error: the array has been deallocated
// STEPS: error: the run is still going after 3 steps; --max-steps raises the limit

func.func @main(%which: index, %n: i8) {
  %c0 = arith.constant 0 : index
  %false = arith.constant false
  %array = memref.alloc() : memref<4xindex>
  %shifted = arith.shli %n, %n : i8
  scf.index_switch %which
  case 0 {
    %chosen = arith.select %false, %shifted, %n : i8
    dataflow.write %chosen : i8
    scf.yield
  }
  case 1 {
    %sum = arith.addi %shifted, %n : i8
    dataflow.write %sum : i8
    scf.yield
  }
  case 2 {
    %square = arith.muli %n, %n : i8
    %twice = arith.addi %square, %square overflow<nsw> : i8
    %same = arith.cmpi eq, %twice, %n : i8
    scf.if %same {}
    scf.yield
  }
  case 3 {
    %unset = memref.load %array[%c0] : memref<4xindex>
    memref.store %c0, %array[%unset] : memref<4xindex>
    scf.yield
  }
  default {
    memref.dealloc %array : memref<4xindex>
    memref.store %c0, %array[%c0] : memref<4xindex>
  }
  return
}

// Faults that the interpreter and native code both catch. The first number of
// the input picks one.
// DEFINE: %{input} =
// DEFINE: %{name} =
// DEFINE: %{check} = FileCheck %s --check-prefix=%{name} --implicit-check-not=note:
// DEFINE: %{both} = \
// DEFINE:   echo %{input} | not espalier run %s --target=interpreter 2>&1 | %{check} && \
// DEFINE:   echo %{input} | not espalier run %s --target=native 2>&1 | %{check}

func.func @descend(%n: index) -> index {
  // REDEFINE: %{input} = 0 0
  // REDEFINE: %{name} = DEPTH
  // RUN: %{both}
  // DEPTH: faults.mlir:[[@LINE+1]]:8: error: calls are nested more than 100000 deep; --max-depth
  %r = func.call @descend(%n) : (index) -> index
  return %r : index
}

func.func @main(%which: index, %n: index) -> index {
  %array = memref.alloca() : memref<4xindex>
  %result = scf.index_switch %which -> index
  case 0 {
    %r = func.call @descend(%n) : (index) -> index
    scf.yield %r : index
  }
  case 1 {
    // REDEFINE: %{input} = 1 0
    // REDEFINE: %{name} = DIVIDE
    // RUN: %{both}
    // DIVIDE: faults.mlir:[[@LINE+1]]:10: error: division by zero
    %r = arith.remsi %which, %n : index
    scf.yield %r : index
  }
  case 2 {
    // REDEFINE: %{input} = 2 -1
    // REDEFINE: %{name} = INDEX
    // RUN: %{both}
    // INDEX: faults.mlir:[[@LINE+1]]:10: error: index -1 is out of bounds for a dimension of size 4
    %r = memref.load %array[%n] : memref<4xindex>
    scf.yield %r : index
  }
  case 3 {
    // REDEFINE: %{input} = 3 0
    // REDEFINE: %{name} = STEP
    // RUN: %{both}
    // STEP: faults.mlir:[[@LINE+1]]:5: error: the step of a loop must be positive
    scf.for %i = %n to %which step %n {
      dataflow.write %i : index
    }
    scf.yield %n : index
  }
  case 4 {
    // REDEFINE: %{input} = 4 -5
    // REDEFINE: %{name} = SIZE
    // RUN: %{both}
    // SIZE: faults.mlir:[[@LINE+5]]:13: error: an array cannot have a size of -5
    // REDEFINE: %{input} = 4 1e9
    // REDEFINE: %{name} = HUGE
    // RUN: %{both}
    // HUGE: faults.mlir:[[@LINE+1]]:13: error: out of memory
    %huge = memref.alloca(%n, %n) : memref<?x?xindex>
    %r = memref.load %huge[%which, %which] : memref<?x?xindex>
    scf.yield %r : index
  }
  case 5 {
    // REDEFINE: %{input} = 5 3
    // REDEFINE: %{name} = VIEW
    // RUN: %{both}
    // VIEW: faults.mlir:[[@LINE+1]]:13: error: the view does not fit
    %view = memref.subview %array[%n] [2] [1]
        : memref<4xindex> to memref<2xindex, strided<[1], offset: ?>>
    %r = affine.load %view[1] : memref<2xindex, strided<[1], offset: ?>>
    scf.yield %r : index
  }
  default {
    %same = arith.cmpi eq, %which, %n : index
    // REDEFINE: %{input} = 6 0
    // REDEFINE: %{name} = ASSERT
    // RUN: %{both}
    // ASSERT: faults.mlir:[[@LINE+1]]:5: error: they {0} differ
    cf.assert %same, "they {0} differ"
    scf.yield %n : index
  }
  return %result : index
}

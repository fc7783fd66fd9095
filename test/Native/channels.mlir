// RUN: split-file %s %t
// DEFINE: %{run} = espalier run --target=native

// RUN: echo 1000 | %{run} %t/messages.mlir | xargs | FileCheck %s --check-prefix=MESSAGES
// RUN: echo 1000 | env ESPALIER_STRESS=1 %{run} %t/messages.mlir | xargs | FileCheck %s --check-prefix=MESSAGES
// RUN: %if mpi %{ echo 1000 | espalier run --target=mpi %t/messages.mlir | xargs | FileCheck %s --check-prefix=MESSAGES %}
// MESSAGES: {{^}}166167000 -1 1267650600228229401496703205376 0.5 7{{$}}

// RUN: %{run} %t/asked.mlir | xargs | FileCheck %s --check-prefix=ASKED
// RUN: %if mpi %{ espalier run --target=mpi %t/asked.mlir | xargs | FileCheck %s --check-prefix=ASKED %}
// ASKED: {{^}}1 42{{$}}

// RUN: %{run} %t/turns.mlir | xargs | FileCheck %s --check-prefix=TURNS
// TURNS: {{^}}0 2 1 2 0 2{{$}}

// RUN: not %{run} %t/stuck.mlir 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: %if mpi %{ not espalier run --target=mpi %t/stuck.mlir 2>&1 | FileCheck %s --check-prefix=STUCK %}
// STUCK: error: deadlock: no core can go on
// STUCK: note: @a waits for @b to receive on @full, or for @b to send on @empty
// STUCK: note: @b waits in a select whose guards are all false

// RUN: not %{run} %t/marker.mlir 2>&1 | FileCheck %s --check-prefix=MARKER
// MARKER: marker.mlir:7:10: error: expected a message on @c, but its stream has ended
// MARKER: note: in the process @b

// RUN: not env ESPALIER_STRESS=yes %{run} %t/turns.mlir 2>&1 | FileCheck %s --check-prefix=SEED
// SEED: error: ESPALIER_STRESS must be a whole number, not 'yes'

//--- messages.mlir
// Arrays from empty to too large for one MPI message, among numbers of odd sizes.
spatial.network {
  spatial.channel @rows : i1, memref<?xi64>, memref<3xi8>, memref<2x?xi18> from @a to @b capacity 2 elastic
  spatial.channel @rest : i18, i128, f16, index from @a to @b
  spatial.core @a {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %true = arith.constant true
    %n = dataflow.read : index
    %bytes = memref.alloc() : memref<3xi8>
    scf.for %size = %c0 to %n step %c1 {
      %row = memref.alloc(%size) : memref<?xi64>
      %grid = memref.alloc(%size) : memref<2x?xi18>
      scf.for %i = %c0 to %size step %c1 {
        %x = arith.index_cast %i : index to i18
        memref.store %x, %grid[%c1, %i] : memref<2x?xi18>
        %one = arith.constant 1 : i64
        memref.store %one, %row[%i] : memref<?xi64>
      }
      spatial.send %true, %row, %bytes, %grid to @rows : i1, memref<?xi64>, memref<3xi8>, memref<2x?xi18>
    }
    spatial.end @rows
    %small = arith.constant -1 : i18
    %large = arith.constant 1267650600228229401496703205376 : i128
    %half = arith.constant 0.5 : f16
    %seven = arith.constant 7 : index
    spatial.send %small, %large, %half, %seven to @rest : i18, i128, f16, index
  }
  spatial.core @b done {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i64
    %total:3 = scf.while (%sum = %zero) : (i64) -> (i64, memref<?xi64>, memref<2x?xi18>) {
      %more, %flag, %row, %bytes, %grid = spatial.receive_or_end @rows : i1, memref<?xi64>, memref<3xi8>, memref<2x?xi18>
      scf.condition(%more) %sum, %row, %grid : i64, memref<?xi64>, memref<2x?xi18>
    } do {
    ^bb0(%sum: i64, %row: memref<?xi64>, %grid: memref<2x?xi18>):
      %size = memref.dim %grid, %c1 : memref<2x?xi18>
      %next = scf.for %i = %c0 to %size step %c1 iter_args(%s = %sum) -> i64 {
        %x = memref.load %grid[%c1, %i] : memref<2x?xi18>
        %weight = memref.load %row[%i] : memref<?xi64>
        %wide = arith.extsi %x : i18 to i64
        %term = arith.muli %wide, %weight : i64
        %t = arith.addi %s, %term : i64
        scf.yield %t : i64
      }
      scf.yield %next : i64
    }
    dataflow.write %total#0 : i64
    %small, %large, %half, %seven = spatial.receive @rest : i18, i128, f16, index
    dataflow.write %small : i18
    dataflow.write %large : i128
    dataflow.write %half : f16
    dataflow.write %seven : index
  }
}

//--- asked.mlir
// Without capacity, only a receiver that waits is ready. The other one waits for
// ever, with a message that it never takes, which is no error once `done` has ended.
spatial.network {
  spatial.channel @to_deaf : i32 from @master to @deaf
  spatial.channel @to_eager : i32 from @master to @eager
  spatial.channel @never from @master to @deaf
  spatial.channel @ignored from @master to @deaf capacity 1
  spatial.core @master done {
    spatial.send to @ignored
    %which = spatial.select [@to_deaf, @to_eager]
    dataflow.write %which : index
    %x = arith.constant 42 : i32
    spatial.send %x to @to_eager : i32
  }
  spatial.core @deaf {
    spatial.receive @never
  }
  spatial.core @eager {
    %x = spatial.receive @to_eager : i32
    dataflow.write %x : i32
  }
}

//--- turns.mlir
// Choosing the last channel in between does not favour the first.
spatial.network {
  spatial.channel @x from @a to @b capacity 1
  spatial.channel @y from @a to @b capacity 1
  spatial.channel @z from @a to @b capacity 1
  spatial.core @a done {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %true = arith.constant true
    scf.for %i = %c0 to %c6 step %c1 {
      %odd = arith.index_cast %i : index to i1
      %even = arith.xori %odd, %true : i1
      %which = spatial.select [@x, @y, @z] when (%even, %even, %odd)
      dataflow.write %which : index
    }
  }
  spatial.core @b {}
}

//--- stuck.mlir
spatial.network {
  spatial.channel @full from @a to @b capacity 1
  spatial.channel @empty from @b to @a capacity 1
  spatial.core @a done {
    spatial.send to @full
    %which = spatial.select [@full, @empty]
  }
  spatial.core @b {
    %false = arith.constant false
    %which = spatial.select [@full] when (%false)
  }
}

//--- marker.mlir
spatial.network {
  spatial.channel @c : i8 from @a to @b
  spatial.core @a {
    spatial.end @c
  }
  spatial.core @b done {
    %x = spatial.receive @c : i8
  }
}

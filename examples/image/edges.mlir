// Finds the edges in a noisy photograph, a tile at a time: a median filter in C
// removes the noise, and a Sobel operator measures the gradient.
//
//   cc -O2 -shared -fPIC median.c -o median.so
//   espalier run edges.mlir --target=native --link=median.so < edges.in > edges.pgm
//
// In: a plain PGM image of 8 bits, without its "P2". Out: a plain PGM image.

// A tile is a band of rows. Each filter uses up one pixel of its margin.
!tile = memref<?x?xi8>

func.func private @median(!tile) -> !tile

// The pixel that is nearest to `position - 2`, as a margin repeats the border.
func.func private @clamp(%position: index, %size: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %margin = arith.constant 2 : index
  %last = arith.subi %size, %c1 : index
  %shifted = arith.subi %position, %margin : index
  %raised = arith.maxsi %shifted, %c0 : index
  %nearest = arith.minsi %raised, %last : index
  return %nearest : index
}

func.func private @cut(%image: !tile, %top: index) -> (index, i1, !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %margins = arith.constant 4 : index
  %tile_rows = arith.constant 16 : index
  %height = memref.dim %image, %c0 : !tile
  %width = memref.dim %image, %c1 : !tile
  %left = arith.subi %height, %top : index
  %inner_rows = arith.minsi %left, %tile_rows : index
  %rows = arith.addi %inner_rows, %margins : index
  %columns = arith.addi %width, %margins : index
  %more = arith.cmpi sgt, %inner_rows, %c0 : index
  %tile = memref.alloc(%rows, %columns) : !tile
  scf.if %more {
    scf.parallel (%y, %x) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
      %image_y = arith.addi %top, %y : index
      %row = func.call @clamp(%image_y, %height) : (index, index) -> index
      %column = func.call @clamp(%x, %width) : (index, index) -> index
      %pixel = memref.load %image[%row, %column] : !tile
      memref.store %pixel, %tile[%y, %x] : !tile
    }
  }
  %next = arith.addi %top, %inner_rows : index
  return %next, %more, %tile : index, i1, !tile
}

memref.global "private" constant @slope : memref<3x3xi32> =
    dense<[[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]>

func.func private @sobel(%tile: !tile) -> !tile {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %white = arith.constant 255 : i32
  %slope = memref.get_global @slope : memref<3x3xi32>
  %height = memref.dim %tile, %c0 : !tile
  %width = memref.dim %tile, %c1 : !tile
  %rows = arith.subi %height, %c2 : index
  %columns = arith.subi %width, %c2 : index
  %edges = memref.alloc(%rows, %columns) : !tile
  scf.parallel (%y, %x) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %gradient:2 = scf.for %i = %c0 to %c3 step %c1
        iter_args(%row_dx = %zero, %row_dy = %zero) -> (i32, i32) {
      %sums:2 = scf.for %j = %c0 to %c3 step %c1
          iter_args(%dx = %row_dx, %dy = %row_dy) -> (i32, i32) {
        %row = arith.addi %y, %i : index
        %column = arith.addi %x, %j : index
        %byte = memref.load %tile[%row, %column] : !tile
        %pixel = arith.extui %byte : i8 to i32
        %x_weight = memref.load %slope[%i, %j] : memref<3x3xi32>
        %y_weight = memref.load %slope[%j, %i] : memref<3x3xi32>
        %x_term = arith.muli %pixel, %x_weight : i32
        %y_term = arith.muli %pixel, %y_weight : i32
        %new_dx = arith.addi %dx, %x_term : i32
        %new_dy = arith.addi %dy, %y_term : i32
        scf.yield %new_dx, %new_dy : i32, i32
      }
      scf.yield %sums#0, %sums#1 : i32, i32
    }
    %across = math.absi %gradient#0 : i32
    %down = math.absi %gradient#1 : i32
    %strength = arith.addi %across, %down : i32
    %limited = arith.minsi %strength, %white : i32
    %edge = arith.trunci %limited : i32 to i8
    memref.store %edge, %edges[%y, %x] : !tile
  }
  return %edges : !tile
}

func.func private @paste(%tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %tile, %c0 : !tile
  %columns = memref.dim %tile, %c1 : !tile
  scf.for %y = %c0 to %rows step %c1 {
    scf.for %x = %c0 to %columns step %c1 {
      %byte = memref.load %tile[%y, %x] : !tile
      %pixel = arith.extui %byte : i8 to i32
      dataflow.print " "
      dataflow.print %pixel : i32, ""
    }
    dataflow.print "\n"
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = dataflow.read : index
  %height = dataflow.read : index
  %brightest = dataflow.read : i8
  %image = memref.alloc(%height, %width) : !tile
  scf.for %y = %c0 to %height step %c1 {
    scf.for %x = %c0 to %width step %c1 {
      %pixel = dataflow.read : i8
      memref.store %pixel, %image[%y, %x] : !tile
    }
  }
  dataflow.print "P2\n"
  dataflow.print %width : index, " "
  dataflow.print %height : index, "\n255\n"

  skeleton.run {
    skeleton.pipe {
      skeleton.seq source @cut with(%image : !tile) state(%c0 : index)
      skeleton.farm 2 ordered {
        skeleton.pipe {
          skeleton.seq @median
          skeleton.seq @sobel
        }
      }
      skeleton.seq @paste
    }
  }
  return
}

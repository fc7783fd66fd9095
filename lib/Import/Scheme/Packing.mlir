
// An image of objects is their words and then their tags, with references that
// count from the first object. These functions follow Collector.mlir.

// Copies what %root reaches to the free memory from %top on, and gives its
// size. A %root of 0 stands for nothing.
func.func private @heap_pack(%root: !word, %top: !word) -> !word
    attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %zero = arith.constant 0 : !word
  %one = arith.constant 1 : !word
  %two = arith.constant 2 : !word
  %is_object = arith.cmpi ne, %root, %zero : !word
  %first = scf.if %is_object -> !word {
    %new, %next = func.call @heap_forward(%root, %top, %top)
        : (!word, !word, !word) -> (!word, !word)
    scf.yield %next : !word
  } else {
    scf.yield %top : !word
  }
  %last:2 = scf.while (%object = %top, %free = %first)
      : (!word, !word) -> (!word, !word) {
    %more = arith.cmpi ult, %object, %free : !word
    scf.condition(%more) %object, %free : !word, !word
  } do {
  ^bb0(%object: !word, %free: !word):
    %next:2 = func.call @heap_scan(%object, %free, %one, %top)
        : (!word, !word, !word, !word) -> (!word, !word)
    scf.yield %next#0, %next#1 : !word, !word
  }
  // The originals live on, so they get their headers back.
  %end = scf.while (%copy = %top) : (!word) -> !word {
    %more = arith.cmpi ult, %copy, %last#1 : !word
    scf.condition(%more) %copy : !word
  } do {
  ^bb0(%copy: !word):
    %header = arith.index_cast %copy : !word to index
    %length = memref.load %words[%header] : !heap
    %tag = memref.load %tags[%header] : !heap
    %old = arith.shrui %tag, %two : !word
    %original = arith.index_cast %old : !word to index
    memref.store %length, %words[%original] : !heap
    memref.store %tag, %tags[%original] : !heap
    %fields = arith.addi %copy, %one : !word
    %next = arith.addi %fields, %length : !word
    scf.yield %next : !word
  }
  %size = arith.subi %end, %top : !word
  return %size : !word
}

// Fills %image with what @heap_pack has left at %top.
func.func private @heap_export(%top: !word, %image: memref<?x!word>)
    attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %begin = arith.index_cast %top : !word to index
  %both = memref.dim %image, %zero : memref<?x!word>
  %size = arith.shrui %both, %one : index
  scf.for %offset = %zero to %size step %one {
    %source = arith.addi %begin, %offset : index
    %second = arith.addi %size, %offset : index
    %word = memref.load %words[%source] : !heap
    %tag = memref.load %tags[%source] : !heap
    memref.store %word, %image[%offset] : memref<?x!word>
    memref.store %tag, %image[%second] : memref<?x!word>
  }
  return
}

// Puts the objects of %image at %top, where there is room for them.
func.func private @heap_import(%top: !word, %image: memref<?x!word>)
    attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %nothing = arith.constant 0 : !word
  %begin = arith.index_cast %top : !word to index
  %both = memref.dim %image, %zero : memref<?x!word>
  %size = arith.shrui %both, %one : index
  %no = arith.constant false
  %last:2 = scf.for %offset = %zero to %size step %one
      iter_args(%header = %zero, %refers = %no) -> (index, i1) {
    %second = arith.addi %size, %offset : index
    %word = memref.load %image[%offset] : memref<?x!word>
    %tag = memref.load %image[%second] : memref<?x!word>
    %is_odd = arith.trunci %tag : !word to i1
    %is_header = arith.cmpi eq, %offset, %header : index
    %next, %holds, %shift = scf.if %is_header -> (index, i1, !word) {
      %length = arith.index_cast %word : !word to index
      %fields = arith.addi %offset, %one : index
      %end = arith.addi %fields, %length : index
      scf.yield %end, %is_odd, %nothing : index, i1, !word
    } else {
      // The tags of an object that holds no references may never have been set.
      %by_tag = arith.select %is_odd, %top, %nothing : !word
      %moved = arith.select %refers, %by_tag, %nothing : !word
      scf.yield %header, %refers, %moved : index, i1, !word
    }
    %target = arith.addi %begin, %offset : index
    %placed = arith.addi %word, %shift : !word
    memref.store %placed, %words[%target] : !heap
    memref.store %tag, %tags[%target] : !heap
    scf.yield %next, %holds : index, i1
  }
  return
}

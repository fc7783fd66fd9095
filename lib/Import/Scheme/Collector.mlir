// Cheney's copying collection of the objects from %base on. They are copied to
// the free memory from %top on, and the copies are then moved down to %base.
// The importer defines !word, !heap and #heap_words. A header's tag is odd if
// the object may hold references, and 2 if its word is where the object went.
// That of a copy tells, above its two low bits, where the object was.

memref.global "private" @heap_words : !heap = uninitialized
memref.global "private" @heap_tags : !heap = uninitialized

func.func private @heap_move(%from: !word, %to: !word, %count: !word)
    attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %zero = arith.constant 0 : !word
  %one = arith.constant 1 : !word
  scf.for %offset = %zero to %count step %one : !word {
    %source = arith.addi %from, %offset : !word
    %target = arith.addi %to, %offset : !word
    %s = arith.index_cast %source : !word to index
    %t = arith.index_cast %target : !word to index
    %word = memref.load %words[%s] : !heap
    %tag = memref.load %tags[%s] : !heap
    memref.store %word, %words[%t] : !heap
    memref.store %tag, %tags[%t] : !heap
  }
  return
}

// Copies the object at %old to %free, unless it has been. Gives where it will
// be once it is moved down by %shift, and the new start of the free memory.
func.func private @heap_forward(%old: !word, %free: !word, %shift: !word)
    -> (!word, !word) attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %one = arith.constant 1 : !word
  %gone = arith.constant 2 : !word
  %capacity = arith.constant #heap_words
  %header = arith.index_cast %old : !word to index
  %word = memref.load %words[%header] : !heap
  %tag = memref.load %tags[%header] : !heap
  %is_gone = arith.cmpi eq, %tag, %gone : !word
  %new, %next = scf.if %is_gone -> (!word, !word) {
    scf.yield %word, %free : !word, !word
  } else {
    %size = arith.addi %word, %one : !word
    %end = arith.addi %free, %size : !word
    %fits = arith.cmpi ule, %end, %capacity : !word
    cf.assert %fits, "out of memory: the live data fills half the heap; --heap changes its size"
    func.call @heap_move(%old, %free, %size) : (!word, !word, !word) -> ()
    %refers = arith.andi %tag, %one : !word
    %origin = arith.shli %old, %gone : !word
    %marked = arith.ori %origin, %refers : !word
    %copy = arith.index_cast %free : !word to index
    memref.store %marked, %tags[%copy] : !heap
    %final = arith.subi %free, %shift : !word
    memref.store %final, %words[%header] : !heap
    memref.store %gone, %tags[%header] : !heap
    scf.yield %final, %end : !word, !word
  }
  return %new, %next : !word, !word
}

// Forwards the references of the object at %object. Gives the address after it,
// and the new start of the free memory.
func.func private @heap_scan(%object: !word, %free: !word, %base: !word,
                             %shift: !word) -> (!word, !word)
    attributes {no_inline} {
  %words = memref.get_global @heap_words : !heap
  %tags = memref.get_global @heap_tags : !heap
  %one = arith.constant 1 : !word
  %header = arith.index_cast %object : !word to index
  %length = memref.load %words[%header] : !heap
  %kind = memref.load %tags[%header] : !heap
  %first = arith.addi %object, %one : !word
  %end = arith.addi %first, %length : !word
  %refers = arith.trunci %kind : !word to i1
  %last = arith.select %refers, %end, %first : !word
  %rest = scf.for %at = %first to %last step %one iter_args(%room = %free)
      -> !word : !word {
    %field = arith.index_cast %at : !word to index
    %word = memref.load %words[%field] : !heap
    %tag = memref.load %tags[%field] : !heap
    %bit = arith.andi %tag, %one : !word
    %is_reference = arith.cmpi eq, %bit, %one : !word
    %is_young = arith.cmpi uge, %word, %base : !word
    %moves = arith.andi %is_reference, %is_young : i1
    %left = scf.if %moves -> !word {
      %new, %next = func.call @heap_forward(%word, %room, %shift)
          : (!word, !word, !word) -> (!word, !word)
      memref.store %new, %words[%field] : !heap
      scf.yield %next : !word
    } else {
      scf.yield %room : !word
    }
    scf.yield %left : !word
  }
  return %end, %rest : !word, !word
}

// Keeps what %root and the objects below %base refer to, and puts %root at
// %base. Gives the new top.
func.func private @heap_collect(%base: !word, %root: !word, %top: !word)
    -> !word attributes {no_inline} {
  %one = arith.constant 1 : !word
  %shift = arith.subi %top, %base : !word
  %first:2 = func.call @heap_forward(%root, %top, %shift)
      : (!word, !word, !word) -> (!word, !word)
  %last:2 = scf.while (%after = %one, %free = %first#1)
      : (!word, !word) -> (!word, !word) {
    // The copies are scanned after the old objects.
    %ends_old = arith.cmpi eq, %after, %base : !word
    %object = arith.select %ends_old, %top, %after : !word
    %more = arith.cmpi ult, %object, %free : !word
    scf.condition(%more) %object, %free : !word, !word
  } do {
  ^bb0(%object: !word, %free: !word):
    %next:2 = func.call @heap_scan(%object, %free, %base, %shift)
        : (!word, !word, !word, !word) -> (!word, !word)
    scf.yield %next#0, %next#1 : !word, !word
  }
  %live = arith.subi %last#1, %top : !word
  func.call @heap_move(%top, %base, %live) : (!word, !word, !word) -> ()
  %end = arith.addi %base, %live : !word
  return %end : !word
}

//===- Heap.cpp - Selection for allocations -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An allocation that has one instance at a time gets an array of its own. The
// others share a heap. What is never freed is taken from its top. The rest
// forms a list from its bottom, where each block starts with twice its length,
// plus one if it is free.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "passes/Common/Arrays.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

static constexpr StringLiteral noRoom =
    "out of memory: the array does not fit a bank";

/// Whether every use of `memref` can tell which array it is.
static bool staysNamed(Value memref) {
  return llvm::all_of(memref.getUsers(), [](Operation *user) {
    if (isa<ViewLikeOpInterface, memref::TransposeOp>(user))
      return staysNamed(user->getResult(0));
    return isa<memref::LoadOp, memref::StoreOp, memref::DimOp,
               memref::DeallocOp>(user);
  });
}

Word Selector::allocateForEver(Word count) {
  Word taken = code.add(code.read(state.heapTop), count);
  Word start = code.subtract(getCapacity(state.heap), taken);
  require(code.compute(Opcode::ILe, code.read(state.heapBottom), start),
          noRoom);
  code.write(state.heapTop, taken);
  return start;
}

/// Takes the first run of free blocks that is long enough, or that ends the
/// list.
Word Selector::allocateFirstFit(Word count) {
  Word length = count + 1, end = code.read(state.heapBottom);
  VariableId runStart = code.addLocal(), runEnd = code.addLocal();
  write({runStart, runEnd}, {Word(0), Word(0)});
  double frequency = code.getBlock().frequency;
  auto [entry, exits] = code.branch(code.compute(Opcode::INe, end, 0));
  code.beginLoop(entry, 2 * frequency);
  Word block = code.bind(runEnd);
  Word header = code.load(state.heap, block);
  Word next = code.add(block, code.compute(Opcode::Shr, header, 1));
  Word from = code.select(code.bitAnd(header, 1), code.bind(runStart), next);
  write({runStart, runEnd}, {from, next});
  exits.append(code.endLoop(
      code.bitAnd(code.compute(Opcode::ILt, next, end),
                  code.compute(Opcode::ILt, next, code.add(from, length)))));
  code.startBlock(exits, frequency);

  Word start = code.bind(runStart), stop = code.bind(runEnd);
  Word after = code.add(start, length);
  Word isLast = code.compute(Opcode::IEq, stop, end);
  Word newEnd = code.select(isLast, after, end);
  require(code.compute(Opcode::ILe, code.add(newEnd, code.read(state.heapTop)),
                       getCapacity(state.heap)),
          noRoom);
  code.write(state.heapBottom, newEnd);
  // If nothing is left over, the block's own header replaces this one.
  Word rest = code.select(isLast, 0, code.subtract(stop, after));
  code.store(code.add(rest, rest) + 1, state.heap,
             code.select(code.compute(Opcode::IEq, rest, 0), start, after));
  code.store(code.add(length, length), state.heap, start);
  return start + 1;
}

void Selector::release(const View &view) {
  if (view.array != state.pointers)
    return;
  Word header = code.subtract(view.base, getPointer({state.heap})) + -1;
  code.store(code.bitOr(code.load(state.heap, header), 1), state.heap, header);
}

void Selector::selectAllocation(Value memref, ArrayRef<OpFoldResult> mixed) {
  Words sizes = getIndices(mixed);
  Word count = 1;
  for (Word size : sizes) {
    require(code.compute(Opcode::ILe, 0, size), "an array has a negative size");
    count = code.multiply(count, size);
    for (Word number : {size, count})
      require(code.compute(Opcode::ILe, number, toolkit::bankWords), noRoom);
  }

  bool runsOnce = !self && isa<func::FuncOp>(current->getParentOp());
  bool outlives = outlivesItsBlock(memref);
  bool isFreed = state.freesMemory && isEverFreed(memref);
  bool isSingle = runsOnce || (!outlives && !(self && self->cycle));
  schedule::Array own = {.origin = code.origin};
  if (isSingle && count.isConstant() && (!isFreed || staysNamed(memref))) {
    own.size = std::clamp<int64_t>(count.addend, 0, toolkit::bankWords);
    views[memref] = getDenseView(state.addArray(own), 0, sizes);
    return;
  }
  if (isSingle && state.growingArrays > 0 && staysNamed(memref)) {
    --state.growingArrays;
    own.kind = schedule::Array::Kind::Growing;
    ArrayId array = state.addArray(own);
    require(code.compute(Opcode::ULe, count, getCapacity(array)), noRoom);
    views[memref] = getDenseView(array, 0, sizes);
    return;
  }
  bool isScoped = !outlives && !isFreed && !runsOnce;
  Word start =
      isFreed || isScoped ? allocateFirstFit(count) : allocateForEver(count);
  views[memref] = getDenseView(
      state.pointers, code.add(getPointer({state.heap}), start), sizes);
  if (isScoped)
    scoped.back().push_back(views.at(memref));
}

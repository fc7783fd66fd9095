//===- EmitLoops.cpp - Counted loops, map and reduce ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// With more pieces than this, keeping them apart would use up the chip.
static constexpr size_t maxParallelPieces = 48;

Value Emitter::enterLoop(Value from, Value to, bool isUnsigned) {
  auto loop = scf::ForOp::create(builder, from, to, builder.createWord(1));
  loop.setUnsignedCmp(isUnsigned);
  builder.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

Value Emitter::enterCountedLoop(int64_t first, int64_t count) {
  if (count == wordValues) {
    // No word holds this count, so go round the two halves.
    Value half = enterCountedLoop(0, 2);
    Value offset =
        arith::ShLIOp::create(builder, half, builder.createWord(wordBits - 1));
    return arith::AddIOp::create(builder, offset,
                                 enterCountedLoop(first, count / 2));
  }
  bool isSigned = count <= largestWord && first + count <= largestWord;
  Value from = builder.createWord(isSigned ? first : 0);
  Value to = builder.createWord(isSigned ? first + count : count);
  Value counter = enterLoop(from, to, !isSigned);
  if (isSigned || first == 0)
    return counter;
  return arith::AddIOp::create(builder, counter, builder.createWord(first));
}

void Emitter::forEachPart(const Variable &counter,
                          function_ref<void(Interval)> emitPart) {
  int64_t begin = counter.range->begin;
  auto emitUpTo = [&](int64_t end) {
    partBegins[&counter] = begin;
    emitPart({std::exchange(begin, end), end});
  };
  llvm::for_each(counter.cuts, emitUpTo);
  emitUpTo(counter.range->end);
}

void Emitter::emitPart(const Variable &counter, Interval part,
                       function_ref<void()> emitBody) {
  OpBuilder::InsertionGuard guard(builder);
  values[&counter] = {enterCountedLoop(part.begin, part.size())};
  emitBody();
}

void Emitter::emitFor(const Stmt &loop) {
  auto emitBody = [&] {
    emitStatements(loop.body.statements, loop.exits.returns);
  };
  if (loop.variable->range)
    return forEachPart(*loop.variable, [&](Interval part) {
      emitPart(*loop.variable, part, emitBody);
    });
  if (!loop.limit)
    return emitPart(*loop.variable,
                    {loop.value->value, loop.value->value + loop.tripCount},
                    emitBody);
  OpBuilder::InsertionGuard guard(builder);
  Value from = emitExpr(*loop.value).front();
  Value counter = enterLoop(from, emitExpr(*loop.limit).front(), false);
  values[loop.variable] = {counter};
  emitBody();
}

//===----------------------------------------------------------------------===//
// map and reduce
//===----------------------------------------------------------------------===//

Emitter::Copy *Emitter::createCopy(const Variable &counter, size_t piece) {
  // Copies of copies could be exponentially many.
  if (counter.cuts.empty() || counter.cuts.size() >= maxParallelPieces ||
      copy != &copies.front())
    return copy;
  Copy &added = copies.emplace_back();
  added.isApart = piece > 0;
  // Inference would gather pieces that have no place on as few cores as it can.
  if (resolve(counter.distributions.front()) == unplaced) {
    while (homes.size() <= piece)
      homes.push_back(nextPartition++);
    added.home = homes[piece];
  }
  return &added;
}

void Emitter::emitMap(const Stmt &loop) {
  size_t piece = 0;
  forEachPart(*loop.variable, [&](Interval part) {
    llvm::SaveAndRestore ofPiece(callees, createCopy(*loop.variable, piece++));
    emitPart(*loop.variable, part,
             [&] { emitStatements(loop.body.statements); });
  });
}

Emitter::Words Emitter::emitReduce(const Expr &expr) {
  const Expr &step = *expr.operands[1];
  Words start = emitRepeated(*expr.operands[0], expr.type.width);
  SmallVector<Words> partials;
  forEachPart(*expr.counter, [&](Interval part) {
    llvm::SaveAndRestore ofPiece(callees,
                                 createCopy(*expr.counter, partials.size()));
    declareLocal(*expr.variable);
    SmallVector<Address, 2> sum = getAddresses(*expr.variable);
    store(sum, start);
    emitPart(*expr.counter, part, [&] { store(sum, emitExpr(step)); });
    partials.push_back(load(sum));
  });
  if (partials.size() == 1)
    return partials.front();

  // Only now, so that no piece waits for the one before it.
  Words total = start;
  for (const Words &partial : partials) {
    Words arguments;
    for (auto [words, parameter] :
         llvm::zip_equal(std::array{total, partial}, step.callee->parameters))
      for (unsigned element : llvm::seq(parameter->type.width))
        arguments.push_back(words.get(element));
    total = createCall(*step.callee, arguments);
  }
  return total;
}

} // namespace espalier::chlorophyll

//===- KeptLoop.cpp - Loops that stay in the residual program -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "KeptLoop.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace espalier::pe;

/// A delay line shows one more changing cell in each round. After this many
/// rounds, a cell counts as changing as soon as it is written.
constexpr unsigned preciseRounds = 4;

static bool isDefinedIn(PartialValue value, Block &block) {
  auto residual = dyn_cast_if_present<Value>(value);
  return residual && residual.getParentBlock() == &block;
}

KeptLoop::KeptLoop(Evaluator &evaluator, Site site, Location loc)
    : evaluator(evaluator), builder(evaluator.builder), store(evaluator.store),
      site(site), loc(loc), assumptions(evaluator, site) {}

/// Makes the carried cells arguments of `head`.
void KeptLoop::beginRound(Block &head) {
  assumptions.apply();
  start = evaluator.getCheckpoint();
  slots.clear();
  for (Cell cell : assumptions.getCarried()) {
    PartialValue initial = evaluator.orUndefined(store.read(cell), cell);
    if (!initial || !store.isPromoted(cell.first))
      continue;
    slots.push_back({cell, initial, head.addArgument(getType(initial), loc)});
    store.write(cell, slots.back().argument);
  }
}

bool KeptLoop::widen(const Changes &changes) {
  bool widened = assumptions.addDemotions(changes);
  for (ObjectId id : changes.forgotten)
    widened |= assumptions.addForgotten(id);
  for (auto [cell, value] : changes.cells) {
    PartialValue initial = store.read(cell);
    if (!store.isPromoted(cell.first)) {
      if (initial && value != initial)
        widened |= assumptions.addForgotten(cell.first);
      continue;
    }
    if (evaluator.orUndefined(initial, cell) &&
        (value != initial || round > preciseRounds))
      widened |= assumptions.addCarried(cell);
    if (assumptions.isCarried(cell)) {
      widened |= assumptions.addEscape(initial);
      widened |= assumptions.addEscape(value);
    }
  }
  return widened;
}

/// Puts the store back as it was before the loop, and tells whether the round's
/// code is right for every iteration.
bool KeptLoop::endRound(const Changes &changes) {
  ++round;
  store.rollback(start.store);
  if (!widen(changes))
    return true;
  evaluator.rollback(start);
  assumptions.remember();
  return false;
}

SmallVector<Value> KeptLoop::getInitialValues() {
  return llvm::map_to_vector(slots, [&](const Slot &slot) {
    return builder.materialize(slot.initial, loc);
  });
}

void KeptLoop::yield(Block &block, const Changes &changes) {
  ResidualBuilder::Scope scope(builder, block);
  builder.append<scf::YieldOp>(
      loc, llvm::map_to_vector(slots, [&](const Slot &slot) {
        return builder.materialize(changes.cells.lookup(slot.cell), loc);
      }));
}

//===----------------------------------------------------------------------===//
// scf.for
//===----------------------------------------------------------------------===//

/// Leaves the slots unused that never change or that equal another, and gives
/// the value of each slot after the loop.
static PartialValues simplifySlots(scf::ForOp loop) {
  PartialValues results(loop.getResults());
  auto inUse = llvm::to_vector(llvm::seq<unsigned>(loop.getNumResults()));
  // Replacing an argument shows whether the slot that it feeds is needed.
  for (size_t previous = 0;
       std::exchange(previous, inUse.size()) != inUse.size();) {
    DenseMap<std::pair<Value, Value>, unsigned> twins;
    llvm::erase_if(inUse, [&](unsigned slot) {
      Value argument = loop.getRegionIterArg(slot);
      Value initial = loop.getInitArgs()[slot];
      Value next = loop.getYieldedValues()[slot];
      if (next == argument || next == initial) {
        argument.replaceAllUsesWith(initial);
        results[slot] = toPartialValue(initial);
        return true;
      }
      auto [twin, isNew] = twins.try_emplace({initial, next}, slot);
      if (!isNew) {
        argument.replaceAllUsesWith(loop.getRegionIterArg(twin->second));
        results[slot] = results[twin->second];
      }
      return !isNew;
    });
  }
  return results;
}

void KeptLoop::setResults(scf::ForOp loop, bool runs) {
  PartialValues results = simplifySlots(loop);
  for (auto [slot, result, next] :
       llvm::zip(slots, results, loop.getYieldedValues()))
    store.write(slot.cell, runs && !isDefinedIn(next, *loop.getBody())
                               ? toPartialValue(next)
                               : result);
}

FailureOr<Operation *> KeptLoop::buildFor(const LoopBounds &bounds, bool runs,
                                          Evaluator::CountedBody body) {
  auto leave = evaluator.enter({site, 0, nullptr});
  while (true) {
    auto block = std::make_unique<Block>();
    PartialValue counter = block->addArgument(getType(bounds.lower), loc);
    beginRound(*block);
    FailureOr<Changes> changes = evaluator.runBlock(
        *block, /*guarded=*/!runs, start.store, [&] { return body(counter); });
    if (failed(changes))
      return failure();
    if (!endRound(*changes))
      continue;

    yield(*block, *changes);
    auto loop = builder.append<scf::ForOp>(
        loc, builder.materialize(bounds.lower, loc),
        builder.materialize(bounds.upper, loc),
        builder.materialize(bounds.step, loc), getInitialValues(),
        /*bodyBuilder=*/nullptr, bounds.isUnsigned);
    loop.getBody()->erase();
    loop.getRegion().push_back(block.release());
    setResults(loop, runs);
    return loop.getOperation();
  }
}

//===----------------------------------------------------------------------===//
// scf.while
//===----------------------------------------------------------------------===//

/// Sets the cells that `test` changed, in a place where its `forwarded` values
/// are known as `received` and its other values are out of scope.
void KeptLoop::leaveTest(const Changes &changes, Block &test,
                         ArrayRef<Value> forwarded, ValueRange received) {
  IRMapping renamed;
  renamed.map(forwarded, received);
  for (ObjectId id : changes.forgotten)
    store.forget(id);
  for (auto [cell, value] : changes.cells) {
    if (!isDefinedIn(value, test))
      store.write(cell, value);
    else if (store.isPromoted(cell.first))
      store.write(cell, renamed.lookup(cast<Value>(value)));
    else
      store.write(cell, nullptr);
  }
}

FailureOr<Operation *> KeptLoop::buildWhile(Evaluator::Test test,
                                            Evaluator::Body body) {
  auto leave = evaluator.enter({site, 0, nullptr});
  while (true) {
    auto before = std::make_unique<Block>(), after = std::make_unique<Block>();
    beginRound(*before);
    FailureOr<PartialValue> condition;
    FailureOr<Changes> tested =
        evaluator.runBlock(*before, /*guarded=*/false, start.store, [&] {
          condition = test();
          return LogicalResult(condition);
        });
    if (failed(tested))
      return failure();

    SetVector<Value> forwarded;
    for (auto [cell, value] : tested->cells)
      if (store.isPromoted(cell.first) && isDefinedIn(value, *before) &&
          forwarded.insert(cast<Value>(value)))
        after->addArgument(getType(value), loc);
    leaveTest(*tested, *before, forwarded.getArrayRef(), after->getArguments());
    std::optional<APInt> known = getStaticInteger(*condition);
    bool isEndless = known && known->isOne();
    FailureOr<Changes> changes =
        evaluator.runBlock(*after, /*guarded=*/!isEndless, start.store, body);
    if (failed(changes))
      return failure();
    if (!endRound(*changes))
      continue;

    yield(*after, *changes);
    {
      ResidualBuilder::Scope scope(builder, *before);
      builder.append<scf::ConditionOp>(
          loc, builder.materialize(*condition, loc), forwarded.getArrayRef());
    }
    auto loop = builder.append<scf::WhileOp>(
        loc, llvm::to_vector(after->getArgumentTypes()), getInitialValues());
    leaveTest(*tested, *before, forwarded.getArrayRef(), loop.getResults());
    loop.getBefore().push_back(before.release());
    loop.getAfter().push_back(after.release());
    if (isEndless)
      evaluator.noteThatProgramMayStop();
    return loop.getOperation();
  }
}

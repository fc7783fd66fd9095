//===- Evaluator.cpp - Speculation, calls and branches --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/PartialEvaluation/Evaluator.h"
#include "Assumptions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace espalier::pe;

Evaluator::Checkpoint Evaluator::getCheckpoint() const {
  return {builder.getMark(), store.getMark(), wastefulMerges.size(),
          mayHaveStopped};
}

void Evaluator::rollback(const Checkpoint &checkpoint) {
  store.rollback(checkpoint.store);
  builder.rollback(checkpoint.code);
  wastefulMerges.truncate(checkpoint.wastefulMerges);
  mayHaveStopped = checkpoint.mayHaveStopped;
}

LogicalResult Evaluator::call(Site site, Location loc, Body body) {
  auto leave = enter({site, 0, loc});
  return body();
}

Evaluator::PathKey Evaluator::getPathKey(Site site, bool withIterations) const {
  PathKey key = {{site, 0}};
  for (const Step &step : llvm::reverse(path))
    if (withIterations || step.callLoc)
      key.emplace_back(step.site, step.iteration);
  return key;
}

InFlightDiagnostic Evaluator::emitError(Location loc) const {
  InFlightDiagnostic diagnostic = mlir::emitError(loc);
  llvm::SmallPtrSet<const void *, 8> noted;
  for (const Step &step : llvm::reverse(path))
    if (step.callLoc && noted.insert(step.site.first).second)
      diagnostic.attachNote(Location(step.callLoc)) << "called from here";
  return diagnostic;
}

//===----------------------------------------------------------------------===//
// Demotion
//===----------------------------------------------------------------------===//

static bool isMerged(PartialValue value) {
  return isa<Value>(value) &&
         isa_and_present<arith::SelectOp, scf::IfOp, scf::ForOp, scf::WhileOp>(
             cast<Value>(value).getDefiningOp());
}

static void storeElement(ResidualBuilder &builder,
                         TypedValue<MemRefType> memref, int64_t position,
                         PartialValue value) {
  Location loc = memref.getLoc();
  SmallVector<Value> indices;
  for (int64_t index :
       delinearize(position, computeStrides(memref.getType().getShape())))
    indices.push_back(builder.materialize(
        Builder(loc.getContext()).getIndexAttr(index), loc));
  builder.append<memref::StoreOp>(loc, builder.materialize(value, loc), memref,
                                  indices);
  // A static value becomes data, and any other was counted when it was set.
  builder.adjustSize(-1);
}

void Evaluator::demote(ObjectId array, Residence residence) {
  const Object &object = store[array];
  if (object.residence >= residence)
    return;
  if (object.residence == Residence::Promoted) {
    // Static values go first, where the clean-up looks for initial data.
    int64_t merged = 0;
    for (bool isStatic : {true, false}) {
      for (int64_t position : store.getWrittenPositions(array)) {
        PartialValue value = store.read({array, position});
        if (isa<Attribute>(value) != isStatic)
          continue;
        storeElement(builder, object.memref, position, value);
        merged += isMerged(value);
      }
    }
    spend(store.countWritten(array));
    if (merged > 1)
      wastefulMerges.push_back(object.site);
  }
  store.setResidence(array, residence);
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

FailureOr<Changes> Evaluator::runBlock(Block &block, bool guarded,
                                       const Store::Mark &mark, Body body) {
  ResidualBuilder::Scope scope(builder, block);
  guards += guarded;
  LogicalResult result = body();
  guards -= guarded;
  if (failed(result))
    return failure();

  // An array that outlives the block in a cell is unknown from there on.
  Changes changes = store.getChanges(mark);
  for (auto [cell, value] : changes.cells) {
    std::optional<ObjectId> array = store.findArray(value);
    if (array && *array >= mark.objects)
      demote(*array, Residence::Escaped);
  }
  return changes;
}

PartialValue Evaluator::orUndefined(PartialValue value, Cell cell) const {
  TypedValue<MemRefType> memref = store[cell.first].memref;
  if (value || !memref)
    return value;
  return Builder(memref.getContext())
      .getZeroAttr(memref.getType().getElementType());
}

/// What `cell` holds after each of two arms. Both are null if one is unknown.
std::pair<PartialValue, PartialValue>
Evaluator::getOutcomes(Cell cell, ArrayRef<Arm> arms) {
  auto getOutcome = [&](const Changes &changes) -> PartialValue {
    if (const auto *written = changes.cells.find(cell);
        written != changes.cells.end())
      return written->second;
    return changes.forgotten.contains(cell.first) ? nullptr : store.read(cell);
  };
  PartialValue first = getOutcome(arms[0].changes);
  PartialValue second = getOutcome(arms[1].changes);
  if (store.isPromoted(cell.first)) {
    // Where a cell was never set, the other arm's constant does as well as any.
    auto complete = [&](PartialValue value, PartialValue other) {
      return !value && isa_and_present<Attribute>(other)
                 ? other
                 : orUndefined(value, cell);
    };
    std::tie(first, second) =
        std::pair(complete(first, second), complete(second, first));
  } else if (first != second) {
    return {};
  }
  if (!first || !second)
    return {};
  return {first, second};
}

ValueRange Evaluator::emitIf(Location loc, Value condition,
                             MutableArrayRef<Arm> arms,
                             ArrayRef<PartialValue> thenValues,
                             ArrayRef<PartialValue> elseValues) {
  auto op = builder.append<scf::IfOp>(
      loc, llvm::map_to_vector(thenValues, getType), condition,
      /*addThenBlock=*/false, /*addElseBlock=*/false);
  builder.explain(op, "branch stays: its condition is known only at run time");
  for (auto [region, arm, values] :
       llvm::zip(op->getRegions(), arms, std::array{thenValues, elseValues})) {
    ResidualBuilder::Scope scope(builder, *arm.block);
    builder.append<scf::YieldOp>(loc, builder.materialize(values, loc));
    region.push_back(arm.block.release());
  }
  return op.getResults();
}

PartialValues Evaluator::choose(Location loc, Value condition,
                                MutableArrayRef<Arm> arms,
                                ArrayRef<PartialValue> thenValues,
                                ArrayRef<PartialValue> elseValues) {
  PartialValue yes = BoolAttr::get(loc.getContext(), true);
  PartialValue no = BoolAttr::get(loc.getContext(), false);
  PairNumbering slots;
  PartialValues thenSlots, elseSlots;
  for (auto [first, second] : llvm::zip_equal(thenValues, elseValues)) {
    bool isCondition =
        (first == yes && second == no) || (first == no && second == yes);
    if (first != second && !isCondition &&
        slots.try_emplace({first, second}, slots.size()).second) {
      thenSlots.push_back(first);
      elseSlots.push_back(second);
    }
  }

  PartialValues results;
  bool hasCode = !arms[0].block->empty() || !arms[1].block->empty();
  if (hasCode || slots.size() > 1)
    llvm::append_range(results,
                       emitIf(loc, condition, arms, thenSlots, elseSlots));
  else if (slots.size() == 1)
    results.push_back(builder.emit<arith::SelectOp>(
        loc, condition, builder.materialize(thenSlots.front(), loc),
        builder.materialize(elseSlots.front(), loc)));

  PartialValues chosen;
  for (auto [first, second] : llvm::zip(thenValues, elseValues)) {
    if (first == second)
      chosen.push_back(first);
    else if (auto slot = slots.find({first, second}); slot != slots.end())
      chosen.push_back(results[slot->second]);
    else if (first == yes)
      chosen.push_back(condition);
    else
      chosen.push_back(builder.emit<arith::XOrIOp>(
          loc, condition, builder.materialize(yes, loc)));
  }
  return chosen;
}

void Evaluator::merge(Location loc, Value condition,
                      MutableArrayRef<Arm> arms) {
  SetVector<Cell> cells;
  PartialValues thenValues, elseValues;
  for (const Arm &arm : arms) {
    for (Cell cell : arm.changes.cells.keys()) {
      if (!cells.insert(cell))
        continue;
      auto [first, second] = getOutcomes(cell, arms);
      thenValues.push_back(first);
      elseValues.push_back(second);
    }
  }
  for (const Arm &arm : arms)
    for (ObjectId id : arm.changes.forgotten)
      store.forget(id);

  PartialValues chosen = choose(loc, condition, arms, thenValues, elseValues);
  for (auto [cell, value] : llvm::zip(cells, chosen))
    if (value || store.read(cell))
      store.write(cell, value);
}

LogicalResult Evaluator::branch(Site site, Location loc, PartialValue condition,
                                Body thenArm, Body elseArm) {
  if (std::optional<APInt> known = getStaticInteger(condition))
    return known->isZero() ? elseArm() : thenArm();
  auto residual = cast<Value>(condition);
  if (auto known = knownConditions.find(residual);
      known != knownConditions.end())
    return known->second ? thenArm() : elseArm();
  llvm::scope_exit forgetCondition([&] { knownConditions.erase(residual); });

  Assumptions assumptions(*this, site);
  while (true) {
    assumptions.apply();
    Checkpoint start = getCheckpoint();
    std::array<Arm, 2> arms;
    bool retry = false;
    for (auto [arm, holds] : llvm::zip(arms, std::array{true, false})) {
      knownConditions[residual] = holds;
      FailureOr<Changes> changes = runBlock(
          *arm.block, /*guarded=*/true, start.store, holds ? thenArm : elseArm);
      if (failed(changes))
        return failure();
      store.rollback(start.store);
      arm.changes = std::move(*changes);
      retry |= assumptions.addDemotions(arm.changes);
    }
    for (const Arm &arm : arms) {
      for (Cell cell : arm.changes.cells.keys()) {
        auto [first, second] = getOutcomes(cell, arms);
        if (first == second)
          continue;
        retry |= assumptions.addEscape(first);
        retry |= assumptions.addEscape(second);
      }
    }
    if (!retry) {
      merge(loc, residual, arms);
      return success();
    }
    rollback(start);
    assumptions.remember();
  }
}

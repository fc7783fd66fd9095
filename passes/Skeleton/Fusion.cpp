//===- Fusion.cpp - New stages made of old ones ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"

#include "Footprint.h"
#include "Runs.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static bool beginsWithSource(Sequencer::Steps steps) {
  auto first = dyn_cast<SeqOp>(steps.front());
  return first && first.getSource();
}

SeqOp skeleton::replaceByStage(Sequencer::Steps steps, StringRef suffix,
                               ValueRange state, TypeRange item,
                               SymbolTable &symbols, StageBody body) {
  auto names = llvm::map_to_vector(getStages(steps), [&](Operation *stage) {
    return getCallee(stage, symbols).getSymName();
  });
  if (names.size() > 3)
    names.erase(names.begin() + 1, names.end() - 1);
  LoopBuilder b(steps.front()->getLoc(), steps.front()->getContext());
  auto function = func::FuncOp::create(b, llvm::join(names, ".") + suffix.str(),
                                       b.getFunctionType({}, {}));
  function.setPrivate();
  symbols.insert(function);

  Block *entry = function.addEntryBlock();
  for (Type type : llvm::concat<const Type>(Item(state.getTypes()), Item(item)))
    entry->addArgument(type, b.getLoc());
  b.setInsertionPointToEnd(entry);
  ValueRange arguments = entry->getArguments();
  Values results = body(b, arguments.take_front(state.size()),
                        arguments.drop_front(state.size()));
  func::ReturnOp::create(b, results);

  SetVector<Value> with;
  function.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!function.getBody().isAncestor(operand.getParentRegion()))
        with.insert(operand);
  });
  for (auto [number, value] : llvm::enumerate(with))
    replaceAllUsesInRegionWith(
        value, entry->insertArgument(number, value.getType(), value.getLoc()),
        function.getBody());
  function.setType(b.getFunctionType(entry->getArgumentTypes(),
                                     ValueRange(results).getTypes()));

  b.setInsertionPoint(steps.front());
  auto stage = SeqOp::create(b, function.getSymName(), with.getArrayRef(),
                             state, beginsWithSource(steps), /*cost=*/nullptr);
  for (Operation *step : steps)
    step->erase();
  return stage;
}

/// Gives the item of `flow` as new arrays of `types`, which it no longer owns.
static Values takeItem(LoopBuilder &b, Flow &flow, TypeRange types) {
  Values item = flow.item;
  for (Value &value : item) {
    if (llvm::is_contained(flow.owned, value))
      llvm::erase(flow.owned, value);
    else if (isa<MemRefType>(value.getType()))
      value = b.duplicate(value);
  }
  return b.conform(item, types);
}

static Value getFiller(LoopBuilder &b, Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return arith::ConstantOp::create(b, b.getZeroAttr(type));
  return memref::AllocOp::create(b, array,
                                 Values(array.getNumDynamicDims(), b.index(0)));
}

SeqOp skeleton::fuse(Sequencer::Steps steps, TypeRange item,
                     SymbolTable &symbols) {
  isolateStages(steps, /*joinsMain=*/false, symbols);
  Item result = getItemAfter(steps, item);
  auto body = [&](LoopBuilder &b, ValueRange state, ValueRange given) {
    Sequencer sequencer(b, symbols);
    if (beginsWithSource(steps)) {
      Values results = sequencer.produce(
          steps, state, [&](Flow &flow) { return takeItem(b, flow, result); },
          [&] {
            return llvm::map_to_vector<4>(
                result, [&](Type type) { return getFiller(b, type); });
          });
      // Whether there is an item comes after the state.
      std::rotate(results.begin(), results.begin() + 1,
                  results.begin() + 1 + state.size());
      return results;
    }
    Flow flow{given};
    Values results = sequencer.advance(steps, state, flow);
    results.append(takeItem(b, flow, result));
    b.release(flow.owned);
    return results;
  };
  return replaceByStage(steps, "", Sequencer::getInitialState(steps), item,
                        symbols, body);
}

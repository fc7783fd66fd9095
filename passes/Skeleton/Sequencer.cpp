//===- Sequencer.cpp - The sequential meaning of skeletons ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Sequencer.h"

#include "Footprint.h"
#include "Ownership.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

Item skeleton::getItemAfter(Sequencer::Steps steps, TypeRange item) {
  SymbolTableCollection symbols;
  return *getResultItem(steps, Item(item), symbols);
}

bool skeleton::takesStretches(Operation *op) {
  return isa<ReduceOp>(op) ||
         (getWorker(op).size() == 1 && isa<SeqOp>(getWorker(op).front()));
}

unsigned skeleton::countBusyWorkers(int64_t length, unsigned workers) {
  if (ShapedType::isDynamic(length))
    return workers;
  return length == 0
             ? 1
             : llvm::divideCeil(length, llvm::divideCeil(length, workers));
}

Values Sequencer::getInitialState(Steps steps) {
  Values state;
  for (Operation *stage : getStages(steps))
    if (auto seq = dyn_cast<SeqOp>(stage))
      llvm::append_range(state, seq.getState());
  return state;
}

Values Sequencer::call(Operation *stage, ValueRange arguments) {
  func::FuncOp callee = getCallee(stage, symbols);
  Values operands = join(OperandRange(getWith(stage)), arguments);
  return func::CallOp::create(b, stage->getLoc(), callee,
                              b.conform(operands, callee.getArgumentTypes()))
      .getResults();
}

/// Of a source, the first value of the item says whether the rest is one.
Values Sequencer::apply(SeqOp op, ValueRange state, Flow &flow) {
  func::FuncOp callee = getCallee(op, symbols);
  for (auto [number, value] : llvm::enumerate(flow.item)) {
    bool isShared = llvm::is_contained(flow.lent, value) ||
                    llvm::count(flow.item, value) > 1;
    if (isShared &&
        mayWriteArgument(callee, op.getNumOperands() + number, symbols))
      flow.owned.push_back(value = b.duplicate(value));
  }

  Values results = call(op, join(state, flow.item));
  SmallVector<bool> areOwned = *findOwnedResults(callee, symbols);
  bool hasLent = false;
  for (auto [result, isOwned] : llvm::zip_equal(results, areOwned)) {
    if (isOwned)
      flow.owned.push_back(result);
    hasLent |= !isOwned && isa<MemRefType>(result.getType());
  }
  flow.item.assign(results.begin() + state.size(), results.end());
  // An array that is not owned may be a second name of one that is.
  flow.lent = hasLent ? flow.item : Values();
  results.truncate(state.size());
  return results;
}

Values Sequencer::apply(MapOp op, ValueRange state, Flow &flow) {
  Lane worker = getWorker(op);
  Value length = b.getLength(flow.item.front());
  Item result =
      getItemAfter(worker, getElements(ValueRange(flow.item).getTypes()));
  auto arrays = llvm::map_to_vector<4>(
      result, [&](Type type) { return b.allocate(length, type); });
  Values next = b.count(b.index(0), length, state,
                        [&](Value position, ValueRange carried) {
                          Flow element{b.getElements(flow.item, position)};
                          element.owned = element.item;
                          Values after = advance(worker, carried, element);
                          b.setElements(arrays, position, element.item);
                          b.release(element.owned);
                          return after;
                        });
  flow.item = arrays;
  flow.owned.append(arrays);
  return next;
}

Value Sequencer::getStretch(Value length, unsigned workers) {
  return b.createOrFold<arith::DivSIOp>(b.add(length, b.index(workers - 1)),
                                        b.index(workers));
}

Value Sequencer::getBegin(Value length, Value stretch, unsigned worker) {
  return b.createOrFold<arith::MinSIOp>(
      length, b.createOrFold<arith::MulIOp>(stretch, b.index(worker)));
}

Partial Sequencer::fold(ReduceOp op, ValueRange arrays, Value begin,
                        Value end) {
  Value exists = b.compare(LoopBuilder::Predicate::slt, begin, end);
  auto foldAll = [&] {
    return b.count(b.add(begin, b.index(1)), end, b.getElements(arrays, begin),
                   [&](Value position, ValueRange sum) {
                     return call(op,
                                 join(sum, b.getElements(arrays, position)));
                   });
  };
  return {exists,
          b.branch(exists, foldAll, [&] { return Values(op.getInit()); })};
}

Partial Sequencer::combine(ReduceOp op, ArrayRef<Partial> partials) {
  if (partials.size() == 1)
    return partials.front();
  unsigned half = getLeftHalf(partials.size());
  Partial left = combine(op, partials.take_front(half));
  Partial right = combine(op, partials.drop_front(half));
  // Only the last stretches can be empty.
  return {left.exists,
          b.branch(
              right.exists,
              [&] { return call(op, join(left.values, right.values)); },
              [&] { return left.values; })};
}

Values Sequencer::addInit(ReduceOp op, const Partial &total) {
  return b.branch(
      total.exists, [&] { return call(op, join(op.getInit(), total.values)); },
      [&] { return Values(op.getInit()); });
}

void Sequencer::apply(ReduceOp op, Flow &flow) {
  Value length = b.getLength(flow.item.front());
  Value stretch = getStretch(length, op.getWorkers());
  SmallVector<Partial> partials;
  for (unsigned worker : llvm::seq(op.getWorkers())) {
    Value begin = getBegin(length, stretch, worker);
    partials.push_back(
        fold(op, flow.item, begin, getBegin(length, stretch, worker + 1)));
  }
  flow.item = addInit(op, combine(op, partials));
}

Values Sequencer::advance(Steps steps, ValueRange state, Flow &flow) {
  Values next;
  for (Operation *step : steps) {
    ValueRange own = state.slice(next.size(), getInitialState(step).size());
    if (auto seq = dyn_cast<SeqOp>(step))
      next.append(apply(seq, own, flow));
    else if (auto map = dyn_cast<MapOp>(step))
      next.append(apply(map, own, flow));
    else if (auto reduce = dyn_cast<ReduceOp>(step))
      apply(reduce, flow);
    else
      next.append(advance(getWorker(step), own, flow));
  }
  return next;
}

Values Sequencer::produce(Steps steps, ValueRange state,
                          function_ref<Values(Flow &)> use,
                          LoopBuilder::Arm otherwise) {
  auto source = cast<SeqOp>(steps.front());
  ValueRange rest = state.drop_front(source.getState().size());
  Flow made;
  Values next = apply(source, state.drop_back(rest.size()), made);
  Value more = isEndless(source, symbols) ? b.boolean(true) : made.item.front();
  Values results = b.branch(
      more,
      [&] {
        Flow flow{Values(llvm::drop_begin(made.item)), {}, made.lent};
        Values after = advance(steps.drop_front(), rest, flow);
        after.append(use(flow));
        b.release(flow.owned);
        return after;
      },
      [&] { return join(rest, otherwise()); });
  b.release(made.owned);
  return join(more, next, results);
}

void Sequencer::drain(Steps steps, function_ref<void(ValueRange)> use) {
  b.repeat(getInitialState(steps), [&](ValueRange state) {
    return produce(steps, state, [&](Flow &flow) {
      use(flow.item);
      return Values();
    });
  });
}

//===- Streams.cpp - Selection for input and output -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The host fills memory before it serves the input queue, and prints memory
// after the output queue and only if the run succeeds. So the reads at the
// start of a program and the writes at its end can use memory, at no cost in
// cycles.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "Numbers.h"
#include "Selector.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

namespace {
/// Finds the ops of some kind, in a function or in those that it calls.
class OpSearch {
public:
  explicit OpSearch(bool (*matches)(Operation *)) : matches(matches) {}

  bool isIn(Operation *root) {
    DenseSet<Operation *> visited;
    SmallVector<Operation *> pending = {root};
    auto visit = [&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op)) {
        auto callee = cast<func::FuncOp>(call.resolveCallableInTable(&symbols));
        // Assembly may do anything.
        if (callee.isExternal())
          return WalkResult::interrupt();
        if (visited.insert(callee).second)
          pending.push_back(callee);
      }
      return matches(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    while (!pending.empty())
      if (pending.pop_back_val()->walk(visit).wasInterrupted())
        return true;
    return false;
  }

private:
  bool (*matches)(Operation *);
  SymbolTableCollection symbols;
};
} // namespace

static bool isRead(Operation *op) { return isa<dataflow::ReadOp>(op); }
static bool isWrite(Operation *op) {
  return isa<dataflow::WriteOp, dataflow::PrintOp>(op);
}

static bool isPlainlyInside(Value index, int64_t size) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return *constant >= 0 && *constant < size;
  scf::ForOp loop = scf::getForInductionVarOwner(index);
  return loop && getStaticTrips(loop) &&
         *getConstantIntValue(loop.getLowerBound()) >= 0 &&
         *getConstantIntValue(loop.getUpperBound()) <= size;
}

/// Whether `op` may end the run with an error, and so lose what is in memory.
static bool mayFail(Operation *op) {
  auto mayStray = [](auto access) {
    return !llvm::equal(access.getIndices(), access.getMemRefType().getShape(),
                        isPlainlyInside);
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<memref::LoadOp, memref::StoreOp>(mayStray)
      .Case<cf::AssertOp, memref::AllocOp, dataflow::ReadOp>(
          [](auto) { return true; })
      .Default([](Operation *op) {
        return op->getName().getDialectNamespace() == "arith" &&
               !isSpeculatable(op);
      });
}

/// Appends the ops within `op` that match, as often as they run. Fails if that
/// is not static, or more than `limit` in all.
static bool listRuns(Operation *op, bool (*matches)(Operation *), size_t limit,
                     std::vector<Operation *> &runs) {
  if (matches(op)) {
    runs.push_back(op);
    return true;
  }
  if (!OpSearch(matches).isIn(op))
    return true;
  std::optional<uint64_t> trips = getStaticTrips(op);
  std::vector<Operation *> once;
  if (!trips || !llvm::all_of(op->getRegion(0).front(), [&](Operation &inner) {
        return listRuns(&inner, matches, limit, once);
      }))
    return false;
  if (llvm::SaturatingMultiplyAdd<uint64_t>(*trips, once.size(), runs.size()) >
      limit)
    return false;
  for (uint64_t trip = 0; trip < *trips && !once.empty(); ++trip)
    llvm::append_range(runs, once);
  return true;
}

StreamPlan::StreamPlan(func::FuncOp main, unsigned processors) {
  if (dataflow::neverReturns(main))
    return;
  // What a loop reads or writes takes its room twice, so it must leave enough.
  size_t limit = toolkit::bankWords / (processors == 1 ? 8 : 2);
  for (Operation &op : main.front())
    if (!listRuns(&op, isRead, limit, inputs))
      break;
  DenseSet<Operation *> fixedReads(inputs.begin(), inputs.end());
  for (Operation &op : llvm::reverse(main.front())) {
    std::vector<Operation *> runs;
    if (OpSearch(mayFail).isIn(&op) && !fixedReads.contains(&op))
      break;
    if (!listRuns(&op, isWrite, limit - std::min(limit, outputs.size()), runs))
      break;
    llvm::append_range(outputs, llvm::reverse(runs));
  }
  std::ranges::reverse(outputs);
  for (Operation *op : llvm::concat<Operation *>(inputs, outputs))
    ways[op] = op->getParentOp() == main ? Way::Variable : Way::Array;
}

toolkit::Format select::getFormat(Operation *op) {
  toolkit::Format format = {.kind = toolkit::Format::Kind::Text};
  if (auto print = dyn_cast<dataflow::PrintOp>(op))
    format.after = print.getText();
  else if (isWrite(op))
    format.after = "\n";
  TypeRange types =
      isRead(op) ? TypeRange(op->getResults()) : TypeRange(op->getOperands());
  if (types.empty())
    return format;
  if (auto real = dyn_cast<FloatType>(types.front())) {
    format.kind = toolkit::Format::Kind::Float;
    format.semantics = APFloat::SemanticsToEnum(real.getFloatSemantics());
  } else {
    format.kind = toolkit::Format::Kind::Integer;
    format.width = getWidth(types.front());
  }
  return format;
}

void Selector::selectStream(Operation *op) {
  using enum StreamPlan::Way;
  StreamPlan::Way way = state.streams.ways.lookup(op);
  Node transfer = {.kind = isRead(op) ? Node::Kind::Get : Node::Kind::Put,
                   .object = state.selection.program.getFormat(getFormat(op))};
  auto advance = [&](VariableId counter) {
    Word count = code.read(counter);
    code.write(counter, count + 1);
    return count;
  };
  auto addVariable = [&](schedule::Variable::Kind kind) {
    return state.hostVariables[op] = state.addShared({.kind = kind});
  };
  if (isWrite(op)) {
    Words value = flatten(op->getOperands());
    if (way == Queue)
      code.emit(transfer, value);
    else if (!value.empty() && way == Array)
      code.store(value.front(), state.hostOutputs, advance(state.outputCount));
    else if (!value.empty())
      code.write(addVariable(schedule::Variable::Kind::Output), value.front());
    return;
  }
  Type type = op->getResult(0).getType();
  ConstantRange range = getWordRanges(type).front();
  if (isa<IntegerType>(type) && !type.isInteger(1))
    range = ConstantRange::getFull(getWidth(type)).sextOrTrunc(64);
  words[op->getResult(0)] =
      way == Queue ? code.emit(transfer, {}, range)
      : way == Array
          ? code.load(state.hostInputs, advance(state.inputCount), range)
          : code.bind(addVariable(schedule::Variable::Kind::Input), range);
}

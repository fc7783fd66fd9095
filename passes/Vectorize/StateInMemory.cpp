//===- StateInMemory.cpp - Loop state beyond the registers ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/StateInMemory.h"

#include "mlir/IR/TypeUtilities.h"
#include "passes/Common/Frame.h"
#include "passes/Vectorize/Lifetimes.h"

using namespace mlir;
using namespace espalier;

namespace {
/// A float that the loop's test passes on unchanged.
struct Variable {
  BlockArgument before, after;
  Frame::Slot slot = {};
};

/// The positions of the ops of a block, which stay valid while ops are added.
class Positions {
public:
  explicit Positions(Block &block)
      : block(block), ops(llvm::to_vector(llvm::make_pointer_range(block))) {
    for (auto [position, op] : llvm::enumerate(ops))
      positions[op] = position;
  }

  /// Where `value` is first used, unless only the terminator does.
  std::optional<size_t> findFirstUse(Value value) const {
    size_t first = ops.size() - 1;
    for (Operation *user : value.getUsers())
      first = std::min(first, positions.at(block.findAncestorOpInBlock(*user)));
    return first + 1 < ops.size() ? std::optional(first) : std::nullopt;
  }
  /// The first place at which an op's result is there.
  size_t findBirth(Value value) const {
    auto found = positions.find(value.getDefiningOp());
    return found == positions.end() ? 0 : found->second + 1;
  }
  Operation *operator[](size_t position) const { return ops[position]; }

private:
  Block &block;
  SmallVector<Operation *> ops;
  DenseMap<Operation *, size_t> positions;
};
} // namespace

static SmallVector<Variable> findVariables(scf::WhileOp loop) {
  SmallVector<Variable> variables;
  DenseSet<Value> seen;
  for (auto [passed, after] : llvm::zip_equal(loop.getConditionOp().getArgs(),
                                              loop.getAfterArguments()))
    if (auto before = dyn_cast<BlockArgument>(passed);
        before && before.getOwner() == loop.getBeforeBody() &&
        Frame::canHold(before.getType()) &&
        isa<FloatType>(getElementTypeOrSelf(before)) &&
        seen.insert(before).second)
      variables.push_back({before, after});
  return variables;
}

/// Loads each variable as late as possible, and stores it as soon as its old
/// value has been loaded and its new one is there.
static void updateInPlace(scf::WhileOp loop, ArrayRef<Variable> variables,
                          const Frame &frame) {
  Positions positions(*loop.getAfterBody());
  scf::YieldOp yield = loop.getYieldOp();
  DenseMap<Value, size_t> loadedAt;
  for (const Variable &variable : variables)
    loadedAt[variable.after] =
        positions.findFirstUse(variable.after).value_or(0);
  SmallVector<size_t> storedAt;
  for (const Variable &variable : variables) {
    Value next = yield.getOperand(variable.before.getArgNumber());
    storedAt.push_back(
        std::max({loadedAt[variable.after], loadedAt.lookup(next),
                  positions.findBirth(next)}));
  }
  OpBuilder builder(loop.getContext());
  for (Variable variable : variables) {
    builder.setInsertionPoint(positions[loadedAt[variable.after]]);
    if (!variable.after.use_empty())
      variable.after.replaceAllUsesWith(frame.load(builder, variable.slot));
  }
  for (auto [variable, position] : llvm::zip_equal(variables, storedAt)) {
    builder.setInsertionPoint(positions[position]);
    frame.store(builder, variable.slot,
                yield.getOperand(variable.before.getArgNumber()));
  }
}

static void loadAtEachUse(Value value, Frame::Slot slot, const Frame &frame) {
  for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
    OpBuilder builder(use.getOwner());
    use.set(frame.load(builder, slot));
  }
}

void espalier::keepStateInMemory(scf::WhileOp loop) {
  constexpr size_t mostInRegisters = 24;
  SmallVector<Variable> variables = findVariables(loop);
  auto function = loop->getParentOfType<func::FuncOp>();
  if (variables.size() <= mostInRegisters || !function)
    return;
  Frame frame(function);
  OpBuilder builder(loop);
  BitVector before(loop.getInits().size()), after(loop.getNumResults());
  for (Variable &variable : variables) {
    variable.slot = frame.allocate(variable.before.getType());
    frame.store(builder, variable.slot,
                loop.getInits()[variable.before.getArgNumber()]);
    before.set(variable.before.getArgNumber());
    after.set(variable.after.getArgNumber());
  }
  // So many chains hide each other's latency, and still fit the registers.
  orderByDemand(*loop.getAfterBody(), /*width=*/4);
  updateInPlace(loop, variables, frame);

  loop->eraseOperands(before);
  loop.getYieldOp()->eraseOperands(before);
  scf::ConditionOp condition = loop.getConditionOp();
  for (int number = after.find_last(); number >= 0;
       number = after.find_prev(number))
    condition.getArgsMutable().erase(number);
  for (const Variable &variable : variables) {
    loadAtEachUse(variable.before, variable.slot, frame);
    loadAtEachUse(loop.getResult(variable.after.getArgNumber()), variable.slot,
                  frame);
  }
  loop.getBeforeBody()->eraseArguments(before);
  loop.getAfterBody()->eraseArguments(after);

  auto rest = scf::WhileOp::create(
      builder, loop.getLoc(), condition.getArgs().getTypes(), loop.getInits());
  rest.getBefore().takeBody(loop.getBefore());
  rest.getAfter().takeBody(loop.getAfter());
  after.flip();
  for (auto [number, result] :
       llvm::zip_equal(after.set_bits(), rest.getResults()))
    loop.getResult(number).replaceAllUsesWith(result);
  loop.erase();
}

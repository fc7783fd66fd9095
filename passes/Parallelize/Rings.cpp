//===- Rings.cpp - Turning circular buffers into delay lines --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A program may wrap its indices by a mask, a remainder or a test. So they are
// not matched but evaluated, for every pass of the loop, or until its variables
// repeat.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Parallelize/Forms.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Follows the passes of an outermost loop, as far as they depend on no data.
class PassTracker {
public:
  explicit PassTracker(Operation *loop);

  /// Null if it depends on data.
  Attribute evaluate(Value value);
  /// False after the last pass.
  bool advance();
  /// Whether all that has been evaluated will now repeat from the first pass.
  bool isAtStart() const;

private:
  Attribute compute(Value value);

  Block *body;
  Value counter;
  int64_t pass = 0;
  /// The body's arguments, and what each gets for the next pass.
  SmallVector<Value> variables, updates;
  SmallVector<Attribute> initial;
  DenseMap<Value, Attribute> known;
  /// The variables and the counter, if an evaluation has used them.
  DenseSet<Value> used;
};
} // namespace

PassTracker::PassTracker(Operation *loop)
    : body(&loop->getRegions().back().front()) {
  SmallVector<Value> inits;
  if (auto counted = dyn_cast<scf::ForOp>(loop)) {
    counter = counted.getInductionVar();
    llvm::append_range(variables, counted.getRegionIterArgs());
    llvm::append_range(updates, counted.getYieldedValues());
    inits = counted.getInitArgs();
  } else {
    auto tested = cast<scf::WhileOp>(loop);
    for (auto [variable, forwarded] :
         llvm::zip(body->getArguments(), tested.getConditionOp().getArgs())) {
      auto source = dyn_cast<BlockArgument>(forwarded);
      if (!source || source.getOwner() != tested.getBeforeBody())
        continue;
      variables.push_back(variable);
      updates.push_back(body->back().getOperand(source.getArgNumber()));
      inits.push_back(tested.getInits()[source.getArgNumber()]);
    }
  }
  for (auto [variable, init] : llvm::zip(variables, inits)) {
    matchPattern(init, m_Constant(&initial.emplace_back()));
    known[variable] = initial.back();
  }
}

Attribute PassTracker::compute(Value value) {
  if (value == counter)
    return IntegerAttr::get(value.getType(), pass);
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return {};
  Operation *op = result.getOwner();
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(evaluate(operand)))
      return {};
  if (isa<scf::IfOp>(op)) {
    Region &arm = op->getRegion(matchPattern(operands.front(), m_Zero()));
    return evaluate(arm.front().back().getOperand(result.getResultNumber()));
  }
  SmallVector<OpFoldResult> folded;
  if (op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
      failed(op->fold(operands, folded)) || folded.empty())
    return {};
  OpFoldResult answer = folded[result.getResultNumber()];
  return isa<Value>(answer) ? evaluate(cast<Value>(answer))
                            : dyn_cast<IntegerAttr>(cast<Attribute>(answer));
}

Attribute PassTracker::evaluate(Value value) {
  if (isa<BlockArgument>(value))
    used.insert(value);
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Attribute answer = compute(value);
  return known[value] = answer;
}

bool PassTracker::advance() {
  // An update may use variables that the indices do not.
  DenseMap<Value, Attribute> next;
  for (bool grows = true; std::exchange(grows, false);) {
    for (auto [variable, update] : llvm::zip(variables, updates)) {
      if (used.contains(variable) && !next.contains(variable)) {
        next[variable] = evaluate(update);
        grows = true;
      }
    }
  }
  known = std::move(next);
  return !counter || ++pass != getPasses(counter);
}

bool PassTracker::isAtStart() const {
  return !used.contains(counter) &&
         llvm::all_of(llvm::zip(variables, initial), [&](auto pair) {
           auto [variable, value] = pair;
           return !used.contains(variable) ||
                  (value && known.lookup(variable) == value);
         });
}

namespace {
/// In pass t, each access goes to its `first` element plus t times `step`,
/// around the array.
struct Rotation {
  SmallVector<int64_t> first;
  int64_t step = 0;
};
} // namespace

static std::optional<Rotation>
findRotation(Operation *loop, ArrayRef<Operation *> accesses, int64_t length) {
  constexpr int64_t maxEvaluations = 200'000;
  PassTracker passes(loop);
  Rotation rotation;
  for (int64_t pass = 0; pass * int64_t(accesses.size()) < maxEvaluations;) {
    for (auto [number, access] : llvm::enumerate(accesses)) {
      auto known =
          cast_if_present<IntegerAttr>(passes.evaluate(getIndex(access)));
      if (!known || known.getValue().uge(length))
        return std::nullopt;
      int64_t index = known.getInt();
      if (pass == 0)
        rotation.first.push_back(index);
      if (pass == 1 && number == 0)
        rotation.step = llvm::mod(index - rotation.first[0], length);
      if (index != (rotation.first[number] + pass * rotation.step) % length)
        return std::nullopt;
    }
    ++pass;
    if (!passes.advance() ||
        (passes.isAtStart() && pass * rotation.step % length == 0))
      return rotation;
  }
  return std::nullopt;
}

static void straighten(spatial::StorageOp array, Operation *loop) {
  SmallVector<Operation *> accesses;
  for (Operation *access : getAccesses(array)) {
    if (loop->getRegions().back().isAncestor(access->getParentRegion()))
      accesses.push_back(access);
    else if (!loop->getBlock()->findAncestorOpInBlock(*access)->isBeforeInBlock(
                 loop))
      return;
  }
  // With few accesses, as in a long echo, moving the elements costs too much.
  int64_t length = array.getType().getNumElements();
  if (4 * int64_t(accesses.size()) < length ||
      llvm::none_of(accesses, llvm::IsaPred<memref::StoreOp>))
    return;
  std::optional<Rotation> rotation = findRotation(loop, accesses, length);
  if (!rotation || rotation->step == 0)
    return;

  ImplicitLocOpBuilder b(array.getLoc(), loop);
  auto at = [&](int64_t index) -> Value {
    return arith::ConstantIndexOp::create(b, index % length);
  };
  for (auto [access, index] : llvm::zip(accesses, rotation->first))
    access->getOpOperands().back().set(at(index));
  b.setInsertionPoint(loop->getRegions().back().front().getTerminator());
  SmallVector<Value> elements;
  for (int64_t index : llvm::seq(length))
    elements.push_back(
        memref::LoadOp::create(b, array, at(index + rotation->step)));
  for (auto [index, element] : llvm::enumerate(elements))
    memref::StoreOp::create(b, element, array, at(index));
}

void espalier::straightenRings(func::FuncOp main) {
  for (auto array : main.getOps<spatial::StorageOp>())
    for (Operation &op : main.front())
      if (isa<scf::ForOp, scf::WhileOp>(op) && isPlainArray(array))
        straighten(array, &op);
}

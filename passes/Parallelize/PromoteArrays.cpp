//===- PromoteArrays.cpp - Making variables of array elements -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Parallelize/Forms.h"

using namespace mlir;
using namespace espalier;

namespace {
class Promoter {
public:
  explicit Promoter(func::FuncOp main);

  void run() { promote(main.front(), initial); }

private:
  /// The present value of each variable.
  using Values = std::vector<Value>;

  void promote(Block &block, Values &values);
  /// Lets a loop or branch carry the variables that are set in it.
  void promoteControl(Operation *control, Values &values);

  func::FuncOp main;
  Values initial;
  DenseMap<Operation *, unsigned> variableOf;
};
} // namespace

Promoter::Promoter(func::FuncOp main) : main(main) {
  for (auto array : main.getOps<spatial::StorageOp>()) {
    auto getElement = [&](Operation *access) {
      return uint64_t(getConstantIntValue(getIndex(access)).value_or(-1));
    };
    uint64_t length = array.getType().getNumElements();
    if (!isPlainArray(array) ||
        llvm::any_of(array->getUsers(), [&](Operation *access) {
          return getElement(access) >= length;
        }))
      continue;
    auto builder = OpBuilder::atBlockBegin(&main.front());
    std::map<uint64_t, unsigned> variables;
    for (Operation *access : array->getUsers()) {
      auto [entry, isNew] =
          variables.try_emplace(getElement(access), initial.size());
      if (isNew)
        initial.push_back(arith::ConstantOp::create(
            builder, array.getLoc(), getInitialElement(array, entry->first)));
      variableOf[access] = entry->second;
    }
  }
}

void Promoter::promoteControl(Operation *control, Values &values) {
  SetVector<unsigned> carried;
  control->walk([&](memref::StoreOp store) {
    if (variableOf.contains(store))
      carried.insert(variableOf.at(store));
  });
  auto select = [&](const Values &from) {
    return llvm::map_to_vector(
        carried, [&](unsigned variable) { return from[variable]; });
  };
  SmallVector<Value> entering = select(values);
  bool isLoop = !isa<scf::IfOp>(control);

  OperationState state(control->getLoc(), control->getName(),
                       control->getOperands(), control->getResultTypes(),
                       control->getAttrs());
  state.addTypes(ValueRange(entering).getTypes());
  if (isLoop)
    state.addOperands(entering);
  OpBuilder builder(control);
  Values present = values;
  for (Region &region : control->getRegions()) {
    if (region.empty())
      scf::IfOp::ensureTerminator(region, builder, control->getLoc());
    present = values;
    if (isLoop)
      for (unsigned variable : carried)
        present[variable] = region.addArgument(values[variable].getType(),
                                               values[variable].getLoc());
    promote(region.front(), present);
    Operation *terminator = region.front().getTerminator();
    terminator->insertOperands(terminator->getNumOperands(), select(present));
    state.addRegion()->takeBody(region);
  }
  ValueRange results = builder.create(state)->getResults();
  control->replaceAllUsesWith(results.drop_back(carried.size()));
  control->erase();
  for (auto [variable, result] :
       llvm::zip(carried, results.take_back(carried.size())))
    values[variable] = result;
}

void Promoter::promote(Block &block, Values &values) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op)) {
      promoteControl(&op, values);
    } else if (auto access = variableOf.find(&op); access != variableOf.end()) {
      if (auto store = dyn_cast<memref::StoreOp>(op))
        values[access->second] = store.getValue();
      else
        op.getResult(0).replaceAllUsesWith(values[access->second]);
      variableOf.erase(access);
      op.erase();
    }
  }
}

void espalier::promoteArrays(func::FuncOp main) { Promoter(main).run(); }

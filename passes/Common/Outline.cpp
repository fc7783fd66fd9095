//===- Outline.cpp - Turning ops into a function --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Outline.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;

Subgraph::Subgraph(ArrayRef<Operation *> ops) : ops(ops) {
  DenseSet<Operation *> members;
  for (Operation *op : ops)
    op->walk([&](Operation *member) { members.insert(member); });
  DenseMap<Value, unsigned> numbers;
  auto findInputs = [&](Operation *member) {
    for (OpOperand &use : member->getOpOperands()) {
      Value value = use.get();
      if (members.contains(value.getDefiningOp()) ||
          members.contains(value.getParentBlock()->getParentOp()) ||
          matchPattern(value, m_Constant()))
        continue;
      auto [entry, isNew] = numbers.try_emplace(value, inputs.size());
      inputUses.emplace_back(&use, entry->second);
      if (isNew)
        inputs.push_back(value);
    }
  };
  for (Operation *op : ops) {
    op->walk(findInputs);
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !members.contains(user);
          }))
        outputs.push_back(result);
  }
}

func::FuncOp Subgraph::createFunction(StringRef name,
                                      SymbolTable &symbols) const {
  Location loc = ops.back()->getLoc();
  OpBuilder builder(loc.getContext());
  auto function = func::FuncOp::create(
      loc, name,
      builder.getFunctionType(ValueRange(inputs).getTypes(),
                              ValueRange(outputs).getTypes()));
  function.setPrivate();
  symbols.insert(function);
  builder.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  auto copyConstants = [&](Operation *member) {
    for (Value value : member->getOperands())
      if (!mapping.contains(value) && matchPattern(value, m_Constant()))
        builder.clone(*value.getDefiningOp(), mapping);
  };
  for (Operation *op : ops) {
    op->walk(copyConstants);
    builder.clone(*op, mapping);
  }
  for (auto [use, input] : inputUses)
    mapping.lookup(use->getOwner())
        ->setOperand(use->getOperandNumber(), function.getArgument(input));
  func::ReturnOp::create(builder, loc,
                         llvm::map_to_vector(outputs, [&](Value output) {
                           return mapping.lookup(output);
                         }));
  return function;
}

func::CallOp Subgraph::addCall(func::FuncOp function) const {
  OpBuilder builder(ops.back());
  return func::CallOp::create(builder, ops.back()->getLoc(), function, inputs);
}

void Subgraph::replaceBy(func::CallOp call) {
  for (auto [output, result] : llvm::zip_equal(outputs, call.getResults()))
    output.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

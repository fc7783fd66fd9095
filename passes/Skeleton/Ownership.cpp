//===- Ownership.cpp - Who frees the arrays that a stage returns ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Ownership.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Follows an array back to where it may come from.
class OriginFinder {
public:
  OriginFinder(func::FuncOp function, const SymbolTable &symbols)
      : function(function), symbols(symbols) {}

  /// The values that no op of a known kind has passed on.
  SetVector<Value> find(unsigned result) {
    addReturned(function, result);
    SetVector<Value> origins;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t next = 0; next < seen.size(); ++next)
      if (Value array = seen[next]; !stepBack(array))
        origins.insert(array);
    return origins;
  }

private:
  void addReturned(func::FuncOp callee, unsigned result) {
    for (auto exit : callee.getOps<func::ReturnOp>())
      seen.insert(exit.getOperand(result));
  }

  bool stepBack(Value array);
  bool stepIntoCallee(func::CallOp call, unsigned result);

  func::FuncOp function;
  const SymbolTable &symbols;
  SetVector<Value> seen;
  /// The calls that were entered, by callee.
  DenseMap<Operation *, SmallVector<func::CallOp>> calls;
};
} // namespace

bool OriginFinder::stepIntoCallee(func::CallOp call, unsigned result) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (callee.isExternal())
    return false;
  calls[callee].push_back(call);
  addReturned(callee, result);
  for (auto [parameter, argument] :
       llvm::zip_equal(callee.getArguments(), call.getOperands()))
    if (seen.contains(parameter))
      seen.insert(argument);
  return true;
}

bool OriginFinder::stepBack(Value array) {
  auto argument = dyn_cast<BlockArgument>(array);
  Operation *owner =
      argument ? argument.getOwner()->getParentOp() : array.getDefiningOp();
  return TypeSwitch<Operation *, bool>(owner)
      .Case([&](func::FuncOp callee) {
        if (!argument.getOwner()->isEntryBlock())
          return false;
        for (func::CallOp call : calls.lookup(callee))
          seen.insert(call.getOperand(argument.getArgNumber()));
        return callee != function;
      })
      .Case([&](func::CallOp call) {
        return stepIntoCallee(call, cast<OpResult>(array).getResultNumber());
      })
      .Case([&](ViewLikeOpInterface view) {
        seen.insert(view.getViewSource());
        return true;
      })
      .Case([&](arith::SelectOp choice) {
        seen.insert_range(choice->getOperands().drop_front());
        return true;
      })
      .Case([&](RegionBranchOpInterface control) {
        RegionBranchInverseSuccessorMapping sources;
        control.getSuccessorInputOperandMapping(sources);
        for (OpOperand *source : sources.lookup(array))
          seen.insert(source->get());
        return true;
      })
      .Default(false);
}

FailureOr<SmallVector<bool>>
skeleton::findOwnedResults(func::FuncOp function, const SymbolTable &symbols) {
  auto isNew = [](Value array) {
    return isa_and_present<memref::AllocOp, func::CallOp>(
        array.getDefiningOp());
  };
  SmallVector<bool> owned;
  SmallVector<SetVector<Value>> earlier;
  for (auto [number, type] : llvm::enumerate(function.getResultTypes())) {
    owned.push_back(isa<MemRefType>(type));
    if (!owned.back() || function.isExternal())
      continue;
    SetVector<Value> origins = OriginFinder(function, symbols).find(number);
    auto refuse = [&](StringRef why, Value array, StringRef note) {
      InFlightDiagnostic diag = emitError(function.getLoc())
                                << "result " << number << " of the stage @"
                                << function.getSymName() << " " << why;
      diag.attachNote(array.getLoc()) << note;
      return diag;
    };
    for (Value origin : origins) {
      if (origin.getDefiningOp<memref::AllocaOp>())
        return refuse("lies on its stack", origin, "use memref.alloc here");
      if (isNew(origin) != isNew(origins.front()))
        return refuse("is a new array only sometimes, so it cannot be freed",
                      isNew(origin) ? origins.front() : origin,
                      "copy this array to a new one");
    }
    // Two calls of one function give different arrays from the same origins.
    auto isRepeated = [&](func::ReturnOp exit) {
      return llvm::is_contained(exit.getOperands().take_front(number),
                                exit.getOperand(number));
    };
    owned.back() = llvm::any_of(origins, isNew) &&
                   llvm::none_of(function.getOps<func::ReturnOp>(), isRepeated);
  }
  return owned;
}

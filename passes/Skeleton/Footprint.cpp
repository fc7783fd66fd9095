//===- Footprint.cpp - What a stage touches -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static bool mayWrite(Value array, const SymbolTable &symbols) {
  SetVector<Value> aliases;
  aliases.insert(array);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      auto call = dyn_cast<func::CallOp>(user);
      auto callee =
          call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
      if (callee && !callee.isExternal())
        aliases.insert(callee.getArgument(use.getOperandNumber()));
      else if (isa<ViewLikeOpInterface>(user))
        aliases.insert(user->getResult(0));
      else if (!isa<memref::DimOp, SeqOp, ReduceOp>(user) &&
               !hasSingleEffect<MemoryEffects::Read>(user))
        return true;
    }
  }
  return false;
}

Footprint::Footprint(Operation *root, const SymbolTable &symbols) {
  auto visit = [&](Operation *op) {
    if (isa<RunOp>(op)) {
      run = op;
      return WalkResult::skip();
    }
    if (isa<dataflow::ReadOp>(op))
      read = op;
    prints |= isa<dataflow::WriteOp, dataflow::PrintOp>(op);
    op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      if (Operation *symbol = symbols.lookup(name.getAttr()))
        used.insert(symbol);
    });
    if (auto access = dyn_cast<memref::GetGlobalOp>(op)) {
      auto global = symbols.lookup<memref::GlobalOp>(access.getName());
      if (!global.getConstant() && mayWrite(access, symbols))
        written.insert(global);
    }
    return WalkResult::advance();
  };
  root->walk<WalkOrder::PreOrder>(visit);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < used.size(); ++next)
    used[next]->walk<WalkOrder::PreOrder>(visit);
}

SmallVector<Operation *> skeleton::getStages(ArrayRef<Operation *> steps) {
  SmallVector<Operation *> stages;
  for (Operation *step : steps)
    step->walk([&](Operation *op) {
      if (isa<SeqOp, ReduceOp>(op))
        stages.push_back(op);
    });
  return stages;
}

func::FuncOp skeleton::getCallee(Operation *stage, const SymbolTable &symbols) {
  auto seq = dyn_cast<SeqOp>(stage);
  return symbols.lookup<func::FuncOp>(seq ? seq.getCallee()
                                          : cast<ReduceOp>(stage).getCallee());
}

MutableOperandRange skeleton::getWith(Operation *stage) {
  auto seq = dyn_cast<SeqOp>(stage);
  return seq ? seq.getWithMutable() : cast<ReduceOp>(stage).getWithMutable();
}

bool skeleton::mayWriteArgument(func::FuncOp function, unsigned number,
                                const SymbolTable &symbols) {
  return isa<MemRefType>(function.getArgumentTypes()[number]) &&
         (function.isExternal() ||
          mayWrite(function.getArgument(number), symbols));
}

bool skeleton::keepsState(Operation *step, const SymbolTable &symbols) {
  return llvm::any_of(getStages(step), [&](Operation *stage) {
    func::FuncOp callee = getCallee(stage, symbols);
    auto seq = dyn_cast<SeqOp>(stage);
    auto isWritten = [&](unsigned number) {
      return !callee.isExternal() && mayWriteArgument(callee, number, symbols);
    };
    return (seq && !seq.getState().empty()) ||
           !Footprint(stage, symbols).written.empty() ||
           llvm::any_of(llvm::seq(getWith(stage).size()), isWritten);
  });
}

bool skeleton::isEndless(SeqOp source, const SymbolTable &symbols) {
  func::FuncOp callee = getCallee(source, symbols);
  return !callee.isExternal() &&
         llvm::all_of(callee.getOps<func::ReturnOp>(),
                      [&](func::ReturnOp exit) {
                        return matchPattern(
                            exit.getOperand(source.getState().size()), m_One());
                      });
}

bool espalier::hasFixedOutputOrder(ModuleOp module) {
  SymbolTable symbols(module);
  WalkResult search = module.walk([&](RunOp run) {
    unsigned printers = 0;
    for (const Lane &lane : getLanes(run)) {
      bool isShuffled = false;
      for (Operation *step : lane) {
        // What an ordered farm holds is ordered too, but prints at any time.
        if (Footprint(step, symbols).prints)
          printers += isShuffled || !isa<SeqOp>(step) ? 2 : 1;
        if (auto farm = dyn_cast<FarmOp>(step))
          isShuffled |= !farm.getOrdered();
      }
    }
    return printers > 1 ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !search.wasInterrupted();
}

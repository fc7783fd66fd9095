//===- SymbolGraph.cpp - Who uses which function and global ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "SymbolGraph.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

void pe::forEachReference(Operation *root,
                          function_ref<void(Operation *, StringAttr)> visit) {
  root->walk([&](Operation *op) {
    // Building the dictionary is slow, and these are most of a large program.
    if (isa_and_present<arith::ArithDialect>(op->getDialect()) &&
        op->getRawDictionaryAttrs().empty())
      return;
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      visit(op, name.getRootReference());
      return WalkResult::skip();
    });
  });
}

bool pe::isRoot(Operation *op) {
  return !isa<func::FuncOp, memref::GlobalOp>(op) ||
         !cast<SymbolOpInterface>(op).isPrivate();
}

SymbolGraph::SymbolGraph(ModuleOp module) : table(module) {
  auto main = table.lookup<func::FuncOp>("main");
  bool isOnlyEntry = main && main.isPublic();
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function && &op != main && !function.isPrivate() &&
        !function.isExternal())
      isOnlyEntry = false;
    forEachReference(&op, [&](Operation *user, StringAttr name) {
      Operation *symbol = table.lookup(name);
      if (!symbol)
        return;
      edges[&op].insert(symbol);
      isOnlyEntry &= symbol != main;
      if (!isa<func::FuncOp>(op) ||
          !isa<func::CallOp, memref::GetGlobalOp>(user))
        exposed.insert(symbol);
    });
  }
  close(exposed);
  if (isOnlyEntry)
    wholeProgram = main;
}

void SymbolGraph::close(SetVector<Operation *> &ops) const {
  for (size_t next = 0; next < ops.size(); ++next)
    if (auto targets = edges.find(ops[next]); targets != edges.end())
      ops.insert_range(targets->second);
}

SetVector<Operation *> SymbolGraph::findReachable(Operation *op) const {
  SetVector<Operation *> reachable;
  forEachReference(op, [&](Operation *, StringAttr name) {
    if (Operation *symbol = table.lookup(name))
      reachable.insert(symbol);
  });
  close(reachable);
  return reachable;
}

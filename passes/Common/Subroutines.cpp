//===- Subroutines.cpp - From functions to subroutines --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;

namespace {
class Adoption {
public:
  explicit Adoption(func::FuncOp main)
      : main(main), symbols(main->getParentOp()), builder(main.getContext()) {}

  void run();

private:
  /// Replaces the calls in `caller`, other than recursive ones.
  void visit(func::FuncOp caller);
  bool mustInline(func::FuncOp callee) const;
  /// Clones the body of `callee` at the builder, and returns its results.
  SmallVector<Value> cloneBody(func::FuncOp callee, ValueRange arguments);
  spatial::SubroutineOp getSubroutine(func::FuncOp callee);

  func::FuncOp main;
  SymbolTable symbols;
  OpBuilder builder;
  /// The first op of `main` that is no subroutine stays behind this one.
  Operation *lastSubroutine = nullptr;
  DenseMap<Operation *, spatial::SubroutineOp> subroutines;
  SetVector<Operation *> visited;
  DenseSet<Operation *> active;
};
} // namespace

bool Adoption::mustInline(func::FuncOp callee) const {
  FunctionType type = callee.getFunctionType();
  // Each core must see in its own code that it never ends.
  bool isEndless = false;
  callee.walk([&](Operation *op) { isEndless |= dataflow::isEndlessLoop(op); });
  return isEndless ||
         llvm::any_of(type.getInputs(), llvm::IsaPred<BaseMemRefType>) ||
         llvm::any_of(type.getResults(), llvm::IsaPred<BaseMemRefType>);
}

SmallVector<Value> Adoption::cloneBody(func::FuncOp callee,
                                       ValueRange arguments) {
  IRMapping mapping;
  mapping.map(callee.getArguments(), arguments);
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      callee.front().back().getOperands(),
      [&](Value value) { return mapping.lookup(value); });
}

spatial::SubroutineOp Adoption::getSubroutine(func::FuncOp callee) {
  spatial::SubroutineOp &subroutine = subroutines[callee];
  if (subroutine)
    return subroutine;
  if (lastSubroutine)
    builder.setInsertionPointAfter(lastSubroutine);
  else
    builder.setInsertionPointToStart(&main.front());
  lastSubroutine = subroutine = createSubroutine(
      builder, callee.getLoc(), callee.getArgumentTypes(),
      [&](ValueRange arguments) { return cloneBody(callee, arguments); });
  return subroutine;
}

void Adoption::visit(func::FuncOp caller) {
  if (!visited.insert(caller))
    return;
  active.insert(caller);
  SmallVector<func::CallOp> calls;
  caller.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || !callee.getBody().hasOneBlock() || active.contains(callee))
      continue;
    visit(callee);
    if (mustInline(callee)) {
      builder.setInsertionPoint(call);
      call.replaceAllUsesWith(cloneBody(callee, call.getOperands()));
    } else {
      spatial::SubroutineOp subroutine = getSubroutine(callee);
      builder.setInsertionPoint(call);
      call.replaceAllUsesWith(spatial::CallOp::create(
          builder, call.getLoc(), subroutine, call.getOperands()));
    }
    call.erase();
  }
  active.erase(caller);
}

void Adoption::run() {
  visit(main);
  // The callees now use values of `main`, so they cannot stay. One that is
  // still called is recursive, and keeps its name for a diagnostic.
  for (Operation *op : llvm::drop_begin(visited)) {
    auto callee = cast<func::FuncOp>(op);
    callee.eraseBody();
    callee.setPrivate();
  }
  for (Operation *callee : llvm::drop_begin(visited))
    if (SymbolTable::symbolKnownUseEmpty(callee, symbols.getOp()))
      callee->erase();
}

void espalier::adoptFunctions(func::FuncOp main) { Adoption(main).run(); }

spatial::SubroutineOp espalier::createSubroutine(
    OpBuilder &builder, Location loc, TypeRange types,
    function_ref<SmallVector<Value>(ValueRange)> buildBody) {
  auto subroutine = spatial::SubroutineOp::create(builder, loc);
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&subroutine.getRegion(), {}, types,
                                    SmallVector<Location>(types.size(), loc));
  spatial::YieldOp::create(builder, loc, buildBody(body->getArguments()));
  return subroutine;
}

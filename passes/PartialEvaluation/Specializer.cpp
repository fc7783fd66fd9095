//===- Specializer.cpp - Partial evaluation of an MLIR function -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Specializer.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

/// How deep calls and regions are followed, which bounds the native stack.
constexpr unsigned maxDepth = 512;
/// Regions go on to the depth that a front end allows, since what one that is
/// left alone uses has to be in memory, and all around it is evaluated again.
constexpr unsigned maxRegionDepth = 1280;
/// Inlining is not optional on most targets, so it may overdraw both budgets.
constexpr int64_t inliningWork = 1 << 21, inliningSize = 1 << 19;
/// The residual ops that recursion may unfold to, however small the budget.
constexpr int64_t minRecursionSize = 1024;

namespace {
class Specializer final : public EvaluationContext {
public:
  Specializer(func::FuncOp source, Block &body, Specialization &shared)
      : source(source), body(body), shared(shared),
        evaluator(body, source.getContext(), shared.budget),
        builder(evaluator.getBuilder()), memory(evaluator) {}

  LogicalResult run();
  DenseSet<Value> getExclusiveGlobals();

  using EvaluationContext::bind;
  using EvaluationContext::lookup;
  Evaluator &getEvaluator() override { return evaluator; }
  Memory &getMemory() override { return memory; }
  PartialValue lookup(Value value) override { return frame->at(value); }
  void bind(Value value, PartialValue partial) override {
    (*frame)[value] = partial;
  }
  FailureOr<PartialValues> evaluate(Block &block,
                                    ArrayRef<PartialValue> arguments) override;
  void residualize(Operation *op) override;

private:
  using Frame = DenseMap<Value, PartialValue>;

  /// A function that has called itself, and the limits on unfolding that.
  struct Recursion {
    func::FuncOp function;
    int64_t maxSize, minWork;
  };

  void addGlobal(memref::GlobalOp global);
  void keep(Value memref);
  void keepVariables();

  LogicalResult evaluate(Operation *op);
  LogicalResult evaluateCall(func::CallOp call);
  LogicalResult inlineCall(func::CallOp call, func::FuncOp callee);
  StringRef whyNotInline(func::CallOp call, func::FuncOp callee);
  bool isBoundary(func::FuncOp function);
  bool isRecursionOverBudget() const;
  Operation *cloneOp(Operation *op);

  func::FuncOp source;
  Block &body;
  Specialization &shared;
  Evaluator evaluator;
  ResidualBuilder &builder;
  Memory memory;

  Frame *frame = nullptr;
  unsigned depth = 0;
  llvm::MapVector<StringAttr, Value> globals;

  DenseMap<Operation *, unsigned> activations;
  SmallVector<Recursion> recursions;
  /// Set while a failure unwinds to the outermost call of this function.
  func::FuncOp abandoned;
  /// Callees, each with static arguments, whose recursion did not unfold.
  std::set<SmallVector<const void *>> residualRecursions;
};
} // namespace

bool pe::canSpecialize(func::FuncOp function) {
  return function.getBody().hasOneBlock() &&
         isa<func::ReturnOp>(function.front().back());
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

FailureOr<PartialValues>
Specializer::evaluate(Block &block, ArrayRef<PartialValue> arguments) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  bind(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    if (failed(evaluate(&op)))
      return failure();
  return lookup(block.getTerminator()->getOperands());
}

LogicalResult Specializer::evaluate(Operation *op) {
  evaluator.spend(1);
  auto call = dyn_cast<func::CallOp>(op);
  if ((call || op->getNumRegions() != 0) && isRecursionOverBudget()) {
    abandoned = recursions.back().function;
    return failure();
  }
  if (call)
    return evaluateCall(call);
  if (auto access = dyn_cast<memref::GetGlobalOp>(op)) {
    bind(access.getResult(), globals.lookup(access.getNameAttr().getAttr()));
    return success();
  }
  auto evaluable = dyn_cast<EvaluableOpInterface>(op);
  if (evaluable && (op->getNumRegions() == 0 || depth < maxRegionDepth))
    return evaluable.partiallyEvaluate(*this);
  residualize(op);
  return success();
}

/// Appends a copy of `op`, after all that it can reach has gone to memory.
Operation *Specializer::cloneOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  IRMapping mapping;
  for (Value value : used) {
    memory.escape(lookup(value), "'" + name + "' uses it");
    mapping.map(value, builder.materialize(lookup(value), op->getLoc()));
  }
  // Only calls and regions can reach a global that is not exposed already.
  if (isa<func::CallOp>(op) || op->getNumRegions() != 0)
    for (Operation *symbol : shared.symbols.findReachable(op))
      if (auto global = dyn_cast<memref::GlobalOp>(symbol))
        memory.escape(globals.lookup(global.getSymNameAttr()),
                      "'" + name + "' reaches it");
  Operation *clone = builder.append(op->clone(mapping));
  bind(op->getResults(), PartialValues(clone->getResults()));

  auto effects = getEffectsRecursively(op);
  if (!effects)
    evaluator.noteThatProgramMayStop();
  if (!effects || llvm::any_of(*effects, [](const auto &effect) {
        return !isa<MemoryEffects::Read>(effect.getEffect()) &&
               !isa<dataflow::StreamResource>(effect.getResource());
      }))
    memory.clobber();
  return clone;
}

void Specializer::residualize(Operation *op) {
  if (op->getNumRegions() != 0) {
    builder.explain(cloneOp(op), "'" + op->getName().getStringRef() +
                                     "' stays: its regions are not evaluated");
    return;
  }
  if (!isMemoryEffectFree(op)) {
    cloneOp(op);
    return;
  }
  PartialValues operands = lookup(op->getOperands());
  for (PartialValue operand : operands)
    if (isa<Value>(operand))
      memory.escape(operand, "'" + op->getName().getStringRef() + "' uses it");
  bind(op->getResults(), builder.emit(op, operands));
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

bool Specializer::isRecursionOverBudget() const {
  return !recursions.empty() &&
         (depth >= maxDepth || builder.getSize() > recursions.back().maxSize ||
          shared.budget.work < recursions.back().minWork);
}

/// Whether `op` is another compiler's, and more than a function of scalars.
static bool isOpaque(Operation *op) {
  constexpr StringRef known[] = {"arith",  "cf",  "dataflow", "f18a",   "func",
                                 "memref", "scf", "math",     "spatial"};
  return !llvm::is_contained(known, op->getName().getDialectNamespace()) &&
         !isa<EvaluableOpInterface>(op) &&
         (op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
          llvm::any_of(op->getResultTypes(),
                       llvm::IsaPred<VectorType, TensorType>));
}

/// A public function stays in any case, and the passes that know its opaque ops
/// may count on its boundary, as instrumentation and type conversion do.
bool Specializer::isBoundary(func::FuncOp function) {
  auto [entry, isNew] = shared.boundaries.try_emplace(function, false);
  if (isNew && function.isPublic())
    function.walk([&](Operation *op) { entry->second |= isOpaque(op); });
  return entry->second;
}

StringRef Specializer::whyNotInline(func::CallOp call, func::FuncOp callee) {
  if (callee.isExternal())
    return "the function is external";
  if (!canSpecialize(callee))
    return "the function has unstructured control flow";
  if (call.getNoInline() || callee.getNoInline())
    return "it is marked no_inline";
  if (isBoundary(callee))
    return "the function is public, and has ops that cannot be evaluated";
  if (depth >= maxDepth)
    return "it is nested too deeply";
  shared.inliningStopped |=
      shared.budget.work < -inliningWork ||
      builder.getSize() - inliningSize > shared.budget.unroll;
  return shared.inliningStopped ? "inlining has used up its budget" : "";
}

LogicalResult Specializer::inlineCall(func::CallOp call, func::FuncOp callee) {
  bool startsRecursion = ++activations[callee] == 2;
  if (startsRecursion) {
    int64_t room = std::clamp(shared.budget.unroll, minRecursionSize,
                              std::numeric_limits<int64_t>::max() / 2);
    recursions.push_back(
        {callee, builder.getSize() + room, shared.budget.work / 2});
  }
  PartialValues arguments = lookup(call.getOperands());
  FailureOr<PartialValues> results;
  LogicalResult result =
      evaluator.call({call.getOperation(), 0}, call.getLoc(), [&] {
        Frame calleeFrame;
        llvm::SaveAndRestore inCallee(frame, &calleeFrame);
        results = evaluate(callee.front(), arguments);
        return LogicalResult(results);
      });
  if (startsRecursion)
    recursions.pop_back();
  --activations[callee];
  if (succeeded(result))
    bind(call.getResults(), *results);
  return result;
}

LogicalResult Specializer::evaluateCall(func::CallOp call) {
  auto callee = shared.symbols.getTable().lookup<func::FuncOp>(
      call.getCalleeAttr().getAttr());
  StringRef reason = whyNotInline(call, callee);
  if (reason.empty()) {
    SmallVector<const void *> signature = {callee.getOperation()};
    for (PartialValue argument : lookup(call.getOperands()))
      signature.push_back(dyn_cast<Attribute>(argument).getAsOpaquePointer());
    bool isOutermost = activations.lookup(callee) == 0;
    if (!isOutermost || !residualRecursions.contains(signature)) {
      Evaluator::Checkpoint start = evaluator.getCheckpoint();
      LogicalResult inlined = inlineCall(call, callee);
      if (succeeded(inlined) || abandoned != callee || !isOutermost)
        return inlined;
      abandoned = nullptr;
      evaluator.rollback(start);
      residualRecursions.insert(signature);
    }
    reason = "its recursion does not end within the budgets";
  }
  builder.explain(cloneOp(call), "call stays: " + reason);
  return success();
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

void Specializer::addGlobal(memref::GlobalOp global) {
  Location loc = global.getLoc();
  MemRefType type = global.getType();
  Value memref =
      builder.append<memref::GetGlobalOp>(loc, type, global.getSymName());
  globals[global.getSymNameAttr()] = memref;
  bool isOwned =
      shared.symbols.isWholeProgram(source) && shared.symbols.isOwned(global);
  if (!Memory::isTrackable(type) || !(isOwned || global.getConstant()))
    return;

  auto initial =
      dyn_cast_if_present<DenseElementsAttr>(global.getInitialValueAttr());
  if (shared.keepComputation)
    initial = nullptr;
  if (global.getConstant()) {
    memory.addArray(global.getOperation(), memref, initial,
                    Residence::Constant);
  } else if (initial || (global.isUninitialized() && !shared.keepComputation)) {
    memory.addArray(global.getOperation(), memref, initial);
  } else if (type.getNumElements() != 1) {
    memory.addArray(global.getOperation(), memref, {}, Residence::InMemory);
  } else {
    // A scalar of unknown value is loaded once.
    PartialValues zeros(type.getRank(), Builder(global).getIndexAttr(0));
    Value value = builder.append<memref::LoadOp>(
        loc, memref, builder.materialize(zeros, loc));
    memory.addArray(global.getOperation(), memref);
    Store &store = evaluator.getStore();
    store.write({*store.findArray(memref), 0}, value);
  }
}

void Specializer::keep(Value memref) {
  Store &store = evaluator.getStore();
  Location loc = memref.getLoc();
  std::optional<ObjectId> array = store.findArray(memref);
  if (!array || !store.isPromoted(*array)) {
    builder.append<dataflow::KeepOp>(loc, memref);
    return;
  }
  for (int64_t position : store.getWrittenPositions(*array))
    builder.append<dataflow::KeepOp>(
        loc, builder.materialize(store.read({*array, position}), loc));
}

void Specializer::keepVariables() {
  for (Value memref : globals.values())
    keep(memref);
  for (Operation &op : source.front())
    if (isa<memref::AllocaOp, memref::AllocOp>(op) &&
        llvm::none_of(op.getUsers(), llvm::IsaPred<memref::DeallocOp>))
      keep(cast<Value>(lookup(op.getResult(0))));
}

LogicalResult Specializer::run() {
  if (shared.explain)
    builder.enableExplanations();
  // A private function may never be called.
  if (source.isPrivate())
    evaluator.noteThatProgramMayStop();

  bool keeps = shared.keepComputation && source.getSymName() == "main";
  SetVector<Operation *> symbols = shared.symbols.findReachable(source);
  if (keeps)
    symbols.insert_range(llvm::make_pointer_range(*source->getBlock()));
  for (Operation *symbol : symbols)
    if (auto global = dyn_cast<memref::GlobalOp>(symbol))
      addGlobal(global);

  Frame outermost;
  frame = &outermost;
  FailureOr<PartialValues> results =
      evaluate(source.front(), PartialValues(body.getArguments()));
  if (failed(results))
    return failure();
  for (PartialValue result : *results)
    memory.escape(result, "it is returned");
  if (keeps)
    keepVariables();
  Location loc = source.front().back().getLoc();
  builder.append<func::ReturnOp>(loc, builder.materialize(*results, loc));
  return success();
}

DenseSet<Value> Specializer::getExclusiveGlobals() {
  DenseSet<Value> exclusive;
  for (Value memref : globals.values())
    if (memory.isTracked(memref))
      exclusive.insert(memref);
  return exclusive;
}

FailureOr<ResidualFunction> pe::specialize(func::FuncOp source,
                                           Specialization &shared) {
  SmallVector<Site> unmerged;
  for (bool isLastTry : {false, true}) {
    OwningOpRef<func::FuncOp> function = source.cloneWithoutRegions();
    Block &body = function->getBody().emplaceBlock();
    for (BlockArgument argument : source.getArguments())
      body.addArgument(argument.getType(), argument.getLoc());

    int64_t work = shared.budget.work;
    Specializer specializer(source, body, shared);
    specializer.getEvaluator().avoidMerging(unmerged);
    if (failed(specializer.run()))
      return failure();
    unmerged = llvm::to_vector(specializer.getEvaluator().getWastefulMerges());
    if (unmerged.empty() || isLastTry)
      return ResidualFunction{std::move(function),
                              specializer.getExclusiveGlobals()};
    shared.budget.work = work;
  }
  llvm_unreachable("the last try returns");
}

//===- Finish.cpp - From emitted code to a module -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "mlir/Analysis/DataFlow/ConstantPropagationAnalysis.h"
#include "mlir/Analysis/DataFlow/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/PartialEvaluation/CleanUp.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

static constexpr StringLiteral collectorText =
#include "Embedded/Collector.inc"
    ;

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

static bool isRebuilt(Value value) {
  return isa_and_present<arith::ConstantOp, memref::GetGlobalOp>(
      value.getDefiningOp());
}

/// The function that a call, a stage or a reduction names.
static StringRef getCallee(Operation *op) {
  return op->getAttrOfType<FlatSymbolRefAttr>("callee").getValue();
}

static MutableOperandRange getWithOperands(Operation *stage) {
  auto reduction = dyn_cast<skeleton::ReduceOp>(stage);
  return reduction ? reduction.getWithMutable()
                   : cast<skeleton::SeqOp>(stage).getWithMutable();
}

/// The op that names each function of a skeleton.
static DenseMap<StringRef, Operation *> findStages(Operation *root) {
  DenseMap<StringRef, Operation *> stages;
  root->walk([&](Operation *op) {
    if (isa<skeleton::SeqOp, skeleton::ReduceOp>(op))
      stages[getCallee(op)] = op;
  });
  return stages;
}

/// Moves the functions that are nested in `main` to its module. The values
/// around them that they, or their callees, use become their first parameters.
static void liftFunctions(func::FuncOp main) {
  llvm::MapVector<StringRef, func::FuncOp> functions;
  SmallVector<Operation *> calls;
  main.getBody().walk([&](func::FuncOp function) {
    functions[function.getSymName()] = function;
  });
  main.walk([&](Operation *op) {
    if (isa<func::CallOp, skeleton::SeqOp, skeleton::ReduceOp>(op))
      calls.push_back(op);
  });
  for (func::FuncOp function : functions.values())
    function->moveBefore(main);

  DenseMap<StringRef, SetVector<Value>> captured;
  auto capture = [&](func::FuncOp function, Value value) {
    return function != main &&
           !function.getBody().isAncestor(value.getParentRegion()) &&
           captured[function.getSymName()].insert(value);
  };
  for (func::FuncOp function : functions.values())
    function.walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (!isRebuilt(operand))
          capture(function, operand);
    });
  for (bool grew = true; std::exchange(grew, false);)
    for (Operation *call : calls)
      for (Value value : captured.lookup(getCallee(call)))
        grew |= capture(call->getParentOfType<func::FuncOp>(), value);

  for (Operation *call : calls) {
    ArrayRef<Value> values = captured[getCallee(call)].getArrayRef();
    if (isa<func::CallOp>(call))
      call->insertOperands(0, values);
    else
      getWithOperands(call).append(values);
  }
  for (auto [name, function] : functions) {
    Block &body = function.front();
    IRMapping mapping;
    for (auto [position, value] : llvm::enumerate(captured[name]))
      mapping.map(value, body.insertArgument(position, value.getType(),
                                             value.getLoc()));
    function.setType(FunctionType::get(
        main.getContext(), body.getArgumentTypes(), function.getResultTypes()));
    auto entry = OpBuilder::atBlockBegin(&body);
    function.walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands()) {
        if (isRebuilt(operand.get()) && !mapping.contains(operand.get()))
          entry.clone(*operand.get().getDefiningOp(), mapping);
        operand.set(mapping.lookupOrDefault(operand.get()));
      }
    });
  }
}

/// Takes from a stage the operands that its function does not use, and the
/// state that it only passes on.
static void dropUnusedOperands(func::FuncOp function, Operation *stage) {
  Block &body = function.front();
  unsigned withCount = getWithOperands(stage).size();
  if (auto seq = dyn_cast<skeleton::SeqOp>(stage)) {
    for (unsigned index :
         llvm::reverse(llvm::seq<unsigned>(seq.getState().size()))) {
      BlockArgument state = body.getArgument(withCount + index);
      OpOperand &next = body.getTerminator()->getOpOperand(index);
      if (llvm::any_of(state.getUses(),
                       [&](OpOperand &use) { return &use != &next; }))
        continue;
      body.getTerminator()->eraseOperand(index);
      body.eraseArgument(withCount + index);
      seq.getStateMutable().erase(index);
    }
  }
  for (unsigned index : llvm::reverse(llvm::seq(withCount))) {
    if (body.getArgument(index).use_empty()) {
      body.eraseArgument(index);
      getWithOperands(stage).erase(index);
    }
  }
  function.setType(FunctionType::get(function.getContext(),
                                     body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
}

/// Diagnostics and graphs show the names of stages, so these lose their numbers
/// where they can.
static void shortenStageNames(ModuleOp module) {
  DenseMap<StringRef, Operation *> stages = findStages(module);
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    StringRef name = function.getSymName().rsplit('.').first;
    if (stages.contains(function.getSymName()) && !symbols.lookup(name))
      (void)symbols.rename(function, name);
  }
}

/// Each call of a procedure that stays has built its own function. Callees come
/// before their callers, so one pass finds those that came out alike.
static void mergeEqualFunctions(ModuleOp module) {
  auto rename = [](StringAttr from, StringAttr to, Operation *within) {
    (void)SymbolTable::replaceAllSymbolUses(from, to, within);
  };
  DenseMap<Location, SmallVector<func::FuncOp>> distinct;
  for (auto function :
       llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    SmallVector<func::FuncOp> &others = distinct[function.getLoc()];
    StringAttr name = function.getSymNameAttr();
    func::FuncOp *equal = llvm::find_if(others, [&](func::FuncOp other) {
      OwningOpRef<func::FuncOp> renamed = function.clone();
      rename(name, other.getSymNameAttr(), *renamed);
      renamed->setSymNameAttr(other.getSymNameAttr());
      return OperationEquivalence::isEquivalentTo(
          *renamed, other, OperationEquivalence::IgnoreLocations);
    });
    if (equal == others.end()) {
      others.push_back(function);
      continue;
    }
    function.erase();
    rename(name, equal->getSymNameAttr(), module);
  }
}

//===----------------------------------------------------------------------===//
// Input and output
//===----------------------------------------------------------------------===//

/// Joins text to the output before it, and makes a number that ends a line a
/// `dataflow.write`.
static void joinOutput(Block *block) {
  SmallVector<espalier::dataflow::PrintOp> prints;
  espalier::dataflow::PrintOp open;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    auto print = dyn_cast<espalier::dataflow::PrintOp>(op);
    if (print && open && !print.getValue()) {
      open.setText((open.getText() + print.getText()).str());
      print.erase();
    } else if (print) {
      prints.push_back(open = print);
    } else if (op.getNumRegions() != 0 || !isMemoryEffectFree(&op)) {
      open = nullptr;
    }
  }
  for (espalier::dataflow::PrintOp print : prints) {
    StringRef text = print.getText();
    if (!print.getValue() || !text.consume_front("\n"))
      continue;
    OpBuilder builder(print);
    espalier::dataflow::WriteOp::create(builder, print.getLoc(),
                                        print.getValue());
    if (!text.empty())
      espalier::dataflow::PrintOp::create(builder, print.getLoc(), Value(),
                                          text);
    print.erase();
  }
}

/// On a target without floats, `(exact (round (read)))` reads an integer. So
/// does a read whose number is not used.
static void readIntegersDirectly(func::FuncOp function, Type integer) {
  SmallVector<espalier::dataflow::ReadOp> reads;
  function.walk(
      [&](espalier::dataflow::ReadOp read) { reads.push_back(read); });
  for (espalier::dataflow::ReadOp read : reads) {
    SmallVector<Operation *> roundings, conversions;
    for (Operation *user : read->getUsers()) {
      if (!isa<math::RoundEvenOp>(user)) {
        conversions.push_back(user);
        continue;
      }
      roundings.push_back(user);
      llvm::append_range(conversions, user->getUsers());
    }
    if (!llvm::all_of(conversions, llvm::IsaPred<arith::FPToSIOp>))
      continue;
    read.getResult().setType(integer);
    for (Operation *conversion : conversions) {
      conversion->replaceAllUsesWith(read);
      conversion->erase();
    }
    for (Operation *rounding : roundings)
      rounding->erase();
  }
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

/// Erases the marks that `Machine::grow` has left on tops of the heap.
static int64_t takeHighestTop(func::FuncOp function,
                              const SchemeOptions &options) {
  using Constants = mlir::dataflow::Lattice<mlir::dataflow::ConstantValue>;
  SmallVector<espalier::dataflow::KeepOp> marks;
  function.walk([&](espalier::dataflow::KeepOp op) { marks.push_back(op); });
  if (marks.empty())
    return 0;
  DataFlowSolver solver(DataFlowConfig().setInterprocedural(false));
  mlir::dataflow::loadBaselineAnalyses(solver);
  bool isSolved = succeeded(solver.initializeAndRun(function));
  int64_t highest = 0;
  for (espalier::dataflow::KeepOp mark : marks) {
    const auto *top = solver.lookupState<Constants>(mark.getValue());
    IntegerAttr known;
    if (isSolved && top && !top->getValue().isUninitialized())
      known = dyn_cast_or_null<IntegerAttr>(top->getValue().getConstantValue());
    highest = std::max(highest, known ? known.getInt() : options.heapWords);
    mark.erase();
  }
  return highest;
}

/// Adds the heap's arrays and the collector, as far as they are used.
static void addHeap(ModuleOp module, const SchemeOptions &options,
                    int64_t heapWords) {
  MLIRContext *context = module.getContext();
  auto type = MemRefType::get({std::max<int64_t>(heapWords, 1)},
                              IntegerType::get(context, options.integerWidth));
  bool isUsed = false;
  module.walk([&](memref::GetGlobalOp access) {
    access.getResult().setType(type);
    isUsed = true;
  });
  for (StringRef symbol : {packSymbol, importSymbol})
    isUsed |= !SymbolTable::symbolKnownUseEmpty(
        StringAttr::get(context, symbol), &module.getBodyRegion());
  if (!isUsed)
    return;
  std::string text =
      llvm::formatv("!word = i{0}\n!heap = {1}\n#heap_words = {2} : !word\n{3}",
                    options.integerWidth, type, heapWords, collectorText);
  OwningOpRef<ModuleOp> heap = parseSourceString<ModuleOp>(text, context);
  heap->walk([&](Operation *op) {
    op->setLoc(module.getLoc());
    if (isa<cf::AssertOp>(op) && !options.checks)
      op->erase();
  });
  // Each symbol there is used only by those after it.
  for (Operation &symbol :
       llvm::make_early_inc_range(llvm::reverse(*heap->getBody())))
    if (!SymbolTable::symbolKnownUseEmpty(SymbolTable::getSymbolName(&symbol),
                                          &module.getBodyRegion()))
      symbol.moveBefore(&module.getBody()->front());
}

/// Gives each run its one extent for every array of the heap that there is.
static void completeExtents(ModuleOp module) {
  SmallVector<Attribute> arrays;
  for (auto global : module.getOps<memref::GlobalOp>())
    arrays.push_back(FlatSymbolRefAttr::get(global.getSymNameAttr()));
  module.walk([&](skeleton::RunOp run) {
    Value top = run.getExtents().front();
    run.getExtentsMutable().assign(SmallVector<Value>(arrays.size(), top));
    if (!arrays.empty())
      run.setGlobalsAttr(ArrayAttr::get(module.getContext(), arrays));
    if (top.use_empty() && top.getDefiningOp())
      top.getDefiningOp()->erase();
  });
}

void scheme::finishModule(ModuleOp module, const SchemeOptions &options,
                          const Lessons &lessons, int64_t heapWords) {
  liftFunctions(cast<func::FuncOp>(module.getBody()->front()));
  DenseMap<StringRef, Operation *> stages = findStages(module);
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    pe::ResidualFunction residual{function, {}};
    pe::removeDeadCode(residual);
    heapWords = std::max(heapWords, takeHighestTop(function, options));
    pe::removeDeadCode(residual);
    pe::rotateLoops(function);
    Operation *stage = stages.lookup(function.getSymName());
    if (stage)
      dropUnusedOperands(function, stage);
    pe::removeDeadCode(residual);
    residual.function.release();
    pe::emitRemarks(function);
    function.walk(joinOutput);
    if (options.integerWidth < 64)
      readIntegersDirectly(function, IntegerType::get(module.getContext(),
                                                      options.integerWidth));
  }
  mergeEqualFunctions(module);
  addHeap(module, options, heapWords);
  completeExtents(module);
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  for (const auto &[name, type] : lessons.foreign)
    if (!SymbolTable::symbolKnownUseEmpty(builder.getStringAttr(name),
                                          &module.getBodyRegion()))
      func::FuncOp::create(builder, type.loc, name, type.signature)
          .setPrivate();
  shortenStageNames(module);
}

//===- Finish.cpp - From emitted code to a module -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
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
#include "Scheme/Collector.inc"
    ;

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

static bool isRebuilt(Value value) {
  return isa_and_present<arith::ConstantOp, memref::GetGlobalOp>(
      value.getDefiningOp());
}

/// Moves the functions that are nested in `main` to its module. The values
/// around them that they, or their callees, use become parameters.
static void liftFunctions(func::FuncOp main) {
  llvm::MapVector<StringRef, func::FuncOp> functions;
  SmallVector<func::CallOp> calls;
  main.getBody().walk([&](func::FuncOp function) {
    functions[function.getSymName()] = function;
  });
  main.walk([&](func::CallOp call) { calls.push_back(call); });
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
    for (func::CallOp call : calls)
      for (Value value : captured.lookup(call.getCallee()))
        grew |= capture(call->getParentOfType<func::FuncOp>(), value);

  for (func::CallOp call : calls)
    call->insertOperands(call.getNumOperands(),
                         captured[call.getCallee()].getArrayRef());
  for (auto [name, function] : functions) {
    Block &body = function.front();
    IRMapping mapping;
    for (Value value : captured[name])
      mapping.map(value, body.addArgument(value.getType(), value.getLoc()));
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
  SmallVector<dataflow::PrintOp> prints;
  dataflow::PrintOp open;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    auto print = dyn_cast<dataflow::PrintOp>(op);
    if (print && open && !print.getValue()) {
      open.setText((open.getText() + print.getText()).str());
      print.erase();
    } else if (print) {
      prints.push_back(open = print);
    } else if (op.getNumRegions() != 0 || !isMemoryEffectFree(&op)) {
      open = nullptr;
    }
  }
  for (dataflow::PrintOp print : prints) {
    StringRef text = print.getText();
    if (!print.getValue() || !text.consume_front("\n"))
      continue;
    OpBuilder builder(print);
    dataflow::WriteOp::create(builder, print.getLoc(), print.getValue());
    if (!text.empty())
      dataflow::PrintOp::create(builder, print.getLoc(), Value(), text);
    print.erase();
  }
}

/// On a target without floats, `(exact (round (read)))` reads an integer.
static void readIntegerDirectly(arith::FPToSIOp conversion) {
  Operation *rounding = conversion.getIn().getDefiningOp<math::RoundEvenOp>();
  Value number = rounding ? rounding->getOperand(0) : conversion.getIn();
  auto read = number.getDefiningOp<dataflow::ReadOp>();
  if (!read || !number.hasOneUse() || !conversion.getIn().hasOneUse())
    return;
  OpBuilder builder(read);
  conversion.replaceAllUsesWith(
      dataflow::ReadOp::create(builder, read.getLoc(), conversion.getType())
          .getResult());
  conversion.erase();
  if (rounding)
    rounding->erase();
  read.erase();
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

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

void scheme::finishModule(ModuleOp module, const SchemeOptions &options,
                          int64_t heapWords) {
  liftFunctions(cast<func::FuncOp>(module.getBody()->front()));
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    pe::ResidualFunction residual{function, {}};
    pe::removeDeadCode(residual);
    pe::rotateLoops(function);
    pe::removeDeadCode(residual);
    residual.function.release();
    pe::emitRemarks(function);
    function.walk(joinOutput);
    if (options.integerWidth < 64)
      function.walk(readIntegerDirectly);
  }
  mergeEqualFunctions(module);
  addHeap(module, options, heapWords);
}

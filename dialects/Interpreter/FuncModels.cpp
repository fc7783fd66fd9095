//===- FuncModels.cpp - Calls, and the start of a program -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Models.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

/// An array is read row by row, after its dynamic dimensions.
static bool readArgument(Process &process, Type type, Datum &argument) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return process.read(type, argument);
  SmallVector<int64_t> sizes(memref.getShape());
  for (int64_t &size : llvm::make_filter_range(sizes, ShapedType::isDynamic)) {
    Scalar number;
    if (!process.read(IndexType::get(type.getContext()), number))
      return false;
    size = number.bits.getSExtValue();
  }
  argument.array = process.allocate(sizes, Scalar());
  return argument.array && argument.array->forEach([&](Scalar &element) {
    return process.read(memref.getElementType(), element);
  });
}

static bool writeResult(Process &process, Type type, const Datum &result) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return process.write(type, result);
  if (!requireLive(process, *result.array))
    return false;
  for (auto [dimension, size] : llvm::enumerate(result.array->sizes))
    if (memref.isDynamicDim(dimension))
      process.write(IndexType::get(type.getContext()), {APInt(64, size)});
  return result.array->forEach([&](Scalar &element) {
    return process.write(memref.getElementType(), element);
  });
}

static void runMain(Process &host, FunctionType type, const Routine &routine,
                    bool isFilter) {
  Process main(host.getMachine(), routine);
  for (auto [index, argument] : llvm::enumerate(type.getInputs()))
    if (!readArgument(host, argument, main[Slot(index)]))
      return;
  if (main.run() == Process::State::Starved) {
    if (isFilter)
      return;
    main.reportStarvation();
  }
  if (main.getState() != Process::State::Finished)
    return host.abandon();
  for (auto [index, result] : llvm::enumerate(type.getResults()))
    if (!writeResult(host, result, main[Slot(index)]))
      return;
}

static bool crossesStream(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return (memref ? memref.getElementType() : type).isIntOrIndexOrFloat();
}

/// Whether the end of the input is the normal end of `main`.
static bool isFilter(func::FuncOp main) {
  return dataflow::neverReturns(main) ||
         llvm::any_of(main.getOps<spatial::WhileOp>(), [](auto loop) {
           return loop.getConditionOp().getTest() == spatial::Test::Always;
         });
}

/// Other functions are translated when a call to them is.
static void translateFunction(func::FuncOp op, Translator &translator) {
  if (op.getName() != "main" || op.isExternal())
    return;
  FunctionType type = op.getFunctionType();
  for (Type item :
       llvm::concat<const Type>(type.getInputs(), type.getResults())) {
    if (!crossesStream(item)) {
      translator.reject() << "@main can take and return only numbers and "
                             "memrefs of numbers, not "
                          << item;
      return;
    }
  }
  translator.emit([type, &routine = translator.getRoutine(op.getBody()),
                   isFilter = isFilter(op)](Process &process) {
    runMain(process, type, routine, isFilter);
  });
}

static void translateCall(func::CallOp op, Translator &translator) {
  auto callee = cast<func::FuncOp>(translator.lookUp(op.getCalleeAttr()));
  if (callee.isExternal()) {
    translator.reject() << "cannot call @" << op.getCallee()
                        << ", which has no body";
    return;
  }
  translator.emit(
      [&routine = translator.getRoutine(callee.getBody()),
       arguments = translator.getSlots(op.getOperands()),
       results = translator.getSlots(op.getResults())](Process &process) {
        process.call(routine, arguments, results);
      });
}

void interpreter::registerFuncModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    define<func::FuncOp, translateFunction>(context);
    define<func::CallOp, translateCall>(context);
  });
}

//===- Import.cpp - The Scheme front end ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "lib/Support/DeepStack.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// Each evaluation but the last learns something, so this is a safety net.
constexpr unsigned maxEvaluations = 1000;

static OwningOpRef<ModuleOp> evaluateProgram(Program &program,
                                             ArrayRef<Primitive> primitives,
                                             const SchemeOptions &options) {
  Location loc = program.main.loc;
  MLIRContext *context = loc.getContext();
  Lessons lessons;
  for (unsigned attempt = 0; attempt < maxEvaluations; ++attempt) {
    OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
    auto main =
        func::FuncOp::create(loc, "main", FunctionType::get(context, {}, {}));
    module->push_back(main);
    auto machine = std::make_unique<Machine>(
        program, primitives, options, lessons, *main.addEntryBlock(), context);
    Machine::Outcome outcome = machine->run();
    int64_t heapWords = machine->getHeapWords();
    machine.reset();
    if (outcome == Machine::Outcome::Failed)
      return nullptr;
    if (outcome == Machine::Outcome::Again)
      continue;
    for (auto [place, text] : lessons.warnings)
      emitWarning(place, text.getValue());
    for (auto [place, text] : lessons.remarks)
      emitRemark(place, text.getValue());
    finishModule(*module, options, lessons, heapWords);
    return succeeded(verify(*module)) ? std::move(module) : nullptr;
  }
  emitError(loc, "the layout of this program's run-time data does not settle");
  return nullptr;
}

OwningOpRef<ModuleOp> espalier::importScheme(llvm::SourceMgr &sources,
                                             MLIRContext *context,
                                             const SchemeOptions &options) {
  context->loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                       dataflow::DataflowDialect, func::FuncDialect,
                       math::MathDialect, memref::MemRefDialect,
                       scf::SCFDialect, skeleton::SkeletonDialect>();
  SmallVector<Primitive, 0> primitives;
  for (ArrayRef<Primitive> group :
       {getArithmeticPrimitives(), getMathPrimitives(), getDataPrimitives(),
        getTextPrimitives(), getSkeletonPrimitives()})
    llvm::append_range(primitives, group);
  auto names = llvm::map_to_vector(
      primitives,
      [](const Primitive &primitive) -> StringRef { return primitive.name; });

  return runOnDeepStack([&]() -> OwningOpRef<ModuleOp> {
    Program program;
    program.syntax.limits = options.limits;
    if (failed(expandProgram(sources, options, context, names, program)))
      return nullptr;
    resolve(program);
    return evaluateProgram(program, primitives, options);
  });
}

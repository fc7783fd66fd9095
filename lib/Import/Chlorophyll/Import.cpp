//===- Import.cpp - The Chlorophyll front end -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Import/Chlorophyll.h"

#include "Checker.h"
#include "Emitter.h"
#include "Parser.h"

#include "dialects/F18A/F18AWords.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "lib/Support/DeepStack.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace espalier;

static OwningOpRef<ModuleOp> translateChlorophyll(llvm::SourceMgr &sources,
                                                  MLIRContext *context,
                                                  const ImportLimits &limits) {
  using namespace chlorophyll;
  FailureOr<std::vector<Token>> tokens = tokenize(
      *sources.getMemoryBuffer(sources.getMainFileID()), context, limits.ops);
  if (failed(tokens))
    return nullptr;
  FailureOr<ast::File> file =
      Parser(std::move(*tokens), limits.nesting).parseFile();
  if (failed(file))
    return nullptr;
  FailureOr<Program> program = Checker(*file, limits).check();
  if (failed(program))
    return nullptr;

  context->loadDialect<arith::ArithDialect, dataflow::DataflowDialect,
                       func::FuncDialect, memref::MemRefDialect,
                       scf::SCFDialect, spatial::SpatialDialect>();
  OwningOpRef<ModuleOp> module = Emitter(*program).emit();
  auto checkWord = [](f18a::InvokeOp op) {
    return WalkResult(LogicalResult(f18a::loadWord(op)));
  };
  if (failed(verify(*module)) || module->walk(checkWord).wasInterrupted())
    return nullptr;
  return module;
}

OwningOpRef<ModuleOp> espalier::importChlorophyll(llvm::SourceMgr &sources,
                                                  MLIRContext *context,
                                                  const ImportLimits &limits) {
  return runOnDeepStack(
      [&] { return translateChlorophyll(sources, context, limits); });
}

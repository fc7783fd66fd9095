//===- Import.cpp - The Chlorophyll front end -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Import/Chlorophyll.h"

#include "Checker.h"
#include "Emitter.h"
#include "Parser.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AWords.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

OwningOpRef<ModuleOp> espalier::importChlorophyll(llvm::SourceMgr &sources,
                                                  MLIRContext *context) {
  using namespace chlorophyll;
  FailureOr<std::vector<Token>> tokens =
      tokenize(*sources.getMemoryBuffer(sources.getMainFileID()), context);
  if (failed(tokens))
    return nullptr;
  FailureOr<ast::File> file = Parser(std::move(*tokens)).parseFile();
  if (failed(file))
    return nullptr;
  FailureOr<Program> program = Checker(*file).check();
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

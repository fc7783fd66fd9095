//===- GA144.cpp - Reads GA144 assembly and images ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GA144.h"

#include "dialects/F18A/F18AProgram.h"
#include "target/GA144/Assembly.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace espalier;

static const llvm::MemoryBuffer &getMainBuffer(llvm::SourceMgr &sources) {
  return *sources.getMemoryBuffer(sources.getMainFileID());
}

static Location getFileLocation(llvm::SourceMgr &sources,
                                MLIRContext *context) {
  return FileLineColLoc::get(
      context, getMainBuffer(sources).getBufferIdentifier(), 0, 0);
}

OwningOpRef<ModuleOp> espalier::importAssembly(llvm::SourceMgr &sources,
                                               MLIRContext *context) {
  context->loadDialect<f18a::F18ADialect>();
  Location fileLoc = getFileLocation(sources, context);
  llvm::Expected<ga144::AssembledProgram> assembled = ga144::assemble(sources);
  if (!assembled) {
    (void)emitTargetError(assembled.takeError(), {}, fileLoc);
    return nullptr;
  }
  SmallVector<Location> origins;
  for (const auto &[file, line, column] : assembled->positions)
    origins.push_back(FileLineColLoc::get(context, file, line, column));
  OwningOpRef<ModuleOp> module = ModuleOp::create(fileLoc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  f18a::buildChip(builder, fileLoc, assembled->program, origins);
  return module;
}

FailureOr<ga144::Image> espalier::importImage(llvm::SourceMgr &sources,
                                              MLIRContext *context) {
  llvm::Expected<ga144::Image> image =
      ga144::readImage(getMainBuffer(sources).getBuffer());
  if (!image)
    return emitTargetError(image.takeError(), {},
                           getFileLocation(sources, context));
  return std::move(*image);
}

//===- Toolkit.cpp - Reads Toolkit assembly and images --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Toolkit.h"

#include "target/Toolkit/Assembly.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace espalier;

OwningOpRef<ModuleOp>
espalier::importToolkitAssembly(llvm::MemoryBufferRef file,
                                const toolkit::Machine &machine,
                                MLIRContext *context) {
  context->loadDialect<toolkit::ToolkitDialect>();
  StringRef name = file.getBufferIdentifier();
  Location fileLoc = FileLineColLoc::get(context, name, 0, 0);
  std::vector<TextPosition> positions;
  llvm::Expected<toolkit::Program> program =
      toolkit::assemble(file.getBuffer(), name, machine, positions);
  auto origins = llvm::map_to_vector(
      positions, [&](const TextPosition &place) -> Location {
        return FileLineColLoc::get(context, place.file, place.line,
                                   place.column);
      });
  if (!program) {
    (void)emitTargetError(program.takeError(), origins, fileLoc);
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(fileLoc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  toolkit::importProgram(*program, origins, builder, fileLoc);
  return module;
}

FailureOr<toolkit::LocatedImage>
espalier::importToolkitImage(llvm::MemoryBufferRef file, MLIRContext *context) {
  Location fileLoc =
      FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
  llvm::Expected<toolkit::Image> image = toolkit::readImage(file.getBuffer());
  if (!image)
    return emitTargetError(image.takeError(), {}, fileLoc);
  return toolkit::LocatedImage{std::move(*image), {}, fileLoc};
}

//===- ToolkitModels.cpp - Semantics of toolkit ops -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The meaning of Toolkit code is what the emulator makes of its image.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Models.h"
#include "Toolkit.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

FailureOr<toolkit::RunResult>
interpreter::runToolkit(const toolkit::LocatedImage &located,
                        const toolkit::RunOptions &options,
                        host::InputStream &input, host::OutputStream &output) {
  llvm::Expected<toolkit::RunResult> result =
      toolkit::emulate(located.image, input, output, options);
  if (result)
    return *result;
  return reportFailure(located, result.takeError(), input);
}

LogicalResult interpreter::reportFailure(const toolkit::LocatedImage &located,
                                         llvm::Error error,
                                         const host::InputStream &input) {
  llvm::Error other = llvm::handleErrors(
      std::move(error),
      [&](std::unique_ptr<ProgramError> failure) -> llvm::Error {
        if (!input.getFailure() || !failure->error.message.empty())
          return {std::move(failure)};
        reportInputFailure(
            input, getOriginLoc(failure->error.origin, located.origins,
                                UnknownLoc::get(located.loc.getContext())));
        return llvm::Error::success();
      });
  return emitTargetError(std::move(other), located.origins, located.loc);
}

/// The first program of a module runs, linked with the others.
static void translateToolkitProgram(toolkit::ProgramOp op,
                                    Translator &translator) {
  auto module = op->getParentOfType<ModuleOp>();
  if (op != *module.getOps<toolkit::ProgramOp>().begin())
    return;
  translator.emit([module](Process &process) {
    Machine &machine = process.getMachine();
    FailureOr<toolkit::LocatedImage> image = toolkit::linkModule(module);
    if (failed(image) || failed(runToolkit(*image, {machine.limits.maxSteps},
                                           machine.input, machine.output)))
      process.abandon();
  });
}

void interpreter::registerToolkitModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, toolkit::ToolkitDialect *) {
    define<toolkit::ProgramOp, translateToolkitProgram>(context);
  });
}

//===- EachLine.cpp - A batch, one instance after another -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "EachLine.h"

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "target/Host/Batch.h"

using namespace mlir;
using namespace espalier;

LogicalResult driver::runEachLine(host::InputStream &input,
                                  host::OutputStream &output,
                                  MLIRContext *context, RunInstance run) {
  auto report = [&](const host::Message &message) -> LogicalResult {
    return emitError(interpreter::getLocation(message, context), message.text);
  };
  while (std::optional<host::InputLine> line = input.takeLine()) {
    ScopedDiagnosticHandler blame(context, [&](Diagnostic &diagnostic) {
      host::Message note = host::describeInstance(*line);
      auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
      if (!place || place.getFilename() != note.file)
        diagnostic.attachNote(interpreter::getLocation(note, context))
            << note.text;
      return failure();
    });
    host::InputStream numbers(*line);
    std::string printed;
    llvm::raw_string_ostream os(printed);
    host::OutputStream captured(os);
    if (failed(run(numbers, captured)))
      return failure();
    if (std::optional<host::Message> leftover = numbers.findLeftover())
      return report(*leftover);
    output.writeText(host::joinOutput(printed));
  }
  return input.getFailure() ? report(*input.getFailure()) : success();
}

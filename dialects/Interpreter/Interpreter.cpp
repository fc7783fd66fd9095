//===- Interpreter.cpp - Runs the IR of any stage -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Models.h"
#include "dialects/Dataflow/WideStreams.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

void interpreter::registerModels(DialectRegistry &registry) {
  registerAffineModels(registry);
  registerControlModels(registry);
  registerDataflowModels(registry);
  registerF18AModels(registry);
  registerFloatModels(registry);
  registerFuncModels(registry);
  registerIntegerModels(registry);
  registerMemRefModels(registry);
  registerNetworkModels(registry);
  registerPartitionModels(registry);
  registerToolkitModels(registry);
}

LogicalResult interpreter::interpret(ModuleOp module, host::InputStream &input,
                                     host::OutputStream &output,
                                     const Limits &limits,
                                     CoreSteps *coreSteps) {
  FailureOr<dataflow::WideStreams> streams = dataflow::WideStreams::get(module);
  if (failed(streams))
    return failure();
  input.splitIntoLimbs(streams->inputBits);
  output.joinLimbs(streams->outputBits);
  Machine machine(input, output, limits);
  machine.coreSteps = coreSteps;
  Translator translator(machine);
  const Routine *program = translator.translateProgram(module);
  if (!program)
    return failure();
  Process process(machine, *program);
  if (process.run() == Process::State::Starved)
    process.reportStarvation();
  return success(process.getState() == Process::State::Finished);
}

FailureOr<std::string> interpreter::interpret(ModuleOp module, StringRef input,
                                              const Limits &limits) {
  host::InputStream inputStream(input.str());
  std::string printed;
  llvm::raw_string_ostream os(printed);
  host::OutputStream outputStream(os);
  if (failed(interpret(module, inputStream, outputStream, limits)))
    return failure();
  return printed;
}

bool interpreter::canInterpret(ModuleOp module) {
  ScopedDiagnosticHandler silence(module.getContext(), [](Diagnostic &) {});
  host::InputStream input;
  host::OutputStream output(llvm::nulls());
  Machine machine(input, output, {});
  return Translator(machine).translateProgram(module) != nullptr;
}

Location interpreter::getLocation(const host::Message &message,
                                  MLIRContext *context) {
  return FileLineColLoc::get(context, message.file, message.line,
                             message.column);
}

void interpreter::reportInputFailure(const host::InputStream &input,
                                     Location reader) {
  const host::Message &message = *input.getFailure();
  InFlightDiagnostic diag =
      emitError(getLocation(message, reader.getContext()), message.text);
  if (!isa<UnknownLoc>(reader))
    diag.attachNote(reader) << "the number is read here";
}

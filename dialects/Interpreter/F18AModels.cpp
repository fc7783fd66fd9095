//===- F18AModels.cpp - The f18a dialect ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The meaning of F18A code is what the emulator makes of its encoded image.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"
#include "Machine.h"
#include "Models.h"
#include "dialects/F18A/F18AProgram.h"
#include "dialects/F18A/F18AWords.h"
#include "espalier/Target/Host/Errors.h"
#include "target/GA144/Packer.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

static FailureOr<Chip> packChip(f18a::ChipOp op) {
  SmallVector<Location> origins;
  llvm::Expected<ga144::PackedProgram> packed =
      ga144::pack(f18a::toProgram(op, origins));
  if (!packed)
    return emitTargetError(packed.takeError(), origins, op->getLoc());
  return Chip{std::move(packed->image), std::move(packed->sourceMap),
              std::move(origins), op->getLoc()};
}

LogicalResult interpreter::judgeRun(const Chip &chip, llvm::Error error,
                                    const host::InputStream &input) {
  // To the emulator a bad number is the end of the input. It is the input's
  // fault too if a program that should return was cut short.
  bool blamesInput = input.isExhausted() ? error && chip.image.host.done
                                         : input.getFailure().has_value();
  if (blamesInput) {
    consumeError(std::move(error));
    reportInputFailure(input, UnknownLoc::get(chip.loc.getContext()));
    return failure();
  }
  return error ? emitTargetError(std::move(error), chip.origins, chip.loc)
               : success();
}

FailureOr<ga144::RunResult>
interpreter::runChip(const Chip &chip, ga144::RunOptions options,
                     const host::InputStream &input) {
  options.sourceMap = &chip.sourceMap;
  llvm::Expected<ga144::RunResult> result = ga144::emulate(chip.image, options);
  if (failed(judgeRun(chip, result.takeError(), input)))
    return failure();
  return std::move(*result);
}

static void translateChip(f18a::ChipOp op, Translator &translator) {
  translator.emit([op, host = op.getHostInterface()](Process &process) {
    Machine &machine = process.getMachine();
    ga144::RunOptions options;
    options.maxSteps = machine.limits.maxSteps;
    FailureOr<Chip> chip = packChip(op);
    options.connect(host, machine.input, machine.output);
    if (failed(chip) || failed(runChip(*chip, options, machine.input)))
      process.abandon();
  });
}

static void translateInvoke(f18a::InvokeOp op, Translator &translator) {
  FailureOr<f18a::LoadedWord> word = f18a::loadWord(op);
  if (failed(word)) {
    translator.reject().abandon();
    return;
  }
  translator.emit(
      [word = std::move(*word), loc = op.getLoc(),
       operands = translator.getSlots(op.getOperands()),
       results = translator.getSlots(op.getResults())](Process &process) {
        SmallVector<ga144::Word> arguments;
        for (Slot slot : operands) {
          if (!process.require(process[slot], "the argument"))
            return;
          arguments.push_back(process[slot].bits.getZExtValue());
        }
        auto left = ga144::call(word.alone, arguments, results.size(),
                                process.getMachine().stepsLeft);
        if (!left) {
          (void)emitTargetError(left.takeError(), word.origins, loc);
          return process.abandon();
        }
        for (auto [slot, value] : llvm::zip_equal(results, *left))
          process[slot].set(APInt(ga144::wordBits, value));
      });
}

/// The interpreter has no clock, without which a pin has no level.
template <typename OpT>
static void translatePinInput(OpT, Translator &translator) {
  translator.emit([](Process &process) {
    process.fail() << "only the emulator has pins to read; run with "
                      "--target=ga144, and without --check";
  });
}

void interpreter::registerF18AModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, f18a::F18ADialect *) {
    define<f18a::ChipOp, translateChip>(context);
    define<f18a::InvokeOp, translateInvoke>(context);
    define<f18a::AwaitPinOp, translatePinInput>(context);
    define<f18a::ReadAnalogOp, translatePinInput>(context);
    define<f18a::ReadPinOp, translatePinInput>(context);
    define<f18a::DelayOp>(context, [](f18a::DelayOp, Translator &) {});
    define<f18a::SetIoOp>(context, [](f18a::SetIoOp, Translator &) {});
    define<f18a::SyncOp>(context, [](f18a::SyncOp op, Translator &translator) {
      translator.emitCopy(op.getValue(), op.getResult());
    });
  });
}

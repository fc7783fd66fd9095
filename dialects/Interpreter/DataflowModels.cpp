//===- DataflowModels.cpp - The dataflow dialect --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Models.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::dataflow;
using namespace espalier::interpreter;

static void translateAssume(AssumeOp op, Translator &translator) {
  translator.emit([range = op.getRange(),
                   from = translator.getSlot(op.getValue()),
                   to = translator.getSlot(op)](Process &process) {
    const APInt &bits = process[from].bits;
    if (!process[from].poison &&
        (bits.slt(range.smin()) || bits.sgt(range.smax()))) {
      InFlightDiagnostic diag = process.fail()
                                << "this assumption does not hold";
      if (range.smin() != range.smax())
        diag << ": " << llvm::toString(bits, 10, /*Signed=*/true)
             << " is not from " << range.smin().getSExtValue() << " to "
             << range.smax().getSExtValue();
    }
    process[to] = process[from];
  });
}

static void defineDataflow(MLIRContext *context, DataflowDialect *) {
  define<ReadOp>(context, [](ReadOp op, Translator &translator) {
    translator.emit(
        [type = op.getType(), slot = translator.getSlot(op)](Process &process) {
          process.read(type, process[slot]);
        });
  });
  define<WriteOp>(context, [](WriteOp op, Translator &translator) {
    translator.emit(
        [type = op.getValue().getType(),
         slot = translator.getSlot(op.getValue())](Process &process) {
          process.write(type, process[slot]);
        });
  });
  define<PrintOp>(context, [](PrintOp op, Translator &translator) {
    if (Value value = op.getValue())
      return translator.emit([type = value.getType(),
                              slot = translator.getSlot(value),
                              text = op.getText()](Process &process) {
        process.write(type, process[slot], text);
      });
    translator.emit([text = op.getText()](Process &process) {
      process.getMachine().output.writeText(text);
    });
  });
  define<MulShiftOp>(context, [](MulShiftOp op, Translator &translator) {
    emitScalar<2>(op, translator,
                  [shift = op.getShift()](const APInt &a, const APInt &b) {
                    return MulShiftOp::evaluate(a, b, shift);
                  });
  });
  define<GrainOp>(context, [](GrainOp op, Translator &translator) {
    translator.emitRegion(op.getRegion(), op.getResults());
  });
  define<AssumeOp, translateAssume>(context);
  define<KeepOp>(context, [](KeepOp, Translator &) {});
}

void interpreter::registerDataflowModels(DialectRegistry &registry) {
  registry.addExtension(defineDataflow);
}

//===- ExportProgram.cpp - From ops to a plain program --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ToolkitProgram.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
class ProgramExporter {
public:
  explicit ProgramExporter(SmallVectorImpl<Location> &origins)
      : origins(origins) {}

  FailureOr<Program> run(ProgramOp op);

private:
  Origin addOrigin(Operation *op) {
    origins.push_back(op->getLoc());
    return origins.size() - 1;
  }
  SymbolId read(StringAttr name);
  Constant read(OperandAttr operand) {
    return {operand.getOffset(), read(operand.getSymbol())};
  }
  HostWord read(HostWordAttr word, Operation *owner);
  Failure readFailure(ControlOp op);
  template <typename FieldOp>
  LogicalResult readField(FieldOp op, Slot slot, Field field);
  LogicalResult readField(Operation *op);
  LogicalResult readPart(Operation *op);

  SmallVectorImpl<Location> &origins;
  Program program;
  DenseMap<StringAttr, SymbolId> symbols;
};
} // namespace

static Format readFormat(FormatAttr attr) {
  Format format =
      lookupType(attr.getNumber()).value_or(Format{.kind = Format::Kind::Text});
  format.before = attr.getBefore();
  format.after = attr.getAfter();
  return format;
}

SymbolId ProgramExporter::read(StringAttr name) {
  if (!name)
    return noSymbol;
  auto [entry, isNew] = symbols.try_emplace(name, program.symbols.size());
  if (isNew)
    program.addSymbol(name.str());
  return entry->second;
}

HostWord ProgramExporter::read(HostWordAttr word, Operation *owner) {
  return {program.getFormat(readFormat(word.getFormat())),
          word.getBank()
              ? Place{word.getBank().getValue(), read(word.getAddress())}
              : Place(),
          addOrigin(owner)};
}

Failure ProgramExporter::readFailure(ControlOp op) {
  Failure failure{{.file = "", .text = op.getMessage().value_or("").str()}};
  if (auto place = op.getLoc()->findInstanceOf<FileLineColLoc>())
    failure.message = {place.getFilename().str(), place.getLine(),
                       place.getColumn(), failure.message.text};
  if (ArrayAttr details = op.getDetailsAttr())
    for (HostWordAttr word : details.getAsRange<HostWordAttr>())
      failure.details.push_back(read(word, op));
  return failure;
}

template <typename FieldOp>
LogicalResult ProgramExporter::readField(FieldOp op, Slot slot, Field field) {
  field.mnemonic = op.getMnemonic();
  if (lookupSlot(field.mnemonic) != slot)
    return op.emitOpError("has no operation '") << field.mnemonic << "'";
  for (OperandAttr operand : op.getArgs().template getAsRange<OperandAttr>())
    field.operands.push_back({operand.getKind(), read(operand)});
  field.origin = addOrigin(op);
  if (llvm::Error error = addField(program, program.code.back(), field))
    return emitTargetError(std::move(error), origins, op.getLoc());
  return success();
}

LogicalResult ProgramExporter::readField(Operation *op) {
  auto on = [](BankAttr bank) {
    return Field{.processor = bank.getProcessor(), .side = bank.getSide()};
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ArithmeticOp op) {
        return readField(op, Slot::Arithmetic,
                         {.processor = op.getProcessor()});
      })
      .Case([&](TransferOp op) {
        Field field = on(op.getBank());
        if (op.getFormat())
          field.format = readFormat(*op.getFormat());
        return readField(op, Slot::Transfer, field);
      })
      .Case([&](AddressOp op) {
        return readField(op, Slot::Address, on(op.getBank()));
      })
      .Case([&](ControlOp op) {
        Field field{.processor = op.getProcessor()};
        if (op.getMessage() || op.getDetails())
          field.failure = readFailure(op);
        return readField(op, Slot::Control, field);
      })
      .Default([](Operation *op) {
        return op->emitOpError("is not a field of an instruction");
      });
}

LogicalResult ProgramExporter::readPart(Operation *op) {
  if (auto data = dyn_cast<DataOp>(op)) {
    ArrayRef<int64_t> words = data.getWords().value_or(ArrayRef<int64_t>());
    program.data.push_back({data.getBank().getValue(),
                            data.getAddress(),
                            data.getSize(),
                            {words.begin(), words.end()},
                            read(data.getSymbolAttr()),
                            addOrigin(op)});
  } else if (auto input = dyn_cast<InputOp>(op)) {
    program.inputs.push_back(read(input.getWord(), op));
  } else if (auto output = dyn_cast<OutputOp>(op)) {
    program.outputs.push_back(read(output.getWord(), op));
  } else if (auto cycle = dyn_cast<CycleOp>(op)) {
    Bundle &bundle = program.code.emplace_back();
    if (ArrayAttr labels = cycle.getLabelsAttr())
      for (auto label : labels.getAsRange<FlatSymbolRefAttr>())
        bundle.labels.push_back(read(label.getAttr()));
    for (Operation &field : *cycle.getBody())
      if (failed(readField(&field)))
        return failure();
  } else {
    return op->emitOpError("cannot be a part of a 'toolkit.program'");
  }
  return success();
}

FailureOr<Program> ProgramExporter::run(ProgramOp op) {
  for (NamedAttribute parameter : op.getMachine()) {
    auto value = dyn_cast<IntegerAttr>(parameter.getValue());
    if (!value)
      return op.emitOpError("needs a whole number for ") << parameter.getName();
    if (llvm::Error error = program.machine.set(
            parameter.getName(),
            value.getValue().trySExtValue().value_or(INT64_MAX)))
      return emitTargetError(std::move(error), {}, op.getLoc());
  }
  program.endsWithInput = op.getEndsWithInput();
  for (Operation &part : *op.getBody())
    if (failed(readPart(&part)))
      return failure();
  return std::move(program);
}

FailureOr<Program> toolkit::exportProgram(ProgramOp op,
                                          SmallVectorImpl<Location> &origins) {
  return ProgramExporter(origins).run(op);
}

FailureOr<LocatedImage> toolkit::linkModule(ModuleOp module) {
  SmallVector<Location> origins;
  std::vector<Program> parts;
  for (auto op : module.getOps<ProgramOp>()) {
    FailureOr<Program> part = exportProgram(op, origins);
    if (failed(part))
      return failure();
    parts.push_back(std::move(*part));
  }
  if (parts.empty())
    return emitError(module.getLoc(),
                     "the module has no 'toolkit.program'; the pipeline "
                     "'espalier-to-toolkit' makes one");
  Location loc = (*module.getOps<ProgramOp>().begin()).getLoc();
  llvm::Expected<Image> image = link(parts);
  if (!image)
    return emitTargetError(image.takeError(), origins, loc);
  return LocatedImage{std::move(*image), std::move(origins), loc};
}

//===- ImportProgram.cpp - From a plain program to ops --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ToolkitProgram.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
class ProgramImporter {
public:
  ProgramImporter(const Program &program, ArrayRef<Location> origins,
                  OpBuilder &builder, Location loc)
      : program(program), origins(origins), builder(builder),
        context(builder.getContext()), loc(loc) {}

  ProgramOp run();

private:
  Location getLoc(Origin origin) { return getOriginLoc(origin, origins, loc); }
  StringAttr getSymbol(SymbolId symbol) {
    return symbol == noSymbol ? StringAttr() : names[symbol];
  }
  OperandAttr getAttr(const Operand &operand) {
    return OperandAttr::get(context, operand.kind,
                            getSymbol(operand.value.symbol),
                            operand.value.offset);
  }
  BankAttr getAttr(Bank bank) {
    return BankAttr::get(context, bank.processor, bank.side);
  }
  FormatAttr getAttr(const Format &format) {
    return FormatAttr::get(context, format.before, getTypeName(format),
                           format.after);
  }
  HostWordAttr getAttr(const HostWord &word);
  template <typename Range>
  ArrayAttr getArray(const Range &range) {
    return builder.getArrayAttr(
        llvm::map_to_vector(range, [&](const auto &element) -> Attribute {
          return getAttr(element);
        }));
  }
  void nameSymbols();
  void build(const DataBlock &block);
  void build(const Failure &failure, ControlOp halt);
  void build(const Field &field);
  void build(const Bundle &bundle);

  const Program &program;
  ArrayRef<Location> origins;
  OpBuilder &builder;
  MLIRContext *context;
  Location loc;
  SmallVector<StringAttr> names;
};
} // namespace

HostWordAttr ProgramImporter::getAttr(const HostWord &word) {
  const Format &format = program.formats[word.format];
  if (format.kind == Format::Kind::Text)
    return HostWordAttr::get(context, getAttr(format), {}, {});
  return HostWordAttr::get(
      context, getAttr(format), getAttr(word.place.bank),
      getAttr(Operand{Operand::Kind::Constant, word.place.address}));
}

void ProgramImporter::nameSymbols() {
  DenseSet<StringAttr> taken;
  for (auto [id, name] : llvm::enumerate(program.symbols)) {
    StringAttr unique = builder.getStringAttr(name);
    while (name.starts_with('.') && !taken.insert(unique).second)
      unique = builder.getStringAttr(unique.getValue() + "." + Twine(id));
    names.push_back(unique);
  }
}

void ProgramImporter::build(const DataBlock &block) {
  auto data = DataOp::create(builder, getLoc(block.origin), getAttr(block.bank),
                             getSymbol(block.symbol), block.size, {}, {});
  data.setAddress(block.address);
  if (!block.words.empty())
    data.setWords(llvm::to_vector_of<int64_t>(block.words));
}

/// The op's location is all that says where the failure is.
void ProgramImporter::build(const Failure &failure, ControlOp halt) {
  const auto &[file, line, column, text] = failure.message;
  halt.setMessage(text);
  if (!failure.details.empty())
    halt.setDetailsAttr(getArray(failure.details));
  auto place = FileLineColLoc::get(context, file, line, column);
  if (!file.empty() && halt.getLoc()->findInstanceOf<FileLineColLoc>() != place)
    halt->setLoc(place);
}

void ProgramImporter::build(const Field &field) {
  Location fieldLoc = getLoc(field.origin);
  BankAttr bank = getAttr(Bank{uint8_t(field.processor), field.side});
  ArrayAttr args = getArray(field.operands);
  switch (*lookupSlot(field.mnemonic)) {
  case Slot::Arithmetic:
    ArithmeticOp::create(builder, fieldLoc, field.processor, field.mnemonic,
                         args);
    return;
  case Slot::Transfer:
    TransferOp::create(builder, fieldLoc, bank, field.mnemonic, args,
                       field.format ? getAttr(*field.format) : FormatAttr());
    return;
  case Slot::Address:
    AddressOp::create(builder, fieldLoc, bank, field.mnemonic, args);
    return;
  case Slot::Control:
    auto op = ControlOp::create(builder, fieldLoc, field.processor,
                                field.mnemonic, args, {}, {});
    if (field.failure)
      build(*field.failure, op);
  }
}

void ProgramImporter::build(const Bundle &bundle) {
  auto labels =
      llvm::map_to_vector(bundle.labels, [&](SymbolId label) -> Attribute {
        return FlatSymbolRefAttr::get(names[label]);
      });
  auto cycle = CycleOp::create(builder, loc,
                               labels.empty() ? ArrayAttr()
                                              : builder.getArrayAttr(labels));
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&cycle.getBodyRegion());
  for (const Field &field : getFields(program, bundle))
    build(field);
}

ProgramOp ProgramImporter::run() {
  nameSymbols();
  NamedAttrList machine;
  for (const Machine::Parameter &parameter : Machine::getParameters())
    if (unsigned value = program.machine.*parameter.field;
        value != Machine().*parameter.field)
      machine.set(parameter.name, builder.getI64IntegerAttr(value));
  auto op = ProgramOp::create(builder, loc, machine.getDictionary(context),
                              program.endsWithInput);
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&op.getBodyRegion());
  for (const DataBlock &block : program.data)
    build(block);
  for (const HostWord &word : program.inputs)
    InputOp::create(builder, getLoc(word.origin), getAttr(word));
  for (const HostWord &word : program.outputs)
    OutputOp::create(builder, getLoc(word.origin), getAttr(word));
  for (const Bundle &bundle : program.code)
    build(bundle);
  return op;
}

ProgramOp toolkit::importProgram(const Program &program,
                                 ArrayRef<Location> origins, OpBuilder &builder,
                                 Location loc) {
  return ProgramImporter(program, origins, builder, loc).run();
}

//===- Field.cpp - A field as it is written -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Toolkit/Field.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
struct Form {
  StringRef mnemonic;
  Slot slot;
  /// The value of the slot's own enumeration.
  uint8_t kind;
  /// The alternatives for the operands, separated by `|`. A letter is an
  /// Operand::Kind, `f` for a format, or `m` for a failure's message.
  StringRef signatures;
};

template <typename Kind>
constexpr Form makeForm(StringRef mnemonic, Slot slot, Kind kind,
                        StringRef signatures) {
  return {mnemonic, slot, uint8_t(kind), signatures};
}

constexpr Form formsBesideArithmetic[] = {
    makeForm("load", Slot::Transfer, Transfer::Kind::Load, "rc|ra|rac"),
    makeForm("store", Slot::Transfer, Transfer::Kind::Store, "rc|ra|rac"),
    makeForm("send", Slot::Transfer, Transfer::Kind::Send, "r|rc"),
    makeForm("receive", Slot::Transfer, Transfer::Kind::Receive, "r|rc"),
    makeForm("toaddr", Slot::Transfer, Transfer::Kind::ToAddress, "ra"),
    makeForm("fromaddr", Slot::Transfer, Transfer::Kind::FromAddress, "ra"),
    makeForm("get", Slot::Transfer, Transfer::Kind::Get, "rf"),
    makeForm("put", Slot::Transfer, Transfer::Kind::Put, "rf|f"),
    makeForm("set", Slot::Address, AddressOperation::Kind::Set, "ac"),
    makeForm("add", Slot::Address, AddressOperation::Kind::Add, "aaa|aac"),
    makeForm("sub", Slot::Address, AddressOperation::Kind::Subtract, "aaa|aac"),
    makeForm("jump", Slot::Control, Control::Kind::Jump, "c"),
    makeForm("branch_if", Slot::Control, Control::Kind::BranchIf, "c"),
    makeForm("branch_unless", Slot::Control, Control::Kind::BranchUnless, "c"),
    makeForm("call", Slot::Control, Control::Kind::Call, "c"),
    makeForm("return", Slot::Control, Control::Kind::Return, ""),
    makeForm("halt", Slot::Control, Control::Kind::Halt, "|m")};

/// The operands of a field by role. Unused registers are noRegister.
struct Roles {
  explicit Roles(const Field &field) {
    unsigned numPlain = 0, numAddress = 0;
    for (const Operand &operand : field.operands) {
      if (operand.kind == Operand::Kind::Register)
        registers[numPlain++] = operand.value.offset;
      else if (operand.kind == Operand::Kind::AddressRegister)
        addressRegisters[numAddress++] = operand.value.offset;
      else
        constant = operand.value;
    }
  }

  std::array<uint8_t, 3> registers = {noRegister, noRegister, noRegister};
  std::array<uint8_t, 3> addressRegisters = registers;
  std::optional<Constant> constant;
};
} // namespace

static std::optional<Form> lookupForm(StringRef mnemonic) {
  for (const Form &form : formsBesideArithmetic)
    if (form.mnemonic == mnemonic)
      return form;
  for (uint8_t kind = 1; kind <= uint8_t(Opcode::URem); ++kind)
    if (auto opcode = Opcode(kind); getName(opcode) == mnemonic)
      return Form{mnemonic, Slot::Arithmetic, kind,
                  getNumOperands(opcode) == 1 ? "rr" : "rrr"};
  return std::nullopt;
}

std::optional<Slot> toolkit::lookupSlot(StringRef mnemonic) {
  std::optional<Form> form = lookupForm(mnemonic);
  return form ? std::optional(form->slot) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// From fields
//===----------------------------------------------------------------------===//

static Error refuse(const Field &field, const Twine &message) {
  return make_error<ProgramError>(field.origin, message);
}

static std::string describeSignature(StringRef signature) {
  auto describe = [](char letter) -> StringRef {
    switch (letter) {
    case 'r':
      return "rN";
    case 'a':
      return "aN";
    case 'c':
      return "CONSTANT";
    case 'f':
      return "FORMAT";
    default:
      return "MESSAGE";
    }
  };
  return signature.empty()
             ? "no operand"
             : "'" + join(map_range(signature, describe), ", ") + "'";
}

static Error checkSignature(const Form &form, const Field &field) {
  SmallString<8> signature;
  for (const Operand &operand : field.operands)
    signature += char(operand.kind);
  signature += field.format ? "f" : "";
  signature += field.failure ? "m" : "";
  SmallVector<StringRef, 3> allowed;
  form.signatures.split(allowed, '|');
  if (!is_contained(allowed, signature))
    return refuse(field,
                  "'" + field.mnemonic + "' takes " +
                      join(map_range(allowed, describeSignature), " or "));
  if (field.format &&
      (field.format->kind == Format::Kind::Text) != field.operands.empty())
    return refuse(
        field,
        "a format has a type of number if, and only if, there is a register");
  return Error::success();
}

static Error checkRanges(const Machine &machine, const Field &field) {
  if (field.processor >= machine.processors)
    return refuse(field,
                  formatv("there is no processor {0}: the machine has {1}",
                          field.processor, machine.processors));
  for (auto [kind, value] : field.operands) {
    auto number = unsigned(value.offset);
    unsigned count =
        kind == Operand::Kind::Register ? numRegisters : numAddressRegisters;
    if (kind != Operand::Kind::Constant && number >= count)
      return refuse(field,
                    formatv("there is no register {0}{1}; the last is {0}{2}",
                            char(kind), value.offset, count - 1));
    if (value.symbol == noSymbol && number > maxConstant)
      return refuse(field, formatv("a constant must be 0 to {0}, not {1}",
                                   maxConstant, value.offset));
  }
  return Error::success();
}

static Error makeTransfer(Program &program, Transfer::Kind kind,
                          const Field &field, Transfer &transfer) {
  Roles roles(field);
  Constant constant = roles.constant.value_or(Constant());
  if (kind == Transfer::Kind::Send || kind == Transfer::Kind::Receive) {
    constant = roles.constant.value_or(Constant{int32_t(field.side)});
    unsigned bus = constant.offset;
    if (constant.symbol != noSymbol)
      return refuse(field, "a bus is named by its number");
    if (bus >= program.machine.buses)
      return refuse(field, formatv("there is no bus {0}: the machine has {1}",
                                   bus, program.machine.buses));
    if (getSideOfBus(bus) != field.side)
      return refuse(field, formatv("bus {0} is on the {1} side", bus,
                                   getName(getSideOfBus(bus))));
  } else if (field.format) {
    if (field.processor != 0)
      return refuse(field, "only processor 0 has the host's queues");
    constant.offset = program.getFormat(*field.format);
    if (constant.offset > int32_t(maxConstant))
      return refuse(field, "an instruction cannot name so many formats");
  }
  transfer = {kind, roles.registers[0], roles.addressRegisters[0], constant,
              field.origin};
  return Error::success();
}

static Error refuseSecond(const Field &field, Origin first, const Twine &what) {
  return make_error<ProgramError>(
      field.origin, "a cycle has room for one " + what,
      std::vector<Remark>{{first, "this is the first"}});
}

static Error addControl(Program &program, Control::Kind kind,
                        const Field &field, Control &control) {
  if (control.kind != Control::Kind::None)
    return refuseSecond(field, control.origin, "sequencer operation");
  Constant target = Roles(field).constant.value_or(Constant());
  if (field.failure)
    target.offset = program.addFailure(*field.failure);
  if (field.failure && target.offset > int32_t(maxConstant))
    return refuse(field, "an instruction cannot name so many failures");
  bool isBranch =
      kind == Control::Kind::BranchIf || kind == Control::Kind::BranchUnless;
  control = {kind, uint8_t(isBranch ? field.processor : 0), target,
             field.origin};
  return Error::success();
}

Error toolkit::addField(Program &program, Bundle &bundle, const Field &field) {
  std::optional<Form> form = lookupForm(field.mnemonic);
  if (!form)
    return refuse(field, "unknown operation '" + field.mnemonic + "'");
  if (Error error = checkSignature(*form, field))
    return error;
  if (Error error = checkRanges(program.machine, field))
    return error;
  if (form->slot == Slot::Control)
    return addControl(program, Control::Kind(form->kind), field,
                      bundle.control);

  Instruction &instruction = bundle.on(field.processor);
  if (form->slot == Slot::Transfer) {
    Transfer &transfer = instruction.getTransfer(field.side);
    if (transfer.kind != Transfer::Kind::None)
      return refuseSecond(field, transfer.origin,
                          "transfer on each side of a processor");
    return makeTransfer(program, Transfer::Kind(form->kind), field, transfer);
  }
  Roles roles(field);
  if (form->slot == Slot::Arithmetic) {
    Arithmetic &arithmetic = instruction.arithmetic;
    if (arithmetic.opcode != Opcode::None)
      return refuseSecond(field, arithmetic.origin,
                          "arithmetic operation on each processor");
    auto [result, lhs, rhs] = roles.registers;
    arithmetic = {Opcode(form->kind), result, lhs, rhs, field.origin};
    return Error::success();
  }
  AddressOperation &operation = instruction.getAddressOperation(field.side);
  if (operation.kind != AddressOperation::Kind::None)
    return refuseSecond(field, operation.origin,
                        "operation on each address unit");
  auto [result, lhs, rhs] = roles.addressRegisters;
  operation = {AddressOperation::Kind(form->kind),  result,      lhs, rhs,
               roles.constant.value_or(Constant()), field.origin};
  return Error::success();
}

//===----------------------------------------------------------------------===//
// To fields
//===----------------------------------------------------------------------===//

template <typename Kind>
static Field startField(Slot slot, Kind kind, Origin origin) {
  const Form *form = find_if(formsBesideArithmetic, [&](const Form &form) {
    return form.slot == slot && form.kind == uint8_t(kind);
  });
  return {.mnemonic = form->mnemonic, .origin = origin};
}

static void addRegisters(Field &field, Operand::Kind kind,
                         ArrayRef<uint8_t> numbers) {
  for (uint8_t number : numbers)
    if (number != noRegister)
      field.operands.push_back({kind, {number}});
}

static void addConstant(Field &field, Constant constant) {
  field.operands.push_back({Operand::Kind::Constant, constant});
}

static Field toField(const Arithmetic &op) {
  Field field{.mnemonic = getName(op.opcode), .origin = op.origin};
  addRegisters(field, Operand::Kind::Register,
               {op.result, op.lhs,
                getNumOperands(op.opcode) == 2 ? op.rhs : noRegister});
  return field;
}

static Field toField(const Program &program, const Transfer &op, Side side) {
  using Kind = Transfer::Kind;
  Field field = startField(Slot::Transfer, op.kind, op.origin);
  addRegisters(field, Operand::Kind::Register, op.reg);
  if (op.kind == Kind::Get || op.kind == Kind::Put) {
    field.format = program.formats[op.constant.offset];
  } else if (op.kind == Kind::Send || op.kind == Kind::Receive) {
    if (op.constant.offset != int32_t(side))
      addConstant(field, op.constant);
  } else {
    addRegisters(field, Operand::Kind::AddressRegister, op.addressRegister);
    if ((op.kind == Kind::Load || op.kind == Kind::Store) &&
        (op.addressRegister == noRegister || op.constant.offset != 0 ||
         op.constant.symbol != noSymbol))
      addConstant(field, op.constant);
  }
  return field;
}

static Field toField(const AddressOperation &op) {
  Field field = startField(Slot::Address, op.kind, op.origin);
  bool isSet = op.kind == AddressOperation::Kind::Set;
  addRegisters(field, Operand::Kind::AddressRegister, op.result);
  if (!isSet)
    addRegisters(field, Operand::Kind::AddressRegister, {op.lhs, op.rhs});
  if (isSet || op.rhs == noRegister)
    addConstant(field, op.constant);
  return field;
}

static Field toField(const Program &program, const Control &op) {
  Field field = startField(Slot::Control, op.kind, op.origin);
  field.processor = op.processor;
  if (op.kind == Control::Kind::Halt && op.target.offset != 0)
    field.failure = program.failures[op.target.offset - 1];
  else if (op.kind != Control::Kind::Halt && op.kind != Control::Kind::Return)
    addConstant(field, op.target);
  return field;
}

std::vector<Field> toolkit::getFields(const Program &program,
                                      const Bundle &bundle) {
  std::vector<Field> fields;
  for (auto [processor, instruction] : enumerate(bundle.instructions)) {
    auto add = [&](Field field, Side side) {
      field.processor = processor;
      field.side = side;
      fields.push_back(std::move(field));
    };
    if (instruction.arithmetic.opcode != Opcode::None)
      add(toField(instruction.arithmetic), Side::Left);
    for (Side side : bothSides)
      if (const Transfer &op = instruction.getTransfer(side);
          op.kind != Transfer::Kind::None)
        add(toField(program, op, side), side);
    for (Side side : bothSides)
      if (const AddressOperation &op = instruction.getAddressOperation(side);
          op.kind != AddressOperation::Kind::None)
        add(toField(op), side);
  }
  if (bundle.control.kind != Control::Kind::None)
    fields.push_back(toField(program, bundle.control));
  return fields;
}

//===- Text.cpp - Strings, input, output and errors -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Numbers.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

constexpr size_t maxStringBytes = 1 << 16;

std::string Machine::describe(Val value, unsigned level) {
  constexpr size_t maxShownItems = 8, maxShownText = 60;
  constexpr unsigned maxShownLevels = 3;
  if (value->kind == Kind::String)
    return '"' + toText(value) + '"';
  if (isConstant(value)) {
    std::string text = toText(value);
    return text.size() > maxShownText ? text.substr(0, maxShownText) + "..."
                                      : text;
  }
  const ObjectType *type = getObjectType(value);
  if (!type)
    return value->kind == Kind::Boolean ? "#[run-time boolean]"
           : isNumber(value)            ? "#[run-time number]"
                                        : "#[run-time value]";
  if (!isa<Object>(value) || type->role > ObjectType::Vector ||
      level == maxShownLevels)
    return ("#[" +
            Twine(type->lambda || type->role == ObjectType::Foreign
                      ? "procedure "
                      : "") +
            type->name + "]")
        .str();

  Vals items;
  Val rest = constants.nil;
  const auto *object = cast<Object>(value);
  if (type->role == ObjectType::Vector)
    for (size_t index = 0;
         index < object->initial.size() && index <= maxShownItems; ++index)
      items.push_back(peek(*object, int64_t(index)));
  else
    for (rest = value; isa<Object>(rest) && hasRole(rest, ObjectType::Pair) &&
                       items.size() <= maxShownItems;
         rest = peek(*cast<Object>(rest), 1))
      items.push_back(peek(*cast<Object>(rest), 0));
  std::string text = type->role == ObjectType::Vector ? "#(" : "(";
  llvm::ListSeparator space(" ");
  for (Val item : ArrayRef(items).take_front(maxShownItems))
    text += StringRef(space).str() + describe(item, level + 1);
  if (items.size() > maxShownItems)
    return text + " ...)";
  return text + (rest == constants.nil
                     ? ")"
                     : " . " + describe(rest, level + 1) + ")");
}

static Val readNumber(Machine &machine, Arguments) {
  if (!machine.whyNotToRead.empty())
    return machine.fail(machine.whyNotToRead);
  ++machine.reads;
  ++machine.transfers;
  return machine.wrap(machine.builder
                          .append<dataflow::ReadOp>(
                              machine.getLoc(), machine.getType(Kind::Float))
                          .getResult());
}

/// Prints a value that has no parts.
static Val printAtom(Machine &machine, Arguments operands) {
  Val value = operands.front();
  if (value->kind == Kind::Boolean && !isConstant(value))
    return machine.branch(
        machine.lift(value),
        [&] { return printAtom(machine, machine.getBoolean(true)); },
        [&] { return printAtom(machine, machine.getBoolean(false)); });
  ++machine.transfers;
  bool isWord = value->kind == Kind::Float ||
                (value->kind == Kind::Integer &&
                 llvm::isIntN(machine.options.integerWidth,
                              cast<Scalar>(value)->integer));
  if (isWord)
    machine.builder.append<dataflow::PrintOp>(
        machine.getLoc(), machine.materialize(machine.lift(value)), "");
  else
    machine.builder.append<dataflow::PrintOp>(
        machine.getLoc(), Value(),
        isConstant(value) ? toText(value) : machine.describe(value));
  return machine.constants.unspecified;
}

/// Takes a message and a list of irritants.
static Val raiseError(Machine &machine, Arguments operands) {
  ++machine.transfers;
  std::string message = isa<Atom>(operands[0]) ? toText(operands[0])
                                               : machine.describe(operands[0]);
  for (Val rest = operands[1];
       isa<Object>(rest) && hasRole(rest, ObjectType::Pair);
       rest = machine.getField(rest, 1))
    message += " " + machine.describe(machine.getField(rest, 0));
  if (!machine.options.checks && !machine.evaluator.surelyRuns())
    return machine.fail("this target cannot stop with an error at run time");
  return machine.trap(message);
}

/// Joins the texts of static values to a string, a symbol or a character.
template <Kind kind>
static Val joinTexts(Machine &machine, Arguments parts) {
  std::string text;
  for (Val part : parts) {
    if (!isConstant(part))
      return machine.fail(
          "text made from a run-time value can only be displayed");
    text += toText(part);
  }
  if (text.size() > maxStringBytes)
    return machine.fail("a string has grown to more than " +
                        Twine(maxStringBytes) + " bytes");
  return machine.spend(int64_t(text.size()))
             ? machine.constants.intern(kind, text)
             : nullptr;
}

/// The code points of a string or a character.
static Val listCodePoints(Machine &machine, Arguments operands) {
  if (!isa<Atom>(operands.front()))
    return machine.trap("expected a string or a character, but got " +
                        machine.describe(operands.front()));
  std::wstring codes;
  if (!llvm::ConvertUTF8toWide(cast<Atom>(operands.front())->text, codes))
    return machine.trapType("text in UTF-8", operands.front());
  return machine.createList(llvm::map_to_vector(
      codes, [&](wchar_t code) { return machine.arena.getInteger(code); }));
}

static Val toCharacter(Machine &machine, Arguments operands) {
  if (operands.front()->kind == Kind::Integer && !isConstant(operands.front()))
    return machine.fail("characters computed at run time are not supported");
  std::string text;
  if (operands.front()->kind != Kind::Integer ||
      !llvm::convertWideToUTF8(
          std::wstring(1, wchar_t(cast<Scalar>(operands.front())->integer)),
          text))
    return machine.trapType("a code point", operands.front());
  return machine.constants.intern(Kind::Character, text);
}

ArrayRef<Primitive> scheme::getTextPrimitives() {
  constexpr unsigned many = Primitive::many;
  static constexpr Primitive table[] = {
      {"%read", 0, 0, 0, readNumber},
      {"%print", 1, 1, 1, printAtom},
      {"%error", 2, 2, 0, raiseError},
      {"%unsupported", 1, 1, 1,
       [](Machine &machine, Arguments operands) {
         return machine.fail(toText(operands.front()) + " is not supported");
       }},
      {"%string", 0, many, many, joinTexts<Kind::String>},
      {"symbol-append", 0, many, many, joinTexts<Kind::Symbol>},
      {"%code-points", 1, 1, 1, listCodePoints},
      {"integer->char", 1, 1, 1, toCharacter},
      {"string->number", 1, 1, 1, [](Machine &machine, Arguments operands) {
         if (operands.front()->kind != Kind::String)
           return machine.trapType("a string", operands.front());
         Val number =
             parseNumber(cast<Atom>(operands.front())->text, machine.arena);
         return number ? number : machine.getBoolean(false);
       }}};
  return table;
}

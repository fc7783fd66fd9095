//===- Foreign.cpp - Calls of C functions ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

static bool isCName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Gives null after an error.
static Type parseCType(Machine &machine, Val symbol) {
  StringRef name = symbol->kind == Kind::Symbol ? cast<Atom>(symbol)->text : "";
  bool isVector = name.consume_back("-vector");
  if (name != "flonum" && name != "integer") {
    machine.fail("'c-procedure' expects flonum, integer, flonum-vector or "
                 "integer-vector as a type, but got " +
                 machine.describe(symbol));
    return nullptr;
  }
  Type type = machine.getType(name == "flonum" ? Kind::Float : Kind::Integer);
  return isVector ? MemRefType::get({ShapedType::kDynamic}, type) : type;
}

Val Machine::declareForeign(Val name, Val parameters, Val result) {
  if (name->kind != Kind::String || !isCName(cast<Atom>(name)->text))
    return trapType("the name of a C function, as a string", name);
  SmallVector<Type> inputs, results;
  for (; isa<Object>(parameters) && hasRole(parameters, ObjectType::Pair);
       parameters = getField(parameters, 1))
    inputs.push_back(parseCType(*this, getField(parameters, 0)));
  if (parameters != constants.nil)
    return trapType("a list of types", parameters);
  if (result != constants.intern(Kind::Symbol, "void"))
    results.push_back(parseCType(*this, result));
  if (isUnwinding())
    return nullptr;

  StringRef text = cast<Atom>(name)->text;
  auto signature = FunctionType::get(context, inputs, results);
  const ForeignType &type =
      lessons.foreign
          .try_emplace(
              text,
              ForeignType{{ObjectType::Foreign, text}, signature, getLoc()})
          .first->second;
  if (type.signature != signature)
    return fail("the C function '" + text + "' has been given other types");
  return create(type, {});
}

static Kind getNumberKind(Type type) {
  return getElementTypeOrSelf(type).isFloat() ? Kind::Float : Kind::Integer;
}

/// Gives null if control does not go on.
Value Machine::passToForeign(Val value, Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array) {
    Val number = type.isFloat()
                     ? toFloat(value)
                     : withInteger(value, [](Val integer) { return integer; });
    return number ? materialize(lift(number)) : nullptr;
  }
  if (!hasRole(value, ObjectType::Vector)) {
    trapType("a vector", value);
    return nullptr;
  }
  if (!pin(cast<Compound>(value)->origin,
           "vector stays in memory: a C function takes it"))
    return nullptr;
  PartialValue length = lift(getLength(value));
  Value copy =
      builder.append<memref::AllocOp>(getLoc(), array, toIndex(length));
  forEachIndex(length, [&](PartialValue index) {
    Val element = load(*cast<Reference>(value), index);
    if (Value number =
            element ? passToForeign(element, array.getElementType()) : nullptr)
      builder.append<memref::StoreOp>(getLoc(), number, copy, toIndex(index));
  });
  return copy;
}

Val Machine::receiveFromForeign(Value result) {
  if (!isa<MemRefType>(result.getType()))
    return wrap(result);
  Form array{Form::Array, Kind::Object, nullptr, &constants.vector};
  array.fields = {std::make_shared<Format>(
      Format{{Form{Form::Number, getNumberKind(result.getType())}}})};
  Val vector = receive(Format{{array}}, result,
                       llvm::hash_combine(active->context, site));
  builder.append<memref::DeallocOp>(getLoc(), result);
  return vector;
}

Val Machine::callForeign(const ForeignType &type, Arguments arguments) {
  FunctionType signature = type.signature;
  if (arguments.size() != signature.getNumInputs())
    return trapArity(type.name, arguments.size(), signature.getNumInputs(),
                     signature.getNumInputs());
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    if (!isa<Union>(argument) || !isa<MemRefType>(signature.getInput(position)))
      continue;
    return split(argument, [&](Val option) {
      Vals chosen(arguments);
      chosen[position] = option;
      return callForeign(type, chosen);
    });
  }

  llvm::SaveAndRestore named(operation, type.name);
  SmallVector<Value> operands;
  for (auto [argument, input] : llvm::zip(arguments, signature.getInputs()))
    if (!operands.emplace_back(passToForeign(argument, input)))
      return nullptr;
  ++transfers;
  auto call = builder.append<func::CallOp>(getLoc(), type.name,
                                           signature.getResults(), operands);
  for (Value operand : operands)
    if (isa<MemRefType>(operand.getType()))
      builder.append<memref::DeallocOp>(getLoc(), operand);
  return call.getNumResults() == 0 ? constants.unspecified
                                   : receiveFromForeign(call.getResult(0));
}

//===- CheckExpressions.cpp - Checking literals, references and assignments
//===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;

namespace espalier::chlorophyll {

using Syntax = ast::Expr::Kind;

ExprPtr Checker::makeExpr(Expr::Kind kind, Location loc, DataType type,
                          ExprPtr lhs, ExprPtr rhs) {
  auto expr = std::make_unique<Expr>(Expr{kind, loc, type});
  for (ExprPtr *operand : {&lhs, &rhs})
    if (*operand)
      expr->operands.push_back(std::move(*operand));
  return expr;
}

ExprPtr Checker::makeConstant(Location loc, DataType type, int64_t value) {
  ExprPtr constant = makeExpr(Expr::Kind::Constant, loc, type.withWidth(1));
  constant->value = wrap(value);
  return constant;
}

ExprPtr Checker::makeLoad(Location loc, Variable *variable, ExprPtr index) {
  ExprPtr load =
      makeExpr(Expr::Kind::Load, loc, variable->type, std::move(index));
  load->variable = variable;
  return load;
}

ExprPtr Checker::makeBinary(Location loc, DataType type, Operator op,
                            ExprPtr lhs, ExprPtr rhs) {
  const Expr &right = rhs ? *rhs : *lhs;
  if (lhs->getConstant() && right.getConstant())
    if (std::optional<int64_t> value =
            evaluate(op, lhs->value, right.value, type.fractionBits))
      return makeConstant(loc, type, *value);
  ExprPtr result =
      makeExpr(Expr::Kind::Binary, loc, type, std::move(lhs), std::move(rhs));
  result->op = op;
  return result;
}

ExprPtr Checker::checkExpr(const ast::Expr &source, DataType hint) {
  switch (source.kind) {
  case Syntax::Number:
    return checkNumber(source.loc, source.value, hint);
  case Syntax::Reference:
    return checkReference(source, hint);
  case Syntax::Call:
    return checkCall(source, hint);
  case Syntax::Unary:
    return checkUnary(source, hint);
  case Syntax::Binary:
    return isLogical(source.op) ? checkLogical(source)
                                : checkBinary(source, hint);
  case Syntax::Conditional:
    return checkConditional(source, hint);
  case Syntax::Tuple:
    return checkTuple(source, hint);
  case Syntax::List:
    error(source.loc) << "a list in braces can only initialise an array; a "
                         "tuple is written '(1, 2)'";
    return nullptr;
  case Syntax::Element:
    return checkElement(source);
  case Syntax::Send:
    return checkSend(source, hint);
  case Syntax::Assign:
  case Syntax::Update:
  case Syntax::PostUpdate:
    return checkAssignment(source);
  }
  llvm_unreachable("unknown kind of expression");
}

//===----------------------------------------------------------------------===//
// What a context requires
//===----------------------------------------------------------------------===//

ExprPtr Checker::checkValue(const ast::Expr &source, DataType hint) {
  ExprPtr value = checkExpr(source, hint);
  if (!value || !value->type.isVoid())
    return value;
  error(source.loc) << "'" << source.text << "' returns no value";
  return nullptr;
}

ExprPtr Checker::checkWord(const ast::Expr &source, StringRef what,
                           DataType hint) {
  ExprPtr value = checkValue(source, hint);
  if (!value || value->type.width == 1)
    return value;
  error(source.loc) << what << " must be one word, but this is "
                    << value->type.quote() << "; pick an element with '::'";
  return nullptr;
}

ExprPtr Checker::checkInteger(const ast::Expr &source, StringRef what) {
  ExprPtr value = checkValue(source);
  if (!value || value->type == DataType{})
    return value;
  error(source.loc) << what << " must be 'int', but this is "
                    << value->type.quote();
  return nullptr;
}

FailureOr<int64_t> Checker::checkConstant(const ast::Expr &source,
                                          StringRef what) {
  ExprPtr value = checkInteger(source, what);
  if (!value)
    return failure();
  if (!value->getConstant())
    return error(value->loc) << what << " must be a constant";
  return value->value;
}

ExprPtr Checker::requireWidth(ExprPtr value, DataType target) {
  if (!value || value->type.width == 1 || value->type.width == target.width)
    return value;
  error(value->loc) << "expected " << target.quote() << ", but this is "
                    << value->type.quote();
  return nullptr;
}

ExprPtr Checker::requireType(ExprPtr value, DataType target) {
  if (!value || value->type.fractionBits == target.fractionBits)
    return requireWidth(std::move(value), target);
  error(value->loc) << "cannot assign " << value->type.quote() << " to "
                    << target.quote()
                    << "; only an argument or a returned value changes type";
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Literals
//===----------------------------------------------------------------------===//

const ast::Expr *Checker::getLiteral(const ast::Expr &source) const {
  const ast::Expr *argument = getArgument(source);
  const ast::Expr *named = argument ? argument : &source;
  return named->kind == Syntax::Number ? named : nullptr;
}

ExprPtr Checker::checkNumber(Location loc, double value, DataType hint) {
  DataType type = hint.withWidth(1);
  int fractionBits = static_cast<int>(type.fractionBits);
  double scaled = type.isFixedPoint()
                      ? std::nearbyint(std::ldexp(value, fractionBits))
                      : std::trunc(value);
  int64_t word = wrap(static_cast<int64_t>(std::fmod(scaled, wordValues)));
  // An `int` may be written as its unsigned pattern of bits.
  int64_t highest = type.isFixedPoint() ? largestWord : wordValues - 1;
  if (scaled < smallestWord || scaled > static_cast<double>(highest)) {
    std::string wrapped;
    llvm::raw_string_ostream(wrapped)
        << llvm::format("%g", std::ldexp(word, -fractionBits));
    warning(loc) << "this number does not fit the " << wordBits << " bits of "
                 << type.quote() << ", and becomes " << wrapped;
  } else if (!type.isFixedPoint() && scaled != value) {
    warning(loc) << "this number is used as an 'int', and becomes " << word;
  }
  return makeConstant(loc, type, word);
}

/// The predefined names for the states of a pin.
static std::optional<int> getNamedConstant(StringRef name) {
  return llvm::StringSwitch<std::optional<int>>(name)
      .Cases({"HIGH_IMPEDANCE", "IMPED", "WAKEUP_LOW"}, 0)
      .Cases({"WEAK_PULLDOWN", "WAKEUP_HIGH"}, 1)
      .Cases({"SINK", "LOW"}, 2)
      .Cases({"SOURCE", "HIGH"}, 3)
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// References
//===----------------------------------------------------------------------===//

ExprPtr Checker::checkReference(const ast::Expr &source, DataType hint) {
  if (const ast::Expr *argument = getArgument(source)) {
    llvm::SaveAndRestore atTop(scope, &top.scope);
    ExprPtr value = checkValue(*argument, hint);
    if (value && !value->isConstantOrTuple()) {
      error(argument->loc) << "a module's argument must be a constant";
      return nullptr;
    }
    if (value)
      value->loc = source.loc;
    return value;
  }
  std::optional<int> named = getNamedConstant(source.text);
  if (named && !lookup(source.text) && !source.element &&
      source.operands.empty())
    return checkNumber(source.loc, *named, hint);

  ExprPtr load = checkAccess(source);
  if (load && load->variable->isConst && !load->variable->length &&
      load->variable->initialWords.size() == 1)
    return makeConstant(load->loc, load->type,
                        load->variable->initialWords.front());
  return load;
}

Variable *Checker::checkVariableName(const ast::Expr &source) {
  const Binding *binding = lookup(source.text);
  if (binding && binding->argument) {
    error(source.loc) << "'" << source.text
                      << "' is a module's parameter, not a variable; it can "
                         "initialise one";
  } else if (binding) {
    return binding->variable;
  } else if (unit->functions.contains(source.text)) {
    error(source.loc) << "'" << source.text
                      << "' is a function; call it with '()'";
  } else {
    SmallVector<StringRef> visible;
    for (const Scope *outer = scope; outer; outer = outer->parent)
      llvm::append_range(visible, outer->names.keys());
    reportUnknown("variable", {source.loc, source.text}, visible);
  }
  return nullptr;
}

ExprPtr Checker::checkIndex(const ast::Expr &source, const Variable &array) {
  if (!array.length) {
    error(source.loc) << "'" << array.name << "' is not an array"
                      << (array.type.width > 1
                              ? "; pick a tuple's element with '::'"
                              : "");
    return nullptr;
  }
  ExprPtr index = checkValue(source);
  if (!index)
    return nullptr;
  if (index->type.isFixedPoint()) {
    error(source.loc) << "an index must be 'int', but this is "
                      << index->type.quote();
    return nullptr;
  }
  if (index->getConstant() && !inSkippedCode &&
      (index->value < 0 || index->value >= *array.length)) {
    InFlightDiagnostic diag = error(source.loc)
                              << "index " << index->value << " is outside '"
                              << array.name << "', whose indices are 0 to "
                              << *array.length - 1;
    diag.attachNote(array.loc) << "'" << array.name << "' is declared here";
    return nullptr;
  }
  return index;
}

/// The `i` of `x[e]@place(x[i])`, or null.
static const ast::Expr *getAnchor(const ast::Expr &access) {
  if (access.placement.empty() || !access.placement.front().whole)
    return nullptr;
  const auto *reference =
      std::get_if<ast::ExprPtr>(&access.placement.front().whole->value);
  if (!reference || (*reference)->text != access.text ||
      (*reference)->operands.empty())
    return nullptr;
  return (*reference)->operands.front().get();
}

ExprPtr Checker::checkAccess(const ast::Expr &source) {
  Variable *variable = checkVariableName(source);
  if (!variable ||
      (source.element && failed(checkElementNumber(source, variable->type))))
    return nullptr;
  ExprPtr load = makeLoad(source.loc, variable);
  load->element = source.element;
  if (source.element)
    load->type.width = 1;
  if (source.operands.empty()) {
    if (!variable->length)
      return load;
    error(source.loc) << "'" << source.text << "' is an array; use one element "
                      << "at a time, or 'map' and 'reduce'";
    return nullptr;
  }

  ExprPtr index = checkIndex(*source.operands.front(), *variable);
  if (index && load->type.width > 1)
    index = requireWidth(std::move(index), DataType{0, load->type.width});
  if (!index || failed(checkPlaces(source.placement, load->type.width)))
    return nullptr;
  load->type.width = std::max(load->type.width, index->type.width);
  load->operands.push_back(std::move(index));
  const ast::Expr *anchor = getAnchor(source);
  ExprPtr owner = anchor ? checkIndex(*anchor, *variable) : nullptr;
  chooseGhostCopies(*load, owner ? *owner : *load->operands.front());
  return load;
}

//===----------------------------------------------------------------------===//
// Tuples and sends
//===----------------------------------------------------------------------===//

LogicalResult Checker::checkElementNumber(const ast::Expr &source,
                                          DataType tuple) {
  if (*source.element < tuple.width)
    return success();
  return error(source.loc) << tuple.quote() << " has no element "
                           << *source.element << "; elements count from 0";
}

ExprPtr Checker::checkElement(const ast::Expr &source) {
  ExprPtr tuple = checkValue(*source.operands.front());
  if (!tuple || failed(checkElementNumber(source, tuple->type)))
    return nullptr;
  DataType type = tuple->type.withWidth(1);
  // `a[i]::1` is `a::1[i]`, which can be assigned to.
  bool isAccess =
      tuple->kind == Expr::Kind::Load && !tuple->element &&
      (tuple->operands.empty() || tuple->operands.front()->type.width == 1);
  if (!isAccess)
    tuple = makeExpr(Expr::Kind::Element, source.loc, type, std::move(tuple));
  else if (!tuple->pieces.empty())
    tuple->pieces = {Distribution(tuple->pieces[*source.element])};
  tuple->type = type;
  tuple->element = source.element;
  return tuple;
}

ExprPtr Checker::checkTuple(const ast::Expr &source, DataType hint) {
  // The first element that has a type of its own decides for the literals.
  const auto typed = llvm::find_if_not(
      source.operands, [&](const ast::ExprPtr &e) { return takesHint(*e); });
  ExprPtr decider;
  if (typed != source.operands.end()) {
    decider = checkWord(**typed, "a tuple's element", hint);
    if (!decider)
      return nullptr;
    hint = decider->type;
  }
  ExprPtr tuple = makeExpr(Expr::Kind::Tuple, source.loc,
                           hint.withWidth(source.operands.size()));
  for (const ast::ExprPtr &operand : source.operands) {
    ExprPtr element = &operand == std::to_address(typed)
                          ? std::exchange(decider, nullptr)
                          : checkWord(*operand, "a tuple's element", hint);
    if (!element)
      return nullptr;
    if (element->type.fractionBits != hint.fractionBits) {
      error(operand->loc) << "a tuple's elements have one type, but these are "
                          << hint.withWidth(1).quote() << " and "
                          << element->type.quote();
      return nullptr;
    }
    tuple->operands.push_back(std::move(element));
  }
  return tuple;
}

ExprPtr Checker::checkSend(const ast::Expr &source, DataType hint) {
  ExprPtr value = checkValue(*source.operands.front(), hint);
  if (!value)
    return nullptr;
  DataType type = value->type;
  FailureOr<Places> places = checkPlaces(source.placement, type.width);
  if (failed(places))
    return nullptr;
  ExprPtr send = makeExpr(Expr::Kind::Send, source.loc, type, std::move(value));
  send->places = std::move(*places);
  return send;
}

//===----------------------------------------------------------------------===//
// Assignments
//===----------------------------------------------------------------------===//

LogicalResult Checker::markAssigned(Variable &variable, Location loc) {
  variable.isAssigned = true;
  if (!std::exchange(variable.copies, {}).empty() && !variable.isConst)
    warning(loc) << "the ghost array '" << variable.name
                 << "' is kept once, since it is assigned to";
  if (!variable.isConst && variable.kind != Variable::Kind::Bound)
    return success();
  InFlightDiagnostic diag =
      error(loc) << "cannot assign to '" << variable.name << "', which is "
                 << (variable.isConst ? "'const'"
                                      : "a loop's counter; use 'while'");
  diag.attachNote(variable.loc) << "'" << variable.name << "' is declared here";
  return diag;
}

ExprPtr Checker::checkTarget(const ast::Expr &source) {
  ExprPtr target = source.kind == Syntax::Reference ? checkAccess(source)
                                                    : checkExpr(source, {});
  if (!target)
    return nullptr;
  if (target->kind != Expr::Kind::Load) {
    error(source.loc) << "only a variable or an element can be assigned to";
    return nullptr;
  }
  if (failed(markAssigned(*target->variable, source.loc)))
    return nullptr;
  return target;
}

ExprPtr Checker::checkAssignment(const ast::Expr &source) {
  ExprPtr target = checkTarget(*source.operands.front());
  if (!target)
    return nullptr;
  DataType type = target->type;
  DataType hint = isShift(source.op) ? DataType{} : type;
  ExprPtr value = source.operands.size() == 1
                      ? checkNumber(source.loc, 1, hint)
                      : checkValue(*source.operands.back(), hint);
  Variable *old = nullptr;
  if (value && source.kind != Syntax::Assign) {
    old = createVariable(Variable::Kind::Bound, {source.loc, ""}, type);
    value = applyOperator(source, source.op, makeLoad(source.loc, old),
                          std::move(value));
  }
  value = requireType(std::move(value), type);
  if (!value)
    return nullptr;
  ExprPtr assignment =
      makeExpr(source.kind == Syntax::PostUpdate ? Expr::Kind::Exchange
                                                 : Expr::Kind::Assign,
               source.loc, type, std::move(target), std::move(value));
  assignment->variable = old;
  return assignment;
}

} // namespace espalier::chlorophyll

//===- CheckCalls.cpp - Checking calls and built-in functions -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

using namespace mlir;

namespace espalier::chlorophyll {

using Syntax = ast::Expr::Kind;

static constexpr StringLiteral builtins[] = {"in", "out", "map", "reduce"};
static constexpr StringLiteral pinBuiltins[] = {
    "set_io",   "digital_read", "digital_wakeup", "analog_read", "delay_unext",
    "delay_ns", "delay_us",     "delay_ms",       "delay_s"};

static ast::Name getName(const ast::Expr &source) {
  return {source.loc, source.text};
}

bool Checker::isBuiltin(const ast::Expr &source, StringRef name) const {
  return source.kind == Syntax::Call && source.text == name &&
         source.instance.empty() && !unit->functions.contains(name) &&
         !top.functions.contains(name);
}

Function *Checker::findFunction(const ast::Name &name, StringRef instance) {
  SmallVector<const Unit *, 2> searched{unit, &top};
  SmallVector<StringRef> candidates(ArrayRef<StringLiteral>{builtins});
  llvm::append_range(candidates, pinBuiltins);
  if (!instance.empty()) {
    const auto *entry = instances.find(instance);
    if (entry == instances.end())
      reportUnknown("instance", {name.loc, instance},
                    llvm::to_vector(instances.keys()));
    if (entry == instances.end() || !entry->second)
      return nullptr;
    searched = {entry->second.get()};
    candidates.clear();
  }
  for (const Unit *owner : searched)
    if (owner->functions.contains(name.text))
      return owner->functions.lookup(name.text);

  for (const Unit *owner : searched)
    llvm::append_range(candidates, owner->functions.keys());
  llvm::erase(candidates, name.text);
  reportUnknown("function", name, candidates);
  return nullptr;
}

LogicalResult Checker::checkArgumentCount(const ast::Name &callee, size_t given,
                                          size_t expected,
                                          LocationAttr declaration) {
  if (given == expected)
    return success();
  InFlightDiagnostic diag = error(callee.loc)
                            << "'" << callee.text << "' takes " << expected
                            << (expected == 1 ? " argument" : " arguments")
                            << ", but is given " << given;
  if (declaration)
    diag.attachNote(Location(declaration))
        << "'" << callee.text << "' is declared here";
  return diag;
}

const Function *Checker::checkCallee(const ast::Expr &source,
                                     size_t argumentCount) {
  if (!function) {
    error(source.loc) << "a function cannot be called outside a function; a "
                         "constant is needed here";
    return nullptr;
  }
  const Function *callee = findFunction(getName(source), source.instance);
  if (!callee ||
      failed(checkArgumentCount(getName(source), argumentCount,
                                callee->parameters.size(), callee->loc)))
    return nullptr;
  calls[function].push_back({source.loc, callee});
  return callee;
}

ExprPtr Checker::makeCall(Location loc, const Function &callee,
                          ArgumentChecker checkArgument) {
  ExprPtr call = makeExpr(Expr::Kind::Call, loc, callee.result->type);
  call->callee = &callee;
  for (auto [index, parameter] : llvm::enumerate(callee.parameters)) {
    ExprPtr argument =
        requireWidth(checkArgument(index, parameter->type), parameter->type);
    if (!argument)
      return nullptr;
    call->operands.push_back(std::move(argument));
  }
  return call;
}

ExprPtr Checker::checkCall(const ast::Expr &source, DataType hint) {
  size_t count = source.operands.size();
  if (isBuiltin(source, "in")) {
    if (failed(checkArgumentCount(getName(source), count, 0)))
      return nullptr;
    return makeExpr(Expr::Kind::Read, source.loc, hint.withWidth(1));
  }
  if (isBuiltin(source, "out")) {
    if (failed(checkArgumentCount(getName(source), count, 1)))
      return nullptr;
    ExprPtr value = checkWord(*source.operands.front(), "an output");
    return value ? makeExpr(Expr::Kind::Write, source.loc, DataType::getVoid(),
                            std::move(value))
                 : nullptr;
  }
  if (llvm::is_contained(pinBuiltins, source.text) &&
      isBuiltin(source, source.text))
    return checkPinCall(source);
  if (isBuiltin(source, "reduce"))
    return checkReduce(source);
  if (isBuiltin(source, "map")) {
    error(source.loc) << "'map' gives an array; assign it to one, or pass it "
                         "to 'reduce'";
    return nullptr;
  }
  const Function *callee = checkCallee(source, count);
  if (!callee)
    return nullptr;
  return makeCall(source.loc, *callee, [&](size_t index, DataType type) {
    return checkValue(*source.operands[index], type);
  });
}

//===----------------------------------------------------------------------===//
// map and reduce
//===----------------------------------------------------------------------===//

static bool isPlainName(const ast::Expr &source) {
  return source.kind == Syntax::Reference && source.operands.empty() &&
         !source.element;
}

const Function *Checker::checkFunctionArgument(const ast::Expr &source,
                                               size_t argumentCount) {
  if (!isPlainName(source)) {
    error(source.loc) << "expected the name of a function";
    return nullptr;
  }
  const Function *callee = checkCallee(source, argumentCount);
  if (!callee || !callee->result->type.isVoid())
    return callee;
  error(source.loc) << "'" << source.text << "' returns no value";
  return nullptr;
}

ExprPtr Checker::checkMap(const ast::Expr &source, Variable &counter) {
  if (source.operands.size() < 2) {
    error(source.loc) << "'map' takes a function and at least one array";
    return nullptr;
  }
  const Function *callee = checkFunctionArgument(*source.operands.front(),
                                                 source.operands.size() - 1);
  if (!callee)
    return nullptr;
  return makeCall(source.loc, *callee, [&](size_t index, DataType) {
    return checkSequence(*source.operands[index + 1], counter);
  });
}

ExprPtr Checker::checkSequence(const ast::Expr &source, Variable &counter) {
  if (isBuiltin(source, "map"))
    return checkMap(source, counter);
  Variable *array = isPlainName(source) ? checkVariableName(source) : nullptr;
  if (!array && isPlainName(source))
    return nullptr;
  if (!array || !array->length) {
    error(source.loc) << "expected the name of an array";
    return nullptr;
  }
  if (counter.range && counter.range->end != array->length) {
    error(source.loc) << "'" << source.text << "' has " << *array->length
                      << " elements, but the arrays before it have "
                      << counter.range->end;
    return nullptr;
  }
  counter.range = {0, *array->length};
  followPieces(counter, *array);
  ExprPtr load = makeLoad(source.loc, array, makeLoad(source.loc, &counter));
  chooseGhostCopies(*load, *load->operands.front());
  return load;
}

ExprPtr Checker::checkReduce(const ast::Expr &source) {
  if (failed(checkArgumentCount(getName(source), source.operands.size(), 3)))
    return nullptr;
  const Function *callee = checkFunctionArgument(*source.operands[0], 2);
  if (!callee)
    return nullptr;
  DataType type = callee->result->type;

  Variable *sum = createVariable(Variable::Kind::Local, getName(source), type);
  Variable &counter =
      *createVariable(Variable::Kind::Bound, {source.loc, ""}, {});
  ExprPtr start = requireWidth(checkValue(*source.operands[1], type), type);
  ExprPtr step = makeCall(source.loc, *callee, [&](size_t index, DataType) {
    return index == 0 ? makeLoad(source.loc, sum)
                      : checkSequence(*source.operands[2], counter);
  });
  if (!start || !step)
    return nullptr;
  unsigned width = callee->parameters[1]->type.width;
  if (!counter.cuts.empty() && type.width != 1 && type.width != width) {
    error(source.loc) << "'" << callee->name
                      << "' must take what it returns as its second argument "
                         "too, to combine the pieces";
    return nullptr;
  }
  ExprPtr reduce = makeExpr(Expr::Kind::Reduce, source.loc, type,
                            std::move(start), std::move(step));
  reduce->variable = sum;
  reduce->counter = &counter;
  return reduce;
}

void Checker::checkMapAssignment(const ast::Expr &source, Body &body) {
  Location loc = source.loc;
  Variable &counter = *createVariable(Variable::Kind::Bound, {loc, ""}, {});
  ExprPtr target = checkSequence(*source.operands[0], counter);
  if (target && target->kind != Expr::Kind::Load)
    error(target->loc) << "expected the name of an array";
  if (!target || !target->variable ||
      failed(markAssigned(*target->variable, target->loc)))
    return;
  DataType type = target->type;
  ExprPtr value = requireType(checkMap(*source.operands[1], counter), type);
  if (!value)
    return;
  Stmt loop{Stmt::Kind::Map, loc, &counter};
  append(loop.body, {.kind = Stmt::Kind::Evaluate,
                     .loc = loc,
                     .value = makeExpr(Expr::Kind::Assign, loc, type,
                                       std::move(target), std::move(value))});
  append(body, std::move(loop));
}

} // namespace espalier::chlorophyll

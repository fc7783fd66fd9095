//===- EmitExpressions.cpp - Emitting expressions -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace espalier::chlorophyll {

int64_t Emitter::getPlace(const Expr &expr, unsigned element) {
  return expr.places.empty() ? unplaced : resolve(expr.places[element]);
}

Emitter::Words Emitter::emitExpr(const Expr &expr) {
  LocationGuard at(builder, expr.loc);
  switch (expr.kind) {
  case Expr::Kind::Constant:
    return {builder.createWord(expr.value)};
  case Expr::Kind::Load:
    if (expr.variable->kind == Variable::Kind::Bound)
      return values.at(expr.variable);
    return load(emitAddresses(expr));
  case Expr::Kind::Read:
    return {dataflow::ReadOp::create(builder, builder.getWordType())};
  case Expr::Kind::Write:
    dataflow::WriteOp::create(builder, emitExpr(*expr.operands[0]).front());
    return {};
  case Expr::Kind::Call:
    return emitCall(expr);
  case Expr::Kind::Binary:
    return emitBinary(expr);
  case Expr::Kind::Conditional:
    return emitConditional(expr);
  case Expr::Kind::Tuple:
    return emitTuple(expr);
  case Expr::Kind::Element:
    return {emitExpr(*expr.operands[0])[*expr.element]};
  case Expr::Kind::Send:
    return emitSend(expr);
  case Expr::Kind::Assign:
  case Expr::Kind::Exchange:
    return emitAssignment(expr);
  case Expr::Kind::Reduce:
    return emitReduce(expr);
  case Expr::Kind::SetIo:
  case Expr::Kind::ReadPin:
  case Expr::Kind::AwaitPin:
  case Expr::Kind::ReadAnalog:
  case Expr::Kind::Delay:
    return emitPinCall(expr);
  }
  llvm_unreachable("unknown kind of expression");
}

Emitter::Words Emitter::emitRepeated(const Expr &expr, unsigned width) {
  Words words = emitExpr(expr);
  words.resize(width, words.front());
  return words;
}

Value Emitter::emitCondition(const Expr &expr) {
  LocationGuard at(builder, expr.loc);
  if (expr.getConstant())
    return builder.createBool(expr.value != 0);
  if (isLogical(expr.op) && expr.places.empty())
    return emitLogical(expr);
  if (!isComparison(expr.op)) {
    Value word = emitExpr(expr).front();
    return builder.createComparison(Operator::NotEqual, word,
                                    builder.createWord(0), unplaced);
  }
  Value lhs = emitExpr(*expr.operands[0]).front();
  Value rhs = emitExpr(*expr.operands[1]).front();
  return builder.createComparison(expr.op, lhs, rhs, getPlace(expr, 0));
}

Value Emitter::emitLogical(const Expr &expr) {
  bool isOr = expr.op == Operator::LogicalOr;
  auto decided = [&] { return Words{builder.createBool(isOr)}; };
  auto undecided = [&] { return Words{emitCondition(*expr.operands[1])}; };
  Value lhs = emitCondition(*expr.operands[0]);
  return (isOr ? createIf(lhs, decided, undecided)
               : createIf(lhs, undecided, decided))
      .front();
}

Emitter::Words Emitter::emitBinary(const Expr &expr) {
  auto toWord = [&](Value condition) -> Value {
    return arith::ExtUIOp::create(builder, builder.getWordType(), condition);
  };
  if (isLogical(expr.op))
    return {builder.computeIn(getPlace(expr, 0), toWord(emitLogical(expr)))};

  Words lhs = emitExpr(*expr.operands.front());
  Words rhs = expr.operands.size() == 1 ? lhs : emitExpr(*expr.operands.back());
  std::array<Value, 2> pair;
  if (givesPair(expr.op))
    pair = builder.createPair(expr.op, lhs.front(), rhs.front());
  Words results;
  for (unsigned i : llvm::seq(expr.type.width)) {
    if (expr.type.width > 1)
      builder.setLoc(builder.locate(FusedLoc::get(
          builder.getContext(), {expr.loc}, builder.getI32IntegerAttr(i))));
    int64_t place = getPlace(expr, i);
    Value result;
    if (givesPair(expr.op))
      result = pair[i];
    else if (isComparison(expr.op))
      result = toWord(
          builder.createComparison(expr.op, lhs.get(i), rhs.get(i), place));
    else
      result = builder.createArithmetic(expr.op, lhs.get(i), rhs.get(i),
                                        expr.type.fractionBits);
    results.push_back(builder.computeIn(place, result));
  }
  return results;
}

Emitter::Words Emitter::emitConditional(const Expr &expr) {
  return createIf(
      emitCondition(*expr.operands[0]),
      [&] { return emitRepeated(*expr.operands[1], expr.type.width); },
      [&] { return emitRepeated(*expr.operands[2], expr.type.width); });
}

Emitter::Words Emitter::emitTuple(const Expr &expr) {
  Words words;
  for (const ExprPtr &operand : expr.operands)
    words.append(emitExpr(*operand));
  return words;
}

Emitter::Words Emitter::emitSend(const Expr &expr) {
  Words words = emitExpr(*expr.operands[0]);
  for (auto [element, word] : llvm::enumerate(words))
    word = builder.deliverTo(getPlace(expr, element), word);
  return words;
}

SmallVector<Emitter::Address, 2> Emitter::emitAddresses(const Expr &access) {
  LocationGuard at(builder, access.loc);
  const Variable &variable = *access.variable;
  Words indices;
  std::optional<int64_t> knownIndex;
  if (variable.length) {
    indices = emitExpr(*access.operands[0]);
    knownIndex = access.operands[0]->getConstant();
  }
  SmallVector<Address, 2> addresses;
  if (!variable.copies.empty()) {
    for (auto [word, owner] : llvm::enumerate(access.pieces)) {
      unsigned element = access.getElement(word);
      int64_t piece = owner.selector
                          ? owner.getPartition(partBegins.at(owner.selector))
                          : owner.getPartition();
      Value index = builder.createOrFold<arith::AddIOp>(
          indices.front(),
          builder.createWord(-variable.copies[element][piece].begin));
      addresses.push_back({getMemRef(variable, element, piece),
                           {builder.createIndex(index)},
                           unplaced});
    }
    return addresses;
  }
  for (Value &index : indices)
    index = builder.createIndex(index);
  for (unsigned word : llvm::seq(access.type.width)) {
    unsigned element = access.getElement(word);
    Address &address = addresses.emplace_back();
    address.memref = getMemRef(variable, element);
    address.partition = resolve(variable.distributions[element], knownIndex);
    if (variable.length)
      address.indices = {indices.get(word)};
  }
  return addresses;
}

Emitter::Words Emitter::emitAssignment(const Expr &expr) {
  SmallVector<Address, 2> addresses = emitAddresses(*expr.operands[0]);
  Words old;
  if (expr.variable)
    values[expr.variable] = old = load(addresses);
  Words stored = store(addresses, emitExpr(*expr.operands[1]));
  return expr.kind == Expr::Kind::Exchange ? old : stored;
}

Emitter::Words Emitter::emitCall(const Expr &expr) {
  Words arguments;
  for (auto [operand, parameter] :
       llvm::zip_equal(expr.operands, expr.callee->parameters))
    arguments.append(emitRepeated(*operand, parameter->type.width));
  return createCall(*expr.callee, arguments);
}

Emitter::Words Emitter::createCall(const Function &callee,
                                   ValueRange arguments) {
  auto call = func::CallOp::create(builder, getFunction(callee), arguments);
  return Words(call.result_begin(), call.result_end());
}

} // namespace espalier::chlorophyll

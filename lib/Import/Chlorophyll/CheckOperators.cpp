//===- CheckOperators.cpp - Checking and folding operators ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

using Syntax = ast::Expr::Kind;

static bool isIntegerOnly(Operator op) {
  return givesPair(op) || op == Operator::Rem || op == Operator::MulShift16 ||
         op == Operator::MulShift17;
}

/// Whether the type that the context expects is passed on to the operands.
static bool passesHint(Operator op) {
  return llvm::is_contained({Operator::Add, Operator::Sub, Operator::Mul,
                             Operator::Div, Operator::ShiftLeft,
                             Operator::ShiftRight},
                            op);
}

bool Checker::takesHint(const ast::Expr &source) const {
  auto operandTakesHint = [&](const ast::ExprPtr &operand) {
    return takesHint(*operand);
  };
  if (source.kind == Syntax::Conditional)
    return llvm::all_of(llvm::drop_begin(source.operands), operandTakesHint);
  if (source.kind == Syntax::Tuple || source.kind == Syntax::Send ||
      source.op == Operator::Negate || source.op == Operator::Plus)
    return llvm::all_of(source.operands, operandTakesHint);
  const ast::Expr *argument = getArgument(source);
  return getLiteral(source) || isBuiltin(source, "in") ||
         (argument && argument->kind == Syntax::Tuple);
}

DataType Checker::getHintForLiterals(const ast::Expr &source,
                                     DataType hint) const {
  bool onlyIntegers =
      llvm::all_of(source.operands, [&](const ast::ExprPtr &operand) {
        const ast::Expr *literal = getLiteral(*operand);
        return literal && !literal->isReal;
      });
  return onlyIntegers ? DataType{} : hint;
}

LogicalResult Checker::checkPair(const ast::Expr &source, DataType hint,
                                 std::array<ExprPtr, 2> &pair) {
  ArrayRef<ast::ExprPtr> operands = ArrayRef(source.operands).take_back(2);
  unsigned first = takesHint(*operands[0]) && !takesHint(*operands[1]);
  pair[first] = checkValue(*operands[first], hint);
  if (!pair[first])
    return failure();
  pair[1 - first] = checkValue(*operands[1 - first], pair[first]->type);
  return success(pair[1 - first] != nullptr);
}

FailureOr<DataType> Checker::unify(const ast::Expr &source, DataType lhs,
                                   DataType rhs) {
  if (lhs.fractionBits == rhs.fractionBits &&
      (lhs.width == rhs.width || lhs.width == 1 || rhs.width == 1))
    return lhs.withWidth(std::max(lhs.width, rhs.width));
  return error(source.loc) << "the operands of '" << source.text
                           << "' must have the same type, but are "
                           << lhs.quote() << " and " << rhs.quote();
}

FailureOr<DataType> Checker::getResultType(const ast::Expr &source, Operator op,
                                           DataType lhs, DataType rhs) {
  if (isLogical(op))
    return DataType{};
  if (isIntegerOnly(op) && (lhs.isFixedPoint() || rhs.isFixedPoint()))
    return error(source.loc) << "'" << source.text << "' takes 'int', not "
                             << (lhs.isFixedPoint() ? lhs : rhs).quote();
  if (isShift(op)) {
    if (rhs.isFixedPoint())
      return error(source.loc)
             << "a shift's count must be 'int', but is " << rhs.quote();
    rhs.fractionBits = lhs.fractionBits;
  }
  FailureOr<DataType> type = unify(source, lhs, rhs);
  if (failed(type))
    return failure();
  if (isComparison(op))
    return DataType{0, type->width};
  if (!givesPair(op))
    return type;
  if (type->width > 1)
    return error(source.loc)
           << "'" << source.text << "' gives a pair, so it cannot take tuples";
  return type->withWidth(2);
}

LogicalResult Checker::checkRightOperand(Operator op, const Expr &rhs) {
  if (inSkippedCode)
    return success();
  if (rhs.getConstant() == 0 &&
      (op == Operator::Div || op == Operator::Rem || op == Operator::DivRem))
    return error(rhs.loc) << "division by zero";
  if (op == Operator::Div && rhs.type.isFixedPoint())
    warning(rhs.loc) << "fixed-point division drops the fraction, so 3.0 / 2.0 "
                        "is 1.0; multiply or shift instead";
  if (isShift(op) && rhs.getConstant().value_or(0) < 0)
    warning(rhs.loc) << "a negative count shifts every bit out";
  return success();
}

ExprPtr Checker::applyOperator(const ast::Expr &source, Operator op,
                               ExprPtr lhs, ExprPtr rhs) {
  const Expr &right = rhs ? *rhs : *lhs;
  FailureOr<DataType> type = getResultType(source, op, lhs->type, right.type);
  if (failed(type) || failed(checkRightOperand(op, right)))
    return nullptr;
  FailureOr<Places> places = checkPlaces(source.placement, type->width);
  if (failed(places))
    return nullptr;
  ExprPtr result =
      makeBinary(source.loc, *type, op, std::move(lhs), std::move(rhs));
  if (!result->getConstant())
    result->places = std::move(*places);
  return result;
}

ExprPtr Checker::checkUnary(const ast::Expr &source, DataType hint) {
  if (source.op == Operator::Square)
    hint = getHintForLiterals(source, hint);
  else if (source.op == Operator::Complement || source.op == Operator::Not)
    hint = {};
  ExprPtr operand = checkValue(*source.operands.front(), hint);
  if (!operand)
    return nullptr;
  ExprPtr constant = makeConstant(source.loc, operand->type,
                                  source.op == Operator::Complement ? -1 : 0);
  switch (source.op) {
  case Operator::Negate:
    return applyOperator(source, Operator::Sub, std::move(constant),
                         std::move(operand));
  case Operator::Complement:
    return applyOperator(source, Operator::Xor, std::move(operand),
                         std::move(constant));
  case Operator::Not:
    return applyOperator(source, Operator::Equal, std::move(operand),
                         std::move(constant));
  case Operator::Square:
    return applyOperator(source, Operator::Mul, std::move(operand), nullptr);
  default:
    return applyOperator(source, Operator::Add, std::move(operand),
                         std::move(constant));
  }
}

ExprPtr Checker::checkBinary(const ast::Expr &source, DataType hint) {
  hint = passesHint(source.op) ? getHintForLiterals(source, hint) : DataType{};
  std::array<ExprPtr, 2> pair;
  if (isShift(source.op) || isIntegerOnly(source.op)) {
    pair = {checkValue(*source.operands[0], hint),
            checkValue(*source.operands[1])};
    if (!pair[0] || !pair[1])
      return nullptr;
  } else if (failed(checkPair(source, hint, pair))) {
    return nullptr;
  }
  return applyOperator(source, source.op, std::move(pair[0]),
                       std::move(pair[1]));
}

ExprPtr Checker::checkLogical(const ast::Expr &source) {
  ExprPtr lhs = checkWord(*source.operands[0], "a condition");
  if (!lhs)
    return nullptr;
  bool isDecided = lhs->getConstant() &&
                   (lhs->value != 0) == (source.op == Operator::LogicalOr);
  llvm::SaveAndRestore skipping(inSkippedCode, inSkippedCode || isDecided);
  ExprPtr rhs = checkWord(*source.operands[1], "a condition");
  if (!rhs)
    return nullptr;
  if (isDecided)
    return makeConstant(source.loc, {}, lhs->value != 0);
  return applyOperator(source, source.op, std::move(lhs), std::move(rhs));
}

ExprPtr Checker::checkConditional(const ast::Expr &source, DataType hint) {
  ExprPtr condition = checkWord(*source.operands.front(), "a condition");
  if (!condition)
    return nullptr;
  std::optional<int64_t> known = condition->getConstant();
  llvm::SaveAndRestore skipping(inSkippedCode, inSkippedCode || known);
  std::array<ExprPtr, 2> arms;
  if (failed(checkPair(source, hint, arms)))
    return nullptr;
  FailureOr<DataType> type = unify(source, arms[0]->type, arms[1]->type);
  if (failed(type))
    return nullptr;
  if (known && arms[*known == 0]->type == *type)
    return std::move(arms[*known == 0]);
  ExprPtr result = makeExpr(Expr::Kind::Conditional, source.loc, *type,
                            std::move(condition), std::move(arms[0]));
  result->operands.push_back(std::move(arms[1]));
  return result;
}

} // namespace espalier::chlorophyll

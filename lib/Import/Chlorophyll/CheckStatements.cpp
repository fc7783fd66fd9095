//===- CheckStatements.cpp - Checking statements --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// Each part of a loop that is cut has its own copy of the body.
static constexpr size_t maxLoopCopies = 4096;

void Checker::append(Body &body, Stmt statement) {
  if (!body.exits.fallsThrough)
    return;
  body.exits.returns |= statement.exits.returns;
  body.exits.fallsThrough = statement.exits.fallsThrough;
  body.statements.push_back(std::move(statement));
}

void Checker::checkBlock(const ast::Block &block, Body &body, bool isSkipped) {
  Scope inner{.parent = scope};
  llvm::SaveAndRestore inScope(scope, &inner);
  llvm::SaveAndRestore skipping(inSkippedCode, inSkippedCode || isSkipped);
  for (const ast::Stmt &statement : block.statements) {
    inSkippedCode |= !body.exits.fallsThrough;
    std::visit([&](const auto &node) { checkStmt(node, statement.loc, body); },
               statement.node);
  }
}

void Checker::checkStmt(const ast::Block &node, Location, Body &body) {
  checkBlock(node, body);
}

void Checker::checkStmt(const ast::Declaration &node, Location, Body &body) {
  checkDeclaration(node, &body);
}

void Checker::checkStmt(const ast::ExprPtr &node, Location loc, Body &body) {
  if (node->kind == ast::Expr::Kind::Assign &&
      isBuiltin(*node->operands.back(), "map"))
    return checkMapAssignment(*node, body);
  ExprPtr value = checkExpr(*node, {});
  if (!value)
    return;
  if (llvm::is_contained(
          {Expr::Kind::Constant, Expr::Kind::Load, Expr::Kind::Binary},
          value->kind) &&
      !isLogical(node->op))
    warning(node->loc) << "this value is computed and not used";
  append(body,
         {.kind = Stmt::Kind::Evaluate, .loc = loc, .value = std::move(value)});
}

void Checker::checkStmt(const ast::If &node, Location loc, Body &body) {
  Stmt branch{.kind = Stmt::Kind::If,
              .loc = loc,
              .value = checkWord(*node.condition, "a condition")};
  std::optional<int64_t> known =
      branch.value ? branch.value->getConstant() : std::nullopt;
  if (known) {
    Body skipped;
    checkBlock(node.thenBody, *known ? body : skipped, *known == 0);
    checkBlock(node.elseBody, *known ? skipped : body, *known != 0);
    return;
  }
  checkBlock(node.thenBody, branch.body);
  checkBlock(node.elseBody, branch.otherwise);
  Exits lhs = branch.body.exits, rhs = branch.otherwise.exits;
  branch.exits = {lhs.returns || rhs.returns,
                  lhs.fallsThrough || rhs.fallsThrough};
  append(body, std::move(branch));
}

void Checker::checkStmt(const ast::While &node, Location loc, Body &body) {
  Stmt loop{.kind = Stmt::Kind::While,
            .loc = loc,
            .value = checkWord(*node.condition, "a condition")};
  std::optional<int64_t> known =
      loop.value ? loop.value->getConstant() : std::nullopt;
  checkBlock(node.body, loop.body, known == 0);
  loop.exits = {loop.body.exits.returns, known.value_or(0) == 0};
  append(body, std::move(loop));
}

LogicalResult Checker::checkBounds(const ast::For &node, Stmt &loop) {
  // A literal is not wrapped here, so that a loop can reach the largest word.
  auto checkBound = [&](const ast::Expr &source) {
    const ast::Expr *literal = getLiteral(source);
    if (!literal || literal->isReal)
      return checkInteger(source, "a loop's bound");
    ExprPtr bound = makeExpr(Expr::Kind::Constant, source.loc, {});
    bound->value = static_cast<int64_t>(literal->value);
    return bound;
  };
  loop.value = checkBound(*node.from);
  loop.limit = checkBound(*node.to);
  if (!loop.value || !loop.limit)
    return failure();

  bool isStatic = loop.value->getConstant() && loop.limit->getConstant();
  // Constant bounds may be read as unsigned instead, if neither is negative.
  int64_t highest = largestWord;
  if (isStatic)
    highest = loop.value->value < 0 ? largestWord + 1 : wordValues;
  for (const Expr *bound : {loop.value.get(), loop.limit.get()})
    if (bound->value < smallestWord || bound->value > highest)
      return error(bound->loc) << "the counter is one word, so this bound must "
                                  "be from "
                               << smallestWord << " to " << highest;
  if (!isStatic)
    return success();

  loop.tripCount = std::max<int64_t>(0, loop.limit->value - loop.value->value);
  if (loop.limit->value < loop.value->value && !inSkippedCode)
    warning(loop.loc) << "this loop never runs, because 'for' only counts up";
  loop.value->value = wrap(loop.value->value);
  loop.limit.reset();
  Interval range{loop.value->value, loop.value->value + loop.tripCount};
  if (!range.empty() && range.end <= largestWord)
    loop.variable->range = range;
  return success();
}

void Checker::checkStmt(const ast::For &node, Location loc, Body &body) {
  Stmt loop{Stmt::Kind::For, loc,
            createVariable(Variable::Kind::Bound, node.counter, {})};
  bool hasBounds = succeeded(checkBounds(node, loop));
  Scope counter{.parent = scope};
  llvm::SaveAndRestore inScope(scope, &counter);
  bind(node.counter, loop.variable);
  (void)placeCounter(node.placement, *loop.variable);
  size_t outerCopies = std::exchange(loopCopies, 1);
  checkBlock(node.body, loop.body,
             hasBounds && !loop.limit && loop.tripCount == 0);
  loopCopies *= loop.variable->cuts.size() + 1;
  if (loopCopies > maxLoopCopies)
    error(loc) << "the places in this loop cut it into "
               << std::exchange(loopCopies, 1) << " parts; the limit is "
               << maxLoopCopies;
  loopCopies = std::max(loopCopies, outerCopies);
  loop.exits.returns = loop.body.exits.returns;
  append(body, std::move(loop));
}

void Checker::checkStmt(const ast::Return &node, Location loc, Body &body) {
  Stmt exit{.kind = Stmt::Kind::Return,
            .loc = loc,
            .exits = {.returns = true, .fallsThrough = false}};
  DataType type = function->result->type;
  if (type.isVoid() == (node.value != nullptr)) {
    error(loc) << "'" << function->name << "' returns " << type.quote()
               << ", but this 'return' has " << (node.value ? "a" : "no")
               << " value";
  } else if (node.value) {
    const ast::Expr *literal = getLiteral(*node.value);
    bool isRawWord = literal && !literal->isReal;
    if (isRawWord && type.isFixedPoint() && literal->value != 0)
      warning(node.value->loc) << "a returned integer is not scaled to "
                               << type.quote() << "; add '.0' to scale it";
    exit.value = requireWidth(
        checkValue(*node.value, isRawWord ? DataType{} : type), type);
  }
  append(body, std::move(exit));
}

/// The words `x` for which `x op bound` holds, if they are a range.
static Interval solve(Operator op, int64_t bound) {
  switch (op) {
  case Operator::Equal:
    return {bound, bound + 1};
  case Operator::Less:
  case Operator::LessEqual:
    return {smallestWord, bound + (op == Operator::LessEqual)};
  case Operator::Greater:
  case Operator::GreaterEqual:
    return {bound + (op == Operator::Greater), largestWord + 1};
  default:
    return {};
  }
}

/// The operator that compares the same with its operands swapped.
static Operator mirror(Operator op) {
  for (auto [one, other] :
       {std::pair(Operator::Less, Operator::Greater),
        std::pair(Operator::LessEqual, Operator::GreaterEqual)})
    if (op == one || op == other)
      return op == one ? other : one;
  return op;
}

void Checker::checkAssumption(const ast::Expr &condition, Body &body) {
  if (condition.op == Operator::LogicalAnd) {
    for (const ast::ExprPtr &operand : condition.operands)
      checkAssumption(*operand, body);
    return;
  }
  Location loc = condition.loc;
  Stmt promise{.kind = Stmt::Kind::Assume,
               .loc = loc,
               .value = checkWord(condition, "a condition")};
  if (!promise.value)
    return;

  // A literal that is written unsigned has wrapped, and bounds nothing.
  bool isSigned =
      llvm::none_of(condition.operands, [&](const ast::ExprPtr &operand) {
        return getLiteral(*operand) &&
               getLiteral(*operand)->value > largestWord;
      });
  if (isComparison(promise.value->op) && isSigned) {
    bool isMirrored = promise.value->operands[0]->getConstant().has_value();
    ExprPtr &subject = promise.value->operands[isMirrored];
    const Expr &bound = *promise.value->operands[!isMirrored];
    if (subject->kind == Expr::Kind::Load && subject->operands.empty() &&
        bound.getConstant())
      promise.promised =
          solve(isMirrored ? mirror(promise.value->op) : promise.value->op,
                bound.value);
    if (!promise.promised.empty())
      promise.value = ExprPtr(std::move(subject));
  }
  if (promise.promised.empty()) {
    promise.value =
        makeBinary(loc, {}, Operator::NotEqual, std::move(promise.value),
                   makeConstant(loc, {}, 0));
    promise.promised = {1, 2};
  }
  append(body, std::move(promise));
}

void Checker::checkStmt(const ast::Assume &node, Location, Body &body) {
  checkAssumption(*node.condition, body);
}

} // namespace espalier::chlorophyll

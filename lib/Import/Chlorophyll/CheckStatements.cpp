//===- CheckStatements.cpp - Checking statements --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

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
  return success();
}

void Checker::checkStmt(const ast::For &node, Location loc, Body &body) {
  Stmt loop{Stmt::Kind::For, loc,
            createVariable(Variable::Kind::Bound, node.counter, {})};
  bool hasBounds = succeeded(checkBounds(node, loop));
  Scope counter{.parent = scope};
  llvm::SaveAndRestore inScope(scope, &counter);
  bind(node.counter, loop.variable);
  // Each core counts for itself, so the counter's place is only checked.
  (void)checkPlaces(node.placement, 1);
  checkBlock(node.body, loop.body,
             hasBounds && !loop.limit && loop.tripCount == 0);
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

void Checker::checkStmt(const ast::Assume &node, Location, Body &) {
  checkWord(*node.condition, "a condition");
}

} // namespace espalier::chlorophyll

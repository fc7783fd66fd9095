//===- ParseExpressions.cpp - Parsing expressions -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Parser.h"
#include "espalier/Import/Limits.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

using Kind = ast::Expr::Kind;

namespace {
struct Spelling {
  StringLiteral text;
  Operator op;
  unsigned precedence = 0;
};
} // namespace

static constexpr Spelling infixOperators[] = {
    {"||", Operator::LogicalOr, 1},
    {"&&", Operator::LogicalAnd, 2},
    {"|", Operator::Or, 3},
    {"^", Operator::Xor, 4},
    {"&", Operator::And, 5},
    {"==", Operator::Equal, 6},
    {"!=", Operator::NotEqual, 6},
    {"<", Operator::Less, 7},
    {"<=", Operator::LessEqual, 7},
    {">", Operator::Greater, 7},
    {">=", Operator::GreaterEqual, 7},
    {"<<", Operator::ShiftLeft, 8},
    {">>", Operator::ShiftRight, 8},
    {">>>", Operator::ShiftRightWide, 8},
    {"+", Operator::Add, 9},
    {"-", Operator::Sub, 9},
    {"++", Operator::Add, 9},
    {"--", Operator::Sub, 9},
    {"*", Operator::Mul, 10},
    {"/", Operator::Div, 10},
    {"%", Operator::Rem, 10},
    {"/%", Operator::DivRem, 10},
    {"*:2", Operator::MulWide, 10},
    {"*/16", Operator::MulShift16, 10},
    {"*/17", Operator::MulShift17, 10}};

static constexpr Spelling prefixOperators[] = {{"+", Operator::Plus},
                                               {"-", Operator::Negate},
                                               {"~", Operator::Complement},
                                               {"!", Operator::Not}};

static const Spelling *findOperator(ArrayRef<Spelling> table, StringRef text) {
  const auto *found = llvm::find_if(
      table, [&](const Spelling &entry) { return entry.text == text; });
  return found == table.end() ? nullptr : found;
}

static ast::ExprPtr makeExpr(Kind kind, const Token &token) {
  return std::make_unique<ast::Expr>(
      ast::Expr{.kind = kind, .loc = token.loc, .text = token.text});
}

static bool isStep(const Token &token) {
  return token.text == "++" || token.text == "--";
}

static ast::ExprPtr makeStep(Kind kind, const Token &token) {
  ast::ExprPtr expr = makeExpr(kind, token);
  expr->op = token.text == "++" ? Operator::Add : Operator::Sub;
  return expr;
}

/// Fails if `operand` is null or makes `parent` too high.
ParseResult Parser::addOperand(ast::Expr &parent, ast::ExprPtr operand) const {
  // Chains such as `a + b + ...` nest without parentheses.
  unsigned maxHeight = maxNesting * ImportLimits::formsPerLevel;
  if (!operand)
    return failure();
  parent.height = std::max(parent.height, operand->height + 1);
  parent.operands.push_back(std::move(operand));
  if (parent.height <= maxHeight)
    return success();
  return emitError(parent.loc)
         << "this expression chains more than " << maxHeight
         << " operators; --max-nesting raises the limit";
}

ast::ExprPtr Parser::withOperand(ast::ExprPtr parent,
                                 ast::ExprPtr operand) const {
  return addOperand(*parent, std::move(operand)) ? nullptr : std::move(parent);
}

ParseResult Parser::parseInto(ast::ExprPtr &expr) {
  expr = parseExpr();
  return success(expr != nullptr);
}

ast::ExprPtr Parser::parseExpr() {
  ast::ExprPtr lhs = parseConditional();
  // Comparisons have been taken, so only assignments are left to end in `=`.
  if (!lhs || !peek().text.ends_with("="))
    return lhs;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  const Spelling *compound =
      findOperator(infixOperators, peek().text.drop_back());
  ast::ExprPtr expr = makeExpr(compound ? Kind::Update : Kind::Assign, take());
  if (compound)
    expr->op = compound->op;
  if ((compound && parseOperatorPlacement(*expr)) ||
      addOperand(*expr, std::move(lhs)))
    return nullptr;
  return withOperand(std::move(expr), parseExpr());
}

ast::ExprPtr Parser::parseInitialiser() {
  if (!at("{"))
    return parseExpr();
  ast::ExprPtr list = makeExpr(Kind::List, peek());
  if (parseList("{", "}", [&] { return addOperand(*list, parseExpr()); }))
    return nullptr;
  return list;
}

ast::ExprPtr Parser::parseConditional() {
  ast::ExprPtr condition = parseBinary(1);
  if (!condition || !at("?"))
    return condition;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  ast::ExprPtr expr = makeExpr(Kind::Conditional, take());
  if (addOperand(*expr, std::move(condition)) ||
      addOperand(*expr, parseExpr()) || expect(":"))
    return nullptr;
  return withOperand(std::move(expr), parseConditional());
}

ParseResult Parser::rejectUnknownOperator() const {
  if (at(">>:2") || at("~"))
    return emitError(peek().loc)
           << "infix '" << peek().text << "' has no meaning";
  if (at("*") && peek(1).text == "*")
    return emitError(peek().loc, "the only power is '**2', without spaces");
  if (at("*") && peek(1).text == "/")
    return emitError(
        peek().loc,
        "the only scaled products are '*/16' and '*/17', without spaces");
  return success();
}

ast::ExprPtr Parser::parseBinary(unsigned minPrecedence) {
  ast::ExprPtr lhs = parsePrefix();
  while (lhs) {
    if (rejectUnknownOperator())
      return nullptr;
    const Spelling *infix = findOperator(infixOperators, peek().text);
    if (!infix || infix->precedence < minPrecedence)
      break;
    ast::ExprPtr expr = makeExpr(Kind::Binary, peek());
    expr->op = infix->op;
    // `a--b` is `a - -b`: leave the second sign for the operand.
    if (isStep(peek()))
      expr->text = tokens[position].text = peek().text.drop_front();
    else
      take();
    if (parseOperatorPlacement(*expr) || addOperand(*expr, std::move(lhs)))
      return nullptr;
    lhs = withOperand(std::move(expr), parseBinary(infix->precedence + 1));
  }
  return lhs;
}

ast::ExprPtr Parser::parsePrefix() {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (checkNesting())
    return nullptr;
  if (isStep(peek())) {
    ast::ExprPtr expr = makeStep(Kind::Update, take());
    return withOperand(std::move(expr), parsePrefix());
  }
  const Spelling *prefix = findOperator(prefixOperators, peek().text);
  if (!prefix)
    return parsePostfix();

  ast::ExprPtr expr = makeExpr(Kind::Unary, take());
  expr->op = prefix->op;
  if (parseOperatorPlacement(*expr) || addOperand(*expr, parsePrefix()))
    return nullptr;
  ast::ExprPtr &operand = expr->operands.front();
  if (expr->op != Operator::Negate || operand->kind != Kind::Number)
    return expr;
  operand->value = -operand->value;
  operand->loc = expr->loc;
  return std::move(operand);
}

ast::ExprPtr Parser::parsePostfix() {
  ast::ExprPtr expr = parsePrimary();
  while (expr) {
    bool operandFollows = peek(1).kind == Token::Kind::Identifier ||
                          peek(1).kind == Token::Kind::Number ||
                          peek(1).text == "(";
    if (!at("**2") && !at("!") && !at("::") && !at("-->") &&
        (!isStep(peek()) || operandFollows))
      break;
    expr = parseSuffix(std::move(expr));
  }
  return expr;
}

ast::ExprPtr Parser::parseSuffix(ast::ExprPtr operand) {
  ast::ExprPtr expr;
  if (at("**2")) {
    expr = makeExpr(Kind::Unary, take());
    expr->op = Operator::Square;
    if (parseOperatorPlacement(*expr))
      return nullptr;
  } else if (at("!")) {
    expr = makeExpr(Kind::Send, take());
    if (parsePlacement(expr->placement))
      return nullptr;
    addSlot(ast::Slot::Kind::Fixed, expr->text.end(), "any");
  } else if (at("::")) {
    expr = makeExpr(Kind::Element, take());
    if (parseElementNumber(*expr))
      return nullptr;
  } else if (at("-->")) {
    // `n-->0` is `n-- > 0`.
    expr = makeStep(Kind::PostUpdate, peek());
    expr->text = "--";
    tokens[position].text = peek().text.take_back();
  } else {
    expr = makeStep(Kind::PostUpdate, take());
  }
  return withOperand(std::move(expr), std::move(operand));
}

ast::ExprPtr Parser::parsePrimary() {
  if (peek().kind == Token::Kind::Number) {
    ast::ExprPtr number = makeExpr(Kind::Number, peek());
    number->value = peek().value;
    number->isReal = take().isReal;
    return number;
  }
  if (at("("))
    return parseParenthesised();
  if (peek().kind == Token::Kind::Identifier &&
      (peek(1).text == "(" || peek(1).text == "."))
    return parseCall();
  if (peek().kind == Token::Kind::Identifier || at("*") || at("&"))
    return parseReference();
  expected("an expression");
  return nullptr;
}

ast::ExprPtr Parser::parseParenthesised() {
  ast::ExprPtr tuple = makeExpr(Kind::Tuple, take());
  if (atType()) {
    emitError(tuple->loc, "Chlorophyll has no casts; an argument or a returned "
                          "value changes type and keeps its bits");
    return nullptr;
  }
  do {
    if (addOperand(*tuple, parseExpr()))
      return nullptr;
  } while (accept(","));
  if (expect(")"))
    return nullptr;
  return std::move(tuple->operands.size() == 1 ? tuple->operands[0] : tuple);
}

ast::ExprPtr Parser::parseCall() {
  ast::ExprPtr call = makeExpr(Kind::Call, take());
  if (accept(".")) {
    FailureOr<ast::Name> member = parseName("a function's name");
    if (failed(member))
      return nullptr;
    if (!at("(")) {
      emitError(member->loc, "only a function can follow '.'; an instance's "
                             "variables are private");
      return nullptr;
    }
    call->instance = std::exchange(call->text, member->text);
  }
  if (parseList("(", ")", [&] { return addOperand(*call, parseExpr()); }))
    return nullptr;
  return call;
}

ast::ExprPtr Parser::parseReference() {
  ast::ExprPtr reference = makeExpr(Kind::Reference, peek());
  if (failed(parseName("a variable's name")) ||
      (accept("::") && parseElementNumber(*reference)))
    return nullptr;
  if (!accept("["))
    return reference;
  if (addOperand(*reference, parseExpr()) || expect("]") ||
      parseOptionalPlacement(reference->placement))
    return nullptr;
  if (at("[")) {
    emitError(peek().loc, "an array has one dimension; write "
                          "'a[row * columns + column]'");
    return nullptr;
  }
  return reference;
}

ParseResult Parser::parseElementNumber(ast::Expr &expr) {
  int64_t element = 0;
  if (parseInteger("an element number", 0, maxTupleWidth - 1, element))
    return failure();
  expr.element = element;
  return success();
}

} // namespace espalier::chlorophyll

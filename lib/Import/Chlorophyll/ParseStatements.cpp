//===- ParseStatements.cpp - Parsing statements ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// Appends a statement and returns its node, for the caller to fill in.
template <typename Node>
static Node &append(ast::Block &block, Location loc, Node node = {}) {
  block.statements.push_back({loc, std::move(node)});
  return std::get<Node>(block.statements.back().node);
}

ParseResult Parser::parseBraces(ast::Block &block) {
  Location open = peek().loc;
  if (expect("{"))
    return failure();
  while (!accept("}")) {
    if (peek().kind == Token::Kind::End) {
      expected("'}'").attachNote(open) << "to close this '{'";
      return failure();
    }
    if (parseStatement(block))
      return failure();
  }
  return success();
}

ParseResult Parser::parseStatement(ast::Block &block) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (checkNesting() || rejectCStatement() || rejectUnknownType())
    return failure();
  if (accept(";"))
    return success();
  if (at("{"))
    return parseBraces(append<ast::Block>(block, peek().loc));
  if (at("if"))
    return parseIf(block);
  if (at("while"))
    return parseWhile(block);
  if (at("for"))
    return parseFor(block);
  if (atType())
    return parseLocalDeclaration(block);
  return failure(parseSimpleStatement(block) || expect(";"));
}

ParseResult Parser::rejectCStatement() const {
  // These words are not reserved, so what follows has to look like C too.
  const Token &next = peek(1);
  bool startsStatement = next.text == "{" ||
                         next.kind == Token::Kind::Keyword ||
                         next.kind == Token::Kind::Identifier;
  StringRef advice;
  if (at("break") && next.text == ";")
    advice = "test a flag in the loop's condition, or 'return' from a function";
  else if (at("continue") && next.text == ";")
    advice = "put the rest of the loop's body under an 'if'";
  else if ((at("do") || at("goto")) && startsStatement)
    advice = "use 'while'";
  else if (at("switch") && next.text == "(")
    advice = "use 'if' and 'else if'";
  else
    return success();
  return emitError(peek().loc)
         << "Chlorophyll has no '" << peek().text << "'; " << advice;
}

ParseResult Parser::parseLocalDeclaration(ast::Block &block) {
  Location loc = peek().loc;
  FailureOr<ast::PlacedType> type = parsePlacedType();
  if (failed(type))
    return failure();
  if (peek(1).text == "(")
    return emitError(loc, "a function cannot be declared inside another; is a "
                          "'}' missing above?");
  FailureOr<ast::Declaration> declaration = parseDeclaration(std::move(*type));
  if (failed(declaration))
    return failure();
  append(block, loc, std::move(*declaration));
  return success();
}

ParseResult Parser::parseCondition(ast::ExprPtr &condition) {
  if (expect("("))
    return failure();
  bool isParenthesised = at("(");
  if (parseInto(condition))
    return failure();
  if (condition->kind == ast::Expr::Kind::Assign && !isParenthesised)
    emitWarning(condition->loc, "this condition assigns; write '==' to "
                                "compare, or add parentheses if '=' is meant");
  return expect(")");
}

ParseResult Parser::parseIf(ast::Block &block) {
  auto &node = append<ast::If>(block, take().loc);
  return failure(parseCondition(node.condition) ||
                 parseStatement(node.thenBody) ||
                 (accept("else") && parseStatement(node.elseBody)));
}

ParseResult Parser::parseWhile(ast::Block &block) {
  auto &node = append<ast::While>(block, take().loc);
  return failure(parseCondition(node.condition) || parseStatement(node.body));
}

ParseResult Parser::parseFor(ast::Block &block) {
  Location loc = take().loc;
  if (expect("("))
    return failure();
  accept("int");
  if (at(";") || peek(1).text == "=" || peek(1).text == ";")
    return emitError(loc, "Chlorophyll has no C-style 'for'; write "
                          "'for (i from 0 to n)', which stops before n, or "
                          "use 'while'");
  FailureOr<ast::Name> counter = parseName("the counter's name");
  if (failed(counter))
    return failure();
  ast::For &node = append(block, loc, ast::For{.counter = *counter});
  return failure(expect("from") || parseInto(node.from) || expect("to") ||
                 parseInto(node.to) || expect(")") ||
                 parseReplacedPlacement(node.placement) ||
                 parseStatement(node.body));
}

ParseResult Parser::parseSimpleStatement(ast::Block &block) {
  Location loc = peek().loc;
  if (accept("assume"))
    return parseCondition(append<ast::Assume>(block, loc).condition);
  if (!accept("return"))
    return parseInto(append<ast::ExprPtr>(block, loc));
  auto &node = append<ast::Return>(block, loc);
  return failure(!at(";") && parseInto(node.value));
}

} // namespace espalier::chlorophyll

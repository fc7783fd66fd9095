//===- Parser.cpp - Parsing tokens and placements -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

static constexpr int64_t maxPartition = 65535;

//===----------------------------------------------------------------------===//
// Tokens
//===----------------------------------------------------------------------===//

const Token &Parser::peek(size_t ahead) const {
  return tokens[std::min(position + ahead, tokens.size() - 1)];
}

const Token &Parser::take() {
  const Token &token = peek();
  ++position;
  return token;
}

bool Parser::accept(StringRef text) {
  if (!at(text))
    return false;
  take();
  return true;
}

InFlightDiagnostic Parser::expected(const Twine &what) const {
  InFlightDiagnostic diag = emitError(peek().loc)
                            << "expected " << what << ", but found ";
  if (peek().kind == Token::Kind::End)
    diag << "the end of the file";
  else
    diag << "'" << peek().text << "'";
  return diag;
}

ParseResult Parser::expect(StringRef text) {
  if (accept(text))
    return success();
  if (text != ";")
    return expected("'" + text + "'");
  // The next token is often on a later line than the mistake.
  const Token &last = tokens[position - 1];
  return emitError(last.loc) << "expected ';' after '" << last.text << "'";
}

FailureOr<ast::Name> Parser::parseName(StringRef what) {
  if (at("*") || at("&"))
    return emitError(peek().loc, "Chlorophyll has no pointers; use a global "
                                 "array and an index, or return a tuple");
  if (peek().kind == Token::Kind::Keyword)
    return expected(what) << ", which is a reserved word";
  if (peek().kind != Token::Kind::Identifier)
    return expected(what);
  const Token &token = take();
  return ast::Name{token.loc, token.text};
}

ParseResult Parser::parseInteger(StringRef what, int64_t min, int64_t max,
                                 int64_t &value) {
  if (peek().kind != Token::Kind::Number || peek().isReal)
    return expected(what);
  value = static_cast<int64_t>(peek().value);
  if (value < min || value > max)
    return expected(what + " from " + Twine(min) + " to " + Twine(max));
  take();
  return success();
}

ParseResult Parser::parseList(StringRef open, StringRef close,
                              function_ref<ParseResult()> parseElement) {
  if (expect(open))
    return failure();
  while (!accept(close)) {
    if (parseElement())
      return failure();
    if (!at(close) && !accept(","))
      return expected("',' or '" + close + "'");
  }
  return success();
}

ParseResult Parser::checkNesting() const {
  if (nesting <= maxNesting)
    return success();
  return emitError(peek().loc)
         << "this is nested more than " << maxNesting
         << " levels deep; --max-nesting raises the limit";
}

//===----------------------------------------------------------------------===//
// Placements
//===----------------------------------------------------------------------===//

ParseResult Parser::parsePartition(int64_t &partition, bool isTopLevel) {
  if (parseInteger("a partition number", 0, maxPartition, partition))
    return failure();
  if (isTopLevel || !inModule)
    firstFreePartition = std::max(firstFreePartition, partition + 1);
  return success();
}

FailureOr<ast::Place> Parser::parsePlace() {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  ast::Place place{peek().loc, ast::Place::Any{}};
  if (checkNesting())
    return failure();
  if (accept("place")) {
    if (expect("(") ||
        (!accept("any") &&
         !place.value.emplace<ast::ExprPtr>(parseReference())) ||
        expect(")"))
      return failure();
  } else if (peek().kind == Token::Kind::Identifier) {
    place.value = take().text;
  } else if (!accept("any")) {
    place.isTopLevel = accept("::");
    if (parsePartition(place.value.emplace<int64_t>(), place.isTopLevel))
      return failure();
  }
  return place;
}

ParseResult Parser::parseRange(ast::Layout &layout) {
  ast::Range &range = layout.ranges.emplace_back(ast::Range{.loc = peek().loc});
  if (accept("[")) {
    auto &[begin, end] = range.bounds.emplace();
    if (parseInteger("an index", 0, wordValues, begin) || expect(":") ||
        parseInteger("an index", 0, wordValues, end) || expect("]"))
      return failure();
    if (!accept("="))
      return success();
  }
  range.place = parsePlace();
  return success(range.place.has_value());
}

ParseResult Parser::parseLayout(ast::Placement &placement) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  ast::Layout &layout = placement.emplace_back(ast::Layout{.loc = peek().loc});
  if (!accept("{")) {
    layout.whole = parsePlace();
    return success(layout.whole.has_value());
  }
  do {
    if (parseRange(layout))
      return failure();
  } while (accept(","));
  if (accept(";")) {
    layout.selector = parseReference();
    if (!layout.selector)
      return failure();
  }
  return expect("}");
}

ParseResult Parser::parsePlacement(ast::Placement &placement) {
  if (!at("(") || peek(1).text == ")")
    return parseLayout(placement);
  return parseList("(", ")", [&] { return parseLayout(placement); });
}

ParseResult Parser::parseOptionalPlacement(ast::Placement &placement) {
  return accept("@") ? parsePlacement(placement) : ParseResult(success());
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

ast::Slot &Parser::addSlot(ast::Slot::Kind kind, const char *begin,
                           std::string prefix) {
  return slots.emplace_back(kind, StringRef(begin, getEnd() - begin),
                            tokens[position - 1].loc, std::move(prefix));
}

void Parser::addVariableSlot(const ast::PlacedType &type,
                             const ast::Name &name) {
  slots.push_back(
      {ast::Slot::Kind::Variable, type.placeText, name.loc, "", name.text});
}

ParseResult Parser::parseOperatorPlacement(ast::Expr &expr) {
  const char *begin = getEnd();
  if (parseOptionalPlacement(expr.placement))
    return failure();
  // An `@` in or after the two signs of `a--b` would make them a decrement.
  bool isSplit =
      expr.text.end() != begin ||
      (expr.text.size() == 1 && StringRef("+-").contains(expr.text) &&
       begin[-2] == begin[-1]);
  if (!isSplit)
    addSlot(ast::Slot::Kind::Operator, begin).loc = expr.loc;
  return success();
}

ParseResult Parser::parseReplacedPlacement(ast::Placement &placement) {
  const char *begin = getEnd();
  if (parseOptionalPlacement(placement))
    return failure();
  addSlot(ast::Slot::Kind::Fixed, begin,
          placement.empty() || llvm::isSpace(*getEnd()) ? "" : " ");
  return success();
}

} // namespace espalier::chlorophyll

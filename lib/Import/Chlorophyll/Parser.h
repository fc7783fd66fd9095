//===- Parser.h - Tokens to syntax tree -------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Recursive descent that stops at the first error. It bounds the depth of the
// tree, so later stages may recurse over it.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_PARSER_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_PARSER_H

#include "AST.h"
#include "Lexer.h"

#include "mlir/IR/Diagnostics.h"

namespace espalier::chlorophyll {

/// A method that returns a pointer returns null once it has reported an error.
class Parser {
public:
  Parser(std::vector<Token> tokens, unsigned maxNesting)
      : tokens(std::move(tokens)), maxNesting(maxNesting) {}

  mlir::FailureOr<ast::File> parseFile();

private:
  using ParseResult = llvm::ParseResult;
  template <typename T>
  using FailureOr = mlir::FailureOr<T>;

  // Tokens: Parser.cpp.
  const Token &peek(size_t ahead = 0) const;
  const Token &take();
  bool at(llvm::StringRef text) const { return peek().text == text; }
  bool accept(llvm::StringRef text);
  ParseResult expect(llvm::StringRef text);
  mlir::InFlightDiagnostic expected(const llvm::Twine &what) const;
  FailureOr<ast::Name> parseName(llvm::StringRef what);
  ParseResult parseInteger(llvm::StringRef what, int64_t min, int64_t max,
                           int64_t &value);
  /// Parses `open`, any number of elements between commas, and `close`.
  ParseResult parseList(llvm::StringRef open, llvm::StringRef close,
                        llvm::function_ref<ParseResult()> parseElement);
  ParseResult checkNesting() const;

  // Placements: Parser.cpp.
  ParseResult parsePartition(int64_t &partition, bool isTopLevel = false);
  FailureOr<ast::Place> parsePlace();
  ParseResult parseRange(ast::Layout &layout);
  ParseResult parseLayout(ast::Placement &placement);
  ParseResult parsePlacement(ast::Placement &placement);
  ParseResult parseOptionalPlacement(ast::Placement &placement);

  // What annotating replaces: Parser.cpp.

  /// The end of the last token that was taken.
  const char *getEnd() const { return tokens[position - 1].text.end(); }
  ast::Slot &addSlot(ast::Slot::Kind kind, const char *begin,
                     std::string prefix = "");
  void addVariableSlot(const ast::PlacedType &type, const ast::Name &name);
  ParseResult parseOperatorPlacement(ast::Expr &expr);
  ParseResult parseReplacedPlacement(ast::Placement &placement);

  // Declarations: ParseItems.cpp.
  ParseResult parseItem(ast::Items &items);
  ParseResult parseModule(ast::File &file);
  ParseResult parseInstance(ast::File &file);
  ParseResult parseRegion(ast::Instance &instance);
  FailureOr<ast::Node> parseNode();
  ParseResult parsePin(ast::Items &items);
  ParseResult parseActor(ast::Items &items);
  ParseResult parseNoRoute(ast::Items &items);
  ParseResult parseExtern(ast::Items &items);
  bool atType() const;
  ParseResult rejectUnknownType() const;
  ParseResult parseDataType(DataType &type);
  FailureOr<ast::PlacedType> parsePlacedType();
  ParseResult parseFunction(ast::PlacedType result, ast::Items &items);
  ParseResult parseParameter(ast::Function &function);
  ParseResult parseDeclarator(ast::Declaration &declaration);
  FailureOr<ast::Declaration> parseDeclaration(ast::PlacedType type);

  // Statements: ParseStatements.cpp. Each appends to `block`.
  ParseResult parseBraces(ast::Block &block);
  ParseResult parseStatement(ast::Block &block);
  ParseResult rejectCStatement() const;
  ParseResult parseLocalDeclaration(ast::Block &block);
  ParseResult parseIf(ast::Block &block);
  ParseResult parseWhile(ast::Block &block);
  ParseResult parseFor(ast::Block &block);
  ParseResult parseSimpleStatement(ast::Block &block);
  ParseResult parseCondition(ast::ExprPtr &condition);

  // Expressions: ParseExpressions.cpp.
  ParseResult addOperand(ast::Expr &parent, ast::ExprPtr operand) const;
  ast::ExprPtr withOperand(ast::ExprPtr parent, ast::ExprPtr operand) const;
  ParseResult parseInto(ast::ExprPtr &expr);
  ast::ExprPtr parseExpr();
  ast::ExprPtr parseInitialiser();
  ast::ExprPtr parseConditional();
  ParseResult rejectUnknownOperator() const;
  ast::ExprPtr parseBinary(unsigned minPrecedence);
  ast::ExprPtr parsePrefix();
  ast::ExprPtr parsePostfix();
  ast::ExprPtr parseSuffix(ast::ExprPtr operand);
  ast::ExprPtr parsePrimary();
  ast::ExprPtr parseParenthesised();
  ast::ExprPtr parseCall();
  ast::ExprPtr parseReference();
  ParseResult parseElementNumber(ast::Expr &expr);

  static constexpr int64_t maxTupleWidth = 64;

  std::vector<Token> tokens;
  std::vector<ast::Slot> slots;
  const unsigned maxNesting;
  size_t position = 0;
  unsigned nesting = 0;
  int64_t firstFreePartition = 0;
  /// Numbers in a module are its own, and take none from the top level.
  bool inModule = false;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_PARSER_H

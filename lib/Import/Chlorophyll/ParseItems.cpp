//===- ParseItems.cpp - Parsing declarations and directives ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

FailureOr<ast::File> Parser::parseFile() {
  ast::File file{.loc = peek().loc};
  while (peek().kind != Token::Kind::End) {
    bool isInstance = peek(1).text == "=" && peek(2).text == "new";
    if (at("module") ? parseModule(file)
        : isInstance ? parseInstance(file)
                     : parseItem(file.items))
      return failure();
  }
  file.firstFreePartition = firstFreePartition;
  file.slots = std::move(slots);
  return file;
}

ParseResult Parser::parseItem(ast::Items &items) {
  if (accept(";"))
    return success();
  if (at("#") || at("noroute")) {
    const char *begin = position ? getEnd() : peek().text.begin();
    // A comment before it stays.
    if (!StringRef(begin, peek().text.begin() - begin).trim().empty())
      begin = peek().text.begin();
    if (at("#") ? parsePin(items) : parseNoRoute(items))
      return failure();
    addSlot(ast::Slot::Kind::Fixed, begin);
    return success();
  }
  if (at("actor"))
    return parseActor(items);
  if (at("extern"))
    return parseExtern(items);
  if (rejectUnknownType())
    return failure();
  if (!atType())
    return expected("a function, a variable or a directive");

  FailureOr<ast::PlacedType> type = parsePlacedType();
  if (failed(type))
    return failure();
  if (peek(1).text == "(")
    return parseFunction(std::move(*type), items);
  FailureOr<ast::Declaration> declaration = parseDeclaration(std::move(*type));
  if (failed(declaration))
    return failure();
  items.variables.push_back(std::move(*declaration));
  return success();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

ParseResult Parser::parseModule(ast::File &file) {
  llvm::SaveAndRestore inside(inModule, true);
  const char *begin = take().text.begin();
  FailureOr<ast::Name> name = parseName("the module's name");
  if (failed(name))
    return failure();
  ast::Module &module = file.modules.emplace_back(ast::Module{.name = *name});
  auto parseParameterName = [&]() -> ParseResult {
    if (atType())
      return emitError(peek().loc, "a module's parameters have no types");
    FailureOr<ast::Name> parameter = parseName("a parameter's name");
    if (succeeded(parameter))
      module.parameters.push_back(*parameter);
    return LogicalResult(parameter);
  };
  if (parseList("(", ")", parseParameterName) || expect("{"))
    return failure();
  while (!accept("}")) {
    if (at("module") || peek(2).text == "new")
      return emitError(peek().loc,
                       "modules and instances belong at the top level");
    if (parseItem(module.items))
      return failure();
  }
  module.text = {name->text.end(), size_t(getEnd() - name->text.end())};
  addSlot(ast::Slot::Kind::Module, begin).index = file.modules.size() - 1;
  return success();
}

ParseResult Parser::parseInstance(ast::File &file) {
  FailureOr<ast::Name> name = parseName("the instance's name");
  if (failed(name) || expect("=") || expect("new"))
    return failure();
  FailureOr<ast::Name> module = parseName("a module's name");
  if (failed(module))
    return failure();
  addSlot(ast::Slot::Kind::ModuleName, module->text.begin()).index =
      file.instances.size();
  ast::Instance &instance = file.instances.emplace_back(
      ast::Instance{.name = *name, .module = *module});
  auto parseArgument = [&] {
    return success(instance.arguments.emplace_back(parseInitialiser()) !=
                   nullptr);
  };
  if (parseList("(", ")", parseArgument))
    return failure();
  const char *begin = getEnd();
  if (accept("@") && parseRegion(instance))
    return failure();
  addSlot(ast::Slot::Kind::Fixed, begin);
  return expect(";");
}

ParseResult Parser::parseRegion(ast::Instance &instance) {
  auto parseMember = [&]() -> LogicalResult {
    FailureOr<ast::Node> node = parseNode();
    if (succeeded(node))
      instance.region.push_back(*node);
    return node;
  };
  instance.isRectangle = accept("REG");
  if (!instance.isRectangle)
    return parseList("{", "}", parseMember);
  return failure(expect("(") || failed(parseMember()) || expect(",") ||
                 failed(parseMember()) || expect(")"));
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

FailureOr<ast::Node> Parser::parseNode() {
  ast::Node node{peek().loc, 0};
  if (parseInteger("a node number", 0, largestWord, node.number))
    return failure();
  return node;
}

ParseResult Parser::parsePin(ast::Items &items) {
  Location loc = take().loc;
  int64_t partition = 0;
  if (parsePartition(partition) || expect("-->"))
    return failure();
  FailureOr<ast::Node> node = parseNode();
  if (failed(node))
    return failure();
  items.pins.push_back({loc, partition, *node});
  return success();
}

ParseResult Parser::parseActor(ast::Items &items) {
  const char *begin = take().text.begin();
  bool isWholeFunction = accept("*");
  FailureOr<ast::Name> function = parseName("a function's name");
  if (failed(function))
    return failure();
  items.actors.push_back(*function);
  if (isWholeFunction && !at("@"))
    return expect(";");
  int64_t partition = 0;
  if (expect("@") || expect("(") || parsePartition(partition) || expect("~>") ||
      parsePartition(partition) || expect(")"))
    return failure();
  addSlot(ast::Slot::Kind::Fixed, begin, ("actor* " + function->text).str());
  return expect(";");
}

ParseResult Parser::parseNoRoute(ast::Items &items) {
  take();
  return failure(expect("@") || parseList("{", "}", [&] {
                   return parsePartition(
                       items.noRoutes.emplace_back(peek().loc).partition);
                 }));
}

ParseResult Parser::parseExtern(ast::Items &items) {
  take();
  if (peek().kind != Token::Kind::String)
    return expected("the name of a file of assembly in double quotes");
  ast::Name file{peek().loc, peek().text.drop_front().drop_back()};
  addSlot(ast::Slot::Kind::File, take().text.begin());
  FailureOr<ast::PlacedType> result = parsePlacedType();
  if (failed(result) || parseFunction(std::move(*result), items))
    return failure();
  ast::Function &function = items.functions.back();
  if (function.body)
    return emitError(function.name.loc,
                     "an 'extern' function has no body here");
  function.file = file;
  return success();
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

bool Parser::atType() const {
  // `const` is not reserved, so it counts only before a type.
  StringRef word = peek(at("const") ? 1 : 0).text;
  return llvm::is_contained({"int", "void", "cluster", "ghost"}, word) ||
         getFixedPointIntegerBits(word);
}

ParseResult Parser::rejectUnknownType() const {
  // Only a declaration starts with two words.
  if (atType() || peek().kind != Token::Kind::Identifier ||
      (peek(1).kind != Token::Kind::Identifier && peek(1).text != "int"))
    return success();
  StringRef advice =
      llvm::StringSwitch<StringRef>(peek().text)
          .Cases({"float", "double"}, "use fixed point, such as 'fix2_t'")
          .Cases({"struct", "union"}, "use a tuple, such as 'int::2'")
          .Case("static", "a global variable keeps its value between calls")
          .Default("the types are 'int', 'fix0_t' to 'fix17_t' and 'void'");
  return emitError(peek().loc)
         << "'" << peek().text << "' is not a type in Chlorophyll; " << advice;
}

ParseResult Parser::parseDataType(DataType &type) {
  if (accept("void")) {
    type = DataType::getVoid();
    return success();
  }
  if (std::optional<unsigned> bits = getFixedPointIntegerBits(peek().text)) {
    if (*bits >= wordBits)
      return expected("a fixed-point type from 'fix0_t' to 'fix17_t'");
    type.fractionBits = wordBits - *bits;
  } else if (!at("int")) {
    return rejectUnknownType() ? failure() : LogicalResult(expected("a type"));
  }
  take();
  int64_t width = 1;
  if (accept("::") && parseInteger("a tuple size", 1, maxTupleWidth, width))
    return failure();
  type.width = width;
  return success();
}

FailureOr<ast::PlacedType> Parser::parsePlacedType() {
  ast::PlacedType placed{.loc = peek().loc};
  placed.isConst = accept("const");
  placed.isGhost = accept("ghost");
  placed.needsArray = placed.isGhost || accept("cluster");
  if ((placed.isGhost && parseReplacedPlacement(placed.ghost)) ||
      parseDataType(placed.type))
    return failure();
  const char *begin = getEnd();
  if (accept("[")) {
    placed.needsArray = true;
    if ((!at("]") && parseInteger("a block size", 1, wordValues,
                                  placed.blockSize.emplace())) ||
        expect("]"))
      return failure();
  }
  if (parseOptionalPlacement(placed.placement))
    return failure();
  placed.placeText = {begin, size_t(getEnd() - begin)};
  return placed;
}

//===----------------------------------------------------------------------===//
// Functions and variables
//===----------------------------------------------------------------------===//

ParseResult Parser::parseFunction(ast::PlacedType result, ast::Items &items) {
  FailureOr<ast::Name> name = parseName("the function's name");
  if (failed(name))
    return failure();
  addVariableSlot(result, *name);
  ast::Function &function = items.functions.emplace_back(
      ast::Function{.result = std::move(result), .name = *name});
  if (parseList("(", ")", [&] { return parseParameter(function); }))
    return failure();
  return accept(";") ? ParseResult(success())
                     : parseBraces(function.body.emplace());
}

ParseResult Parser::parseParameter(ast::Function &function) {
  if (function.parameters.empty() && peek(1).text == ")" && accept("void"))
    return success();
  FailureOr<ast::PlacedType> type = parsePlacedType();
  if (failed(type))
    return failure();
  FailureOr<ast::Name> name = at(",") || at(")")
                                  ? ast::Name{type->loc, ""}
                                  : parseName("a parameter's name");
  if (failed(name))
    return failure();
  if (at("[") || type->needsArray)
    return emitError(name->loc, "an array cannot be a parameter; make it "
                                "global, or pass a tuple");
  addVariableSlot(*type, *name);
  function.parameters.push_back({std::move(*type), *name});
  return success();
}

ParseResult Parser::parseDeclarator(ast::Declaration &declaration) {
  FailureOr<ast::Name> name = parseName("a variable's name");
  if (failed(name))
    return failure();
  ast::Declarator &declarator =
      declaration.declarators.emplace_back(ast::Declarator{.name = *name});
  declarator.isArray = accept("[");
  if (declarator.isArray &&
      ((!at("]") && parseInto(declarator.length)) || expect("]")))
    return failure();
  if (at("["))
    return emitError(peek().loc, "an array has one dimension; declare "
                                 "'a[rows * columns]'");
  if (!accept("="))
    return success();
  declarator.initialiser = parseInitialiser();
  return success(declarator.initialiser != nullptr);
}

FailureOr<ast::Declaration> Parser::parseDeclaration(ast::PlacedType type) {
  ast::Declaration declaration{.type = std::move(type)};
  // Each name has its own place, so it needs a declaration of its own.
  const ast::PlacedType &placed = declaration.type;
  std::string restart =
      llvm::formatv("; {0}{1}{2}", placed.isConst ? "const " : "",
                    placed.isGhost ? "ghost " : "", placed.type.str());
  do {
    addVariableSlot(placed, {peek().loc, peek().text});
    if (!declaration.declarators.empty()) {
      slots.back().text = tokens[position - 1].text;
      slots.back().prefix = restart;
    }
    if (parseDeclarator(declaration))
      return failure();
  } while (accept(","));
  if (expect(";"))
    return failure();
  return declaration;
}

} // namespace espalier::chlorophyll

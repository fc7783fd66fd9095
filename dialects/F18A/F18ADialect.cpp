//===- F18ADialect.cpp - The f18a dialect's syntax ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/F18A/F18AOps.h"

#include "dialects/Versioning.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;

static ParseResult parseNumber(AsmParser &parser, ga144::Word &word) {
  SMLoc loc = parser.getCurrentLocation();
  APInt value;
  if (parser.parseInteger(value))
    return failure();
  std::optional<int64_t> number = value.trySExtValue();
  if (!number || !ga144::fitsWord(*number))
    return parser.emitError(loc, "the number does not fit 18 bits");
  word = ga144::toWord(*number);
  return success();
}

/// Parses `@label` or `@label + offset`.
static OptionalParseResult parseLoopHead(AsmParser &parser, WordAttr &word) {
  StringAttr label;
  if (failed(parser.parseOptionalSymbolName(label)))
    return std::nullopt;
  ga144::Word offset = 0;
  if (succeeded(parser.parseOptionalPlus()) && parseNumber(parser, offset))
    return failure();
  word = WordAttr::get(parser.getContext(), label, offset);
  return success();
}

static ParseResult parseWord(AsmParser &parser, WordAttr &word) {
  if (OptionalParseResult label = parseLoopHead(parser, word);
      label.has_value())
    return *label;
  SMLoc loc = parser.getCurrentLocation();
  ga144::Word value = 0;
  if (std::string name; succeeded(parser.parseOptionalKeywordOrString(&name))) {
    std::optional<ga144::Word> address = ga144::lookupAddress(name);
    if (!address)
      return parser.emitError(loc)
             << "'" << name << "' is not a fixed address; a label needs '@'";
    value = *address;
  } else if (parseNumber(parser, value)) {
    return failure();
  }
  word = WordAttr::get(parser.getContext(), {}, value);
  return success();
}

static void printWord(AsmPrinter &printer, Operation *, WordAttr word) {
  if (word.getLabel()) {
    printer.printSymbolName(word.getLabel());
    if (word.getOffset() == 0)
      return;
    printer << " + ";
  }
  printer << ga144::toSigned(word.getOffset());
}

static void printLoopHead(AsmPrinter &printer, Operation *op, WordAttr word) {
  printWord(printer, op, word);
}

static ParseResult parseAddress(AsmParser &parser, WordAttr &word) {
  return parseWord(parser, word);
}

/// Prints a word that is known to be an address, by name if it has one.
static void printAddress(AsmPrinter &printer, Operation *op, WordAttr word) {
  StringRef name = ga144::getAddressName(word.getOffset());
  if (word.getLabel() || name.empty())
    printWord(printer, op, word);
  else
    printer.printKeywordOrString(name);
}

static ParseResult parseWords(AsmParser &parser, ArrayAttr &words) {
  SmallVector<Attribute> elements;
  auto parseElement = [&] {
    WordAttr word;
    ParseResult result = parseWord(parser, word);
    elements.push_back(word);
    return result;
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     parseElement))
    return failure();
  words = parser.getBuilder().getArrayAttr(elements);
  return success();
}

static void printWords(AsmPrinter &printer, Operation *op, ArrayAttr words) {
  printer << '[';
  llvm::interleaveComma(words.getAsRange<WordAttr>(), printer,
                        [&](WordAttr word) { printWord(printer, op, word); });
  printer << ']';
}

// The generated parser would insist on `#f18a.host_port` in an optional clause.
static ParseResult parseHostPort(AsmParser &parser, HostPortAttr &port) {
  return parser.parseCustomAttributeWithFallback(port);
}

static void printHostPort(AsmPrinter &printer, Operation *, HostPortAttr port) {
  printer.printStrippedAttrOrType(port);
}

Attribute WordAttr::parse(AsmParser &parser, Type) {
  WordAttr word;
  if (parser.parseLess() || parseWord(parser, word) || parser.parseGreater())
    return {};
  return word;
}

void WordAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printWord(printer, nullptr, *this);
  printer << '>';
}

Attribute HostPortAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  unsigned node = 0, bits = 0;
  StringRef name;
  if (parser.parseLess() || parser.parseInteger(node) ||
      parser.parseKeyword(&name))
    return {};
  if (OptionalParseResult width = parser.parseOptionalInteger(bits);
      (width.has_value() && failed(*width)) || parser.parseGreater())
    return {};
  std::optional<ga144::Port> port = ga144::lookupPort(name);
  if (!port || !ga144::NodeId::fromNumber(node)) {
    parser.emitError(loc, "expected a node and a port, as in <701 up>");
    return {};
  }
  return get(parser.getContext(), node, *port, bits);
}

void HostPortAttr::print(AsmPrinter &printer) const {
  printer << '<' << getNode() << ' ' << ga144::getName(getPort());
  if (getBits())
    printer << ' ' << getBits();
  printer << '>';
}

#include "espalier/Dialect/F18A/F18ADialect.cpp.inc"
#include "espalier/Dialect/F18A/F18AInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/F18A/F18AAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/F18A/F18AOps.cpp.inc"

void F18ADialect::initialize() {
  addInterfaces<VersionedBytecode<1>>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "espalier/Dialect/F18A/F18AAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/F18A/F18AOps.cpp.inc"
      >();
}

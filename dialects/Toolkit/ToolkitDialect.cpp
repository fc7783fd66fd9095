//===- ToolkitDialect.cpp - Syntax and verifiers --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ToolkitProgram.h"

#include "dialects/Versioning.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::toolkit;

/// Parses a keyword that `lookup` knows.
template <typename T>
static std::optional<T> parseName(AsmParser &parser,
                                  std::optional<T> (*lookup)(StringRef),
                                  StringRef expected) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  std::optional<T> found = succeeded(parser.parseOptionalKeyword(&name))
                               ? lookup(name)
                               : std::nullopt;
  if (!found)
    parser.emitError(loc) << "expected " << expected;
  return found;
}

static ParseResult parseOperand(AsmParser &parser, OperandAttr &operand) {
  operand = cast_or_null<OperandAttr>(OperandAttr::parse(parser, {}));
  return success(operand != nullptr);
}

static void printOperand(AsmPrinter &printer, OperandAttr operand) {
  int64_t offset = operand.getOffset();
  if (operand.getKind() != Operand::Kind::Constant)
    printer << char(operand.getKind());
  if (!operand.getSymbol()) {
    printer << offset;
    return;
  }
  printer.printSymbolName(operand.getSymbol());
  if (offset != 0)
    printer << " + " << offset;
}

static ParseResult parseProcessor(OpAsmParser &parser, IntegerAttr &processor) {
  std::optional<uint8_t> number =
      parseName(parser, lookupProcessor, "a processor, such as p0");
  processor = parser.getBuilder().getI32IntegerAttr(number.value_or(0));
  return success(number.has_value());
}

static void printProcessor(OpAsmPrinter &printer, Operation *,
                           IntegerAttr processor) {
  printer << 'p' << processor.getInt();
}

static ParseResult parseCall(OpAsmParser &parser, StringAttr &mnemonic,
                             ArrayAttr &args) {
  StringRef name;
  SmallVector<Attribute> operands;
  if (parser.parseKeyword(&name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return success(operands.emplace_back(OperandAttr::parse(parser, {})) !=
                       nullptr);
      }))
    return failure();
  mnemonic = parser.getBuilder().getStringAttr(name);
  args = parser.getBuilder().getArrayAttr(operands);
  return success();
}

static void printCall(OpAsmPrinter &printer, Operation *, StringAttr mnemonic,
                      ArrayAttr args) {
  printer << mnemonic.getValue() << '(';
  llvm::interleaveComma(
      args.getAsRange<OperandAttr>(), printer,
      [&](OperandAttr operand) { printOperand(printer, operand); });
  printer << ')';
}

#include "espalier/Dialect/Toolkit/ToolkitDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/Toolkit/ToolkitAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Toolkit/ToolkitOps.cpp.inc"

void ToolkitDialect::initialize() {
  addInterfaces<VersionedBytecode<1>>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "espalier/Dialect/Toolkit/ToolkitAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/Toolkit/ToolkitOps.cpp.inc"
      >();
}

Attribute OperandAttr::parse(AsmParser &parser, Type) {
  StringAttr symbol;
  int32_t offset = 0;
  if (succeeded(parser.parseOptionalSymbolName(symbol))) {
    if (succeeded(parser.parseOptionalPlus()) && parser.parseInteger(offset))
      return {};
  } else if (OptionalParseResult number = parser.parseOptionalInteger(offset);
             !number.has_value()) {
    std::optional<Operand> reg =
        parseName(parser, lookupRegister, "a register, a number or a symbol");
    return reg ? get(parser.getContext(), reg->kind, {}, reg->value.offset)
               : Attribute();
  } else if (failed(*number)) {
    return {};
  }
  return get(parser.getContext(), Operand::Kind::Constant, symbol, offset);
}

// The space keeps the text apart from the mnemonic in the generic form.
void OperandAttr::print(AsmPrinter &printer) const {
  printOperand(printer << ' ', *this);
}

Attribute BankAttr::parse(AsmParser &parser, Type) {
  std::optional<Bank> bank = parseName(
      parser, lookupBank, "a side of a processor, such as p0.l or p3.r");
  return bank ? get(parser.getContext(), bank->processor, bank->side)
              : Attribute();
}

void BankAttr::print(AsmPrinter &printer) const {
  printer << ' ' << getName(getValue());
}

Attribute FormatAttr::parse(AsmParser &parser, Type) {
  std::string before, after;
  if (parser.parseLess())
    return {};
  if (succeeded(parser.parseOptionalString(&before)) &&
      succeeded(parser.parseOptionalGreater()))
    return get(parser.getContext(), before, "", "");
  std::optional<Format> number = parseName(
      parser, lookupType, "a type of number: i1 to i64, f64, f32, f16 or bf16");
  (void)parser.parseOptionalString(&after);
  if (!number || parser.parseGreater())
    return {};
  return get(parser.getContext(), before, getTypeName(*number), after);
}

void FormatAttr::print(AsmPrinter &printer) const {
  printer << '<';
  if (getNumber().empty()) {
    printer.printString((getBefore() + getAfter()).str());
  } else {
    if (!getBefore().empty()) {
      printer.printString(getBefore());
      printer << ' ';
    }
    printer << getNumber();
    if (!getAfter().empty())
      (printer << ' ').printString(getAfter());
  }
  printer << '>';
}

LogicalResult HostWordAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   FormatAttr format, BankAttr bank,
                                   OperandAttr address) {
  if (format.getNumber().empty() != !bank || !bank != !address)
    return emitError() << "a number needs a place in memory, and text has none";
  if (address && address.getKind() != Operand::Kind::Constant)
    return emitError() << "the host cannot reach a register";
  return success();
}

LogicalResult ProgramOp::verifyRegions() {
  SmallVector<Location> origins;
  return exportProgram(*this, origins);
}

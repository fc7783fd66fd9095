//===- Assembler.cpp - Reads .tk text -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Assembly.h"
#include "AssemblyLexer.h"
#include "espalier/Target/Toolkit/Field.h"
#include "target/Host/Numbers.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
/// After an error it sees only the end of the text, so that its loops stop.
class Assembler {
public:
  Assembler(ArrayRef<Token> tokens, StringRef file,
            std::vector<TextPosition> &positions)
      : tokens(tokens), file(file), positions(positions) {}

  Expected<Program> run(const Machine &machine);

private:
  using Kind = Token::Kind;

  const Token &peek(unsigned ahead = 0) const {
    return failure || ahead >= tokens.size() ? tokens.back() : tokens[ahead];
  }
  const Token &take() {
    const Token &token = peek();
    tokens = tokens.drop_front(tokens.size() > 1);
    return token;
  }
  /// Whether a token is the mark or word `text`.
  bool sees(StringRef text, unsigned ahead = 0) const {
    const Token &token = peek(ahead);
    return (token.kind == Kind::Mark || token.kind == Kind::Word) &&
           token.text == text;
  }
  bool accept(StringRef text) { return sees(text) && (take(), true); }
  bool seesSymbol() const {
    return peek().kind == Kind::Word || peek().kind == Kind::Name;
  }
  void keep(Error error);
  void fail(const Token &token, const Twine &message) {
    keep(make_error<TextError>(
        TextPosition{file.str(), token.line, token.column}, message));
  }
  void failExpected(const Twine &what);
  void expect(StringRef text) {
    if (!accept(text))
      failExpected("'" + text + "'");
  }
  Origin addOrigin(const Token &token) {
    positions.push_back({file.str(), token.line, token.column});
    return positions.size() - 1;
  }

  unsigned readNumber();
  std::string readString();
  SymbolId readSymbol();
  SymbolId defineSymbol();
  Constant readConstant();
  uint64_t readDataWord();
  Bank readBank();
  Format readFormat();
  HostWord readHostWord();
  void readFailure(Field &field);
  void readOperands(Field &field);
  void readField(Bundle &bundle, unsigned &processor);
  void readCycle();
  void readMachine(const Token &directive);
  void readData();
  void readStatement();

  ArrayRef<Token> tokens;
  StringRef file;
  std::vector<TextPosition> &positions;
  Program program;
  StringMap<SymbolId> symbols;
  DenseMap<SymbolId, Origin> definitions;
  /// The labels of the next cycle.
  std::vector<SymbolId> labels;
  std::optional<Error> failure;
};
} // namespace

void Assembler::keep(Error error) {
  if (failure)
    consumeError(std::move(error));
  else if (error)
    failure.emplace(std::move(error));
}

void Assembler::failExpected(const Twine &what) {
  const Token &token = peek();
  fail(token, "expected " + what +
                  (token.kind >= Kind::Newline ? " before the end of the line"
                                               : ", not '" + token.text + "'"));
}

unsigned Assembler::readNumber() {
  StringRef digits = peek().text;
  unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  int32_t number = 0;
  if (peek().kind != Kind::Number || digits.getAsInteger(radix, number))
    failExpected("a whole number below 2^31");
  take();
  return number;
}

std::string Assembler::readString() {
  if (peek().kind != Kind::String)
    failExpected("a string");
  return take().text;
}

SymbolId Assembler::readSymbol() {
  if (peek().text.empty() ||
      (peek().kind == Kind::Word &&
       (lookupRegister(peek().text) || lookupProcessor(peek().text))))
    failExpected("a symbol");
  const std::string &name = take().text;
  auto [entry, isNew] = symbols.try_emplace(name, program.symbols.size());
  if (isNew)
    program.addSymbol(name);
  return entry->second;
}

SymbolId Assembler::defineSymbol() {
  Origin origin = addOrigin(peek());
  SymbolId symbol = readSymbol();
  if (auto [first, isNew] = definitions.try_emplace(symbol, origin); !isNew)
    keep(make_error<ProgramError>(
        origin, "'" + program.symbols[symbol] + "' is defined twice",
        std::vector<Remark>{{first->second, "this is the first definition"}}));
  return symbol;
}

/// NUMBER, -NUMBER, SYMBOL, SYMBOL + NUMBER or SYMBOL - NUMBER.
Constant Assembler::readConstant() {
  Constant constant;
  if (seesSymbol())
    constant.symbol = readSymbol();
  if (accept("-"))
    constant.offset = -int32_t(readNumber());
  else if (constant.symbol == noSymbol || accept("+"))
    constant.offset = readNumber();
  return constant;
}

uint64_t Assembler::readDataWord() {
  std::string text = accept("-") ? "-" : "";
  const Token &token = peek();
  if (token.kind != Kind::Number && !sees("inf") && !sees("nan"))
    failExpected("a number");
  text += take().text;
  bool isHex = StringRef(token.text).starts_with_insensitive("0x");
  auto parse = [&]() -> Expected<APInt> {
    if (isHex || text.find_first_of(".eEn") == std::string::npos)
      return host::parseInteger(text, 64);
    Expected<APFloat> number = host::parseFloat(text, APFloat::IEEEdouble());
    if (!number)
      return number.takeError();
    return number->bitcastToAPInt();
  };
  Expected<APInt> bits = parse();
  if (bits)
    return bits->getZExtValue();
  fail(token, "'" + text + "' " + toString(bits.takeError()));
  return 0;
}

Bank Assembler::readBank() {
  std::optional<Bank> bank = lookupBank(peek().text);
  if (peek().kind != Kind::Word || !bank)
    failExpected("a bank, such as p0.l or p3.r");
  take();
  return bank.value_or(Bank());
}

/// STRING, or [STRING] TYPE [STRING].
Format Assembler::readFormat() {
  bool hasText = peek().kind == Kind::String;
  std::string before = hasText ? readString() : "";
  if (hasText && peek().kind != Kind::Word)
    return {.kind = Format::Kind::Text, .before = before};
  std::optional<Format> format = lookupType(peek().text);
  if (!format) {
    failExpected("a type of number: i1 to i64, f64, f32, f16 or bf16");
    return {};
  }
  take();
  format->before = before;
  format->after = peek().kind == Kind::String ? readString() : "";
  return *format;
}

/// STRING, or BANK[CONSTANT] FORMAT.
HostWord Assembler::readHostWord() {
  HostWord word{.origin = addOrigin(peek())};
  if (peek().kind == Kind::String) {
    word.format =
        program.getFormat({.kind = Format::Kind::Text, .before = readString()});
    return word;
  }
  word.place.bank = readBank();
  expect("[");
  word.place.address = readConstant();
  expect("]");
  Format format = readFormat();
  if (format.kind == Format::Kind::Text)
    failExpected("a type of number");
  word.format = program.getFormat(format);
  return word;
}

/// STRING [at STRING:LINE:COLUMN] {, HOST-WORD}.
void Assembler::readFailure(Field &field) {
  std::string text = readString();
  TextPosition position = positions[field.origin];
  if (accept("at")) {
    position.file = readString();
    expect(":");
    position.line = readNumber();
    expect(":");
    position.column = readNumber();
  }
  field.failure =
      Failure{{position.file, position.line, position.column, text}};
  while (accept(","))
    field.failure->details.push_back(readHostWord());
}

void Assembler::readOperands(Field &field) {
  bool takesFormat = field.mnemonic == "get" || field.mnemonic == "put";
  if (field.mnemonic == "halt")
    return readFailure(field);
  do {
    std::optional<Operand> reg =
        peek().kind == Kind::Word ? lookupRegister(peek().text) : std::nullopt;
    if (reg) {
      take();
      field.operands.push_back(*reg);
    } else if (takesFormat) {
      field.format = readFormat();
      return;
    } else {
      field.operands.push_back({Operand::Kind::Constant, readConstant()});
    }
  } while (accept(","));
}

/// [pN:] MNEMONIC[.SIDE] OPERANDS. The processor is that of the field before.
void Assembler::readField(Bundle &bundle, unsigned &processor) {
  if (std::optional<uint8_t> named = lookupProcessor(peek().text)) {
    take();
    expect(":");
    processor = *named;
  }
  if (peek().kind != Kind::Word)
    return failExpected("an operation");
  const Token &token = take();
  Field field{.mnemonic = token.text,
              .processor = processor,
              .origin = addOrigin(token)};
  std::optional<Side> side = takeSide(field.mnemonic);
  std::optional<Slot> slot = lookupSlot(field.mnemonic);
  if (!slot)
    return fail(token, "unknown operation '" + token.text + "'");
  if (side.has_value() != (slot == Slot::Transfer || slot == Slot::Address))
    return fail(token,
                side ? formatv("'{0}' belongs to no side", field.mnemonic).str()
                     : formatv("'{0}' needs a side: write '{0}.l' or '{0}.r'",
                               field.mnemonic)
                           .str());
  field.side = side.value_or(Side::Left);
  if (peek().kind != Kind::Newline && !sees("|"))
    readOperands(field);
  if (peek().kind != Kind::Newline && !sees("|"))
    failExpected("',', '|' or the end of the line");
  if (!failure)
    keep(addField(program, bundle, field));
}

void Assembler::readCycle() {
  const Token &first = peek();
  Bundle bundle;
  bundle.labels = std::exchange(labels, {});
  unsigned count = 1, processor = 0;
  if (!accept("nop")) {
    do
      readField(bundle, processor);
    while (accept("|"));
  } else if (peek().kind == Kind::Number) {
    count = readNumber();
  }
  if (count == 0)
    return fail(first, "'nop' lasts at least one cycle");
  if (program.code.size() + count > controlStoreWords)
    return fail(first, formatv("this does not fit in the control store, which "
                               "holds {0} instructions",
                               controlStoreWords));
  program.code.push_back(std::move(bundle));
  program.code.resize(program.code.size() + count - 1);
}

void Assembler::readMachine(const Token &directive) {
  if (!program.code.empty())
    return fail(directive, "'.machine' must come before the first instruction");
  do {
    if (peek().kind != Kind::Word)
      failExpected("a parameter of the machine");
    const Token &name = take();
    expect("=");
    if (Error error = program.machine.set(name.text, readNumber()))
      fail(name, toString(std::move(error)));
  } while (accept(","));
}

/// BANK [SYMBOL] [[SIZE]] [@ ADDRESS] [= WORD {, WORD}].
void Assembler::readData() {
  DataBlock &block = program.data.emplace_back();
  block.origin = addOrigin(peek());
  block.bank = readBank();
  if (seesSymbol())
    block.symbol = defineSymbol();
  std::optional<unsigned> size;
  if (accept("[")) {
    size = readNumber();
    expect("]");
  }
  if (accept("@"))
    block.address = readNumber();
  if (accept("="))
    do
      block.words.push_back(readDataWord());
    while (accept(","));
  block.size = size.value_or(std::max<size_t>(block.words.size(), 1));
}

void Assembler::readStatement() {
  while (seesSymbol() && sees(":", 1) &&
         (peek().kind == Kind::Name || !lookupProcessor(peek().text))) {
    labels.push_back(defineSymbol());
    take();
  }
  const Token &first = peek();
  if (accept(".machine"))
    readMachine(first);
  else if (accept(".data"))
    readData();
  else if (accept(".input"))
    program.inputs.push_back(readHostWord());
  else if (accept(".output"))
    program.outputs.push_back(readHostWord());
  else if (accept(".ends_with_input"))
    program.endsWithInput = true;
  else if (first.kind == Kind::Word && first.text.front() == '.')
    fail(first, "unknown directive '" + first.text + "'");
  else if (first.kind != Kind::Newline)
    readCycle();
  if (peek().kind != Kind::Newline)
    failExpected("the end of the line");
  take();
}

Expected<Program> Assembler::run(const Machine &machine) {
  program.machine = machine;
  while (peek().kind != Kind::End)
    readStatement();
  if (!labels.empty())
    keep(make_error<ProgramError>(definitions.lookup(labels.front()),
                                  "no instruction follows this label"));
  if (failure)
    return std::move(*failure);
  return std::move(program);
}

Expected<Program> toolkit::assemble(StringRef text, StringRef file,
                                    const Machine &machine,
                                    std::vector<TextPosition> &positions) {
  Expected<std::vector<Token>> tokens = tokenize(text, file);
  if (!tokens)
    return tokens.takeError();
  return Assembler(*tokens, file, positions).run(machine);
}

//===- Disassembler.cpp - Writes .tk text ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Assembly.h"
#include "AssemblyLexer.h"
#include "espalier/Target/Toolkit/Field.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <charconv>
#include <cmath>

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
struct Disassembler {
  void printName(StringRef name);
  void printTarget(unsigned address);
  void printDataWord(uint64_t word);
  void printFormat(const Format &format);
  void printHostWord(const HostWord &word);
  void printFailure(const Failure &failure);
  void printField(const Field &field);
  void printFields(ArrayRef<Field> fields, StringRef betweenProcessors);
  void printDirectives();
  void printCode();

  const Image &image;
  raw_ostream &os;
};
} // namespace

void Disassembler::printName(StringRef name) {
  // A letter and digits may be a register or a processor.
  if (isWord(name) && (name.size() == 1 || !all_of(name.drop_front(), isDigit)))
    os << name;
  else
    printString(name, os << '@');
}

void Disassembler::printTarget(unsigned address) {
  ArrayRef<SymbolId> labels = image.code[address].labels;
  if (labels.empty())
    os << ".L" << address;
  else
    printName(image.symbols[labels.front()]);
}

/// Words have no type, so this picks the spelling that is likely to be meant.
void Disassembler::printDataWord(uint64_t word) {
  auto number = bit_cast<double>(word);
  if (isInt<48>(word)) {
    os << int64_t(word);
  } else if (!std::isfinite(number)) {
    os << format_hex(word, 18);
  } else {
    std::array<char, 32> buffer;
    StringRef digits(buffer.data(),
                     std::to_chars(buffer.begin(), buffer.end(), number).ptr -
                         buffer.data());
    os << digits << (digits.find_first_of(".e") == StringRef::npos ? ".0" : "");
  }
}

void Disassembler::printFormat(const Format &format) {
  if (format.kind == Format::Kind::Text)
    return printString(format.before + format.after, os);
  if (!format.before.empty()) {
    printString(format.before, os);
    os << ' ';
  }
  os << getTypeName(format);
  if (!format.after.empty())
    printString(format.after, os << ' ');
}

void Disassembler::printHostWord(const HostWord &word) {
  const Format &format = image.formats[word.format];
  if (format.kind != Format::Kind::Text) {
    os << getName(word.place.bank) << '[' << word.place.address.offset << "] ";
  }
  printFormat(format);
}

void Disassembler::printFailure(const Failure &failure) {
  const host::Message &message = failure.message;
  printString(message.text, os);
  printString(message.file, os << " at ");
  os << ':' << message.line << ':' << message.column;
  for (const HostWord &word : failure.details) {
    os << ", ";
    printHostWord(word);
  }
}

void Disassembler::printField(const Field &field) {
  Slot slot = *lookupSlot(field.mnemonic);
  os << field.mnemonic;
  if (slot == Slot::Transfer || slot == Slot::Address)
    os << '.' << getName(field.side).front();
  ListSeparator comma(",");
  for (auto [kind, value] : field.operands) {
    os << comma << ' ';
    if (slot == Slot::Control)
      printTarget(value.offset);
    else if (kind == Operand::Kind::Constant)
      os << value.offset;
    else
      os << char(kind) << value.offset;
  }
  if (field.format || field.failure)
    os << comma << ' ';
  if (field.format)
    printFormat(*field.format);
  if (field.failure)
    printFailure(*field.failure);
}

void Disassembler::printFields(ArrayRef<Field> fields,
                               StringRef betweenProcessors) {
  std::optional<unsigned> processor;
  for (const Field &field : fields) {
    bool isShared = lookupSlot(field.mnemonic) == Slot::Control &&
                    !field.mnemonic.starts_with("branch");
    bool isNew = image.machine.processors > 1 && !isShared &&
                 processor != field.processor;
    if (&field != fields.begin())
      os << (isNew ? betweenProcessors : " | ");
    if (isNew)
      os << 'p' << field.processor << ": ";
    processor = field.processor;
    printField(field);
  }
  if (fields.empty())
    os << "nop";
}

void Disassembler::printDirectives() {
  os << ".machine ";
  for (auto [index, parameter] : enumerate(Machine::getParameters()))
    os << (index == 0  ? ""
           : index % 4 ? ", "
                       : ",\n  ")
       << parameter.name << '=' << image.machine.*parameter.field;
  os << (image.endsWithInput ? "\n.ends_with_input\n" : "\n");
  for (const DataBlock &block : image.data) {
    os << ".data " << getName(block.bank) << " [" << block.size << "] @ "
       << *block.address;
    for (auto [index, word] : enumerate(block.words)) {
      os << (index == 0 ? " = " : index % 4 ? ", " : ",\n  ");
      printDataWord(word);
    }
    os << '\n';
  }
  for (auto [directive, words] : {std::pair(".input ", &image.inputs),
                                  std::pair(".output ", &image.outputs)})
    for (const HostWord &word : *words) {
      os << directive;
      printHostWord(word);
      os << '\n';
    }
}

void Disassembler::printCode() {
  BitVector isTarget(image.code.size());
  for (const Bundle &bundle : image.code)
    if (Control::Kind kind = bundle.control.kind;
        kind >= Control::Kind::Jump && kind <= Control::Kind::Call)
      isTarget.set(bundle.control.target.offset);
  for (auto [address, bundle] : enumerate(image.code)) {
    for (SymbolId label : bundle.labels) {
      printName(image.symbols[label]);
      os << ":\n";
    }
    if (bundle.labels.empty() && isTarget[address]) {
      printTarget(address);
      os << ":\n";
    }
    os << "  ";
    printFields(getFields(image, bundle), "\n    | ");
    os << '\n';
  }
}

void toolkit::disassemble(const Image &image, raw_ostream &os) {
  Disassembler disassembler{image, os};
  disassembler.printDirectives();
  os << '\n';
  disassembler.printCode();
}

void toolkit::disassemble(const Image &image, unsigned address,
                          raw_ostream &os) {
  Disassembler{image, os}.printFields(getFields(image, image.code[address]),
                                      " | ");
}

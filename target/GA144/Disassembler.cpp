//===- Disassembler.cpp - Writes an image as assembly text ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An image does not say which words are code. Those that control can reach from
// the start address are written as opcodes, and all others as numbers.
//
//===----------------------------------------------------------------------===//

#include "Assembly.h"
#include "AssemblyLexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bitset>

using namespace espalier;
using namespace espalier::ga144;
using llvm::formatv;

namespace {

/// A word read as code.
struct Instructions {
  Instructions(Word word, Word address);

  /// Whether the opcodes and the target, as text, give the same word again.
  bool isCanonical() const;

  Word word;
  /// Those that can run.
  llvm::SmallVector<Opcode, numSlots> opcodes;
  /// P after the last of them, unless it branches.
  Word next;
  /// Bit 9 is set only if the word itself sets it.
  std::optional<Word> target;
};

class NodeDisassembler {
public:
  explicit NodeDisassembler(const NodeImage &node) : node(node) {
    findCode(node.p);
  }

  void print(llvm::raw_ostream &os) const;
  void printBlock(llvm::raw_ostream &os) const;
  ListedWord list(Word address) const;

private:
  void findCode(Word p);
  std::string formatAddress(Word address) const;
  std::string formatCode(const Instructions &code) const;

  const NodeImage &node;
  std::bitset<ramWords> isCode, hasLabel;
};

} // namespace

Instructions::Instructions(Word word, Word address)
    : word(word), next(address + 1) {
  for (unsigned slot = 0; slot < numSlots; ++slot) {
    Opcode opcode = opcodes.emplace_back(decodeSlot(word, slot));
    next += advancesP(opcode);
    if (isBranch(opcode))
      target = getBranchTarget(word, slot, next);
    if (endsWord(opcode))
      return;
  }
}

bool Instructions::isCanonical() const {
  // Only in slot 0 does a branch leave bits unused.
  constexpr Word unusedBits = 0x1C00;
  if (target)
    return opcodes.size() > 1 || !(word & unusedBits);
  for (unsigned slot = opcodes.size(); slot < numSlots; ++slot)
    if (decodeSlot(word, slot) != Opcode::Nop)
      return false;
  return true;
}

void NodeDisassembler::findCode(Word p) {
  Word address = p % ramWords;
  if (p & (romBit | ioBit) || address >= node.ram.size() || isCode[address])
    return;
  isCode.set(address);
  Instructions code(node.ram[address], address);
  if (code.target) {
    findCode(*code.target);
    if (*code.target < std::min<size_t>(node.ram.size(), ramWords))
      hasLabel.set(*code.target);
  }
  Opcode last = code.opcodes.back();
  if (last != Opcode::Jump && last != Opcode::Return)
    findCode(code.next);
}

static std::string formatNumber(Word word) {
  if (word <= programCounterMask)
    return std::to_string(word);
  return formatv("{0:x}", word);
}

std::string NodeDisassembler::formatAddress(Word address) const {
  if (address < ramWords && hasLabel[address])
    return formatv("w{0}", address);
  llvm::StringRef name = getAddressName(address);
  if (!name.empty())
    return name.str();
  return address < ramWords ? formatNumber(address) : formatv("{0:x}", address);
}

std::string NodeDisassembler::formatCode(const Instructions &code) const {
  std::string text = llvm::join(
      llvm::map_range(code.opcodes, [](Opcode op) { return getName(op); }),
      " ");
  if (code.target)
    text += " " + formatAddress(*code.target);
  return text;
}

ListedWord NodeDisassembler::list(Word address) const {
  Word word = node.ram[address];
  if (address < ramWords && isCode[address])
    return {formatCode(Instructions(word, address)), true};
  return {getPorts(word) && word <= addressMask
              ? getAddressName(word).str()
              : std::to_string(toSigned(word))};
}

std::vector<ListedWord> ga144::disassembleWords(const NodeImage &node) {
  NodeDisassembler disassembler(node);
  std::vector<ListedWord> words(node.ram.size());
  for (auto [address, word] : llvm::enumerate(words))
    word = disassembler.list(address);
  return words;
}

void NodeDisassembler::print(llvm::raw_ostream &os) const {
  for (auto [directive, value] :
       {std::pair("/p", node.p ? std::optional(node.p) : std::nullopt),
        std::pair("/a", node.a), std::pair("/b", node.b)})
    if (value)
      os << directive << ' ' << formatAddress(*value) << '\n';
  if (node.io)
    os << "/io " << formatNumber(*node.io) << '\n';

  for (auto [address, word] : llvm::enumerate(node.ram)) {
    if (hasLabel[address])
      os << ": " << formatAddress(address) << '\n';
    Instructions code(word, address);
    bool asCode = isCode[address] && code.isCanonical();
    os << formatv("  {0,-24} \\ {1}",
                  asCode ? formatCode(code) : formatNumber(word), address);
    if (isCode[address] && !asCode)
      os << ": " << formatCode(code);
    else if (!asCode && getPorts(word) && word <= addressMask)
      os << ": " << getAddressName(word);
    else if (!asCode && (word & signBit))
      os << ": " << toSigned(word);
    os << '\n';
  }
}

/// What arrayForth calls an opcode that takes an address when compiling.
static llvm::StringRef getBranchWord(Opcode opcode) {
  switch (opcode) {
  case Opcode::Jump:
    return "end";
  case Opcode::If:
    return "until";
  case Opcode::MinusIf:
    return "-until";
  default:
    return getName(opcode);
  }
}

void NodeDisassembler::printBlock(llvm::raw_ostream &os) const {
  os << formatv("( -) # {0} ( id {1} mem {2}) 0 org | cr\n",
                node.id.getNumber(), node.id.getIndex(), node.ram.size());
  for (auto [address, word] : llvm::enumerate(node.ram)) {
    if (hasLabel[address])
      os << ": " << formatAddress(address) << ' ';
    Instructions code(word, address);
    if (!isCode[address] || !code.isCanonical()) {
      os << word << " , | cr\n";
      continue;
    }
    for (Opcode opcode : code.opcodes) {
      if (isBranch(opcode) || opcode == Opcode::MicroNext)
        os << "[ " << (isBranch(opcode) ? *code.target : address) << " ] ";
      os << getBranchWord(opcode) << ' ';
    }
    os << ".. | cr\n";
  }
}

void ga144::writeArrayForth(const Image &image, llvm::raw_ostream &os) {
  constexpr unsigned loadBlock = 790, bootBlock = 792, firstNodeBlock = 800;
  auto getBlock = [](NodeId id) { return firstNodeBlock + 2 * id.getIndex(); };
  os << "{block " << loadBlock << "}\nhost target | cr\n";
  for (const NodeImage &node : image.nodes)
    os << formatv("{0} node {1} load\n", node.id.getNumber(),
                  getBlock(node.id));

  os << "\n{block " << bootBlock << "}\n: /node dup +node /ram ; | cr\n";
  for (const NodeImage &node : image.nodes) {
    os << node.id.getNumber() << " /node " << node.p << " /p";
    for (auto [directive, value] :
         {std::pair("/a", node.a), std::pair("/b", node.b),
          std::pair("/io", node.io)})
      if (value)
        os << ' ' << *value << ' ' << directive;
    os << '\n';
  }
  for (const NodeImage &node : image.nodes) {
    os << "\n{block " << getBlock(node.id) << "}\n";
    NodeDisassembler(node).printBlock(os);
  }
}

void ga144::disassemble(const Image &image, llvm::raw_ostream &os) {
  llvm::ListSeparator separator("\n");
  for (const NodeImage &node : image.nodes) {
    os << separator << "node " << node.id.getNumber() << " asm\n";
    for (auto [role, end] : {std::pair("input", image.host.input),
                             std::pair("output", image.host.output)})
      if (end && end->node == node.id)
        os << formatv("\\ {0} {1} {2}{3}\n", pragmaMarker, role,
                      getName(end->port),
                      end->bits ? " " + std::to_string(end->bits) : "");
    if (image.host.done == node.id)
      os << "\\ " << pragmaMarker << " done\n";
    NodeDisassembler(node).print(os);
  }
}

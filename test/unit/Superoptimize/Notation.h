//===- Notation.h - F18A items as words in a string -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// One word is one item: an opcode, a number or port, `name:` for a label,
// `&name` for its address, `,5` for data and `if>name` for a branch. Unlike
// assembly, this can say any list of items, and says nothing else.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TEST_UNIT_SUPEROPTIMIZE_NOTATION_H
#define ESPALIER_TEST_UNIT_SUPEROPTIMIZE_NOTATION_H

#include "passes/Superoptimize/Context.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace espalier::superopt {

inline ga144::Operand parseOperand(llvm::StringRef word,
                                   ga144::NodeProgram &node) {
  if (int64_t number = 0; !word.getAsInteger(0, number))
    return ga144::Operand::constant(number);
  if (std::optional<Word> address = ga144::lookupAddress(word))
    return ga144::Operand::constant(*address);
  word.consume_front("&");
  auto label = llvm::find_if(node.labels, [&](const ga144::Label &label) {
    return label.name == word;
  });
  return ga144::Operand::address(label != node.labels.end()
                                     ? label - node.labels.begin()
                                     : node.addLabel(word.str()));
}

/// Node 701, with B at the host's port. It starts at `main`, if that is there.
inline ga144::NodeProgram parseNode(llvm::StringRef text) {
  using ga144::Item;
  ga144::NodeProgram node;
  node.id = {7, 1};
  node.b = parseOperand("up", node);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  for (llvm::StringRef word : words) {
    auto [name, target] = word.split('>');
    std::optional<Opcode> opcode = ga144::lookupOpcode(name);
    if (opcode && !target.empty())
      node.items.push_back(Item::branch(*opcode, parseOperand(target, node)));
    else if (opcode)
      node.items.push_back(Item::instruction(*opcode));
    else if (word.consume_back(":"))
      node.items.push_back(Item::label(parseOperand(word, node).label));
    else if (word.consume_front(","))
      node.items.push_back(Item::data(parseOperand(word, node)));
    else
      node.items.push_back(Item::literal(parseOperand(word, node)));
  }
  if (text.contains("main:"))
    node.entry = parseOperand("main", node);
  return node;
}

/// A loop is written as its count, `push`, its body and `unext>` its length.
inline Code parseCode(llvm::StringRef text) {
  Code code;
  for (const ga144::Item &item : parseNode(text).items)
    code.push_back({item.opcode, item.operand});
  return code;
}

inline std::string printCode(CodeRef code) {
  return llvm::join(
      llvm::map_range(code,
                      [](Instruction instruction) {
                        return instruction.isLiteral()
                                   ? std::to_string(ga144::toSigned(
                                         instruction.literal.offset))
                                   : ga144::getName(instruction.opcode).str();
                      }),
      " ");
}

/// A window after which the top `results` cells of the data stack are live.
inline Window parseWindow(llvm::StringRef text, unsigned results) {
  Window window = {parseCode(text)};
  std::fill_n(window.live.bits.begin(), results, ga144::wordMask);
  return window;
}

} // namespace espalier::superopt

#endif // ESPALIER_TEST_UNIT_SUPEROPTIMIZE_NOTATION_H

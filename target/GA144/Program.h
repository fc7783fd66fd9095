//===- Program.h - F18A code before it is packed into words -----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_PROGRAM_H
#define ESPALIER_TARGET_GA144_PROGRAM_H

#include "espalier/Target/GA144/ISA.h"
#include "espalier/Target/Host/Errors.h"

#include <vector>

namespace espalier::ga144 {

/// An index into the labels of a node.
using LabelId = uint32_t;
constexpr LabelId noLabel = ~0U;

/// A constant, or the address of a label plus a constant, modulo 2^18. Ports
/// and ROM entries are constants: `Operand::constant(warmAddress)`.
struct Operand {
  LabelId label = noLabel;
  Word offset = 0;

  static Operand constant(int64_t value) { return {noLabel, toWord(value)}; }
  static Operand address(LabelId label, int64_t offset = 0) {
    return {label, toWord(offset)};
  }
  bool isConstant() const { return label == noLabel; }

  friend bool operator==(Operand, Operand) = default;
};

/// One element of a node's code.
struct Item {
  enum class Kind : uint8_t {
    /// Starts a word and defines `operand.label` as its address.
    Label,
    /// An opcode. Branches and `unext` have their target in `operand`.
    Instruction,
    /// `@p`, and `operand` in the word that it fetches.
    Literal,
    /// A word of its own that holds `operand`.
    Data,
    /// Starts a word.
    Align,
    /// Skips forward to the address `operand`, a constant.
    Org,
  };

  Kind kind = Kind::Instruction;
  Opcode opcode = Opcode::Nop;
  /// The packer normally puts a nop before an add that needs one, chooses
  /// between `next` and `unext` for a loop that ends in either, jumps to a
  /// label that changes the arithmetic mode, and pads the word before data.
  /// This turns all that off. It marks hand-written code, on whose layout other
  /// nodes may depend, so passes leave a node that has it alone.
  bool verbatim = false;
  Operand operand = {};
  Origin origin = noOrigin;

  static Item label(LabelId label, Origin origin = noOrigin) {
    return {Kind::Label, Opcode::Nop, false, Operand::address(label), origin};
  }
  static Item instruction(Opcode opcode, Origin origin = noOrigin) {
    return {Kind::Instruction, opcode, false, {}, origin};
  }
  static Item branch(Opcode opcode, Operand target, Origin origin = noOrigin) {
    return {Kind::Instruction, opcode, false, target, origin};
  }
  static Item literal(Operand value, Origin origin = noOrigin) {
    return {Kind::Literal, Opcode::FetchP, false, value, origin};
  }
  static Item data(Operand value, Origin origin = noOrigin) {
    return {Kind::Data, Opcode::Nop, false, value, origin};
  }
  static Item align(Origin origin = noOrigin) {
    return {Kind::Align, Opcode::Nop, false, {}, origin};
  }
  static Item org(Word address, Origin origin = noOrigin) {
    return {Kind::Org, Opcode::Nop, false, Operand::constant(address), origin};
  }

  bool is(Opcode other) const {
    return kind == Kind::Instruction && opcode == other;
  }
  Item asVerbatim(bool value = true) const {
    return {kind, opcode, value, operand, origin};
  }
};

struct Label {
  std::string name;
  /// The code from here to the next label runs with extended arithmetic, and
  /// the address of the label includes `extendedBit`.
  bool extended = false;
};

/// The code and data of one node, laid out from address 0 in item order.
struct NodeProgram {
  NodeId id;
  std::vector<Label> labels;
  std::vector<Item> items;
  /// The first values of P, A, B and io. A is otherwise undefined, and B is
  /// `ioAddress`.
  Operand entry;
  std::optional<Operand> a;
  std::optional<Operand> b;
  std::optional<Operand> io;
  Origin origin = noOrigin;

  /// Declares a label, which exactly one item must then define.
  LabelId addLabel(std::string name, bool extended = false) {
    labels.push_back({std::move(name), extended});
    return labels.size() - 1;
  }
};

/// The code of a whole chip.
struct Program {
  std::vector<NodeProgram> nodes;
  HostInterface host;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_PROGRAM_H

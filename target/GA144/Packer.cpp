//===- Packer.cpp - Encodes laid-out code ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Packer.h"

#include "Layout.h"
#include "espalier/Target/Host/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

constexpr Word allNops =
    encodeSlots({Opcode::Nop, Opcode::Nop, Opcode::Nop, Opcode::Nop});

/// What `org` skips over is filled with `call warm`, as ga-tools encodes it.
constexpr Word callWarm = 0x134A9;

/// Replaces the opcode in `slot`. A branch leaves zeros in the rest of the
/// word, as ga-tools does.
static Word setSlot(Word word, unsigned slot, Opcode opcode, Word target) {
  Slots slots;
  for (unsigned i = 0; i < numSlots; ++i)
    slots[i] = i == slot ? opcode : decodeSlot(word, i);
  word = encodeSlots(slots);
  if (!isBranch(opcode))
    return word;
  unsigned bitsBelow = wordBits - 5 * (slot + 1);
  return setField(word >> bitsBelow << bitsBelow, slot, target);
}

Word PackedNode::evaluate(Operand operand) const {
  Word base = operand.isConstant() ? 0 : labelAddresses[operand.label];
  return toWord(base + operand.offset);
}

unsigned ga144::getPackedSize(const NodeProgram &node) {
  return Layout(node).getSize();
}

std::vector<Placement> ga144::getPlacements(const NodeProgram &node) {
  Layout layout(node);
  return {layout.getPositions().begin(), layout.getPositions().end()};
}

/// Checks what the layout could not honour.
static Error verifyItem(const Item &item, const Layout::Position &position,
                        const Layout &layout, const NodeProgram &node) {
  auto fail = [&](const llvm::Twine &message) {
    return llvm::make_error<ProgramError>(item.origin, message);
  };
  Operand operand = item.operand;
  if (!operand.isConstant() && !layout.getAddress(operand.label))
    return fail("label '" + node.labels[operand.label].name +
                "' is not defined");
  if (item.kind == Item::Kind::Org && position.address > operand.offset)
    return fail(formatv("cannot go back to address {0}: the code before takes "
                        "{1} words",
                        operand.offset, position.address));
  if (position.opcode == Opcode::MicroNext && !operand.isConstant() &&
      layout.getAddress(operand.label) != position.address)
    return fail("the body of an 'unext' loop must share one word with it; use "
                "'next' for a longer loop");
  if (isBranch(position.opcode) && operand.isConstant() &&
      operand.offset > programCounterMask)
    return fail(formatv("the branch target {0} is not a 10-bit address",
                        toSigned(operand.offset)));
  return Error::success();
}

static void encodeItem(const Item &item, const Layout::Position &position,
                       PackedNode &packed) {
  Word value = packed.evaluate(item.operand);
  auto setWord = [&](unsigned address, Word word) {
    packed.words[address] = word;
    packed.origins[address].fill(item.origin);
  };
  switch (item.kind) {
  case Item::Kind::Label:
    if (position.extraWord)
      setWord(*position.extraWord, setSlot(0, 0, Opcode::Jump, value));
    return;
  case Item::Kind::Data:
    return setWord(position.address, value);
  case Item::Kind::Align:
    return;
  case Item::Kind::Org:
    for (unsigned address = position.address; address < value; ++address)
      setWord(address, callWarm);
    return;
  case Item::Kind::Literal:
  case Item::Kind::Instruction:
    if (position.extraWord)
      setWord(*position.extraWord, value);
    Word &word = packed.words[position.address];
    word = setSlot(word, position.slot, position.opcode, value);
    // Nops go with the item before them in their word, else with the first.
    for (auto [slot, origin] :
         llvm::enumerate(packed.origins[position.address]))
      if (slot >= position.slot || origin == noOrigin)
        origin = item.origin;
    return;
  }
}

Expected<PackedNode> ga144::packNode(const NodeProgram &node) {
  Layout layout(node);
  PackedNode packed;
  packed.words.assign(layout.getSize(), allNops);
  packed.origins.assign(layout.getSize(),
                        {noOrigin, noOrigin, noOrigin, noOrigin});
  for (auto [id, label] : llvm::enumerate(node.labels))
    packed.labelAddresses.push_back(layout.getAddress(id).value_or(0) |
                                    (label.extended ? extendedBit : 0));
  for (auto [item, position] : llvm::zip(node.items, layout.getPositions())) {
    if (Error error = verifyItem(item, position, layout, node))
      return error;
    encodeItem(item, position, packed);
  }
  return packed;
}

static Error reportOverflow(const NodeProgram &node, const PackedNode &packed) {
  return llvm::make_error<ProgramError>(
      node.origin,
      formatv("node {0} needs {1} words, but a node holds {2}", node.id.str(),
              packed.words.size(), ramWords),
      std::vector<Remark>{{packed.origins[ramWords].front(),
                           "this is the first word that does not fit"}});
}

Expected<PackedProgram> ga144::pack(const Program &program) {
  PackedProgram result;
  result.image.host = program.host;
  for (const NodeProgram &node : program.nodes) {
    Expected<PackedNode> packed = packNode(node);
    if (!packed)
      return packed.takeError();
    if (packed->words.size() > ramWords)
      return reportOverflow(node, *packed);

    NodeImage &image = result.image.nodes.emplace_back();
    image.id = node.id;
    image.p = packed->evaluate(node.entry) & programCounterMask;
    if (node.a)
      image.a = packed->evaluate(*node.a);
    if (node.b)
      image.b = packed->evaluate(*node.b) & addressMask;
    if (node.io)
      image.io = packed->evaluate(*node.io);
    image.ram.assign(packed->words.begin(), packed->words.end());
    result.sourceMap.words[node.id.getIndex()].assign(packed->origins.begin(),
                                                      packed->origins.end());
  }
  return result;
}

//===- AsmForm.cpp - Assembly text with one word on a line ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "NodeAssembler.h"
#include "Packer.h"

#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;

namespace {

class AsmAssembler final : public NodeAssembler {
public:
  using NodeAssembler::NodeAssembler;

private:
  void assembleStatement(const Token &token) override;
  void finish() override;
  void emit(Item item) override;

  bool lineGoesOn() const { return peek() && !peek()->startsLine; }
  void assembleWord(const Token &first);
  void assembleBranch(const Token &token, Opcode opcode, unsigned slot, Word p);

  /// The address of the next line.
  Word address = 0;

  struct Branch {
    size_t item;
    unsigned slot;
    const Token *target;
  };
  std::vector<Branch> branches;
};

} // namespace

void AsmAssembler::emit(Item item) {
  if (item.kind == Item::Kind::Org)
    address = item.operand.offset;
  NodeAssembler::emit(item);
}

void AsmAssembler::assembleStatement(const Token &token) {
  if (lookupOpcode(token.text)) {
    assembleWord(token);
    ++address;
  } else if (!assembleDirective(token)) {
    if (lineGoesOn())
      fail(token, "'" + token.text + "' is not an opcode");
    emit(Item::data(getOperand(token), token.origin));
    ++address;
  }
  if (lineGoesOn())
    fail(*peek(), "expected the end of the line, which is one word or one "
                  "directive, before '" +
                      peek()->text + "'");
}

void AsmAssembler::assembleWord(const Token &first) {
  Word p = address + 1;
  const Token *token = &first;
  for (unsigned slot = 0;; ++slot, token = &take(*token)) {
    std::optional<Opcode> opcode = lookupOpcode(token->text);
    if (!opcode)
      return fail(*token, "'" + token->text + "' is not an opcode");
    if (!fitsSlot(*opcode, slot))
      return fail(*token, "slot 3 cannot hold '" + token->text +
                              "', only ; unext @p !p +* + dup and .");
    if (isBranch(*opcode))
      return assembleBranch(*token, *opcode, slot, p);
    emit(Item::instruction(*opcode, token->origin).asVerbatim());
    p += advancesP(*opcode);
    if (slot == lastSlot)
      return;
    if (endsWord(*opcode)) {
      while (slot++ < lastSlot && lineGoesOn() && peek()->text == ".")
        take(*token);
      return;
    }
    if (!lineGoesOn())
      return emit(Item::align(token->origin));
  }
}

void AsmAssembler::assembleBranch(const Token &token, Opcode opcode,
                                  unsigned slot, Word p) {
  if (!lineGoesOn())
    return fail(token, "expected a target after '" + token.text + "'");
  const Token &name = take(token);
  Operand target = getOperand(name);
  // A number that fits is the address field itself.
  if (target.isConstant() && target.offset <= getFieldMask(slot))
    target.offset =
        getBranchTarget(target.offset, slot, p | (extended ? extendedBit : 0));
  branches.push_back({node.items.size(), slot, &name});
  emit(Item::branch(opcode, target, token.origin).asVerbatim());
}

void AsmAssembler::finish() {
  // The packer moves a branch that does not reach, and a line must stay a word.
  std::vector<Placement> placements = getPlacements(node);
  for (auto [item, slot, target] : branches)
    if (placements[item].slot != slot)
      fail(*target, llvm::formatv("a branch in slot {0} cannot reach '{1}'; "
                                  "give it a line of its own",
                                  slot, target->text));
}

llvm::Expected<NodeProgram> ga144::assembleAsm(NodeId id,
                                               llvm::ArrayRef<Token> tokens,
                                               const AddressBook &addresses) {
  return AsmAssembler(id, tokens, addresses).assemble();
}

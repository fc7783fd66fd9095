//===- AforthForm.cpp - Assembly text whose slots the assembler fills -----===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Hand-written code counts on its layout, for timing and for words that it
// sends to a neighbour. So this form puts a nop wherever ga-tools does, which
// is in more places than the packer would.
//
//===----------------------------------------------------------------------===//

#include "NodeAssembler.h"
#include "Packer.h"

#include "llvm/ADT/StringSwitch.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::StringRef;

namespace {

class AforthAssembler final : public NodeAssembler {
public:
  using NodeAssembler::NodeAssembler;

private:
  /// A word of the language, with the opcode that it is about.
  struct Keyword {
    void (AforthAssembler::*assemble)(const Token &, Opcode) = nullptr;
    Opcode opcode = Opcode::Nop;
  };
  static Keyword lookupKeyword(StringRef name);

  void assembleStatement(const Token &token) override;
  void finish() override;
  bool isKeyword(StringRef name) const override {
    return lookupKeyword(name).assemble;
  }
  void emit(Item item) override;

  void assembleOpcode(const Token &token, Opcode opcode);
  void assembleBareOpcode(const Token &token, Opcode opcode);
  void assembleLiteral(const Token &token, Word value);
  void assembleCall(const Token &token);
  void assembleBranch(const Token &token, Opcode opcode);
  void assembleIf(const Token &token, Opcode opcode);
  void assembleWhile(const Token &token, Opcode opcode);
  void assembleThen(const Token &token, Opcode);
  void assembleBegin(const Token &token, Opcode);
  void assembleFor(const Token &token, Opcode opcode);
  void assembleTick(const Token &token, Opcode);
  void assembleLoopEnd(const Token &token, Opcode opcode);
  void assembleAlign(const Token &token, Opcode);
  void assembleData(const Token &token, Opcode);
  void assembleQuote(const Token &token, Opcode);
  void assembleWire(const Token &token, Opcode);
  void setOption(const Token &token, Opcode opcode);

  /// A control structure that is not yet closed.
  struct Structure {
    Operand label;
    bool isLoop;
    const Token *token;
  };
  std::vector<Structure> open;

  /// Where ga-tools would be in the word, and whether it would trust the adder.
  unsigned slot = 0;
  bool settled = false;
  bool insertsNops = true;
  bool shortensZero = true;
};

} // namespace

AforthAssembler::Keyword AforthAssembler::lookupKeyword(StringRef name) {
  using Self = AforthAssembler;
  return llvm::StringSwitch<Keyword>(name)
      .Case("if", {&Self::assembleIf, Opcode::If})
      .Case("-if", {&Self::assembleIf, Opcode::MinusIf})
      .Case("while", {&Self::assembleWhile, Opcode::If})
      .Case("-while", {&Self::assembleWhile, Opcode::MinusIf})
      .Case("then", {&Self::assembleThen})
      .Cases({"begin", "here"}, {&Self::assembleBegin})
      .Case("for", {&Self::assembleFor, Opcode::Push})
      .Case("'", {&Self::assembleTick})
      .Case("until", {&Self::assembleLoopEnd, Opcode::If})
      .Case("-until", {&Self::assembleLoopEnd, Opcode::MinusIf})
      .Case("end", {&Self::assembleLoopEnd, Opcode::Jump})
      .Case("next", {&Self::assembleLoopEnd, Opcode::Next})
      .Case("unext", {&Self::assembleLoopEnd, Opcode::MicroNext})
      .Case("if:", {&Self::assembleBranch, Opcode::If})
      .Case("-if:", {&Self::assembleBranch, Opcode::MinusIf})
      .Case("next:", {&Self::assembleBranch, Opcode::Next})
      .Case("+,", {&Self::assembleBareOpcode, Opcode::Add})
      .Case("+*,", {&Self::assembleBareOpcode, Opcode::MultiplyStep})
      .Case("unext,", {&Self::assembleBareOpcode, Opcode::MicroNext})
      .Case("..", {&Self::assembleAlign})
      .Case(",", {&Self::assembleData})
      .Case("{", {&Self::assembleQuote})
      .Case("wire", {&Self::assembleWire})
      .Cases({"enable_0_opt", "disable_0_opt"}, {&Self::setOption})
      .Cases({"enable_plus_opt", "disable_plus_opt"},
             {&Self::setOption, Opcode::Add})
      .Default({});
}

void AforthAssembler::emit(Item item) {
  NodeAssembler::emit(item);
  if (item.kind == Item::Kind::Data)
    return;
  if (item.kind != Item::Kind::Instruction &&
      item.kind != Item::Kind::Literal) {
    settled |= std::exchange(slot, 0) != 0;
    return;
  }
  if (!fitsSlot(item.opcode, slot)) {
    slot = 0;
    settled = true;
  }
  // ga-tools overlooks the branch that closes a loop.
  bool closesLoop = isBranch(item.opcode) && !open.empty() &&
                    open.back().isLoop && open.back().label == item.operand;
  if (!closesLoop)
    settled = settlesAdder(item.opcode) && item.opcode != Opcode::Jump;
  slot = endsWord(item.opcode) ? 0 : (slot + 1) % numSlots;
}

void AforthAssembler::assembleStatement(const Token &token) {
  if (Keyword keyword = lookupKeyword(token.text); keyword.assemble)
    (this->*keyword.assemble)(token, keyword.opcode);
  else if (std::optional<Opcode> opcode = lookupOpcode(token.text))
    assembleOpcode(token, *opcode);
  else if (std::optional<Word> value = getConstant(token))
    assembleLiteral(token, *value);
  else if (!assembleDirective(token))
    assembleCall(token);
}

void AforthAssembler::finish() {
  for (const Structure &structure : open)
    if (!structure.isLoop)
      fail(*structure.token, "'" + structure.token->text + "' has no 'then'");
}

//===----------------------------------------------------------------------===//
// Instructions and data
//===----------------------------------------------------------------------===//

void AforthAssembler::assembleOpcode(const Token &token, Opcode opcode) {
  if (isBranch(opcode))
    return fail(token, "'" + token.text +
                           "' belongs to the asm form; here 'name' calls and "
                           "'name ;' jumps");
  if (insertsNops && !settled && needsSettledAdder(opcode, 0))
    emit(Item::instruction(Opcode::Nop, token.origin));
  emit(Item::instruction(opcode, token.origin).asVerbatim(!insertsNops));
}

void AforthAssembler::assembleBareOpcode(const Token &token, Opcode opcode) {
  emit(Item::instruction(opcode, token.origin).asVerbatim());
}

void AforthAssembler::assembleLiteral(const Token &token, Word value) {
  if (value != 0 || !shortensZero || inBootCode)
    return emit(Item::literal(Operand::constant(value), token.origin));
  for (Opcode opcode : {Opcode::Dup, Opcode::Dup, Opcode::Xor})
    assembleOpcode(token, opcode);
}

void AforthAssembler::assembleCall(const Token &token) {
  Operand target = getOperand(token);
  bool isTailCall = peek() && peek()->text == ";";
  if (isTailCall)
    take(token);
  emit(Item::branch(isTailCall ? Opcode::Jump : Opcode::Call, target,
                    token.origin));
}

void AforthAssembler::assembleAlign(const Token &token, Opcode) {
  emit(Item::align(token.origin));
}

void AforthAssembler::assembleData(const Token &token, Opcode) {
  emit(Item::data(getOperand(take(token)), token.origin).asVerbatim(slot != 0));
}

/// `{ ... }`: the code goes to a node of its own, whose one word is a literal.
void AforthAssembler::assembleQuote(const Token &token, Opcode) {
  std::vector<Item> outerItems = std::exchange(node.items, {});
  unsigned outerSlot = std::exchange(slot, 0);
  bool outerSettled = std::exchange(settled, false);
  for (const Token *inner = &take(token); inner->text != "}";
       inner = &take(token)) {
    if (!peek() || inner->text == "{" || inner->text == ":")
      return fail(token, "'{' has no matching '}'");
    assembleStatement(*inner);
  }
  NodeProgram quoted;
  quoted.labels = node.labels;
  quoted.items = std::exchange(node.items, std::move(outerItems));
  slot = outerSlot;
  settled = outerSettled;

  for (Item &item : quoted.items)
    if (isBranch(item.opcode) && !item.operand.isConstant())
      item.operand =
          getAddress(token, node.id, node.labels[item.operand.label].name);
  llvm::Expected<PackedNode> packed = packNode(quoted);
  if (!packed)
    return fail(token, toString(packed.takeError()));
  if (packed->words.size() != 1)
    return fail(token, "the code between '{' and '}' must be exactly one word");
  emit(Item::literal(Operand::constant(packed->words[0]), token.origin));
}

//===----------------------------------------------------------------------===//
// Control structures
//===----------------------------------------------------------------------===//

void AforthAssembler::assembleBranch(const Token &token, Opcode opcode) {
  emit(
      Item::branch(opcode, getOperand(take(token)), token.origin).asVerbatim());
}

void AforthAssembler::assembleIf(const Token &token, Opcode opcode) {
  open.push_back({Operand::address(addHiddenLabel("then")), false, &token});
  emit(Item::branch(opcode, open.back().label, token.origin));
}

void AforthAssembler::assembleWhile(const Token &token, Opcode opcode) {
  if (open.empty())
    return fail(token, "'" + token.text + "' has no 'begin' or 'for'");
  assembleIf(token, opcode);
  std::swap(open.back(), open[open.size() - 2]);
}

void AforthAssembler::assembleThen(const Token &token, Opcode) {
  if (open.empty() || open.back().isLoop)
    return fail(token, "'then' has no 'if' or 'while' to close");
  defineLabel(open.back().label.label, token);
  open.pop_back();
}

void AforthAssembler::assembleBegin(const Token &token, Opcode) {
  LabelId head = addHiddenLabel("loop");
  defineLabel(head, token);
  open.push_back({Operand::address(head), true, &token});
}

void AforthAssembler::assembleFor(const Token &token, Opcode opcode) {
  assembleOpcode(token, opcode);
  assembleBegin(token, opcode);
}

void AforthAssembler::assembleTick(const Token &token, Opcode) {
  open.push_back({getOperand(take(token)), true, &token});
}

void AforthAssembler::assembleLoopEnd(const Token &token, Opcode opcode) {
  if (open.empty() || !open.back().isLoop)
    return fail(token, "'" + token.text + "' has no 'begin' or 'for' to close");
  emit(Item::branch(opcode, open.back().label, token.origin).asVerbatim());
  open.pop_back();
}

//===----------------------------------------------------------------------===//
// Settings
//===----------------------------------------------------------------------===//

void AforthAssembler::assembleWire(const Token &token, Opcode) {
  for (std::optional<Operand> *address : {&node.a, &node.b}) {
    const Token &port = take(token);
    *address = getOperand(port);
    if (!getPorts((*address)->offset))
      return fail(port, "'wire' needs two ports, as in 'wire west east'");
  }
  assembleBegin(token, Opcode::Nop);
  assembleLiteral(token, wordMask);
  assembleFor(token, Opcode::Push);
  assembleOpcode(token, Opcode::Fetch);
  assembleOpcode(token, Opcode::StoreB);
  assembleLoopEnd(token, Opcode::MicroNext);
  assembleLoopEnd(token, Opcode::Call);
}

void AforthAssembler::setOption(const Token &token, Opcode opcode) {
  (opcode == Opcode::Add ? insertsNops : shortensZero) =
      token.text.starts_with("enable");
}

llvm::Expected<NodeProgram>
ga144::assembleAforth(NodeId id, llvm::ArrayRef<Token> tokens,
                      const AddressBook &addresses) {
  return AforthAssembler(id, tokens, addresses).assemble();
}

//===- NodeAssembler.cpp - What both forms of assembly text share ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "NodeAssembler.h"

#include "AssemblyNames.h"

#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::StringRef;

void NodeAssembler::fail(const Token &token, const llvm::Twine &message) {
  if (!error)
    error = Remark{token.origin, message.str()};
}

const Token *NodeAssembler::peek() const {
  return error || tokens.empty() ? nullptr : &tokens.front();
}

const Token &NodeAssembler::take(const Token &previous) {
  if (peek())
    return tokens.consume_front();
  fail(previous, "the node's code ends too soon after '" + previous.text + "'");
  // All tokens outlive the assembler.
  return previous; // NOLINT(bugprone-return-const-ref-from-parameter)
}

std::optional<Word> NodeAssembler::getConstant(const Token &token) {
  std::optional<int64_t> number = parseNumber(token.text);
  if (!number)
    return lookupConstant(token.text, node.id);
  if (!fitsWord(*number))
    fail(token, token.text + " does not fit 18 bits");
  return toWord(*number);
}

std::optional<std::pair<NodeId, StringRef>>
ga144::splitForeignName(StringRef text) {
  auto [name, suffix] = text.rsplit('@');
  if (auto id = NodeId::fromNumber(parseNumber(suffix).value_or(-1)))
    return std::pair(*id, name);
  auto [prefix, rest] = text.split('.');
  if (auto id = NodeId::fromNumber(parseNumber(prefix).value_or(-1)))
    return std::pair(*id, rest);
  return std::nullopt;
}

Operand NodeAssembler::getAddress(const Token &token, NodeId id,
                                  StringRef name) {
  if (auto it = addresses.find({id, name.str()}); it != addresses.end())
    return Operand::constant(it->second);
  if (std::optional<Word> address = lookupPredefinedLabel(name, id))
    return Operand::constant(*address);
  fail(token, "'" + name + "' is not defined in node " + id.str());
  return {};
}

Operand NodeAssembler::getOperand(const Token &token) {
  if (std::optional<Word> value = getConstant(token))
    return Operand::constant(*value);
  if (auto it = labels.find(token.text); it != labels.end())
    return Operand::address(it->second);
  auto [id, name] = splitForeignName(token.text)
                        .value_or(std::pair(node.id, StringRef(token.text)));
  return getAddress(token, id, name);
}

LabelId NodeAssembler::addHiddenLabel(StringRef kind) {
  // Tokens are in lower case, so none can be mistaken for this.
  return node.addLabel(kind.upper() + std::to_string(node.labels.size()));
}

void NodeAssembler::defineLabel(LabelId label, const Token &token) {
  node.labels[label].extended = extended;
  emit(Item::label(label, token.origin).asVerbatim());
}

void NodeAssembler::declareLabels() {
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].text != ":")
      continue;
    const Token &token = tokens[i + 1];
    const std::string &name = token.text;
    if (lookupOpcode(name) || getConstant(token) || isKeyword(name) ||
        name == "boot" || name == "org")
      fail(token, "'" + name + "' has a meaning already and cannot be a label");
    if (!labels.try_emplace(name, node.addLabel(name)).second)
      fail(token, "'" + name + "' is defined twice in node " + node.id.str());
  }
}

void NodeAssembler::assembleOrg(const Token &token) {
  const Token &argument = take(token);
  int64_t address = parseNumber(argument.text).value_or(-1);
  if (address < 0 || address > ramWords)
    return fail(argument, llvm::formatv("'org' needs an address from 0 to {0}",
                                        ramWords));
  emit(Item::org(address, token.origin));
}

/// An image has no place for code that runs while loading, but it has one for
/// the usual effect of that code.
void NodeAssembler::endBootCode() {
  if (!std::exchange(inBootCode, false))
    return;
  std::vector<Item> items = std::exchange(node.items, {});
  // `@p` takes the words after its own in turn.
  auto data = llvm::make_filter_range(
      items, [](const Item &item) { return item.kind == Item::Kind::Data; });
  auto nextData = data.begin();
  auto refuse = [&](const Item &item) {
    fail({"", item.origin}, "boot code can only set A and B, as in 'east a!'; "
                            "put other code at the start of 'main'");
  };
  std::vector<Item> stack;
  for (const Item &item : items) {
    if (item.kind == Item::Kind::Literal) {
      stack.push_back(item);
    } else if (item.is(Opcode::FetchP) && nextData != data.end()) {
      stack.push_back(*nextData++);
    } else if ((item.is(Opcode::SetA) || item.is(Opcode::SetB)) &&
               !stack.empty()) {
      (item.is(Opcode::SetA) ? node.a : node.b) = stack.back().operand;
      stack.pop_back();
    } else if (item.opcode != Opcode::Nop || item.kind == Item::Kind::Label) {
      return refuse(item);
    }
  }
  if (!stack.empty() || nextData != data.end())
    return refuse(stack.empty() ? *nextData : stack.back());
  emit(Item::org(0));
}

bool NodeAssembler::assembleDirective(const Token &token) {
  const std::string &text = token.text;
  if (text == ":" || text == "org")
    endBootCode();
  if (text == "boot") {
    if (!node.items.empty())
      fail(token, "'boot' must come first in its node");
    inBootCode = true;
  } else if (text == ":") {
    const Token &name = take(token);
    if (!error)
      defineLabel(labels.at(name.text), name);
  } else if (text == "org") {
    assembleOrg(token);
  } else if (text == "+cy" || text == "-cy") {
    extended = text == "+cy";
    defineLabel(addHiddenLabel("mode"), token);
  } else if (text == "/p") {
    node.entry = getOperand(take(token));
    if (node.entry.offset > programCounterMask)
      fail(token, "the start address does not fit 10 bits");
  } else if (text == "/a") {
    node.a = getOperand(take(token));
  } else if (text == "/b") {
    node.b = getOperand(take(token));
  } else if (text == "/io") {
    node.io = getOperand(take(token));
  } else {
    return false;
  }
  return true;
}

llvm::Expected<NodeProgram> NodeAssembler::assemble() {
  declareLabels();
  while (peek())
    assembleStatement(tokens.consume_front());
  endBootCode();
  if (!error)
    finish();
  if (error)
    return llvm::make_error<ProgramError>(error->origin, error->message);
  if (auto main = labels.find("main"); main != labels.end())
    node.entry = Operand::address(main->second);
  return std::move(node);
}

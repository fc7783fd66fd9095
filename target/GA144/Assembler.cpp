//===- Assembler.cpp - Assembles a whole chip -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Assembly.h"
#include "NodeAssembler.h"
#include "Packer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace espalier;
using namespace espalier::ga144;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

/// The address of another node's label decides how far a branch reaches, and so
/// the addresses here. Nodes are assembled again until nothing moves.
constexpr unsigned maxRounds = 16;

namespace {

/// The text from one `node` to the next.
struct Section {
  const Token *header = nullptr;
  std::vector<NodeId> nodes;
  bool isAsm = false;
  std::vector<Token> tokens;
};

class ChipAssembler {
public:
  explicit ChipAssembler(ArrayRef<Token> tokens) : tokens(tokens) {}

  Expected<Program> assemble();

private:
  Error readSections();
  Error readHeader(const Token &token);
  Error readPragma(const Token &token);
  Error assembleNode(const Section &section, NodeId id,
                     const AddressBook &previous);
  void releaseLabels();
  StringRef takeText() {
    return tokens.empty() ? StringRef() : tokens.consume_front().text;
  }

  ArrayRef<Token> tokens;
  std::vector<Section> sections;
  /// Each with its pragma.
  std::vector<std::pair<const Token *, HostInterface>> hostPorts;
  AddressBook addresses;
  Program program;
};

} // namespace

/// Reads `404`, or a range along a row or a column. Empty if it is neither.
static std::vector<NodeId> parseNodeRange(StringRef text) {
  auto [from, to] = text.split('-');
  auto first = NodeId::fromNumber(parseNumber(from).value_or(-1));
  auto last =
      from == text ? first : NodeId::fromNumber(parseNumber(to).value_or(-1));
  if (!first || !last ||
      (first->row != last->row && first->column != last->column))
    return {};
  auto [low, high] = std::minmax(*first, *last);
  std::vector<NodeId> nodes;
  for (int row = low.row; row <= high.row; ++row)
    for (int column = low.column; column <= high.column; ++column)
      nodes.push_back({row, column});
  return nodes;
}

Error ChipAssembler::readHeader(const Token &token) {
  Section &section = sections.emplace_back();
  section.header = &token;
  for (StringRef range : llvm::split(takeText(), ',')) {
    std::vector<NodeId> nodes = parseNodeRange(range);
    if (nodes.empty())
      return token.fail("expected a node from 000 to 717, or a range along a "
                        "row or a column, but found '" +
                        range + "'");
    for (NodeId id : nodes) {
      for (const Section &other : sections)
        if (llvm::is_contained(other.nodes, id))
          return token.fail("node " + id.str() + " has code already");
      section.nodes.push_back(id);
    }
  }
  section.isAsm = !tokens.empty() && tokens.front().text == "asm";
  if (section.isAsm)
    takeText();
  return Error::success();
}

Error ChipAssembler::readPragma(const Token &token) {
  ArrayRef<NodeId> nodes = sections.back().nodes;
  HostInterface &host = program.host;
  StringRef role = takeText();
  bool repeated = nodes.size() > 1;
  if (role == "done") {
    repeated |= std::exchange(host.done, nodes.front()).has_value();
  } else {
    std::optional<Port> port = lookupPort(takeText());
    if (!port || (role != "input" && role != "output"))
      return token.fail(
          "expected 'input PORT', 'output PORT' or 'done' after '" +
          pragmaMarker + "', with 'up' or 'left' as the port");
    HostInterface added;
    auto end = role == "input" ? &HostInterface::input : &HostInterface::output;
    added.*end = HostPort{nodes.front(), *port};
    if (!tokens.empty() && !tokens.front().startsLine &&
        tokens.front().text != pragmaMarker &&
        takeText().getAsInteger(10, (added.*end)->bits))
      return token.fail("expected a width in bits, or nothing, after the port");
    hostPorts.emplace_back(&token, added);
    repeated |= std::exchange(host.*end, added.*end).has_value();
  }
  if (repeated)
    return token.fail("there can be only one " + role + " node");
  return Error::success();
}

Error ChipAssembler::readSections() {
  if (!tokens.empty() && tokens.front().text == "chip") {
    takeText();
    takeText();
  }
  while (!tokens.empty()) {
    const Token &token = tokens.consume_front();
    if (token.text == "chip")
      return token.fail("a program is for one chip, so 'chip' can only be its "
                        "first word");
    if (token.text != "node" && sections.empty())
      return token.fail("expected 'node' and its number before any code");
    if (token.text != "node" && token.text != pragmaMarker)
      sections.back().tokens.push_back(token);
    else if (Error error =
                 token.text == "node" ? readHeader(token) : readPragma(token))
      return error;
  }
  if (sections.empty())
    return Token().fail("the text has no 'node'");
  return Error::success();
}

Error ChipAssembler::assembleNode(const Section &section, NodeId id,
                                  const AddressBook &previous) {
  Expected<NodeProgram> node = (section.isAsm ? assembleAsm : assembleAforth)(
      id, section.tokens, previous);
  if (!node)
    return node.takeError();
  node->origin = section.header->origin;
  Expected<PackedNode> packed = packNode(*node);
  if (!packed)
    return packed.takeError();
  for (auto [label, address] : llvm::zip(node->labels, packed->labelAddresses))
    if (auto it = addresses.find({id, label.name}); it != addresses.end())
      it->second = address;
  program.nodes.push_back(std::move(*node));
  return Error::success();
}

/// Labels are verbatim only where that matters: in a node whose words are laid
/// out by hand, whose addresses have become numbers, or which has both modes.
void ChipAssembler::releaseLabels() {
  std::set<NodeId> fixed;
  for (const Section &section : sections) {
    for (const Token &token : section.tokens) {
      if (section.isAsm || token.text == "{")
        fixed.insert(section.nodes.begin(), section.nodes.end());
      if (auto foreign = splitForeignName(token.text))
        fixed.insert(foreign->first);
    }
  }
  for (NodeProgram &node : program.nodes)
    if (!fixed.contains(node.id) &&
        llvm::none_of(node.labels, std::mem_fn(&Label::extended)))
      for (Item &item : node.items)
        item.verbatim &= item.kind != Item::Kind::Label;
}

Expected<Program> ChipAssembler::assemble() {
  if (Error error = readSections())
    return error;
  std::vector<NodeId> nodes;
  for (const Section &section : sections)
    llvm::append_range(nodes, section.nodes);
  for (auto &[pragma, port] : hostPorts)
    if (Error error = verifyHostInterface(port, nodes))
      return pragma->fail(toString(std::move(error)));
  for (const Section &section : sections)
    for (auto [colon, name] : llvm::zip(
             section.tokens,
             ArrayRef(section.tokens).drop_front(!section.tokens.empty())))
      if (colon.text == ":")
        for (NodeId id : section.nodes)
          addresses[{id, name.text}] = 0;

  for (unsigned round = 0; round < maxRounds; ++round) {
    AddressBook previous = addresses;
    program.nodes.clear();
    for (const Section &section : sections)
      for (NodeId id : section.nodes)
        if (Error error = assembleNode(section, id, previous))
          return error;
    if (addresses == previous) {
      releaseLabels();
      return std::move(program);
    }
  }
  return Token().fail("the addresses of labels that nodes use in each other do "
                      "not settle; put '..' before those uses");
}

Expected<AssembledProgram> ga144::assemble(llvm::SourceMgr &sources) {
  std::vector<TextPosition> positions;
  Expected<std::vector<Token>> tokens = tokenize(sources, positions);
  if (!tokens)
    return locateInText(tokens.takeError(), positions);
  Expected<Program> program = ChipAssembler(*tokens).assemble();
  if (!program)
    return locateInText(program.takeError(), positions);
  return AssembledProgram{std::move(*program), std::move(positions)};
}

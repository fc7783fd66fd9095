//===- Library.cpp - Assembling, linking and running words ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "Emulator.h"
#include "NodeAssembler.h"
#include "Packer.h"
#include "StackEffects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

/// A node that has the host's port and no pins.
static constexpr NodeId testNode = {7, 2};

static Expected<NodeProgram>
assembleWords(llvm::SourceMgr &sources, std::vector<TextPosition> &positions) {
  Expected<std::vector<Token>> tokens = tokenize(sources, positions);
  if (!tokens)
    return tokens.takeError();
  for (const Token &token : *tokens)
    if (llvm::is_contained({"node", "chip", "boot", "org", "/p", "/a", "/b",
                            "/io", "north", "east", "south", "west", "coord",
                            pragmaMarker.data()},
                           token.text))
      return token.fail("words for compiled code can land anywhere in any "
                        "node, so they cannot use '" +
                        token.text + "'");
  return assembleAforth(testNode, *tokens, {});
}

Expected<Library> Library::assemble(llvm::SourceMgr &sources) {
  Library library;
  Expected<NodeProgram> code = assembleWords(sources, library.positions);
  if (!code)
    return locateInText(code.takeError(), library.positions);
  library.code = std::move(*code);
  return library;
}

std::optional<LabelId> Library::findLabel(StringRef word) const {
  auto found =
      llvm::find_if(code.labels, [name = word.lower()](const Label &label) {
        return label.name == name;
      });
  return found == code.labels.end()
             ? std::nullopt
             : std::optional(found - code.labels.begin());
}

Expected<StackUse> Library::check(StringRef word, unsigned numArguments,
                                  unsigned numResults) const {
  // A caller's loops and calls need the rest.
  constexpr int maxReturnCells = 3;
  std::optional<LabelId> label = findLabel(word);
  if (!label)
    return llvm::make_error<ProgramError>(
        noOrigin, "the assembly has no word '" + word + "'");
  Expected<StackEffect> effect = findStackEffect(code, *label);
  if (!effect)
    return effect.takeError();
  auto fail = [&](const llvm::Twine &what) {
    return llvm::make_error<ProgramError>(
        noOrigin, "'" + word + "' " + what,
        std::vector<Remark>{{effect->origin, "it is defined here"}});
  };
  if (effect->returnPeak > maxReturnCells)
    return fail(
        llvm::formatv("needs {0} cells of the return stack, but can have {1}",
                      effect->returnPeak, maxReturnCells));
  if (!effect->isExact)
    return StackUse{dataStackDepth, unsigned(effect->returnPeak)};
  int given = int(numArguments);
  if (-effect->lowest > given || given + effect->growth != int(numResults)) {
    int taken = std::max(given, -effect->lowest);
    return fail(llvm::formatv("takes {0} and leaves {1} on the stack, but is "
                              "declared to take {2} and leave {3}",
                              taken, taken + effect->growth, numArguments,
                              numResults));
  }
  return StackUse{std::min<unsigned>(given + effect->dataPeak, dataStackDepth),
                  unsigned(effect->returnPeak)};
}

static bool isCodeItem(const Item &item) {
  return item.kind == Item::Kind::Instruction ||
         item.kind == Item::Kind::Literal;
}

/// Marks the items from a label on that control or a pointer can get to, and
/// those of the labels that they name.
static std::vector<bool> findNeeded(const NodeProgram &code,
                                    llvm::SmallVector<LabelId> labels) {
  std::vector<size_t> starts = findLabelItems(code);
  std::vector<bool> isNeeded(code.items.size());
  while (!labels.empty()) {
    // Code ends at a label after a jump, and a table where code begins.
    bool hasCode = false, hasData = false, fallsOn = true;
    for (size_t index = starts[labels.pop_back_val()];
         index < code.items.size() && !isNeeded[index]; ++index) {
      const Item &item = code.items[index];
      if (item.kind == Item::Kind::Label
              ? !fallsOn
              : isCodeItem(item) && hasData && !hasCode)
        break;
      hasCode |= isCodeItem(item);
      hasData |= item.kind == Item::Kind::Data;
      if (isCodeItem(item))
        fallsOn = !item.is(Opcode::Jump) && !item.is(Opcode::Return);
      // A label at the end of a table may yet begin code that is needed.
      if (item.kind == Item::Kind::Label && !hasCode)
        continue;
      isNeeded[index] = true;
      if (item.kind != Item::Kind::Label && !item.operand.isConstant())
        labels.push_back(item.operand.label);
    }
  }
  return isNeeded;
}

Expected<LinkedWords> Library::link(ArrayRef<StringRef> words,
                                    Word base) const {
  auto labels = llvm::map_to_vector(
      words, [&](StringRef word) { return *findLabel(word); });
  NodeProgram node = code;
  node.items.assign(base, Item::data(Operand()));
  for (auto [item, isNeeded] :
       llvm::zip_equal(code.items, findNeeded(code, llvm::to_vector(labels))))
    if (isNeeded || item.kind == Item::Kind::Label)
      node.items.push_back(item);
  Expected<PackedNode> packed = packNode(node);
  if (!packed)
    return packed.takeError();
  return LinkedWords{{packed->words.begin() + base, packed->words.end()},
                     {packed->origins.begin() + base, packed->origins.end()},
                     llvm::map_to_vector(labels, [&](LabelId label) {
                       return packed->labelAddresses[label];
                     })};
}

Expected<llvm::SmallVector<Word>> ga144::call(const LinkedWords &words,
                                              ArrayRef<Word> arguments,
                                              unsigned numResults,
                                              uint64_t maxSteps) {
  // The node executes from the host's port, so the call takes no RAM.
  auto encode = [](Opcode opcode) {
    return encodeSlots({opcode, Opcode::Nop, Opcode::Nop, Opcode::Nop});
  };
  llvm::SmallVector<Word> stream;
  for (Word argument : arguments)
    stream.append({encode(Opcode::FetchP), argument});
  stream.push_back(setField(encode(Opcode::Call), 0, words.entries.front()));
  stream.append(numResults, encode(Opcode::StoreP));

  HostPort port{testNode, Port::Up};
  Image image{{{testNode, getAddress(port.port), {}, {}, {}, words.ram}},
              {port, port, {}}};
  SourceMap sourceMap;
  sourceMap.words[testNode.getIndex()] = words.origins;
  ArrayRef<Word> unread = stream;
  llvm::SmallVector<Word> results;
  RunOptions options;
  options.read = [&] {
    return unread.empty() ? std::nullopt
                          : std::optional(unread.consume_front());
  };
  options.write = [&](Word word) { results.insert(results.begin(), word); };
  options.maxSteps = maxSteps;
  options.sourceMap = &sourceMap;
  if (Error error = emulate(image, options).takeError())
    return error;
  if (results.size() != numResults)
    return llvm::make_error<ProgramError>(
        noOrigin, "the word uses a port, which only compiled code may do");
  return results;
}

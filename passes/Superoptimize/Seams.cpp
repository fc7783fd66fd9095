//===- Seams.cpp - Changes to what blocks pass to each other --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Seams.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;

namespace {

class JunctionFinder {
public:
  explicit JunctionFinder(const Editor &editor)
      : editor(editor), items(editor.getNode().items), classes(items.size()),
        isFixed(items.size()) {}

  llvm::SmallVector<Junction, 0> run();

private:
  unsigned skipLabels(unsigned index) const;
  unsigned getEntry(ga144::Operand target) const;
  void addEdges(unsigned index);

  const Editor &editor;
  llvm::ArrayRef<Item> items;
  llvm::SmallVector<Junction::Edge> edges;
  /// The entries that one branch chooses between are in one class.
  llvm::IntEqClasses classes;
  /// The entries that something other than an edge also reaches.
  llvm::BitVector isFixed;
};

} // namespace

unsigned JunctionFinder::skipLabels(unsigned index) const {
  while (!isCode(items[index]))
    ++index;
  return index;
}

unsigned JunctionFinder::getEntry(ga144::Operand target) const {
  if (target.isConstant())
    return skipLabels(0);
  auto isTarget = [&](const Item &item) {
    return item.kind == Item::Kind::Label && item.operand == target;
  };
  return skipLabels(llvm::find_if(items, isTarget) - items.begin());
}

void JunctionFinder::addEdges(unsigned index) {
  auto [kind, opcode, verbatim, operand, origin] = items[index];
  // The only constant target is `warm`, where nothing matters.
  bool hasTarget = ga144::isControl(opcode) && !operand.isConstant();
  if (opcode == Opcode::Jump || opcode == Opcode::Return) {
    if (hasTarget)
      edges.push_back({index, getEntry(operand), {}});
    return;
  }
  if (opcode == Opcode::Call) {
    if (!hasTarget)
      return;
    isFixed.set(getEntry(operand));
  } else if (ga144::isControl(opcode)) {
    unsigned next = skipLabels(index + 1);
    edges.push_back({index, next, {passBranch(opcode, false)}});
    if (hasTarget) {
      edges.push_back({index, getEntry(operand), {passBranch(opcode, true)}});
      classes.join(next, edges.back().entry);
    }
    return;
  }
  // After a call that never returns, there need not be any more code.
  if (index + 1 < items.size() && !isCode(items[index + 1]) &&
      editor.getNote(index + 1).frequency > 0)
    edges.push_back({index + 1, skipLabels(index + 1), {}});
}

llvm::SmallVector<Junction, 0> JunctionFinder::run() {
  isFixed.set(getEntry(editor.getNode().entry));
  for (unsigned index = 0; index < items.size(); ++index)
    if (isCode(items[index]) && editor.getNote(index).frequency > 0)
      addEdges(index);
  classes.compress();

  llvm::SmallVector<Junction, 0> junctions(classes.getNumClasses());
  for (const Junction::Edge &edge : edges) {
    Junction &junction = junctions[classes[edge.entry]];
    junction.edges.push_back(edge);
    junction.frequency =
        std::max(junction.frequency, editor.getNote(edge.entry).frequency);
  }
  for (unsigned entry : isFixed.set_bits())
    junctions[classes[entry]] = {};
  llvm::erase_if(junctions,
                 [](const Junction &other) { return other.edges.empty(); });
  llvm::stable_sort(junctions, [](const Junction &x, const Junction &y) {
    return x.frequency > y.frequency;
  });
  return junctions;
}

llvm::SmallVector<Junction, 0> superopt::findJunctions(const Editor &editor) {
  return JunctionFinder(editor).run();
}

namespace {

/// What the busiest blocks after a junction use.
struct Uses {
  Uses(const Editor &editor, const Junction &junction);

  llvm::SmallSetVector<Word, 8> constants;
  /// The constants that are addresses, of RAM and of anything.
  llvm::SmallSetVector<Word, 8> variables;
  llvm::SmallSetVector<Word, 8> addresses;
  /// Whether there is nothing but shifts and steps of a product.
  bool isOneRun = true;
};

} // namespace

Uses::Uses(const Editor &editor, const Junction &junction) {
  const Context &context = editor.getContext();
  for (const Junction::Edge &edge : junction.edges) {
    if (editor.getNote(edge.entry).frequency < junction.frequency / 2)
      continue;
    for (unsigned index = edge.entry; context[index].pieceLength > 0;
         index += context[index].pieceLength) {
      auto [opcode, literal] =
          context.getInstruction(editor.getNode().items[index]);
      isOneRun &= isShift(opcode) || opcode == Opcode::MultiplyStep;
      if (opcode == Opcode::FetchP && literal.isConstant() &&
          context[index].pieceLength == 1)
        constants.insert(literal.offset);
      KnownBits address = context[index].known[getAddressRegister(opcode)].bits;
      if (!isAccess(opcode) || !address.isConstant())
        continue;
      addresses.insert(address.ones);
      if (address.ones < ga144::ramWords)
        variables.insert(address.ones);
    }
  }
}

/// The same, done to what lies beneath T.
static Seam beneathTop(Seam seam) {
  for (Code *code : {&seam.before, &seam.after}) {
    code->insert(code->begin(), {Opcode::Push});
    code->push_back({Opcode::Pop});
  }
  return seam;
}

llvm::SmallVector<Seam, 0> superopt::proposeSeams(const Editor &editor,
                                                  const Junction &junction,
                                                  bool thorough) {
  using enum Opcode;
  Uses uses(editor, junction);
  llvm::SmallVector<Seam, 0> seams;
  if (uses.isOneRun)
    return seams;
  auto addStackSeam = [&](const Seam &seam) {
    seams.push_back(seam);
    if (thorough)
      seams.push_back(beneathTop(seam));
  };
  for (Word word : uses.variables) {
    Instruction address = Instruction::number(word);
    auto keepingA = [&](Opcode access) -> Code {
      return {{GetA}, {Push}, address, {SetA}, {access}, {Pop}, {SetA}};
    };
    addStackSeam({keepingA(Fetch), keepingA(Store)});
    seams.push_back({{address, {SetA}, {Fetch}, {SetA}},
                     {{GetA}, address, {SetA}, {Store}}});
  }
  for (Word word : uses.constants) {
    Instruction constant = Instruction::number(word);
    seams.push_back({{constant, {SetA}}, {}});
    if (uses.addresses.contains(word))
      seams.push_back({{constant, {SetB}}, {}});
    if (thorough)
      seams.push_back({{constant}, {{Drop}}});
  }
  if (thorough)
    for (auto [before, after] : {std::pair(SetA, GetA),
                                 {GetA, SetA},
                                 {Not, Not},
                                 {Over, Over},
                                 {Dup, Drop},
                                 {Drop, Dup},
                                 {Over, Drop},
                                 {GetA, Drop}})
      addStackSeam({{{before}}, {{after}}});
  return seams;
}

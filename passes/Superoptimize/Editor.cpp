//===- Editor.cpp - A node that changes only by proof ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Editor.h"
#include "Seams.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;

/// What the analysis of one item, and the proof for one edge, count as.
constexpr unsigned analysisWork = 15;
constexpr unsigned edgeWork = 1000;

void Editor::Draft::measure() {
  placements = ga144::getPlacements(node);
  cost = {ga144::getPackedSize(node)};
  double previous = 0;
  for (auto [item, placement, note] :
       llvm::zip_equal(node.items, placements, notes)) {
    // The padding before a label runs only when control falls into the label.
    double padded =
        isCode(item) ? note.frequency : std::min(previous, note.frequency);
    cost.ticks += padded * placement.nopsBefore * ga144::getTicks(Opcode::Nop);
    if (!isCode(item))
      continue;
    cost.ticks += note.frequency * ga144::getTicks(placement.opcode);
    cost.slots += getSlots(item.opcode);
    previous = note.frequency;
  }
}

llvm::Expected<Editor> Editor::create(const ga144::NodeProgram &node,
                                      const Premises &premises) {
  llvm::Expected<Context> context = Context::analyze(node, premises);
  if (!context)
    return context.takeError();
  Draft draft = {node, {}};
  for (unsigned index = 0; index < node.items.size(); ++index)
    draft.notes.push_back({(*context)[index].frequency});
  draft.measure();
  return Editor(std::move(draft), std::move(*context));
}

Code Editor::getCode(unsigned begin, unsigned end) const {
  return context.getCode(
      llvm::ArrayRef(current.node.items).slice(begin, end - begin));
}

Window Editor::getWindow(unsigned begin, unsigned end, Goal goal) const {
  llvm::ArrayRef<Item> items = current.node.items;
  Window window = {getCode(begin, end), context[begin].known, context[end].live,
                   context.getPremises().ports, context[begin].extended};
  window.nopsAfter = CostModel(goal).getNopsAfter(items.drop_front(end));
  if (begin > 0 && isCode(items[begin - 1])) {
    ga144::Placement previous = current.placements[begin - 1];
    unsigned slot = ga144::endsWord(previous.opcode) ? 0 : previous.slot + 1;
    window.start = {uint8_t(slot % ga144::numSlots),
                    ga144::settlesAdder(previous.opcode)};
  }
  return window;
}

/// Takes the item that had the same instruction, the nearest to `near`, which
/// keeps its origin and the name in its literal.
Item Editor::makeItem(Instruction instruction, llvm::ArrayRef<Item> nearby,
                      unsigned near) const {
  for (unsigned distance = 0; distance < nearby.size(); ++distance)
    for (unsigned index : {near + distance, near - distance})
      if (index < nearby.size() && isCode(nearby[index]) &&
          context.getInstruction(nearby[index]) == instruction)
        return nearby[index];
  Origin origin = nearby[near].origin;
  return instruction.isLiteral()
             ? Item::literal(instruction.literal, origin)
             : Item::instruction(instruction.opcode, origin);
}

/// `draft` has not yet been changed before `end`.
void Editor::splice(Draft &draft, unsigned begin, unsigned end, CodeRef code,
                    Note note) const {
  auto nearby = llvm::ArrayRef(current.node.items)
                    .slice(begin, std::max(end - begin, 1U));
  llvm::SmallVector<ga144::LabelId> freeLabels;
  for (const Item &item : nearby.take_front(end - begin))
    if (item.kind == Item::Kind::Label)
      freeLabels.insert(freeLabels.begin(), item.operand.label);

  llvm::SmallVector<Item> items;
  for (auto [index, instruction] : llvm::enumerate(code))
    items.push_back(
        makeItem(instruction, nearby, index * nearby.size() / code.size()));
  llvm::SmallVector<Note> notes(items.size(), note);
  unsigned next = 0;
  for (Piece piece : splitIntoPieces(code)) {
    next += piece.code.size();
    if (!piece.isLoop())
      continue;
    ga144::LabelId label =
        freeLabels.empty()
            ? draft.node.addLabel("loop", context[begin].extended)
            : freeLabels.pop_back_val();
    unsigned head = next - 1 - piece.getBody().size();
    Origin origin = items[next - 1].origin;
    items[next - 1] =
        Item::branch(Opcode::Next, ga144::Operand::address(label), origin);
    items.insert(items.begin() + head, Item::label(label, origin));
    notes.push_back(note);
    ++next;
    for (unsigned index = head; index < next; ++index)
      notes[index].frequency *= piece.getPasses();
  }

  auto replace = [&](auto &all, const auto &part) {
    all.insert(all.erase(all.begin() + begin, all.begin() + end), part.begin(),
               part.end());
  };
  replace(draft.node.items, items);
  replace(draft.notes, notes);
}

Editor::Draft Editor::draft(unsigned begin, unsigned end, CodeRef code) const {
  Draft draft = {current.node, current.notes};
  splice(draft, begin, end, code, {getNote(begin).frequency, true});
  draft.measure();
  return draft;
}

std::optional<Context> Editor::analyze(const Draft &draft,
                                       uint64_t &work) const {
  work += analysisWork * draft.node.items.size();
  if (llvm::errorToBool(ga144::packNode(draft.node).takeError()))
    return std::nullopt;
  return llvm::expectedToOptional(
      Context::analyze(draft.node, context.getPremises()));
}

bool Editor::replace(unsigned begin, unsigned end, CodeRef code, Prover &prover,
                     uint64_t &work) {
  Draft changed = draft(begin, end, code);
  std::optional<Context> newContext = analyze(changed, work);
  if (!newContext)
    return false;
  // In a loop, the new code could otherwise rely on a value that only the code
  // it replaces had set.
  Window window = getWindow(begin, end, Goal::Time);
  for (auto [known, now] :
       llvm::zip_equal(window.known, (*newContext)[begin].known))
    known = known.meet(now);
  Proof proof = prover.prove(window, code);
  work += proof.work;
  if (proof.verdict != Proof::Verdict::Proved)
    return false;
  *this = Editor(std::move(changed), std::move(*newContext));
  return true;
}

bool Editor::insert(const Junction &junction, const Seam &seam, Prover &prover,
                    uint64_t &work) {
  // Where the code goes, and whether it ends a block. In an empty block, the
  // end comes after the start.
  llvm::SmallVector<std::pair<unsigned, bool>> places;
  for (const Junction::Edge &edge : junction.edges) {
    Window window = {.code = edge.branch,
                     .live = context[edge.entry].live,
                     .extended = context[edge.entry].extended};
    auto code = llvm::to_vector(
        llvm::concat<const Instruction>(seam.before, edge.branch, seam.after));
    work += edgeWork;
    if (!prover.isPlainlyEquivalent(window, code))
      return false;
    places.append({{edge.exit, true}, {edge.entry, false}});
  }
  llvm::sort(places, std::greater());
  places.erase(llvm::unique(places), places.end());

  Draft changed = {current.node, current.notes};
  for (auto [item, note] : llvm::zip_equal(changed.node.items, changed.notes))
    note.isFresh =
        item.kind == Item::Kind::Literal &&
        llvm::is_contained(seam.before, context.getInstruction(item));
  for (auto [place, isExit] : places) {
    bool isBeforeLabel = !isCode(current.node.items[place]);
    changed.notes[place].isFresh = true;
    splice(changed, place, place, isExit ? seam.before : seam.after,
           {getNote(place - isBeforeLabel).frequency, true});
  }
  changed.measure();
  std::optional<Context> newContext = analyze(changed, work);
  if (newContext)
    *this = Editor(std::move(changed), std::move(*newContext));
  return newContext.has_value();
}

//===- Editor.h - A node that changes only by proof -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_EDITOR_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_EDITOR_H

#include "Context.h"
#include "Cost.h"
#include "Prover.h"

namespace espalier::superopt {

struct Junction;
struct Seam;

/// A node with its context and its cost. Every change to it is proved.
class Editor {
public:
  /// What is kept with each item through all changes.
  struct Note {
    /// As first estimated, so that all costs can be compared.
    double frequency;
    /// Whether the item is new, or a change may have given it new chances.
    bool isFresh = false;
  };

  /// The node as it would be after a change.
  struct Draft {
    ga144::NodeProgram node;
    std::vector<Note> notes;
    NodeCost cost = {};
    std::vector<ga144::Placement> placements = {};

    void measure();
  };

  /// Fails, giving the reason, for code that cannot be modelled.
  static llvm::Expected<Editor> create(const ga144::NodeProgram &node,
                                       const Premises &premises);

  const ga144::NodeProgram &getNode() const { return current.node; }
  const Context &getContext() const { return context; }
  const NodeCost &getCost() const { return current.cost; }
  unsigned size() const { return current.node.items.size(); }
  const Note &getNote(unsigned item) const { return current.notes[item]; }

  /// The items from `begin` up to `end`, which are whole pieces.
  Code getCode(unsigned begin, unsigned end) const;
  Window getWindow(unsigned begin, unsigned end, Goal goal) const;

  Draft draft(unsigned begin, unsigned end, CodeRef code) const;

  /// Puts `code` in the place of a window, if the two are proved equivalent.
  /// Adds to `work`.
  bool replace(unsigned begin, unsigned end, CodeRef code, Prover &prover,
               uint64_t &work);

  /// Puts `seam` into each edge of `junction`, if that is proved to change
  /// nothing. Only its items, and those that have its literals, are then fresh.
  bool insert(const Junction &junction, const Seam &seam, Prover &prover,
              uint64_t &work);

private:
  Editor(Draft current, Context context)
      : current(std::move(current)), context(std::move(context)) {}

  ga144::Item makeItem(Instruction instruction,
                       llvm::ArrayRef<ga144::Item> nearby, unsigned near) const;
  void splice(Draft &draft, unsigned begin, unsigned end, CodeRef code,
              Note note) const;
  std::optional<Context> analyze(const Draft &draft, uint64_t &work) const;

  Draft current;
  Context context;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_EDITOR_H

//===- Context.h - What is known and live at each item --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_CONTEXT_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_CONTEXT_H

#include "FlowGraph.h"

namespace espalier::superopt {

/// The result of analysing a whole node. It takes for granted that an address
/// computed at run time does not point into code, and that nobody looks at the
/// state of a node that has gone idle.
class Context {
public:
  /// What holds just before an item.
  struct Point {
    PerRegister<Facts> known = {};
    LiveSet live = {};
    /// An estimate of how often the item runs; 0 if it never does.
    double frequency = 0;
    /// The items of the piece that starts here: one for a data opcode, more for
    /// a counted loop with a straight body, and otherwise none.
    unsigned pieceLength = 0;
    /// Whether a window may start or end here.
    bool separable = true;
    bool extended = false;
  };

  /// Fails, giving the reason, for code that it cannot model.
  static llvm::Expected<Context> analyze(const ga144::NodeProgram &node,
                                         const Premises &premises = {});

  const Point &operator[](unsigned item) const { return points[item]; }
  const Premises &getPremises() const { return premises; }

  /// The instruction in an item. A label that cannot move is replaced by its
  /// address.
  Instruction getInstruction(const ga144::Item &item) const;

  /// The code of `items`, which are whole pieces.
  Code getCode(llvm::ArrayRef<ga144::Item> items) const;

private:
  friend class Analysis;

  ga144::Operand resolve(ga144::Operand operand) const;

  std::vector<Point> points;
  Premises premises = {};
  /// The labels of the data that precedes all code.
  llvm::SmallVector<std::optional<Word>> fixedLabels;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_CONTEXT_H

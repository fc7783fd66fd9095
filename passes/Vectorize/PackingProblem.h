//===- PackingProblem.h - Which operations share a vector -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_PACKINGPROBLEM_H
#define ESPALIER_PASSES_VECTORIZE_PACKINGPROBLEM_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace espalier::packing {

using NodeId = unsigned;
using NodeList = llvm::SmallVector<NodeId, 8>;

struct Node {
  enum class Role : uint8_t {
    Constant,
    /// A value from outside the code.
    Input,
    /// A value that the loop carries. Its operand, if it has one, is its value
    /// in the next trip.
    Carried,
    /// An operation that has a vector form.
    Packable,
    /// Any other, which needs scalars.
    Fixed
  };

  bool isOperation() const { return role >= Role::Packable; }

  Role role = Role::Fixed;
  /// Nodes may share a vector if they have the same kind, and it is not 0.
  unsigned kind = 0;
  /// How many fit a vector.
  unsigned width = 1;
  /// In additions, alone or as a vector; and in cycles.
  float cost = 0, latency = 0;
  bool commutes = false;
  llvm::SmallVector<NodeId, 2> operands = {};
  /// An operation that has to come first, although it gives no operand.
  std::optional<NodeId> follows = std::nullopt;
  /// Of a load or a store. Such a pack fills a vector with neighbours, in
  /// order.
  std::optional<int64_t> offset = std::nullopt;
};

/// The operations of a block, each after those that it depends on.
struct Problem {
  std::vector<Node> nodes;
  /// Whether the block is in a loop, out of which its inputs can be arranged.
  bool repeats = false;
};

/// Groups of two or more nodes, in the order of their lanes.
struct Packing {
  static constexpr unsigned none = ~0U;

  explicit Packing(const Problem &problem)
      : packOf(problem.nodes.size(), none), isSwapped(problem.nodes.size()) {}

  /// The node and any others of its pack.
  llvm::ArrayRef<NodeId> getGroup(const NodeId &node) const {
    return packOf[node] == none ? llvm::ArrayRef(node) : packs[packOf[node]];
  }
  /// The operand at `position` of each of `lanes`.
  NodeList getOperands(const Problem &problem, llvm::ArrayRef<NodeId> lanes,
                       unsigned position) const;
  void dissolve(unsigned pack);

  /// One that has been dissolved is empty.
  std::vector<NodeList> packs;
  /// By node.
  std::vector<unsigned> packOf;
  /// By node: whether it takes its two operands the other way round.
  std::vector<bool> isSwapped;
};

/// Whether the offsets of `lanes`, if they have any, allow a pack.
bool areAdjacent(const Problem &problem, llvm::ArrayRef<NodeId> lanes);

/// By node, the operations that have to come after it.
std::vector<NodeList> findSuccessors(const Problem &problem);

/// Checks that the packs are legal, and gives the first node of each group of
/// operations in an order in which they can run.
llvm::Expected<std::vector<NodeId>> schedule(const Problem &problem,
                                             const Packing &packing);

/// The fastest packing that several greedy searches find. It may be empty.
Packing pack(const Problem &problem);

} // namespace espalier::packing

#endif // ESPALIER_PASSES_VECTORIZE_PACKINGPROBLEM_H

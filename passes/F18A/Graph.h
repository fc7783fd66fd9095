//===- Graph.h - The dataflow graph of one core -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The scheduler reads a core's code hundreds of times, so it works on this
// compact form: SSA with structured control, whose arithmetic is primitives
// that the machine has a recipe for.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_GRAPH_H
#define ESPALIER_PASSES_F18A_GRAPH_H

#include "Recipes.h"

namespace espalier::f18a::codegen {

/// Names a variable, which is an index, or a constant, which is itself.
using ValueId = uint32_t;
using NodeId = uint32_t;
using BlockId = uint32_t;
using Values = llvm::SmallVector<ValueId, 4>;

/// A word that nobody cares about; also no value, node or block.
constexpr uint32_t none = ~0U;
constexpr ValueId constantTag = 1U << 30;

constexpr ValueId constant(int64_t value) {
  return constantTag | ga144::toWord(value);
}
/// The address of a core's port, which is a constant unlike any other.
constexpr ValueId portAddress(unsigned number) {
  return constantTag | portTag | number;
}
constexpr bool isVariable(ValueId value) { return value < constantTag; }
constexpr bool isConstant(ValueId value) {
  return (value & ~(portTag | ga144::wordMask)) == constantTag;
}
constexpr Word getWord(ValueId value) { return value & ~constantTag; }

/// Two variables that lie at the bottom of the stacks in a subroutine, and are
/// never moved or copied. The first stands for all that the caller keeps.
constexpr ValueId callersData = 0;
constexpr ValueId returnAddress = 1;

/// What keeps nodes in order, one bit each: the ports together, and each array.
using Resources = uint64_t;
constexpr Resources portResource = 1;
constexpr Resources getArrayResource(Word base) {
  return Resources(2) << base % 63;
}

/// A word of assembly that lies among the core's data.
struct LinkedCall {
  Word address = 0;
  unsigned dataPeak = 0;
  /// With the return address.
  unsigned returnPeak = 0;
};

struct Node {
  enum Kind : uint8_t {
    /// Applies `primitive`.
    Compute,
    /// (address) -> value. An access that `advances` has a last result more,
    /// the next address.
    Load,
    /// (value, address)
    Store,
    /// (tested) -> what an arm yields. The second arm runs if `test` branches.
    If,
    /// (initial values, count) -> final values. The body runs count + 1 times,
    /// or count times if it `testsFirst`.
    For,
    /// (initial values) -> what the first block yields before the tested value.
    /// The second block sees the first's values and yields its next arguments.
    While,
    /// (arguments) -> what the body of `callee` yields, or without one what the
    /// `linked` word leaves.
    Call,
    /// Has one block, the body, and stands in Graph::definitions.
    Subroutine,
  };

  Kind kind = Compute;
  Primitive primitive = {};
  /// `if` or `-if`; `jump` in a loop that never ends and so tests nothing.
  Opcode test = Opcode::Jump;
  /// Whether a While goes on, rather than ends, if `test` branches.
  bool repeatsIfTaken = false;
  bool testsFirst = false;
  bool advances = false;
  Values operands = {};
  Values results = {};
  llvm::SmallVector<BlockId, 2> blocks = {};
  /// The value of R in the body of a For.
  ValueId counter = none;
  NodeId callee = none;
  LinkedCall linked = {};
  Resources reads = 0;
  Resources writes = 0;
  Origin origin = noOrigin;

  // The rest is derived by Graph::finish.
  /// The index of `primitive` in Graph::families.
  unsigned family = 0;
  /// The next in a ring of nodes that are alike, as are their neighbours.
  NodeId twin = none;
  /// The variables from outside that its blocks use.
  Values captures = {};
  /// The nodes of the same block that compute its operands and captures.
  llvm::SmallVector<NodeId, 2> inputs = {};
  /// The nodes of the same block whose effects must come first.
  llvm::SmallVector<NodeId, 2> after = {};
  /// The nodes that have this one among their `inputs`.
  llvm::SmallVector<NodeId, 2> users = {};
  /// The constants that a loop or subroutine uses, busiest addresses first.
  Values constants = {};
  unsigned numAddresses = 0;
  /// Whether something in a loop needs A for itself.
  bool occupiesA = false;

  bool isTransfer() const {
    return (kind == Load || kind == Store) && writes == portResource;
  }
};

struct Block {
  /// In some order that they can run in.
  std::vector<NodeId> nodes;
  Values arguments;
  Values yields;
  /// How often it runs for each run of its node.
  float trips = 1;

  /// Each variable once for each use, a capture being one. Derived.
  std::vector<ValueId> uses;
};

struct Variable {
  /// The node that has it as a result.
  NodeId node = none;
  BlockId block = none;
  /// A pointer that `@+` or `!+` advances.
  bool prefersA = false;
  /// The loop argument or If result to which its own block yields it. Derived.
  ValueId feeds = none;
};

/// A primitive, and how the graph uses it.
struct Family {
  Primitive primitive;
  llvm::ArrayRef<Recipe> recipes;
  unsigned numNodes = 0;
};

struct Graph {
  static constexpr BlockId entry = 0;
  /// Holds the subroutines, each after those that it calls.
  static constexpr BlockId definitions = 1;

  std::vector<Node> nodes;
  std::vector<Block> blocks = {{}, {}};
  std::vector<Variable> variables = {{}, {}};
  std::vector<Family> families;
  /// The arrays, from address 0.
  std::vector<Item> data;
  Origin origin = noOrigin;
  /// Where it goes when it has finished.
  Word idleAddress = ga144::warmAddress;
  /// The port of the most transfers. Derived.
  ValueId busiestPort = none;

  ValueId addVariable(BlockId block);
  BlockId addBlock(float trips);
  /// Gives `node` its results and appends it to `block`.
  Values addNode(BlockId block, Node node, unsigned numResults);

  /// Removes dead code, moves what only one arm needs into that arm, and fills
  /// in the derived fields.
  void finish(RecipeBook &book);
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_GRAPH_H

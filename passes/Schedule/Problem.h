//===- Problem.h - A lockstep program to schedule ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_PROBLEM_H
#define ESPALIER_PASSES_SCHEDULE_PROBLEM_H

#include "espalier/Target/Toolkit/Program.h"
#include "llvm/ADT/SmallVector.h"

namespace espalier::schedule {

/// Indices into Block::nodes, Function::blocks and the lists of a Problem.
using NodeId = uint32_t;
using BlockId = uint32_t;
using FunctionId = uint32_t;
using VariableId = uint32_t;
using ArrayId = uint32_t;

/// One step of a block. Nodes mean what they would if run in order. Unused
/// values are dropped, and equal computations are shared.
struct Node {
  enum class Kind : uint8_t {
    /// The 64 bits of `immediate`.
    Constant,
    /// The number of words of the array `object`, and the address of its first.
    Capacity,
    Address,
    /// `opcode`, which is not Select, of the operands.
    Compute,
    /// Operands: a condition (0 or 1), the value if 1, the value if 0.
    Select,
    /// The value of the variable `object`.
    Read,
    /// Sets the variable `object` to the operand.
    Write,
    /// Word `immediate` of the array `object`, plus the operand if it has one.
    Load,
    /// Likewise, but the first operand is the value to store.
    Store,
    /// Takes a word from the host's queue. `object` is a toolkit::FormatId.
    Get,
    /// Gives the host its operand, or only text if there is none.
    Put,
    /// Halts with the code `immediate` if the operand (0 or 1) is 1, or, for
    /// FailUnless, 0. Far cheaper than a branch, as it does not end the block.
    FailIf,
    FailUnless,
  };

  Kind kind = Kind::Constant;
  toolkit::Opcode opcode = toolkit::Opcode::None;
  /// Earlier nodes of the same block.
  llvm::SmallVector<NodeId, 3> operands = {};
  uint32_t object = 0;
  int64_t immediate = 0;
  /// This FAdd may be regrouped with the FAdds next to it that also may.
  bool mayReassociate = false;
  toolkit::Origin origin = toolkit::noOrigin;
};

struct Terminator {
  enum class Kind : uint8_t {
    /// To `next`.
    Jump,
    /// To `next` if `condition` (0 or 1) is 1, else to `otherwise`.
    Branch,
    /// Runs `callee`, and then `next`.
    Call,
    Return,
    /// With `code`, which is 0 for success.
    Halt,
  };

  Kind kind = Kind::Halt;
  NodeId condition = 0;
  BlockId next = 0;
  BlockId otherwise = 0;
  FunctionId callee = 0;
  int32_t code = 0;
  toolkit::Origin origin = toolkit::noOrigin;
};

/// Nothing overlaps the end of a block, so few large blocks are best: test
/// loops at the bottom, and update their variables in the body.
struct Block {
  std::vector<Node> nodes;
  Terminator terminator;
  /// Expected runs for each run of the function: about 8 times more for each
  /// loop around it, and 0 on the way to a failure.
  double frequency = 1;

  NodeId add(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }
};

struct Function {
  /// Its label.
  std::string name;
  /// In the order of the code. The first is the entry, to which nothing jumps.
  /// A function without blocks is assembly, which may change every register.
  std::vector<Block> blocks;
  /// Only for assembly and what it may call: the variables that are set before
  /// a call, and those that are read after it.
  std::vector<VariableId> parameters = {};
  std::vector<VariableId> results = {};
};

/// A word that outlives a block. All functions see the same variables, and a
/// call saves none. The solver chooses where each lives.
struct Variable {
  enum class Kind : uint8_t {
    Plain,
    /// The host sets it before the run.
    Input,
    /// The host reads it after a successful halt.
    Output,
    /// The host reads it after a failure. A write is complete when any later
    /// node fails. A block may write it once, and nothing reads it.
    Detail,
  };

  Kind kind = Kind::Plain;
  /// The register of processor 0 that a calling convention demands.
  std::optional<uint8_t> reg = {};
};

/// Lives in one bank, but one that nothing stores to may be copied to several.
/// An index outside it is undefined behaviour.
struct Array {
  enum class Kind : uint8_t {
    Sized,
    /// Takes `size` words and a share of whatever its bank has left.
    Growing,
    /// Takes no room: its indices are the addresses of `bank`, and may name the
    /// words of any array that is tied to that bank.
    WholeBank,
  };

  Kind kind = Kind::Sized;
  unsigned size = 0;
  /// The first words' contents. The others start undefined.
  std::vector<uint64_t> words = {};
  /// Where it must be. An array that an Address node names needs one.
  std::optional<toolkit::Bank> bank = {};
  /// The host writes or reads it, so it has exactly one place.
  bool isSharedWithHost = false;
  toolkit::Origin origin = toolkit::noOrigin;
};

struct Problem {
  toolkit::Machine machine;
  /// The run starts in the first.
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Array> arrays;
  /// Words to leave free at the top of every bank.
  unsigned reservedWords = 0;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_PROBLEM_H

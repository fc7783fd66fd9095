//===- CodeBuilder.h - Machine operations on words --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_CODEBUILDER_H
#define ESPALIER_PASSES_SELECT_CODEBUILDER_H

#include "Draft.h"

#include "llvm/ADT/DenseMap.h"

#include <map>
#include <set>

namespace espalier::select {

/// 64 bits: what a definition gives, plus a constant that an address can
/// absorb.
struct Word {
  constexpr Word(int64_t constant = 0) : addend(constant) {}
  static constexpr Word real(double value) {
    return std::bit_cast<int64_t>(value);
  }

  bool isConstant() const { return definition == 0; }
  Word operator+(int64_t more) const {
    Word sum = *this;
    sum.addend = uint64_t(addend) + uint64_t(more);
    return sum;
  }
  Word withoutAddend() const { return *this + -uint64_t(addend); }
  friend auto operator<=>(const Word &, const Word &) = default;

  uint32_t definition = 0;
  int64_t addend;
};

/// Builds the blocks of one routine, in the order of the code. A word may be
/// used in any block that its definition dominates. Operations are folded by
/// the ranges of their operands, and move out of the loops that they do not
/// vary in.
class CodeBuilder {
public:
  CodeBuilder(Draft &draft, FunctionId routine);

  /// What the following nodes are said to come from.
  toolkit::Origin origin = toolkit::noOrigin;

  //===-- Words
  //------------------------------------------------------------===//

  Word compute(Opcode opcode, Word a, Word b = {}, bool mayReassociate = false);
  Word add(Word a, Word b) { return compute(Opcode::IAdd, a, b); }
  Word subtract(Word a, Word b) { return compute(Opcode::ISub, a, b); }
  Word multiply(Word a, Word b) { return compute(Opcode::IMul, a, b); }
  Word bitAnd(Word a, Word b) { return compute(Opcode::And, a, b); }
  Word bitOr(Word a, Word b) { return compute(Opcode::Or, a, b); }
  Word bitXor(Word a, Word b) { return compute(Opcode::Xor, a, b); }

  /// Conditions are 0 or 1.
  Word negate(Word condition) { return bitXor(condition, 1); }
  Word select(Word condition, Word ifSet, Word ifClear);

  /// Adds `node` to the current block as it is.
  Word emit(Node node, llvm::ArrayRef<Word> operands = {},
            ConstantRange range = anything());
  Word load(ArrayId array, Word index, ConstantRange range = anything());
  void store(Word value, ArrayId array, Word index);
  void failUnless(Word condition, int32_t code);

  static ConstantRange anything() { return ConstantRange::getFull(64); }
  /// Both ends are included.
  static ConstantRange between(int64_t low, int64_t high);
  ConstantRange getRange(Word word) const;

  //===-- Variables
  //--------------------------------------------------------===//

  VariableId addVariable(schedule::Variable variable, bool isLocal);
  VariableId addLocal() { return addVariable({}, /*isLocal=*/true); }

  /// The value that `variable` has now.
  Word read(VariableId variable, ConstantRange range = anything());
  void write(VariableId variable, Word value);

  /// The value that `variable` has on entry to this block, and keeps for as
  /// long as the word is used.
  Word bind(VariableId variable, ConstantRange range = anything());

  //===-- Control
  //----------------------------------------------------------===//

  BlockId getBlockId() const { return blocks().size() - 1; }
  DraftBlock &getBlock() { return blocks().back(); }
  NodeId getNode(Word word) { return getNode(word, getBlockId()); }

  /// The end of a block, whose target is not known yet.
  struct Edge {
    BlockId from;
    bool isOtherwise;
  };
  using Edges = llvm::SmallVector<Edge, 2>;

  Edges jump();
  /// The edges taken if `condition` is 1, and if it is 0.
  std::pair<Edges, Edges> branch(Word condition);
  void connect(llvm::ArrayRef<Edge> edges, BlockId target);
  void startBlock(llvm::ArrayRef<Edge> from, double frequency);

  /// Starts the first block of a loop. The current one runs just before it.
  void beginLoop(llvm::ArrayRef<Edge> entry, double frequency);
  /// Ends the last block of a loop, and returns the edges that leave it.
  Edges endLoop(Word again);

  /// A word that goes from `start` in steps of `step` in the innermost loop.
  struct Progression {
    Word start, step;
  };
  Word addCounter(Progression progression, ConstantRange range);
  std::optional<Progression> getProgression(Word word) const;
  bool isInvariant(Word word) const;

  /// Runs `build` as if at the end of the block before the innermost loop.
  void beforeLoop(llvm::function_ref<void()> build);

private:
  struct Definition {
    BlockId block = 0;
    std::optional<NodeId> node = {};
    std::optional<VariableId> variable = {};
    ConstantRange range = anything();
    /// This condition is the opposite of that one.
    std::optional<Word> negated = {};
    /// Within the loop that starts at `loop`.
    std::optional<Progression> progression = {};
    BlockId loop = 0;
  };

  struct Loop {
    BlockId header;
    /// Each counter's variable and step, by its progression.
    llvm::SmallVector<std::tuple<VariableId, Word, Word>> counters = {};
    std::map<std::pair<Word, Word>, Word> byProgression = {};
  };

  std::vector<DraftBlock> &blocks() const {
    return draft.routines[routine].blocks;
  }
  BlockId getInsertionBlock() const {
    return isBeforeLoop ? loops.back().header - 1 : getBlockId();
  }
  Word define(Definition definition);
  NodeId getNode(Word word, BlockId block);
  NodeId getRead(VariableId variable, BlockId block);
  Word emitIn(BlockId block, Node node, llvm::ArrayRef<Word> operands,
              ConstantRange range);
  Word emitPure(Node node, llvm::ArrayRef<Word> operands, ConstantRange range);
  Word absorbAddend(Word word);
  std::optional<Word> simplify(Opcode opcode, Word a, Word b);
  void trackProgression(Word result, Opcode opcode, Word a, Word b);
  void addIndex(Node &node, llvm::SmallVectorImpl<Word> &operands, Word index);

  Draft &draft;
  FunctionId routine;
  std::vector<Definition> definitions;
  std::vector<Loop> loops;
  bool isBeforeLoop = false;
  llvm::DenseMap<std::pair<BlockId, VariableId>, NodeId> reads;
  llvm::DenseMap<std::pair<BlockId, int64_t>, NodeId> constants;
  llvm::DenseMap<VariableId, Word> written;
  std::map<std::tuple<BlockId, Opcode, std::array<Word, 3>>, Word> computed;
  std::set<std::pair<BlockId, Word>> checked;
};

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_CODEBUILDER_H

//===- NodeRun.h - Encoded F18A code, run on terms ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_NODERUN_H
#define ESPALIER_PASSES_PROVE_NODERUN_H

#include "Terms.h"
#include "target/GA144/Image.h"
#include "target/GA144/Semantics.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace espalier::prove {

/// One node, whose control is concrete and whose data is not.
class SymbolicNode : public ga144::Registers<Term> {
public:
  /// As it is loaded. What is undefined are variables.
  SymbolicNode(const ga144::NodeImage &image, Solver &solver);

  /// Whether it has gone to a place from which no code comes.
  bool isIdle() const;
  /// The word of RAM that it is about to run from its first slot.
  std::optional<Word> getFreshWord() const;
  /// What its next step does at a port.
  std::optional<Transfer> getTransfer() const;
  /// If its next step is a conditional branch, when that is taken.
  std::optional<Claim> getBranchClaim() const;
  bool branchesBack() const;

  /// Fetches a word or runs an opcode. `received` is what a port gives. Returns
  /// false if the code or an address that it goes to is not known.
  bool step(bool isTaken, const std::optional<Term> &received = {});

  /// Equal for two nodes if they are at the same place.
  std::array<Word, 4> getPlace() const { return {wordAddress, slot, p, word}; }
  void forEachCell(llvm::function_ref<void(Term &)> visit);

  // The rest of a ga144::Machine.
  Term constant(Word number) const { return t.makeNumber(number); }
  Term shiftLeft(const Term &x, unsigned n) const { return scale(x, n); }
  Term shiftRight(const Term &x, unsigned n) const;
  Term load(const Term &address);
  void store(const Term &address, const Term &value);
  bool isExtended() const { return p & ga144::extendedBit; }

  /// Whether every computed address so far has been one of data.
  Claim isSafe;
  /// The return addresses of the calls that are under way.
  std::vector<Word> calls;

private:
  ga144::Opcode getOpcode() const { return ga144::decodeSlot(word, slot); }
  llvm::MutableArrayRef<Term> reach(const Term &address);
  bool branch(bool isTaken);
  void multiply();

  std::vector<Term> ram;
  /// The words before the first code.
  unsigned numDataWords = 0;
  Word p, word = 0, wordAddress = 0;
  unsigned slot = ga144::numSlots;
  Term latch;

  /// A run of multiply steps: its operands, and the registers after the last.
  struct Product {
    Term s, firstT, firstA, t, a;
    unsigned steps;
  };
  std::optional<Product> product;
};

/// The node of a core and those of its banks, on the paths that `guard` allows.
struct NodeState {
  /// The core's is the first.
  std::vector<SymbolicNode> nodes;
  Claim guard;
  /// Counts branches backward, so that the paths through a loop keep together.
  unsigned laps = 0;

  std::vector<Word> getPlace() const;
  std::vector<Term> getCells();
  void setCells(llvm::ArrayRef<Term> cells);
};

/// Runs states to their next stops, and merges those that meet on the way.
class NodeRun {
public:
  /// Only what `premise` allows is followed. `bankPorts` are in the order of a
  /// state's nodes.
  NodeRun(Solver &solver, const Claim &premise, llvm::ArrayRef<Word> bankPorts)
      : solver(solver), premise(premise), bankPorts(bankPorts) {}

  /// A state stops before a transfer with another core or the host, when it is
  /// idle, and at one of `heads`. It leaves its first place if it `mustMove`.
  /// Gives nothing if the code cannot be followed.
  std::optional<std::vector<NodeState>> advance(std::vector<NodeState> states,
                                                llvm::ArrayRef<Word> heads,
                                                bool mustMove);

private:
  enum class Outcome : uint8_t { Moved, Stopped, Lost };
  Outcome step(NodeState &state, std::vector<NodeState> &forks);
  bool fork(NodeState &state, size_t number, const Claim &taken,
            std::vector<NodeState> &forks);

  Solver &solver;
  Claim premise;
  llvm::ArrayRef<Word> bankPorts;
  unsigned stepsLeft = 100'000;
};

} // namespace espalier::prove

#endif // ESPALIER_PASSES_PROVE_NODERUN_H

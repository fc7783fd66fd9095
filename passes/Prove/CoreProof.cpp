//===- CoreProof.cpp - The proof that a node does what its core says ------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The source and the node run side by side, from one *cut* to the next. A cut
// is the head of a loop in both. Its invariant starts as all that holds of the
// first arrival, and loses facts to counterexamples until every arrival keeps
// it. What a stretch sends is then compared under that invariant.
//
//===----------------------------------------------------------------------===//

#include "CoreProof.h"

#include "Invariant.h"
#include "NodeRun.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <deque>

using namespace mlir;
using namespace espalier;
using namespace espalier::prove;

constexpr StringRef tooHard = "Z3 has reached its limit",
                    mayDiffer = "it may differ, for all that is known of "
                                "the state at the head of its loop",
                    notInStep = "the code does not keep in step with it",
                    notReached = "the code before it was not followed";

namespace {
struct Cut {
  /// Of the first arrival, or the start.
  SourcePath source;
  NodeState node;
  Invariant invariant = {};
  /// Whether it has changed since it was last run.
  bool isDirty = true;
};

class CoreProof {
public:
  CoreProof(const CoreProblem &problem, const SourceContext &context)
      : problem(problem), context(context), solver(context.solver) {}

  Doubts run();

private:
  void runCut(size_t number);
  void followPath(const SourcePath &path, SourceRun &source, NodeState start,
                  bool mustMove);
  void arrive(const SourcePath &path, SourceRun &source, NodeState &node);
  std::optional<Claim> findBreach(const SourcePath &path, const Claim &arrival,
                                  ArrayRef<Claim> breaches);
  Cut &findCut(const SourcePath &path, const NodeState &node);
  void doubt(const SourcePath &path, StringRef reason);
  void lose(const SourcePath &path, StringRef reason);
  bool refute(const SourcePath &path, const Claim &claim, StringRef reason);

  const CoreProblem &problem;
  const SourceContext &context;
  Solver &solver;
  std::deque<Cut> cuts;
  /// Whether the invariants have settled, so that doubts count.
  bool isFinal = false;
  /// Whether every way on has been followed.
  bool isComplete = true;
  Doubts doubts;
  DenseSet<Block *> seen;
};
} // namespace

void CoreProof::doubt(const SourcePath &path, StringRef reason) {
  if (isFinal)
    for (Block *block : path.blocks)
      doubts.try_emplace(block, reason);
}

void CoreProof::lose(const SourcePath &path, StringRef reason) {
  doubt(path, solver.isSpent() ? tooHard : reason);
  isComplete &= !isFinal;
}

/// Shows that `claim` cannot hold on `path`, or else doubts the path.
bool CoreProof::refute(const SourcePath &path, const Claim &claim,
                       StringRef reason) {
  if (!isFinal || claim.simplify().is_false())
    return true;
  z3::check_result result = solver.check(conjoin(path.premise, claim));
  if (result != z3::unsat)
    doubt(path, result == z3::sat ? reason : tooHard);
  return result == z3::unsat;
}

Cut &CoreProof::findCut(const SourcePath &path, const NodeState &node) {
  for (Cut &cut : cuts)
    if (cut.source.head == path.head && cut.source.calls == path.calls &&
        cut.node.getPlace() == node.getPlace())
      return cut;
  cuts.push_back({path, node});
  return cuts.back();
}

/// A claim that holds of some `arrival` with one of `breaches`, if there is
/// one.
std::optional<Claim> CoreProof::findBreach(const SourcePath &path,
                                           const Claim &arrival,
                                           ArrayRef<Claim> breaches) {
  Claim any = solver.getTruth(false);
  for (const Claim &breach : breaches)
    any = any || breach;
  any = conjoin(arrival, any);
  z3::check_result result = breaches.empty() ? z3::unsat : solver.glance(any);
  if (result != z3::unknown)
    return result == z3::sat ? std::optional(any) : std::nullopt;
  // A fact that is too hard must not shield the others.
  for (const Claim &breach : breaches) {
    result = solver.check(conjoin(arrival, breach));
    if (result == z3::sat)
      return conjoin(arrival, breach);
    if (result == z3::unknown)
      doubt(path, tooHard);
  }
  return std::nullopt;
}

void CoreProof::arrive(const SourcePath &path, SourceRun &source,
                       NodeState &node) {
  std::vector<Term> words = source.getWords(path);
  llvm::append_range(words, node.getCells());
  Claim arrival = conjoin(path.premise, node.guard);
  z3::check_result isPossible = solver.check(arrival);
  if (isPossible != z3::sat)
    return isPossible == z3::unsat ? void() : lose(path, tooHard);
  Cut &cut = findCut(path, node);
  auto learn = [&](const Claim &example) {
    cut.invariant.addSample(solver.sample(example, words));
    cut.isDirty = true;
    lose(path, tooHard);
  };
  if (cut.invariant.isUnreached())
    learn(arrival);

  while (std::optional<Claim> example =
             findBreach(path, arrival, cut.invariant.getBreaches(words)))
    learn(*example);
}

void CoreProof::followPath(const SourcePath &path, SourceRun &source,
                           NodeState start, bool mustMove) {
  NodeRun run(solver, path.premise, problem.bankPorts);
  std::vector<NodeState> states = {std::move(start)};
  // Drops the states that have stopped for anything but what is expected.
  auto advance = [&](ArrayRef<Word> heads, auto isExpected) {
    auto stopped =
        run.advance(std::move(states), heads, std::exchange(mustMove, false));
    states.clear();
    if (!stopped)
      return lose(path, notInStep);
    for (NodeState &state : *stopped)
      if (isExpected(state.nodes.front()))
        states.push_back(std::move(state));
      else if (!refute(path, state.guard, notInStep))
        isComplete = false;
  };

  for (auto [number, wanted] : llvm::enumerate(path.transfers)) {
    advance({}, [&](const SymbolicNode &node) {
      Transfer actual = *node.getTransfer();
      return !node.isIdle() && actual.port == wanted.port &&
             actual.written.has_value() == wanted.written.has_value();
    });
    for (NodeState &state : states) {
      SymbolicNode &node = state.nodes.front();
      if (wanted.written)
        refute(path, conjoin(state.guard, node.t != *wanted.written),
               mayDiffer);
      node.step(/*isTaken=*/false, source.getInput(number));
    }
  }
  SmallVector<Word> heads = problem.heads.lookup(path.head);
  advance(heads, [&](const SymbolicNode &node) {
    std::optional<Word> word = node.getFreshWord();
    if (!path.head || heads.empty())
      return node.isIdle() == !path.head;
    return word && llvm::is_contained(heads, *word);
  });
  for (NodeState &state : states) {
    for (const SymbolicNode &node : state.nodes)
      refute(path, conjoin(state.guard, negate(node.isSafe)), mayDiffer);
    if (path.head)
      arrive(path, source, state);
  }
}

void CoreProof::runCut(size_t number) {
  Cut &cut = cuts[number];
  cut.isDirty = false;
  std::string name = "cut" + std::to_string(number);
  SourceRun source(context, name);
  SourcePath start = cut.source;
  NodeState node = cut.node;
  Block *from = start.head;
  if (from) {
    std::vector<Term> words = cut.invariant.generalize(solver, name + ".");
    start = source.resume(cut.source, words);
    node = {node.nodes, solver.getTruth(true)};
    node.setCells(ArrayRef(words).take_back(node.getCells().size()));
    for (SymbolicNode &each : node.nodes)
      each.isSafe = node.guard;
  }
  for (const SourcePath &path : source.run(start)) {
    if (isFinal)
      seen.insert_range(path.blocks);
    // A loop may begin at the same word as one around it.
    bool goesInward =
        !from || (path.head && path.head != from &&
                  from->findAncestorOpInBlock(*path.head->getParentOp()));
    if (path.obstacle.empty())
      followPath(path, source, node, /*mustMove=*/!goesInward);
    else
      lose(path, path.obstacle);
  }
}

Doubts CoreProof::run() {
  NodeState loaded = {{}, solver.getTruth(true)};
  for (const ga144::NodeImage &image : problem.nodes)
    loaded.nodes.emplace_back(image, solver);
  cuts.push_back({SourceRun(context, {}).start(problem.core), loaded});

  // The latest cut is mostly the innermost, and is best settled first.
  constexpr unsigned maxRuns = 1000;
  for (unsigned runs = 0; runs < maxRuns && !solver.isSpent(); ++runs) {
    auto dirty = llvm::find_if(llvm::reverse(cuts), std::mem_fn(&Cut::isDirty));
    if (dirty == cuts.rend())
      break;
    runCut(cuts.rend() - dirty - 1);
  }
  isFinal = true;
  for (size_t number : llvm::seq(cuts.size()))
    runCut(number);

  // If all ways were followed, a block that none has met never runs.
  if (!isComplete)
    problem.core->walk([&](Block *block) {
      if (!seen.contains(block))
        doubts.try_emplace(block, solver.isSpent() ? tooHard : notReached);
    });
  return std::move(doubts);
}

/// The problem with each loop that has transfers cut just before the first.
/// That suits a loop whose head the code has copied to its ends.
static CoreProblem cutAtTransfers(CoreProblem problem) {
  problem.core.walk([&](LoopLikeOpInterface loop) {
    if (llvm::none_of(problem.ports.keys(), [&](Operation *transfer) {
          return loop->isAncestor(transfer);
        }))
      return;
    problem.heads.remove_if(
        [&](const auto &head) { return head.first->getParentOp() == loop; });
    problem.heads[&loop->getRegion(0).front()] = {};
  });
  return problem;
}

/// The problem with counted loops run out in full. That suits code that does
/// several passes of a loop in one of its own.
static CoreProblem runOutCountedLoops(CoreProblem problem) {
  problem.heads.remove_if([](const auto &head) {
    return cast<LoopLikeOpInterface>(head.first->getParentOp())
        .getStaticTripCount()
        .has_value();
  });
  return problem;
}

Doubts prove::proveCore(const CoreProblem &problem,
                        const f18a::codegen::BitFactMap &facts,
                        unsigned limit) {
  auto attempt = [&](const CoreProblem &variant) {
    Solver solver(limit);
    SourceContext context = {solver, facts, variant.ports};
    context.heads.insert_range(variant.heads.keys());
    return CoreProof(variant, context).run();
  };
  // Other cuts do not make arithmetic easier.
  auto countMisfits = [](const Doubts &doubts) {
    return llvm::count_if(doubts.values(),
                          [](StringRef reason) { return reason != tooHard; });
  };
  Doubts best = attempt(problem);
  for (auto vary : {cutAtTransfers, runOutCountedLoops}) {
    CoreProblem variant = vary(problem);
    if (countMisfits(best) == 0 || llvm::equal(variant.heads, problem.heads))
      continue;
    Doubts doubts = attempt(variant);
    if (std::pair(doubts.size(), countMisfits(doubts)) <
        std::pair(best.size(), countMisfits(best)))
      best = std::move(doubts);
  }
  return best;
}

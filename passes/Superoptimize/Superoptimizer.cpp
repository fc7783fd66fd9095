//===- Superoptimizer.cpp - Slides a window over a node -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Superoptimizer.h"
#include "Context.h"
#include "Prover.h"
#include "Search.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;

namespace {

struct Budget {
  /// The window of each sweep. Short ones come first: they are cheap, and leave
  /// less for the long ones to find.
  llvm::ArrayRef<unsigned> lengths;
  SearchLimits search;
  /// For the whole node, in the units of SearchResult::work.
  uint64_t work;
  /// For one proof, in Z3's units.
  unsigned proof;
};

constexpr std::array<unsigned, 4> quickLengths = {6, 12, 20, 8};
constexpr Budget quickBudget = {
    quickLengths, {4000, 2, 400}, 2'000'000, 500'000};
constexpr std::array<unsigned, 8> thoroughLengths = {
    6, 12, 20, 8, 16, maxWindowLength, 24, 12};
constexpr Budget thoroughBudget = {
    thoroughLengths, {50'000, 4, 4000}, 40'000'000, 5'000'000};

/// The searches of one window that may end in a counterexample.
constexpr unsigned maxAttempts = 4;
/// The work that one call of the prover counts as.
constexpr unsigned proofWork = 5000;

class Superoptimizer {
public:
  Superoptimizer(ga144::NodeProgram &node, Context context,
                 const Options &options);

  Statistics run();

private:
  enum class Outcome { Gain, NoGain, OutOfBudget, Refuted };

  /// The node with one window replaced.
  struct Rewrite {
    ga144::NodeProgram node;
    std::vector<double> frequencies;
    NodeCost cost;
    const Code *code;
  };

  Goal getGoal() const {
    return cost.words > ga144::ramWords ? Goal::Size : goal;
  }
  void sweep(unsigned length);
  unsigned fill(unsigned begin, unsigned length) const;
  Outcome improve(unsigned begin, unsigned end);
  Item makeItem(Instruction instruction, llvm::ArrayRef<Item> replaced,
                unsigned near) const;
  Rewrite splice(unsigned begin, unsigned end, const Code &code) const;
  Outcome commit(Rewrite &rewrite, Window &window, unsigned begin);

  ga144::NodeProgram &node;
  Context context;
  Goal goal;
  const Budget &budget;
  Search search;
  Prover prover;
  /// They stay as first estimated, so that all costs can be compared.
  std::vector<double> frequencies;
  std::vector<ga144::Placement> placements;
  NodeCost cost;
  uint64_t work = 0;
  Statistics statistics;
};

} // namespace

Superoptimizer::Superoptimizer(ga144::NodeProgram &node, Context context,
                               const Options &options)
    : node(node), context(std::move(context)), goal(options.goal),
      budget(options.thorough ? thoroughBudget : quickBudget),
      search(budget.search, options.seed), prover(budget.proof),
      placements(ga144::getPlacements(node)) {
  for (unsigned index = 0; index < node.items.size(); ++index)
    frequencies.push_back(this->context[index].frequency);
  cost = NodeCost::measure(node, frequencies);
}

/// Takes the item that had the same instruction, the nearest to `near`, which
/// keeps its origin and the name in its literal.
Item Superoptimizer::makeItem(Instruction instruction,
                              llvm::ArrayRef<Item> replaced,
                              unsigned near) const {
  for (unsigned distance = 0; distance < replaced.size(); ++distance)
    for (unsigned index : {near + distance, near - distance})
      if (index < replaced.size() &&
          context.getInstruction(replaced[index]) == instruction)
        return replaced[index];
  Origin origin = replaced[near].origin;
  return instruction.isLiteral()
             ? Item::literal(instruction.literal, origin)
             : Item::instruction(instruction.opcode, origin);
}

Superoptimizer::Rewrite Superoptimizer::splice(unsigned begin, unsigned end,
                                               const Code &code) const {
  auto replaced = llvm::ArrayRef(node.items).slice(begin, end - begin);
  llvm::SmallVector<Item> items;
  for (auto [index, instruction] : llvm::enumerate(code))
    items.push_back(
        makeItem(instruction, replaced, index * replaced.size() / code.size()));

  Rewrite rewrite = {node, frequencies, {}, &code};
  auto replace = [&](auto &all, const auto &part) {
    all.insert(all.erase(all.begin() + begin, all.begin() + end), part.begin(),
               part.end());
  };
  replace(rewrite.node.items, items);
  replace(rewrite.frequencies, std::vector(code.size(), frequencies[begin]));
  rewrite.cost = NodeCost::measure(rewrite.node, rewrite.frequencies);
  return rewrite;
}

/// `window` forgets what is not also known in the new code. In a loop, a
/// rewrite could otherwise rely on a value that only the code it replaces had
/// set.
Superoptimizer::Outcome Superoptimizer::commit(Rewrite &rewrite, Window &window,
                                               unsigned begin) {
  work += proofWork;
  std::optional<Context> newContext =
      llvm::expectedToOptional(Context::analyze(rewrite.node));
  if (!newContext ||
      llvm::errorToBool(ga144::packNode(rewrite.node).takeError()))
    return Outcome::NoGain;
  for (auto [known, now] :
       llvm::zip_equal(window.known, (*newContext)[begin].known))
    known = known.meet(now);

  Proof proof = prover.prove(window, *rewrite.code);
  if (proof.verdict == Proof::Verdict::Unknown) {
    ++statistics.unknown;
    return Outcome::OutOfBudget;
  }
  if (proof.verdict == Proof::Verdict::Refuted) {
    ++statistics.refuted;
    search.learn(proof.counterexample);
    return Outcome::Refuted;
  }
  ++statistics.proved;
  node = std::move(rewrite.node);
  context = std::move(*newContext);
  frequencies = std::move(rewrite.frequencies);
  placements = ga144::getPlacements(node);
  cost = rewrite.cost;
  return Outcome::Gain;
}

Superoptimizer::Outcome Superoptimizer::improve(unsigned begin, unsigned end) {
  Window window = context.getWindow(node, begin, end);
  window.start = getCursor(node, placements, begin);
  ++statistics.windows;
  for (unsigned attempt = 0; attempt < maxAttempts; ++attempt) {
    SearchResult result = search.improve(window, getGoal());
    work += result.work;
    std::optional<Rewrite> best;
    for (const Code &code : llvm::make_second_range(result.candidates)) {
      Rewrite rewrite = splice(begin, end, code);
      work += node.items.size();
      if (rewrite.cost.isBetterThan(best ? best->cost : cost, getGoal()))
        best = std::move(rewrite);
    }
    if (!best)
      return result.outOfBudget ? Outcome::OutOfBudget : Outcome::NoGain;
    if (Outcome outcome = commit(*best, window, begin);
        outcome != Outcome::Refuted)
      return outcome;
  }
  return Outcome::OutOfBudget;
}

/// The end of the longest window at `begin` of at most `length` items.
unsigned Superoptimizer::fill(unsigned begin, unsigned length) const {
  unsigned end = begin;
  while (context[begin].separable && end - begin < length &&
         context[end].rewritable)
    ++end;
  return end > begin && !context[end].separable ? end - 1 : end;
}

void Superoptimizer::sweep(unsigned length) {
  unsigned limit = length;
  for (unsigned begin = 0; begin < node.items.size() && work < budget.work;) {
    unsigned end = fill(begin, limit);
    Outcome outcome = end > begin ? improve(begin, end) : Outcome::NoGain;
    limit = length;
    if (outcome == Outcome::OutOfBudget)
      limit = (end - begin) * 2 / 3;
    else if (outcome == Outcome::NoGain)
      begin += std::max(1U, context[end].rewritable ? (end - begin) / 3
                                                    : end - begin);
  }
}

Statistics Superoptimizer::run() {
  statistics.wordsBefore = cost.words;
  for (unsigned length : budget.lengths)
    sweep(length);
  statistics.wordsAfter = cost.words;
  return statistics;
}

llvm::Expected<Statistics> superopt::superoptimize(ga144::NodeProgram &node,
                                                   const Options &options) {
  llvm::Expected<Context> context = Context::analyze(node);
  if (!context)
    return context.takeError();
  return Superoptimizer(node, std::move(*context), options).run();
}

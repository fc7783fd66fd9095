//===- Superoptimizer.cpp - Improves one node -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Decides what is tried on a node, and in which order. Cheap searches come
// first: they leave less for the dear ones to find, and have had their turn if
// the work runs out.
//
//===----------------------------------------------------------------------===//

#include "Superoptimizer.h"
#include "Repeats.h"
#include "Seams.h"

#include "llvm/ADT/STLExtras.h"

#include <variant>

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// Rolls and unrolls loops.
struct Reshape {};
/// Tries seams, until this share of the node's work is spent.
struct Sew {
  bool thorough;
  double until;
};
using Stage = std::variant<Sweep, Reshape, Sew>;

struct Strategy {
  llvm::ArrayRef<Stage> stages;
  /// The most work for one node, and for a whole chip.
  uint64_t nodeWork;
  uint64_t chipWork;
};

using enum Method;
using enum Sweep::Extent;

constexpr Stage quickStages[] = {
    Sweep{Schedule, 6, 2000},
    Sweep{Schedule, 14, 4000},
    Sew{false, 0.7},
    Reshape{},
    Sweep{Schedule, 8, 2000, Loose},
};
constexpr Stage thoroughStages[] = {
    Sweep{Schedule, 6, 2000},
    Sweep{Schedule, 14, 4000},
    Sweep{Schedule, 10, 20'000},
    Sweep{Schedule, 24, 40'000, Busy},
    Sew{true, 0.5},
    Sweep{Enumerate, 12, 300'000, Busy},
    Sweep{Narrow, 8, 100'000, Busy},
    Sweep{Anneal, 32, 200'000, Busy},
    Sweep{Schedule, 14, 20'000},
    Reshape{},
    Sweep{Schedule, 8, 10'000, Loose},
};
constexpr Strategy quickStrategy = {quickStages, 2'000'000, 40'000'000};
constexpr Strategy thoroughStrategy = {thoroughStages, 60'000'000, 900'000'000};

/// What merges the halves of a seam with the code around them.
constexpr Sweep mendingSweeps[] = {{Schedule, 8, 1000, Fresh},
                                   {Schedule, 20, 2000, Fresh}};
constexpr Sweep boundingSweep = {Enumerate, 32, 10'000'000};

class Superoptimizer {
public:
  Superoptimizer(Editor editor, const Options &options, uint64_t budget,
                 RewriteCache &cache)
      : editor(std::move(editor)),
        slider(options, this->editor.getCost().words, budget, cache),
        budget(budget) {}

  void run(const Sweep &sweep) { slider.run(editor, sweep); }
  void run(Reshape);
  void run(Sew sew);

  Editor editor;
  Slider slider;

private:
  bool reshapeOne(llvm::SmallVector<unsigned> &refused);
  bool trySeam(const Junction &junction, const Seam &seam);

  uint64_t budget;
};

} // namespace

/// Makes the change that gains the most for each word that it takes.
bool Superoptimizer::reshapeOne(llvm::SmallVector<unsigned> &refused) {
  const NodeCost &before = editor.getCost();
  auto getMerit = [&](const NodeCost &after) {
    if (slider.getGoal(before) == Goal::Size)
      return std::pair<double, double>(before.words - after.words,
                                       before.ticks - after.ticks);
    double taken = std::max<int>(after.words - before.words, 0);
    return std::pair<double, double>(taken == 0, (before.ticks - after.ticks) /
                                                     std::max(taken, 1.0));
  };

  Repeat best;
  Code bestCode;
  std::pair<double, double> bestMerit;
  for (const Repeat &repeat : findRepeats(editor)) {
    if (llvm::is_contained(refused, repeat.begin))
      continue;
    for (const Code &code : repeat.getForms()) {
      NodeCost after = editor.draft(repeat.begin, repeat.end, code).cost;
      if (slider.prefers(after, before) &&
          (bestCode.empty() || getMerit(after) > bestMerit))
        std::tie(best, bestCode, bestMerit) =
            std::tuple(repeat, code, getMerit(after));
    }
  }
  if (bestCode.empty())
    return false;
  if (!slider.replace(editor, best.begin, best.end, bestCode))
    refused.push_back(best.begin);
  return true;
}

void Superoptimizer::run(Reshape) {
  // The repeats that have no room on the stacks for a count.
  llvm::SmallVector<unsigned> refused;
  while (reshapeOne(refused))
    ;
}

bool Superoptimizer::trySeam(const Junction &junction, const Seam &seam) {
  Editor trial = editor;
  unsigned proved = slider.statistics.proved;
  if (!trial.insert(junction, seam, slider.prover, slider.statistics.work))
    return false;
  // Until the loop uses what the seam has set, the code before it would drop
  // that as dead.
  Sweep inner = mendingSweeps[0];
  inner.leastFrequency = junction.frequency / 2;
  slider.run(trial, inner);
  for (const Sweep &sweep : mendingSweeps)
    slider.run(trial, sweep);
  if (!slider.prefers(trial.getCost(), editor.getCost())) {
    slider.statistics.proved = proved;
    return false;
  }
  ++slider.statistics.proved;
  editor = std::move(trial);
  return true;
}

void Superoptimizer::run(Sew sew) {
  // A seam moves items, but leaves the junctions and their order.
  llvm::SmallVector<Junction, 0> junctions = findJunctions(editor);
  for (unsigned index = 0; index < junctions.size(); ++index) {
    for (const Seam &seam :
         proposeSeams(editor, junctions[index], sew.thorough)) {
      if (slider.statistics.work > sew.until * budget ||
          index >= junctions.size())
        return;
      if (trySeam(junctions[index], seam))
        junctions = findJunctions(editor);
    }
  }
}

llvm::Expected<Statistics>
superopt::superoptimize(ga144::NodeProgram &node, const Options &options,
                        RewriteCache &cache,
                        llvm::function_ref<void(double)> report) {
  llvm::Expected<Editor> editor = Editor::create(node, options.premises);
  if (!editor)
    return editor.takeError();
  Strategy strategy = options.thorough ? thoroughStrategy : quickStrategy;
  Superoptimizer optimizer(
      std::move(*editor), options,
      std::min<uint64_t>(strategy.nodeWork, options.share * strategy.chipWork),
      cache);
  Statistics &statistics = optimizer.slider.statistics;
  statistics.wordsBefore = optimizer.editor.getCost().words;
  for (const Stage &stage : strategy.stages) {
    std::visit([&](const auto &step) { optimizer.run(step); }, stage);
    report(1.0 / strategy.stages.size());
  }
  statistics.wordsAfter = optimizer.editor.getCost().words;
  node = optimizer.editor.getNode();
  return statistics;
}

llvm::SmallVector<Bound> superopt::findBounds(const ga144::NodeProgram &node,
                                              const Options &options,
                                              RewriteCache &cache) {
  llvm::SmallVector<Bound> bounds;
  std::optional<Editor> editor =
      llvm::expectedToOptional(Editor::create(node, options.premises));
  Slider slider(options, 0, 0, cache);
  for (unsigned begin = 0; editor && begin < editor->size(); ++begin) {
    llvm::SmallVector<unsigned> ends =
        Slider::fill(*editor, begin, boundingSweep);
    if (ends.empty())
      continue;
    Window window = editor->getWindow(begin, ends.back(), Goal::Size);
    if (llvm::any_of(window.code, [](Instruction instruction) {
          return isArithmetic(instruction.opcode);
        }))
      bounds.push_back(
          {node.items[begin].origin, getSlots(unroll(window.code)),
           slider.ask(window, Goal::Size, boundingSweep).lowerBound});
    begin = ends.back() - 1;
  }
  return bounds;
}

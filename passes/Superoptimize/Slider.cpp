//===- Slider.cpp - Slides a window over a node ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Slider.h"
#include "Formula.h"
#include "NormalWindow.h"
#include "Plan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;
using namespace espalier::superopt;

/// The work of making a query, whether or not it is then searched.
constexpr unsigned queryWork = 60;
/// Code is busy if each instruction takes this share of the node's time.
constexpr double busyShare = 2e-4;

Slider::Slider(const Options &options, unsigned words, uint64_t budget,
               RewriteCache &cache)
    : options(options),
      limit(options.capacity ? options.capacity : ga144::ramWords),
      room(options.capacity ? limit : std::min(words, limit)), budget(budget),
      cache(cache) {}

Answer Slider::ask(const Window &window, Goal goal, const Sweep &sweep) {
  NormalWindow normal(window);
  Query query = {normal.get(), goal, sweep.method, sweep.budget, options.seed};
  std::string key = RewriteCache::getKey(query);
  auto [answer, isFromDisk] = cache.get(key, query, prover);
  statistics.work += queryWork;
  if (asked.insert(key).second) {
    ++statistics.windows;
    statistics.fromDisk += isFromDisk;
    statistics.refuted += answer.refuted;
    statistics.unknown += answer.unknown;
    statistics.work += answer.work;
  }
  if (answer.code)
    answer.code = normal.restore(*answer.code);
  return answer;
}

bool Slider::replace(Editor &editor, unsigned begin, unsigned end,
                     CodeRef code) {
  bool isDone = editor.replace(begin, end, code, prover, statistics.work);
  ++(isDone ? statistics.proved : statistics.refuted);
  return isDone;
}

Slider::Outcome Slider::improve(Editor &editor, unsigned begin, unsigned end,
                                const Sweep &sweep) {
  const NodeCost &before = editor.getCost();
  for (Goal goal = getGoal(before);; goal = Goal::Size) {
    Answer answer = ask(editor.getWindow(begin, end, goal), goal, sweep);
    if (!answer.code)
      return answer.outOfBudget ? Outcome::OutOfBudget : Outcome::NoGain;
    statistics.work += editor.size();
    NodeCost after = editor.draft(begin, end, *answer.code).cost;
    if (prefers(after, before))
      return replace(editor, begin, end, *answer.code) ? Outcome::Gain
                                                       : Outcome::NoGain;
    // If there is no room for the fastest code, the shortest may still be
    // faster than what is there.
    if (goal == Goal::Size || after.words <= before.words)
      return Outcome::NoGain;
  }
}

/// Whether `next` continues a run of shifts or of steps that `first` starts.
static bool continuesRun(CodeRef first, CodeRef next) {
  Opcode opcode = first.empty() ? Opcode::Nop : first.front().opcode;
  return llvm::all_of(next, [&](Instruction instruction) {
    if (opcode == Opcode::MultiplyStep)
      return instruction.opcode == opcode ||
             instruction.opcode == Opcode::ShiftRight;
    return isShift(opcode) && instruction.opcode == opcode;
  });
}

llvm::SmallVector<unsigned> Slider::fill(const Editor &editor, unsigned begin,
                                         const Sweep &sweep) {
  const Context &context = editor.getContext();
  bool needsFormula =
      sweep.method == Method::Enumerate || sweep.method == Method::Narrow;
  bool joinsRuns = sweep.length > maxLooseLength || needsFormula;
  auto isCovered = [&](Instruction instruction) {
    return Formula::covers(instruction, context[begin].extended);
  };

  llvm::SmallVector<unsigned> ends;
  Code run;
  unsigned unrolled = 0;
  for (unsigned end = begin;
       context[begin].separable && context[end].pieceLength > 0;) {
    unsigned length =
        sweep.extent == Sweep::Extent::Loose ? 1 : context[end].pieceLength;
    Code piece = unroll(editor.getCode(end, end + length));
    end += length;
    unrolled += piece.size();
    bool continues = !ends.empty() && joinsRuns && continuesRun(run, piece);
    // A loop that is not one run is searched as if it were written out.
    unsigned operations = continues                    ? 0
                          : continuesRun(piece, piece) ? 1
                                                       : piece.size();
    if (ends.size() + operations > sweep.length ||
        unrolled > Formula::maxLength ||
        (needsFormula && !llvm::all_of(piece, isCovered)))
      break;
    if (continues) {
      ends.back() = end;
    } else {
      ends.append(operations, end);
      run = std::move(piece);
    }
  }
  while (!ends.empty() && !context[ends.back()].separable)
    ends.pop_back();
  return ends;
}

bool Slider::isWithin(const Editor &editor, unsigned begin, unsigned end,
                      const Sweep &sweep) const {
  Sweep::Extent extent = sweep.extent;
  if (editor.getNote(begin).frequency < sweep.leastFrequency)
    return false;
  if (extent == Sweep::Extent::Fresh)
    return llvm::any_of(llvm::seq(begin, end), [&](unsigned item) {
      return editor.getNote(item).isFresh;
    });
  const NodeCost &cost = editor.getCost();
  return extent != Sweep::Extent::Busy || getGoal(cost) == Goal::Size ||
         editor.getNote(begin).frequency * ga144::getTicks(Opcode::Dup) >
             busyShare * cost.ticks;
}

/// After a gain the window stays, after none it slides on, and out of budget it
/// shrinks.
void Slider::run(Editor &editor, const Sweep &sweep) {
  Sweep shrunk = sweep;
  for (unsigned begin = 0; begin < editor.size() && hasBudget();) {
    llvm::SmallVector<unsigned> ends = fill(editor, begin, shrunk);
    if (ends.empty()) {
      shrunk = sweep;
      ++begin;
      continue;
    }
    unsigned end = ends.back();
    unsigned itemsAfter = editor.size() - end;
    Outcome outcome = isWithin(editor, begin, end, sweep)
                          ? improve(editor, begin, end, sweep)
                          : Outcome::NoGain;
    if (!options.sliding) {
      begin = editor.size() - itemsAfter;
    } else if (outcome == Outcome::OutOfBudget &&
               shrunk.length == sweep.length &&
               sweep.extent == Sweep::Extent::All) {
      shrunk.length = ends.size() * 2 / 3;
    } else {
      bool isLast =
          ends.size() < shrunk.length ||
          editor.getContext()[editor.size() - itemsAfter].pieceLength == 0;
      shrunk = sweep;
      if (outcome != Outcome::Gain)
        begin = isLast ? end : ends[(ends.size() - 1) / 3];
    }
  }
}

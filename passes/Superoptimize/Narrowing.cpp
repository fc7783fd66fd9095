//===- Narrowing.cpp - Search at a narrow width ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A narrow word stands for the two highest and the two lowest bits of a real
// one, which keeps signs, small numbers and masks apart. It lives in the top
// bits of a word, where sums and signs work as they are.
//
//===----------------------------------------------------------------------===//

#include "Narrowing.h"
#include "Enumerator.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

constexpr unsigned narrowBits = 4;
constexpr unsigned droppedBits = ga144::wordBits - narrowBits;
constexpr Word narrowOne = 1U << droppedBits;
constexpr Word narrowWidth = ga144::wordMask & ~(narrowOne - 1);
/// The most sketches that Z3 gets for one window.
constexpr unsigned maxSketches = 6;

static Word narrowWord(Word word) {
  constexpr Word lowHalf = (1U << narrowBits / 2) - 1;
  return (word & narrowWidth & ~(lowHalf * narrowOne)) |
         (word & lowHalf) * narrowOne;
}

/// A shift by nearly a whole word stays one.
static unsigned narrowCount(unsigned count) {
  constexpr unsigned half = narrowBits / 2;
  return count > droppedBits + half ? count - droppedBits
                                    : std::min(count, half);
}

/// Calls `getCount` for each run of equal shifts, to change its length.
static Code
changeShifts(CodeRef code,
             llvm::function_ref<unsigned(Opcode, unsigned)> getCount) {
  Code changed;
  while (!code.empty()) {
    Instruction first = code.front();
    unsigned count =
        code.take_while([&](Instruction other) { return other == first; })
            .size();
    changed.append(
        isShift(first.opcode) ? getCount(first.opcode, count) : count, first);
    code = code.drop_front(count);
  }
  return changed;
}

static Window narrow(Window window) {
  window.code = changeShifts(unroll(window.code), [](Opcode, unsigned count) {
    return narrowCount(count);
  });
  for (Instruction &instruction : window.code)
    instruction.literal.offset = narrowWord(instruction.literal.offset);
  for (Facts &facts : window.known)
    facts = Facts::combine({narrowWord(facts.bits.zeros) | ~narrowWidth,
                            narrowWord(facts.bits.ones)});
  for (Word &bits : window.live.bits)
    bits = bits && !narrowWord(bits) ? narrowWidth : narrowWord(bits);
  return window;
}

/// Gives the shifts of `sketch` the lengths that such shifts have in
/// `original`.
static Code widenShifts(CodeRef sketch, CodeRef original) {
  return changeShifts(sketch, [&](Opcode shift, unsigned count) {
    unsigned wide = count;
    changeShifts(original, [&](Opcode other, unsigned length) {
      if (other == shift && narrowCount(length) == count)
        wide = length;
      return length;
    });
    return wide;
  });
}

Proposal superopt::searchNarrow(const Window &window, const TestSuite &tests,
                                const CostModel &model, uint64_t budget) {
  // What counts for the search is that a literal has many values, not its size.
  Alphabet alphabet = {narrowWidth, {}, /*literalLength=*/3};
  for (Word word = 0; word <= narrowWidth; word += narrowOne)
    alphabet.literals.push_back(word);

  Code original = unroll(window.code);
  Proposal best = {.cost = model.get(window, window.code)};
  llvm::SmallVector<Code> tried;
  auto trySketch = [&](Code sketch) {
    for (Instruction &instruction : sketch)
      instruction.literal = {};
    Cost cost = model.get(window, sketch);
    if (cost >= best.cost || tried.size() == maxSketches ||
        llvm::is_contained(tried, sketch))
      return;
    tried.push_back(sketch);
    if (std::optional<Code> code = findConstants(window, sketch, best.work))
      best.merge({std::move(code), cost});
  };
  Enumeration enumeration =
      enumerateCode(narrow(window), tests, alphabet,
                    alphabet.getLength(original), budget, [&](CodeRef sketch) {
                      trySketch(Code(sketch));
                      trySketch(widenShifts(sketch, original));
                      return best.code || tried.size() == maxSketches;
                    });
  best.work += enumeration.work;
  return best;
}

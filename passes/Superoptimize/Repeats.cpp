//===- Repeats.cpp - Rolling and unrolling --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Repeats.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

/// The longest unit that is looked for in code that is written out.
constexpr unsigned maxUnitLength = 8;
/// The most copies of it in a loop.
constexpr unsigned maxCopies = 6;
/// Fewer slots than this are shorter than any loop.
constexpr unsigned minRepeatSlots = 6;

llvm::SmallVector<Code, 0> Repeat::getForms() const {
  auto appendCopies = [&](Code &code, unsigned copies) {
    while (copies-- > 0)
      code.append(unit);
  };
  llvm::SmallVector<Code, 0> forms;
  appendCopies(forms.emplace_back(), count);
  for (unsigned copies = 1; copies <= maxCopies; ++copies) {
    // Copies that are left over may fill slots on either side of the loop.
    for (unsigned left = count % copies;
         left <= maxCopies && left + 2 * copies <= count; left += copies) {
      for (unsigned before = 0; before <= left; ++before) {
        Code &code = forms.emplace_back();
        appendCopies(code, before);
        code.append(
            {Instruction::number((count - left) / copies - 1), {Opcode::Push}});
        appendCopies(code, copies);
        code.push_back(Instruction::loopEnd(copies * unit.size()));
        appendCopies(code, left - before);
      }
    }
  }
  return forms;
}

/// The most whole pieces from `begin` that are copies of their first `length`
/// instructions.
static Repeat extendRepeat(const Editor &editor, unsigned begin,
                           unsigned length) {
  const Context &context = editor.getContext();
  Repeat repeat;
  Code flat;
  for (unsigned end = begin; context[end].pieceLength > 0;) {
    unsigned start = std::exchange(end, end + context[end].pieceLength);
    for (Instruction instruction : unroll(editor.getCode(start, end))) {
      if (flat.size() >= length ? instruction != flat[flat.size() - length]
                                : instruction.opcode == Opcode::Push ||
                                      instruction.opcode == Opcode::Pop)
        return repeat;
      flat.push_back(instruction);
    }
    if (flat.size() >= length && flat.size() % length == 0 &&
        context[end].separable)
      repeat = {begin, end, Code(CodeRef(flat).take_front(length)),
                unsigned(flat.size() / length)};
  }
  return repeat;
}

llvm::SmallVector<Repeat, 0> superopt::findRepeats(const Editor &editor) {
  const Context &context = editor.getContext();
  llvm::SmallVector<Repeat, 0> repeats;
  for (unsigned begin = 0; begin < editor.size(); ++begin) {
    if (!context[begin].separable)
      continue;
    Repeat best;
    for (unsigned length = 1;
         length <= std::max(maxUnitLength, context[begin].pieceLength);
         ++length) {
      Repeat repeat = extendRepeat(editor, begin, length);
      if (repeat.count > 1 && repeat.end > best.end)
        best = std::move(repeat);
    }
    if (best.count * getSlots(best.unit) < minRepeatSlots &&
        (best.count == 0 || context[begin].pieceLength == 1))
      continue;
    begin = best.end - 1;
    repeats.push_back(std::move(best));
  }
  return repeats;
}

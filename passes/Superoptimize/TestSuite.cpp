//===- TestSuite.cpp - Concrete tests for the search ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "TestSuite.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

using namespace espalier;
using namespace espalier::superopt;

/// The tests, at the end, that start as corner cases and give way to examples.
constexpr unsigned numSpecialTests = 12;

namespace {

/// Enough of a machine for arithmetic.
struct Calculator : ga144::Registers<Word>, ga144::WordArithmetic {
  Calculator() : Registers(0) {}
  static Word load(Word) { llvm_unreachable("not arithmetic"); }
  static void store(Word, Word) { llvm_unreachable("not arithmetic"); }
  static bool isExtended() { return false; }
};

} // namespace

KnownBits Samples::getKnownBits() const {
  KnownBits known = KnownBits::constant(front());
  for (Word word : *this)
    known = {known.zeros & ~word, known.ones & word};
  return known;
}

uint64_t Samples::hash() const { return hashBytes(this, sizeof(*this)); }

uint64_t superopt::hashBytes(const void *bytes, size_t size) {
  return llvm::xxh3_64bits({static_cast<const uint8_t *>(bytes), size}) >> 1;
}

/// With the opcode a constant, the loop becomes a few vector instructions.
template <Opcode Operation>
static Samples computeAll(const Samples &s, const Samples &t) {
  Samples result;
  for (unsigned test = 0; test < numTests; ++test) {
    Calculator machine;
    machine.s = s[test];
    machine.t = t[test];
    ga144::execute(machine, Operation);
    result[test] = machine.t;
  }
  return result;
}

Samples superopt::compute(Opcode opcode, const Samples &s, const Samples &t,
                          unsigned count) {
  if (count > 1)
    return compute(opcode, s, compute(opcode, s, t), count - 1);
  switch (opcode) {
  case Opcode::ShiftLeft:
    return computeAll<Opcode::ShiftLeft>(s, t);
  case Opcode::ShiftRight:
    return computeAll<Opcode::ShiftRight>(s, t);
  case Opcode::Not:
    return computeAll<Opcode::Not>(s, t);
  case Opcode::Add:
    return computeAll<Opcode::Add>(s, t);
  case Opcode::And:
    return computeAll<Opcode::And>(s, t);
  case Opcode::Xor:
    return computeAll<Opcode::Xor>(s, t);
  default:
    llvm_unreachable("not arithmetic");
  }
}

void superopt::multiply(CodeRef code, const Samples &s, Samples &t,
                        Samples &a) {
  for (Instruction instruction : unroll(code)) {
    if (instruction.opcode != Opcode::MultiplyStep) {
      t = compute(instruction.opcode, t, t);
      continue;
    }
    for (unsigned test = 0; test < numTests; ++test) {
      Calculator machine;
      machine.s = s[test];
      machine.t = t[test];
      machine.a = a[test];
      ga144::execute(machine, Opcode::MultiplyStep);
      t[test] = machine.t;
      a[test] = machine.a;
    }
  }
}

llvm::ArrayRef<Opcode> superopt::getBinaryOpcodes(bool extended) {
  static constexpr std::array opcodes = {Opcode::Xor, Opcode::And, Opcode::Add};
  return llvm::ArrayRef(opcodes).drop_back(extended);
}

/// A word like `word` that `facts` admit, if one is easy to find.
static Word conform(Word word, const Facts &facts) {
  if (facts.admits(word))
    return word;
  auto force = [&](Word word) {
    return (word & facts.bits.getUnknown()) | facts.bits.ones;
  };
  auto [min, max] = facts.range;
  for (Word choice : {word, ga144::toWord(min + int(word % (max - min + 1))),
                      ga144::toWord(max)})
    if (facts.admits(force(choice)))
      return force(choice);
  return force(ga144::toWord(min));
}

Samples TestSuite::get(Input input, const Facts &facts) const {
  if (facts.bits.isConstant())
    return Samples::constant(facts.bits.ones);
  std::array<int32_t, 5> corners = {0, 1, -1, facts.range.min, facts.range.max};
  Samples samples;
  for (unsigned test = 0; test < numTests; ++test) {
    std::array<uint64_t, 2> name = {seed, uint64_t(input) * numTests + test};
    uint64_t random = hashBytes(&name, sizeof(name));
    samples[test] = ga144::toWord(test < numTests - numSpecialTests
                                      ? int64_t(random)
                                      : corners[random % corners.size()]);
  }
  for (auto [index, example] : llvm::enumerate(examples))
    for (auto [other, word] : example)
      if (other == input)
        samples[numTests - 1 - index % numSpecialTests] = word;
  for (Word &word : samples)
    word = conform(word, facts);
  return samples;
}

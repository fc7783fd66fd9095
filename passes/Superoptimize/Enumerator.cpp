//===- Enumerator.cpp - Exhaustive search for short code ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Code grows from both ends. A prefix is kept for each state that it reaches on
// the tests, and a suffix for each function from a state to the live results.
// The two meet in one live register, the key: each function that a suffix can
// leave there is tried on the first test of 32 prefixes at a time, and only the
// pairs that get the key right are looked at any further.
//
//===----------------------------------------------------------------------===//

#include "Enumerator.h"
#include "Formula.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

Alphabet Alphabet::forCode(CodeRef code) {
  Alphabet alphabet = {.literals = {1}};
  for (Instruction instruction : code)
    if (instruction.isLiteral() &&
        !llvm::is_contained(alphabet.literals, instruction.literal.offset))
      alphabet.literals.push_back(instruction.literal.offset);
  return alphabet;
}

unsigned Alphabet::getLength(CodeRef code) const {
  unsigned length = 0;
  for (Instruction instruction : code)
    length += instruction.isLiteral() ? literalLength : 1;
  return length;
}

namespace {

/// The work of the inner loops, in eighths of a state of the scheduler.
constexpr unsigned stepsPerState = 8;
constexpr unsigned prefixSteps = 4;
constexpr unsigned suffixSteps = 24;
/// A suffix costs about as much to make as this many prefixes, and is joined
/// with all of them.
constexpr unsigned prefixesPerSuffix = 48;
/// The most code that is passed on for one length.
constexpr unsigned maxOffers = 256;

using ClassId = uint32_t;

struct ValueClass {
  Samples samples;
  /// The registers from which it was computed, a bit each.
  uint32_t sources = 0;
  /// Whether arithmetic may use it.
  bool isOperand = true;
};

struct Prefix {
  Stacks<ClassId> state;
  /// The prefix that `letter` extends: its length, and its index there.
  uint8_t parentLength = 0;
  uint8_t letter = 0;
  unsigned parent = 0;
};

struct Suffix {
  Code code;
  Formula formula;
};

/// The suffixes of one length, by the function that they leave in the key.
using SuffixGroups = llvm::MapVector<uint64_t, std::vector<Suffix>>;

class Enumerator {
public:
  Enumerator(const Window &window, const TestSuite &tests,
             const Alphabet &alphabet, uint64_t budget,
             llvm::function_ref<bool(CodeRef)> accept);

  Enumeration run(unsigned maxLength);

private:
  bool hasBudget() const { return steps < budget * stepsPerState; }
  bool meetsGoal(const Formula &formula, Formula::Table &table) const;
  void makeLetters();
  void makeStart(const Formula &original, const TestSuite &tests);

  ClassId intern(const ValueClass &value);
  bool apply(CodeRef letter, Stacks<ClassId> &state);
  void addPrefix(const Prefix &prefix, unsigned length);
  void growPrefixes();
  void addSuffix(Code code);
  void growSuffixes();

  void load(const Prefix &prefix, Formula::Table &table) const;
  void examine(const Prefix &prefix, unsigned length,
               llvm::ArrayRef<Suffix> group);
  void join(unsigned prefixLength, const SuffixGroups &groups);

  const Window &window;
  const Alphabet &alphabet;
  uint64_t budget;
  llvm::function_ref<bool(CodeRef)> accept;
  /// What code is made of: single instructions, and `dup or`.
  llvm::SmallVector<Code> letters;

  Formula::Table inputs;
  /// Inputs of which nothing is known, to tell suffixes apart.
  Formula::Table anyInputs;
  Formula::Table scratch;
  PerRegister<Samples> goal;
  Register key = regT;
  /// The registers on which the goal depends.
  uint32_t required = 0;

  std::vector<ValueClass> classes;
  llvm::DenseMap<uint64_t, ClassId> classIds;
  /// By length. Those shorter than `frontier` have been extended.
  std::vector<std::vector<Prefix>> prefixes;
  llvm::DenseMap<uint64_t, uint8_t> prefixLengths;
  unsigned frontier = 0;
  std::vector<SuffixGroups> suffixes;
  llvm::DenseSet<uint64_t> functions;

  uint64_t steps = 0;
  unsigned offers = 0;
  bool isAccepted = false;
};

} // namespace

Enumerator::Enumerator(const Window &window, const TestSuite &tests,
                       const Alphabet &alphabet, uint64_t budget,
                       llvm::function_ref<bool(CodeRef)> accept)
    : window(window), alphabet(alphabet), budget(budget), accept(accept),
      inputs(Formula::firstOperation), anyInputs(inputs), scratch(inputs) {
  for (Register reg = 0; reg < numRegisters; ++reg) {
    Input input = getRegisterInput(reg);
    inputs[Formula::getLeaf(reg)] = tests.get(input, window.known[reg]);
    anyInputs[Formula::getLeaf(reg)] = tests.get(input) & alphabet.width;
  }
  Formula original(window.code);
  original.evaluate(inputs, alphabet.width);
  Formula::Id latest = junk;
  for (Register reg = 0; reg < numRegisters; ++reg) {
    Formula::Id result = original.getResult(reg);
    goal[reg] = inputs[result];
    if (window.live.bits[reg] && result > latest && !goal[reg].isConstant())
      std::tie(latest, key) = std::tie(result, reg);
  }
  makeLetters();
  makeStart(original, tests);
  suffixes.emplace_back();
  addSuffix({});
}

bool Enumerator::meetsGoal(const Formula &formula,
                           Formula::Table &table) const {
  formula.evaluate(table, alphabet.width);
  for (Register reg = 0; reg < numRegisters; ++reg)
    if (Word bits = window.live.bits[reg];
        bits && !table[formula.getResult(reg)].agrees(goal[reg], bits))
      return false;
  return true;
}

void Enumerator::makeLetters() {
  using enum Opcode;
  for (Opcode opcode :
       {Dup, Over, Drop, Push, Pop, GetA, SetA, Not, ShiftLeft, ShiftRight})
    letters.push_back({{opcode}});
  for (Opcode opcode : getBinaryOpcodes(window.extended))
    letters.push_back({{opcode}});
  letters.push_back({{Dup}, {Xor}});
  for (Word word : alphabet.literals)
    letters.push_back({Instruction::number(word)});
}

void Enumerator::makeStart(const Formula &original, const TestSuite &tests) {
  intern({tests.get(carryInput), 0, /*isOperand=*/false});
  Prefix start;
  for (Register reg = 0; reg < numRegisters; ++reg) {
    Formula::Id leaf = Formula::getLeaf(reg);
    Formula::Table changed = inputs;
    changed[leaf] = tests.get(getReadInput(0), window.known[reg]);
    bool isRequired = !meetsGoal(original, changed);
    bool isOperand = original.computesWith(leaf) || inputs[leaf].isConstant();
    required |= isRequired << reg;
    if (isRequired || isOperand)
      start.state[reg] = intern({inputs[leaf], 1U << reg, isOperand});
  }
  addPrefix(start, 0);
}

//===----------------------------------------------------------------------===//
// The two ends
//===----------------------------------------------------------------------===//

ClassId Enumerator::intern(const ValueClass &value) {
  auto [it, isNew] = classIds.try_emplace(value.samples.hash(), classes.size());
  if (isNew)
    classes.push_back(value);
  return it->second;
}

bool Enumerator::apply(CodeRef letter, Stacks<ClassId> &state) {
  Opcode opcode = letter.back().opcode;
  if (letter.size() > 1) {
    state.shuffle(Opcode::Dup);
    state.pop();
    state[regT] = intern({Samples::constant(0)});
  } else if (opcode == Opcode::FetchP) {
    state.push(intern({Samples::constant(letter.back().literal.offset)}));
  } else if (isArithmetic(opcode)) {
    const ValueClass &t = classes[state[regT]];
    const ValueClass &s = classes[state[isBinary(opcode) ? regS : regT]];
    if (!t.isOperand || !s.isOperand)
      return false;
    if (isBinary(opcode))
      state.pop();
    state[regT] =
        intern({compute(opcode, s.samples, t.samples) & alphabet.width,
                s.sources | t.sources});
  } else {
    state.shuffle(opcode);
  }
  return true;
}

void Enumerator::addPrefix(const Prefix &prefix, unsigned length) {
  steps += prefixSteps;
  uint32_t sources = 0;
  for (ClassId id : prefix.state.registers)
    sources |= classes[id].sources;
  if (required & ~sources)
    return;
  auto [it, isNew] = prefixLengths.try_emplace(
      hashBytes(&prefix.state, sizeof(prefix.state)), length);
  if (!isNew && it->second <= length)
    return;
  it->second = length;
  prefixes.resize(std::max<size_t>(prefixes.size(), length + 1));
  prefixes[length].push_back(prefix);
}

void Enumerator::growPrefixes() {
  prefixes.resize(std::max<size_t>(prefixes.size(), frontier + 2));
  for (unsigned index = 0; index < prefixes[frontier].size() && hasBudget();
       ++index) {
    for (auto [number, letter] : llvm::enumerate(letters)) {
      Prefix next = {prefixes[frontier][index].state, uint8_t(frontier),
                     uint8_t(number), index};
      if (apply(letter, next.state))
        addPrefix(next, frontier + alphabet.getLength(letter));
    }
  }
  ++frontier;
}

void Enumerator::addSuffix(Code code) {
  steps += suffixSteps;
  Formula formula(code);
  formula.evaluate(anyInputs, alphabet.width);
  PerRegister<uint64_t> hashes = {};
  for (auto [reg, bits] : llvm::enumerate(window.live.bits)) {
    Formula::Id result = formula.getResult(reg);
    if (bits && result == junk)
      return;
    if (bits)
      hashes[reg] = (anyInputs[result] & bits).hash();
  }
  if (functions.insert(hashBytes(&hashes, sizeof(hashes))).second)
    suffixes.back()[hashes[key]].push_back({std::move(code), formula});
}

void Enumerator::growSuffixes() {
  unsigned length = suffixes.size();
  suffixes.emplace_back();
  for (const Code &letter : letters) {
    if (alphabet.getLength(letter) > length)
      continue;
    for (const auto &group : suffixes[length - alphabet.getLength(letter)]) {
      for (const Suffix &rest : group.second) {
        Code code = letter;
        code.append(rest.code);
        addSuffix(std::move(code));
      }
    }
  }
}

//===----------------------------------------------------------------------===//
// The meeting
//===----------------------------------------------------------------------===//

void Enumerator::load(const Prefix &prefix, Formula::Table &table) const {
  for (Register reg = 0; reg < numRegisters; ++reg)
    table[Formula::getLeaf(reg)] = classes[prefix.state[reg]].samples;
}

/// Looks at a prefix that gets the key right in the first test.
void Enumerator::examine(const Prefix &prefix, unsigned length,
                         llvm::ArrayRef<Suffix> group) {
  steps += prefixSteps;
  load(prefix, scratch);
  const Formula &first = group.front().formula;
  first.evaluate(scratch, alphabet.width);
  if (!scratch[first.getResult(key)].agrees(goal[key], window.live.bits[key]))
    return;
  for (const Suffix &suffix : group) {
    steps += 2;
    if (offers == maxOffers || !meetsGoal(suffix.formula, scratch))
      continue;
    Code code = suffix.code;
    const Prefix *part = &prefix;
    for (unsigned left = length; left > 0;) {
      code.insert(code.begin(), letters[part->letter].begin(),
                  letters[part->letter].end());
      left = part->parentLength;
      part = &prefixes[left][part->parent];
    }
    // So far, all junk has been taken to be the same.
    steps += suffixSteps;
    if (!meetsGoal(Formula(code), inputs))
      continue;
    ++offers;
    isAccepted |= accept(code);
  }
}

void Enumerator::join(unsigned prefixLength, const SuffixGroups &groups) {
  Formula::Table columns(Formula::firstOperation);
  Word bits = window.live.bits[key];
  Word wanted = goal[key].front();
  for (llvm::ArrayRef<Prefix> rest = prefixes[prefixLength];
       !rest.empty() && offers < maxOffers && hasBudget();) {
    llvm::ArrayRef<Prefix> block = rest.take_front(numTests);
    rest = rest.drop_front(block.size());
    steps += numTests;
    for (auto [lane, prefix] : llvm::enumerate(block))
      for (Register reg = 0; reg < numRegisters; ++reg)
        columns[Formula::getLeaf(reg)][lane] =
            classes[prefix.state[reg]].samples.front();

    for (const std::vector<Suffix> &group : llvm::make_second_range(groups)) {
      ++steps;
      const Formula &formula = group.front().formula;
      formula.evaluate(columns, alphabet.width);
      const Samples &results = columns[formula.getResult(key)];
      auto isWanted = [&](Word word) { return ((word ^ wanted) & bits) == 0; };
      if (llvm::count_if(results, isWanted) == 0)
        continue;
      for (auto [prefix, word] : llvm::zip(block, results))
        if (isWanted(word))
          examine(prefix, prefixLength, group);
    }
  }
}

/// Code of the length in hand has a first prefix that is at or past the
/// frontier, and the rest of it is no longer than the longest suffixes.
Enumeration Enumerator::run(unsigned maxLength) {
  std::optional<unsigned> shortest;
  unsigned length = 0;
  for (;; ++length) {
    offers = 0;
    for (unsigned first = frontier; first <= length && first < prefixes.size();
         ++first)
      join(first, suffixes[length - first]);
    if (offers > 0 && !shortest)
      shortest = length;
    if (isAccepted || !hasBudget() || length == maxLength)
      break;

    size_t numSuffixes = 0;
    for (const auto &group : suffixes.back())
      numSuffixes += group.second.size();
    if (prefixes[frontier].size() < prefixesPerSuffix * numSuffixes)
      growPrefixes();
    else
      growSuffixes();
  }
  return {shortest.value_or(length + hasBudget()), steps / stepsPerState};
}

Enumeration superopt::enumerateCode(const Window &window,
                                    const TestSuite &tests,
                                    const Alphabet &alphabet,
                                    unsigned maxLength, uint64_t budget,
                                    llvm::function_ref<bool(CodeRef)> accept) {
  return Enumerator(window, tests, alphabet, budget, accept).run(maxLength);
}

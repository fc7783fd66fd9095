//===- Invariant.cpp - What holds each time a loop's head is reached ------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Invariant.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::prove;

void Invariant::addSample(llvm::ArrayRef<Word> values) {
  histories.resize(values.size());
  facts.clear();
  // By how far a word has moved from its first value in each sample.
  std::map<std::vector<Word>, size_t> leaders;
  for (auto [number, history, value] : llvm::enumerate(histories, values)) {
    history.push_back(value);
    Word first = history.front();
    std::vector<Word> moves, opposite;
    for (Word each : history) {
      moves.push_back(ga144::toWord(each - first));
      opposite.push_back(ga144::toWord(first - each));
    }
    if (llvm::all_equal(history)) {
      facts.push_back({std::nullopt, false, first});
    } else if (auto other = leaders.find(opposite);
               other != leaders.end() && opposite != moves) {
      facts.push_back(
          {other->second, true, first + histories[other->second].front()});
    } else {
      size_t leader = leaders.try_emplace(moves, number).first->second;
      facts.push_back({leader, false, first - histories[leader].front()});
    }
  }
}

Term Invariant::Fact::apply(llvm::ArrayRef<Term> words, const Term &any) const {
  Term constant = any.makeNumber(offset);
  if (!leader)
    return constant;
  return isOpposite ? constant - words[*leader] : words[*leader] + constant;
}

std::vector<Term> Invariant::generalize(Solver &solver,
                                        const std::string &prefix) const {
  std::vector<Term> words;
  words.reserve(facts.size());
  for (auto [number, fact] : llvm::enumerate(facts))
    words.push_back(fact.leader == number
                        ? solver.getVariable(prefix + std::to_string(number))
                        : fact.apply(words, solver.getNumber(0)));
  return words;
}

std::vector<Claim> Invariant::getBreaches(llvm::ArrayRef<Term> words) const {
  std::vector<Claim> breaches;
  for (auto [word, fact] : llvm::zip_equal(words, facts)) {
    Term expected = fact.apply(words, word);
    if (z3::eq(word, expected))
      continue;
    if (Claim breach = (word != expected).simplify(); !breach.is_false())
      breaches.push_back(breach);
  }
  return breaches;
}

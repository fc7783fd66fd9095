//===- Fingerprint.cpp - Values and effects, for the checker --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Fingerprint.h"

#include "llvm/ADT/StableHashing.h"

namespace espalier::schedule {
using toolkit::Opcode;

Fingerprint Fingerprint::of(std::initializer_list<uint64_t> parts) {
  return {llvm::stable_hash_combine(llvm::ArrayRef(parts))};
}

uint64_t Fingerprint::getHash() const {
  return unknown && !number ? unknown : of({unknown, number}).unknown;
}

Fingerprint Effects::negate(Fingerprint condition) {
  (condition.unknown ? condition.unknown : condition.number) ^= 1;
  return condition;
}

Fingerprint Effects::compute(Opcode opcode, Fingerprint lhs,
                             Fingerprint rhs) const {
  if (getNumOperands(opcode) == 1)
    rhs = lhs;
  if (opcode == Opcode::FAdd && regroupsSums)
    return {lhs.getHash() + rhs.getHash()};
  if (!lhs.unknown && !rhs.unknown)
    return {0, evaluate(opcode, lhs.number, rhs.number)};
  if (opcode == Opcode::IAdd && !rhs.unknown)
    return {lhs.unknown, lhs.number + rhs.number};
  // Conditions are tested again, and negated, in these ways.
  if (opcode == Opcode::Move || (opcode == Opcode::INe && rhs == Fingerprint{}))
    return lhs;
  if (opcode == Opcode::Xor && rhs == Fingerprint{0, 1})
    return negate(lhs);
  return Fingerprint::of({uint64_t(opcode), lhs.getHash(), rhs.getHash()});
}

Fingerprint Effects::select(Fingerprint condition, Fingerprint a,
                            Fingerprint b) {
  if (!condition.unknown || a == b)
    return condition.number ? a : b;
  if (condition.unknown & 1)
    return select(negate(condition), b, a);
  return Fingerprint::of({uint64_t(Opcode::Select), condition.getHash(),
                          a.getHash(), b.getHash()});
}

Fingerprint Effects::access(ArrayId name, Fingerprint index,
                            std::optional<Fingerprint> value) {
  // Address registers are short.
  index.number = uint32_t(index.number);

  Space &space = spaces[name];
  uint64_t &related = space.storesByUnknown[index.unknown];
  uint64_t foreign = space.stores - related;
  const Array &array = problem.arrays[name];
  for (const auto &[id, other] : spaces)
    if (id != name && array.bank && problem.arrays[id].bank == array.bank &&
        (array.kind == Array::Kind::WholeBank ||
         problem.arrays[id].kind == Array::Kind::WholeBank))
      foreign += other.stores;
  Cell &cell =
      space.cells
          .try_emplace(index, Cell{Fingerprint::of({name, index.getHash()}), 0,
                                   failures})
          .first->second;
  Fingerprint old = cell.foreign == foreign
                        ? cell.value
                        : Fingerprint::of({cell.value.getHash(), foreign});
  if (value) {
    uint64_t store = Fingerprint::of({name, index.getHash(), old.getHash(),
                                      value->getHash()})
                         .unknown;
    for (uint64_t *sum : {&related, &space.stores, &allStores})
      *sum += store;
    cell.value = *value;
    cell.foreign = foreign;
  }
  return old;
}

Fingerprint Effects::exchange(toolkit::FormatId format, Fingerprint value) {
  events = Fingerprint::of({events, format, value.getHash()}).unknown;
  return {events};
}

void Effects::failIf(Fingerprint condition, int32_t code) {
  if (condition == Fingerprint{})
    return;
  events =
      Fingerprint::of({events, condition.getHash(), uint64_t(code), 0}).unknown;
  ++failures;
}

bool Effects::match(const Effects &expected) const {
  for (const auto &[name, space] : spaces) {
    auto theirs = expected.spaces.find(name);
    if (theirs == expected.spaces.end())
      return false;
    for (const auto &[index, cell] : space.cells) {
      auto their = theirs->second.cells.find(index);
      if (their == theirs->second.cells.end() ||
          cell.guards < their->second.guards)
        return false;
    }
  }
  return events == expected.events && allStores == expected.allStores;
}

} // namespace espalier::schedule

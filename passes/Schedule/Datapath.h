//===- Datapath.h - One processor's registers and ports ---------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Operations are issued cycle by cycle, but their operands are loaded after the
// fact: in a transfer slot that has stayed free, into a register that has been
// idle since. Spills are placed likewise. So nothing has to be predicted, and
// memory traffic delays arithmetic only when the slots have run out.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_DATAPATH_H
#define ESPALIER_PASSES_SCHEDULE_DATAPATH_H

#include "passes/Schedule/Task.h"

#include <climits>
#include <deque>

namespace espalier::schedule {

constexpr int never = INT_MAX;

/// An op's value on one processor.
struct Value {
  /// It can be read in `reg` from `ready` until just before `expires`.
  uint8_t reg = toolkit::noRegister;
  int ready = 0;
  int expires = never;
  /// The home that it should arrive in.
  uint8_t target = toolkit::noRegister;

  /// A bit for each side on which `address` holds it, from `stored` on.
  uint8_t sides = 0;
  toolkit::Constant address = {};
  int stored = 0;
  /// The cycle of its last load.
  int loaded = -1;

  /// The jobs that have yet to read it, by urgency.
  llvm::SmallVector<uint32_t, 4> readers;
};

class Datapath {
public:
  Datapath(const Task &task, unsigned processor, BlockCode &code);

  toolkit::Instruction &at(int cycle);
  toolkit::Transfer &at(int cycle, toolkit::Side side) {
    return at(cycle).getTransfer(side);
  }
  bool isFree(int cycle, toolkit::Side side) {
    return at(cycle, side).kind == toolkit::Transfer::Kind::None;
  }
  /// A side among `sides` whose slot is free.
  std::optional<toolkit::Side> findSide(int cycle, uint8_t sides);

  bool canIssue(toolkit::Unit unit, int cycle);
  void issue(const toolkit::Arithmetic &arithmetic, int cycle);

  /// Keeps scratch values out of `registers`.
  void reserve(uint32_t registers) { scratch &= ~registers; }
  /// Records that `value` is in `reg` when the block starts.
  void preload(Value &value, uint8_t reg);
  /// Records that `value` lands in `reg`.
  void define(Value &value, uint8_t reg, int landing);

  /// A register that holds `value` in `cycle`, if one can be made to.
  std::optional<uint8_t> fetch(Value &value, int cycle);
  /// A register that can be overwritten at `landing`: `target`, if there is
  /// one. Its present value is saved if it is still needed.
  std::optional<uint8_t> vacate(int landing,
                                uint8_t target = toolkit::noRegister);
  /// Makes sure that memory holds `value` in `cycle`.
  bool save(Value &value, int cycle);
  /// Records a load from `side`, which fixes the bank of a new home.
  void noteLoad(Value &value, toolkit::Side side, int cycle);
  /// Frees what a value that has no more readers holds.
  void release(const Value &value);

  /// An address register on `side` that holds `index` in `cycle`. If there is
  /// none, starts to set one, to be kept until `needed` at least.
  std::optional<uint8_t> fetchAddress(Value &index, toolkit::Side side,
                                      int cycle, int needed);

  /// The latest comparison, when it lands, and until when it is needed.
  struct Flag {
    const Op *comparison = nullptr;
    int ready = 0;
    int held = -1;
  } flag;

private:
  struct Register {
    Value *value = nullptr;
    /// The cycle of its last read or write.
    int busy = -1;
    /// For an address register, when its value lands.
    int ready = 0;
  };
  struct Slot {
    toolkit::SymbolId word;
    int busy;
  };

  std::optional<uint8_t> evict(int landing);

  const toolkit::Machine &machine;
  unsigned processor;
  BlockCode &code;
  uint8_t roomySides;
  uint32_t scratch = ~0U;
  std::array<Register, toolkit::numRegisters> registers;
  /// The others belong to assembly.
  static constexpr unsigned usableAddressRegisters = 8;
  std::array<std::array<Register, usableAddressRegisters>, toolkit::numSides>
      addressRegisters;
  std::array<std::deque<Slot>, toolkit::numSides> freeSlots;
  std::array<unsigned, toolkit::numSides> numSlots = {};
  std::vector<bool> isResultPortTaken;
  int multiplierFree = 0;
};

constexpr uint8_t getMask(toolkit::Side side) { return 1 << unsigned(side); }

/// Adds `word` to the code's table.
toolkit::Constant addWord(BlockCode &code, Word word);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_DATAPATH_H

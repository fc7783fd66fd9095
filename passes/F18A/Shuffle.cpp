//===- Shuffle.cpp - Moving values between the registers ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The two stacks, top to top, are a tape along which `push` and `pop` move a
// head. An attempt moves the head somewhere, keeps the wanted values that
// happen to lie just below it, and copies the others on top. What it moved
// aside stays where it is until somebody wants it.
//
//===----------------------------------------------------------------------===//

#include "Shuffle.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;
using llvm::ArrayRef;

/// Prices, in half slots.
static constexpr unsigned slotPrice = 2;
static constexpr unsigned literalPrice = 8;
static constexpr unsigned reloadPrice = literalPrice + slotPrice;

//===----------------------------------------------------------------------===//
// Shuffle
//===----------------------------------------------------------------------===//

void Shuffle::record(Opcode opcode, Word literal) {
  moves.push_back({opcode, uint8_t(machine.data.size()),
                   uint8_t(machine.returns.size()), literal});
  price += opcode == FetchP ? literalPrice : slotPrice;
}

void Shuffle::push(ValueId value) {
  ValueId bottom = machine.data.peek(ga144::dataStackDepth - 1);
  machine.data.push(value);
  overflows |= ledger->isPrecious(bottom) && !machine.countCopies(bottom);
}

void Shuffle::run(std::initializer_list<Opcode> opcodes) {
  Stack &data = machine.data;
  for (Opcode opcode : opcodes) {
    record(opcode);
    switch (opcode) {
    case Dup:
    case Over:
      push(data.peek(opcode == Over));
      break;
    case Push:
      overflows |= machine.returns.size() == ga144::returnStackDepth;
      machine.returns.push(data.pop());
      break;
    case Pop:
      push(machine.returns.pop());
      break;
    case GetA:
      push(machine.a);
      break;
    case SetA:
      machine.a = data.pop();
      break;
    case SetB:
      machine.b = data.pop();
      break;
    default:
      assert((opcode == Drop || opcode == Xor) && "not a move");
      data.pop();
    }
  }
}

void Shuffle::pushConstant(ValueId value) {
  Stack &data = machine.data;
  if (value != constant(0) || data.size() + 2 > ga144::dataStackDepth) {
    record(FetchP, getWord(value));
  } else {
    // Junk can be turned into the zero; a value must be copied first.
    if (data.size())
      run({Dup});
    else
      data.push(none);
    run({Dup, Xor});
    data.pop();
  }
  push(value);
}

void Shuffle::set(Register target, ValueId value) {
  bool isA = target == Register::A;
  ValueId &content = isA ? machine.a : machine.b;
  if (content == value)
    return;
  if (content == unset) {
    content = value;
    (isA ? initialA : initialB) = getWord(value);
    return;
  }
  pushConstant(value);
  run({isA ? SetA : SetB});
}

Register Shuffle::chooseRegister(Register preferred, bool keepsA) const {
  if (keepsA || ledger->isPrecious(machine.a))
    return Register::B;
  auto getHarm = [](ValueId content, ValueId ofLoop) {
    return content == unset ? 0 : content == ofLoop && content != none ? 2 : 1;
  };
  int harmA = getHarm(machine.a, ledger->loopA);
  int harmB = getHarm(machine.b, ledger->loopB);
  return harmA == harmB ? preferred : harmA < harmB ? Register::A : Register::B;
}

void Shuffle::access(Register address, ValueId value, bool advances) {
  bool isA = address == Register::A;
  if (value == none) {
    record(advances ? StorePlus : isA ? Store : StoreB);
    machine.data.pop();
  } else {
    record(advances ? FetchPlus : isA ? Fetch : FetchB);
    push(value);
  }
}

void Shuffle::accessAt(ValueId address, ValueId value, Register scratch) {
  if (machine.a == address)
    scratch = Register::A;
  else if (machine.b == address)
    scratch = Register::B;
  set(scratch, address);
  access(scratch, value);
}

//===----------------------------------------------------------------------===//
// Attempts
//===----------------------------------------------------------------------===//

namespace {
class Attempt : public Shuffle {
public:
  Attempt(const Machine &start, const Ledger &ledger, const Request &request,
          ArrayRef<ValueId> wanted, unsigned numInPlace)
      : Shuffle(start, ledger), start(start), ledger(ledger), request(request),
        wanted(wanted), missing(wanted.drop_front(numInPlace)) {}

  /// Returns whether moving the head to `head` leads to what was asked for.
  bool make(unsigned head) {
    while (machine.data.size() > head)
      run({isLastCopy(machine.data.peek()) ? Push : Drop});
    for (unsigned count = start.data.size(); count < head; ++count)
      run({Pop});
    while (!missing.empty())
      if (!fetch(missing.consume_front()))
        return false;
    while (request.returnDepth && machine.returns.size() > request.returnDepth)
      run({Pop, Drop});
    return isMet() && (request.isExhaustive || priceWhatRemains());
  }

private:
  bool isLive(ValueId value) const {
    return !request.isExhaustive && ledger.isLive(value);
  }
  bool isLastCopy(ValueId value) const {
    return isVariable(value) &&
           (isLive(value) || llvm::is_contained(missing, value)) &&
           !ledger.isInMemory(value) && machine.countCopies(value) == 1;
  }
  bool canUseA() const { return !request.keepsA && !isLastCopy(machine.a); }

  bool fetch(ValueId value);
  bool fetchFromMemory(ValueId value);
  bool fetchThroughA(ValueId value);
  bool isMet() const;
  bool priceWhatRemains();

  const Machine &start;
  const Ledger &ledger;
  const Request &request;
  ArrayRef<ValueId> wanted;
  ArrayRef<ValueId> missing;
};
} // namespace

/// Puts a copy of `value` on top of the stack, which otherwise stays as it is.
bool Attempt::fetch(ValueId value) {
  if (value == callersData)
    return false;
  bool isInR = value != none && machine.returns.peek() == value;
  if (isInR && machine.returns.size() > request.returnDepth && !isLive(value))
    run({Pop});
  else if (value == none || machine.data.peek() == value)
    run({Dup});
  else if (machine.data.peek(1) == value)
    run({Over});
  else if (machine.a == value)
    run({GetA});
  else if (isInR)
    run({Pop, Dup, Push});
  else if (isConstant(value))
    pushConstant(value);
  else
    return ledger.isInMemory(value) ? fetchFromMemory(value)
                                    : fetchThroughA(value);
  return true;
}

bool Attempt::fetchFromMemory(ValueId value) {
  Register scratch =
      request.keepsB ? Register::A : chooseRegister(Register::A, !canUseA());
  if (scratch == Register::A && !canUseA())
    return false;
  accessAt(ledger.getAddress(ledger[value].cell), value, scratch);
  return true;
}

/// Digs down to `value`, and carries it back in A.
bool Attempt::fetchThroughA(ValueId value) {
  unsigned inData = machine.data.find(value);
  unsigned inReturns = machine.returns.find(value);
  if ((inData == none && inReturns == none) || !canUseA())
    return false;
  auto repeat = [&](unsigned count, Opcode opcode) {
    while (count--)
      run({opcode});
  };

  bool stays = isLive(value) || llvm::count(wanted, value) > 1;
  if (inData <= inReturns) {
    repeat(inData - stays, Push);
    repeat(stays, Over);
    run({SetA});
    repeat(inData - stays, Pop);
  } else {
    stays |= machine.returns.size() - inReturns <= request.returnDepth;
    repeat(inReturns + 1, Pop);
    repeat(stays, Dup);
    run({SetA});
    repeat(inReturns + stays, Push);
  }
  run({GetA});
  return true;
}

static bool endsWith(ArrayRef<ValueId> values, ArrayRef<ValueId> pattern) {
  return pattern.size() <= values.size() &&
         llvm::equal(pattern, values.take_back(pattern.size()),
                     [](ValueId expected, ValueId value) {
                       return expected == none || expected == value;
                     });
}

bool Attempt::isMet() const {
  return !overflows && endsWith(machine.data, wanted) &&
         std::max<size_t>(request.dataPeak, wanted.size()) <=
             ga144::dataStackDepth &&
         machine.returns.size() + request.returnPeak <=
             ga144::returnStackDepth &&
         machine.returns.size() >= request.returnDepth &&
         std::equal(start.returns.begin(),
                    start.returns.begin() + request.returnDepth,
                    machine.returns.begin());
}

/// Prices the disorder left when the wanted values are used up. Returns false
/// if a live variable is lost.
bool Attempt::priceWhatRemains() {
  Machine after = machine;
  for (unsigned count = wanted.size(); count; --count)
    after.data.pop();
  after.data.keepTop(ga144::dataStackDepth -
                     std::max<size_t>(request.dataPeak, wanted.size()));
  if (request.keepsFirst)
    after.data.push(wanted.front());
  if (request.clobbersA)
    after.a = none;

  auto isLost = [&](ValueId value) {
    return ledger.isPrecious(value) && !after.countCopies(value);
  };
  if (llvm::any_of(start.data, isLost) || llvm::any_of(start.returns, isLost) ||
      isLost(start.a))
    return false;

  for (const Stack *stack : {&after.data, &after.returns}) {
    bool isReturn = stack == &after.returns, coversLive = false;
    for (ValueId value : *stack) {
      if (!ledger.isPrecious(value)) {
        price += coversLive * (isReturn ? 5 : 3);
        continue;
      }
      coversLive = true;
      if (isReturn)
        price += ledger[value].home == Home::Return ? 0 : slotPrice;
      else
        price += ledger[value].home == Home::Return ? 2 * slotPrice : 0;
    }
  }
  if (start.a == ledger.loopA && isConstant(start.a) && after.a != start.a)
    price += reloadPrice;
  return true;
}

//===----------------------------------------------------------------------===//
// The choice among attempts
//===----------------------------------------------------------------------===//

namespace {
/// Keeps the cheapest few distinct shuffles.
class Ranking {
public:
  explicit Ranking(unsigned size) : size(size) {}

  bool admits(unsigned price) const {
    return best.size() < size || price < best.back().price;
  }
  void offer(const Shuffle &shuffle) {
    if (!admits(shuffle.price) || llvm::any_of(best, [&](const Shuffle &other) {
          return other.moves == shuffle.moves;
        }))
      return;
    if (best.size() == size)
      best.pop_back();
    best.insert(llvm::partition_point(best,
                                      [&](const Shuffle &other) {
                                        return other.price <= shuffle.price;
                                      }),
                shuffle);
  }
  std::optional<Shuffle> takeLast() {
    return best.empty() ? std::nullopt : std::optional(std::move(best.back()));
  }

private:
  unsigned size;
  llvm::SmallVector<Shuffle, 3> best;
};
} // namespace

std::optional<Shuffle> f18a::codegen::arrange(const Machine &machine,
                                              const Ledger &ledger,
                                              const Request &request,
                                              unsigned places) {
  llvm::SmallVector<ValueId, 20> tape(machine.data.begin(), machine.data.end());
  unsigned numFixed = std::max<unsigned>(
      request.returnDepth, llvm::is_contained(machine.returns, returnAddress));
  llvm::append_range(
      tape,
      llvm::reverse(ArrayRef<ValueId>(machine.returns).drop_front(numFixed)));
  int lowest = llvm::is_contained(machine.data, callersData);
  Values reversed(llvm::reverse(request.wanted));

  Ranking ranking(places + 1);
  auto tryHead = [&](unsigned head, unsigned distance,
                     ArrayRef<ValueId> wanted) {
    for (unsigned inPlace = wanted.size() + 1; inPlace--;) {
      if (!ranking.admits(slotPrice * (distance + wanted.size() - inPlace)))
        return;
      if (!endsWith(ArrayRef(tape).take_front(head),
                    wanted.take_front(inPlace)))
        continue;
      Attempt attempt(machine, ledger, request, wanted, inPlace);
      if (attempt.make(head))
        ranking.offer(attempt);
    }
  };

  int top = machine.data.size();
  for (int distance = 0;
       distance <= int(tape.size()) && ranking.admits(slotPrice * distance);
       ++distance) {
    for (int head : {top - distance, distance ? top + distance : -1}) {
      if (head < lowest || head > int(tape.size()))
        continue;
      tryHead(head, distance, request.wanted);
      if (request.commutative)
        tryHead(head, distance, reversed);
    }
  }
  return ranking.takeLast();
}

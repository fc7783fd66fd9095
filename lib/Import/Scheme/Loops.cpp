//===- Loops.cpp - Tail recursion -----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A tail call to a procedure that is under way is a jump: a value that holds
// the arguments, and merges like any other on its way back to the activation.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;
using Progress = pe::Evaluator::Progress;

/// Rounds of widening after which all objects go to the heap, or it is given
/// up.
constexpr unsigned patientRounds = 16, maxRounds = 48;
/// The residual ops up to which a loop is unrolled that builds a list, or that
/// walks one and may leave it early.
constexpr int64_t maxListLoopSize = 4096;
/// A loop over memory, or one with many trips, gains little by unrolling.
constexpr int64_t maxMemoryLoopSize = 256;
constexpr uint64_t fewTrips = 32;
constexpr int64_t shareOfLongLoop = 8;
/// Having taken this much work in vain, a loop is not tried again.
constexpr int64_t costlyTrial = 1'000'000;
/// Beside a larger body, the tag that peeling would save costs next to nothing.
constexpr int64_t maxPeeledSize = 200;
/// The first term of a sum is often an exact 0 itself.
constexpr unsigned maxPeels = 2;

class Machine::Loop {
public:
  Loop(Machine &machine, Activation &activation)
      : machine(machine), builder(machine.builder), activation(activation),
        initial(activation.state), sizeAtStart(builder.getSize()),
        runsAtStart(machine.runs), skeletonsAtStart(machine.skeletonsMade) {}

  FailureOr<Progress> iterate(uint64_t done);
  FailureOr<Operation *> keep(unsigned peels = maxPeels);

  /// The outcome of the last iteration, and in the end the loop's value.
  Val result = nullptr;

private:
  bool isJump(Val option) const {
    return activation.jump && getObjectType(option) == activation.jump;
  }
  const Object *getJump() const {
    return cast_if_present<Object>(
        result
            ? machine.narrow(result, [&](Val option) { return isJump(option); })
            : nullptr);
  }
  Val getExit() const {
    return result ? machine.narrow(result,
                                   [&](Val option) { return !isJump(option); })
                  : nullptr;
  }
  PartialValue goesOn() const {
    return result ? machine.holds(result,
                                  [&](Val option) { return isJump(option); })
                  : machine.getBit(false);
  }
  bool isTailOf(Arguments lists, Arguments tails) const;
  Progress judge(Arguments next, uint64_t done, bool usedHeap) const;
  void runRound(Block &block, Merge &carried, Merge &exit, bool hasLimit);
  void buildBackEdge(Block &block, const Merge &carried, PartialValue base,
                     bool collects);
  Val findFlonumInCell(int64_t position) const;
  bool turnsInexact() const;
  FailureOr<Operation *> peel(unsigned peels);

  Machine &machine;
  pe::ResidualBuilder &builder;
  Activation &activation;
  const Vals initial;
  int64_t sizeAtStart, runsAtStart, skeletonsAtStart;
  /// The cells that the last round has passed on as flonums.
  SmallVector<int64_t> flonumCells;
};

//===----------------------------------------------------------------------===//
// Unrolling
//===----------------------------------------------------------------------===//

/// Whether one of `tails` is a step or two down the list in its position.
bool Machine::Loop::isTailOf(Arguments lists, Arguments tails) const {
  for (auto [list, tail] : llvm::zip(lists, tails)) {
    Val rest = list;
    for (unsigned step = 0;
         step < 2 && isa<Object>(rest) && hasRole(rest, ObjectType::Pair);
         ++step) {
      rest = machine.peek(*cast<Object>(rest), 1);
      if (rest == tail && tail != list)
        return true;
    }
  }
  return false;
}

Progress Machine::Loop::judge(Arguments next, uint64_t done,
                              bool usedHeap) const {
  Arguments last = activation.state;
  int64_t size = builder.getSize() - sizeAtStart;
  bool isForced = machine.unrolling == Unrolling::Forced;
  if (isa<Union>(result))
    return isForced ? Progress::Ran
           : size <= maxListLoopSize && machine.shrinks(last, next)
               ? Progress::Walked
               : Progress::Unknown;
  if (size == 0 || isForced)
    return Progress::Ran;
  // The prelude passes on the lists or the vector that it is going through.
  auto isStaticVector = [](Val value) {
    return isa<Object>(value) && hasRole(value, ObjectType::Vector);
  };
  bool isStandard = activation.lambda->isStandard();
  if (isTailOf(last, next) ||
      (size <= maxListLoopSize && isTailOf(next, last)) ||
      (isStandard &&
       (llvm::any_of(next, isStaticVector) || machine.shrinks(last, next))))
    return Progress::Walked;
  if (machine.lessons.unrolledLoops.contains(activation.lambda) ||
      (machine.lessons.unrollsSkeletons && machine.runs == runsAtStart &&
       machine.skeletonsMade != skeletonsAtStart))
    return Progress::Walked;
  // Each copy of a run would have processes of its own.
  if (machine.runs != runsAtStart || (usedHeap && size > maxMemoryLoopSize) ||
      (done >= fewTrips && size > machine.budget.unroll / shareOfLongLoop))
    return Progress::Wasteful;
  return Progress::Ran;
}

FailureOr<Progress> Machine::Loop::iterate(uint64_t done) {
  int64_t accesses = machine.heapAccesses;
  auto run = [&] { return machine.runBody(activation, activation.state); };
  if (done == 0)
    activation.state = initial;
  result = done == 0 || !isa<Union>(result)
               ? run()
               : machine.branch(goesOn(), run, [&] { return getExit(); });
  if (machine.isUnwinding())
    return failure();
  const Object *jump = getJump();
  if (!jump)
    return Progress::Left;
  Progress progress =
      judge(jump->initial, done, machine.heapAccesses != accesses);
  activation.state.assign(jump->initial.begin(), jump->initial.end());
  return progress;
}

//===----------------------------------------------------------------------===//
// Keeping
//===----------------------------------------------------------------------===//

bool Machine::startRound(Merge &merge, unsigned round) {
  merge.avoidsObjects = round >= patientRounds;
  if (round == maxRounds)
    fail("the values here take ever new forms, such as strings, large integers "
         "or continuations, "
         "which is not supported at run time");
  return !isUnwinding();
}

/// Runs the body on the arguments of `block`. If nothing widens, ends it.
void Machine::Loop::runRound(Block &block, Merge &carried, Merge &exit,
                             bool hasLimit) {
  llvm::SaveAndRestore inLoop(machine.blockStart, carried.start);
  activation.state =
      machine.assemble(carried, PartialValues(block.getArguments()));
  result = machine.runBody(activation, activation.state);
  if (machine.isUnwinding())
    return;
  const Object *jump = getJump();
  Vals next = jump ? Vals(jump->initial) : Vals(initial.size());
  machine.widen(carried, next);
  flonumCells.clear();
  for (int64_t position : carried.cells.keys())
    if (findFlonumInCell(position))
      flonumCells.push_back(position);
  // The store is among what is carried, so the exit sees no change in it.
  exit.mark = machine.store.getMark();
  Val left = getExit();
  // An object that is in the store as well is copied twice.
  if (left && !carried.cells.empty()) {
    Merge both{carried.start, carried.mark};
    machine.widen(both, left);
    machine.widen(carried, next);
  }
  do
    machine.widen(exit, left);
  while (std::exchange(exit.widened, false) && !machine.isUnwinding());

  carried.widened |= std::exchange(exit.allocates, false) &&
                     !std::exchange(carried.allocates, true);
  if (carried.widened || machine.isUnwinding())
    return;
  SmallVector<Value> results = machine.materialize(exit, left);
  SmallVector<Value> forwarded = machine.materialize(carried, next);
  if (hasLimit)
    forwarded.push_back(block.getArguments().back());
  llvm::append_range(forwarded, results);
  builder.append<scf::ConditionOp>(machine.getLoc(),
                                   machine.materialize(goesOn()), forwarded);
}

/// Frees what an iteration has allocated from `base` on: all of it, or if it
/// `collects`, what is garbage once the heap has passed a limit.
void Machine::Loop::buildBackEdge(Block &block, const Merge &carried,
                                  PartialValue base, bool collects) {
  pe::ResidualBuilder::Scope scope(builder, block);
  PartialValues next(block.getArguments().take_front(
      machine.getTypes(carried).size() + collects));
  if (collects)
    next = machine.collectGarbage(carried, base, next);
  else if (carried.allocates)
    next.back() = base;
  builder.append<scf::YieldOp>(machine.getLoc(),
                               builder.materialize(next, machine.getLoc()));
}

/// The flonum in a cell, if it is one whenever the loop goes on.
Val Machine::Loop::findFlonumInCell(int64_t position) const {
  auto isFlonum = [](Val option) { return option->kind == Kind::Float; };
  Val value = machine.readCell(position);
  Val flonum = machine.narrow(value, isFlonum);
  return flonum &&
                 (flonum == value || machine.holds(value, isFlonum) == goesOn())
             ? flonum
             : nullptr;
}

/// Whether this round has put a flonum in the place of an exact constant.
bool Machine::Loop::turnsInexact() const {
  auto isExact = [](Val value) {
    return isConstant(value) && isNumber(value) && value->kind != Kind::Float;
  };
  const Object *jump = getJump();
  if (!jump)
    return false;
  for (auto [first, second] : llvm::zip(initial, jump->initial))
    if (isExact(first) && second->kind == Kind::Float)
      return true;
  return llvm::any_of(flonumCells, [&](int64_t position) {
    return isExact(machine.readCell(position));
  });
}

/// Runs the first iteration ahead of the loop, so that a sum that starts at an
/// exact 0 is a plain flonum inside it.
FailureOr<Operation *> Machine::Loop::peel(unsigned peels) {
  pe::Evaluator::Checkpoint start = machine.evaluator.getCheckpoint();
  if (failed(iterate(0)))
    return failure();
  FailureOr<Operation *> kept = failure();
  Loop rest(machine, activation);
  Vals flonums = llvm::map_to_vector<4>(
      flonumCells, [&](int64_t at) { return findFlonumInCell(at); });
  result = machine.branch(
      goesOn(),
      [&] {
        for (auto [position, flonum] : llvm::zip(flonumCells, flonums))
          if (flonum)
            machine.writeCell(position, flonum);
        kept = rest.keep(peels - 1);
        return succeeded(kept) ? rest.result : nullptr;
      },
      [&] { return getExit(); });
  if (machine.isUnwinding())
    return failure();
  if (succeeded(kept))
    return kept;
  machine.evaluator.rollback(start);
  return keep(/*peels=*/0);
}

FailureOr<Operation *> Machine::Loop::keep(unsigned peels) {
  pe::Evaluator &evaluator = machine.evaluator;
  llvm::SaveAndRestore keeping(activation.isKeptLoop, true);
  llvm::SaveAndRestore atHead(machine.here,
                              activation.lambda->isStandard()
                                  ? machine.here
                                  : Location(activation.lambda->loc));
  pe::Evaluator::Checkpoint start = evaluator.getCheckpoint();
  Merge carried{machine.arena.now(), start.store, /*isCyclic=*/true};
  bool collects = false;
  for (unsigned round = 0; machine.startRound(carried, round);
       ++round, evaluator.rollback(start)) {
    do
      machine.widen(carried, initial);
    while (std::exchange(carried.widened, false) && !machine.isUnwinding());
    if (machine.isUnwinding())
      break;
    SmallVector<Value> inits = machine.materialize(carried, initial);
    PartialValue base = machine.getHeapTop();
    size_t carriedCount = inits.size();
    if (collects)
      inits.push_back(machine.materialize(machine.getCollectionLimit(base)));

    auto before = std::make_unique<Block>(), after = std::make_unique<Block>();
    for (Value init : inits)
      before->addArgument(init.getType(), machine.getLoc());
    Merge exit{carried.start, {}};
    int64_t transfers = machine.transfers,
            referenceStores = machine.referenceStores;
    (void)evaluator.runBlock(*before, /*guarded=*/true, start.store, [&] {
      runRound(*before, carried, exit, collects);
      return success();
    });
    machine.store.rollback(start.store);
    if (round < peels && !machine.isUnwinding() &&
        machine.runs == runsAtStart &&
        builder.getSize() - start.code.size <= maxPeeledSize &&
        turnsInexact()) {
      before.reset();
      evaluator.rollback(start);
      return peel(peels);
    }
    bool keepsReferences =
        machine.referenceStores != referenceStores || hasReferences(carried);
    if (carried.widened || machine.isUnwinding() ||
        (carried.allocates && keepsReferences &&
         !std::exchange(collects, true))) {
      before.reset();
      continue;
    }

    bool ends = !exit.values.front().empty();
    if (!ends && getJump() && machine.transfers == transfers &&
        evaluator.surelyRuns()) {
      machine.fail("this loop never ends");
      break;
    }
    auto types = llvm::to_vector(
        cast<scf::ConditionOp>(before->back()).getArgs().getTypes());
    after->addArguments(types,
                        SmallVector<Location>(types.size(), machine.getLoc()));
    buildBackEdge(*after, carried, base, collects);
    auto loop = builder.append<scf::WhileOp>(machine.getLoc(), types, inits);
    loop.getBefore().push_back(before.release());
    loop.getAfter().push_back(after.release());
    PartialValues results(loop.getResults());
    machine.assemble(carried, ArrayRef(results).take_front(carriedCount));
    result = machine.assemble(exit, ArrayRef(results).drop_front(inits.size()))
                 .front();
    if (machine.isUnwinding())
      break;
    return loop.getOperation();
  }
  return failure();
}

Val Machine::runLoop(Activation &activation) {
  const Lambda *lambda = activation.lambda;
  if (!lessons.loops.contains(lambda)) {
    pe::Evaluator::Checkpoint start = evaluator.getCheckpoint();
    Val result = runBody(activation, activation.state);
    if (!activation.jump || isUnwinding())
      return result;
    evaluator.rollback(start);
    lessons.loops.insert(lambda);
  }

  Loop loop(*this, activation);
  StringRef reason = lessons.keptLoops.lookup(activation.getKey());
  bool isForbidden = unrolling == Unrolling::Forbidden && !lambda->isStandard();
  llvm::SaveAndRestore inner(unrolling,
                             isForbidden ? Unrolling::ByBudget : unrolling);
  if (isForbidden)
    reason = "unrolling it is forbidden";
  if (!reason.empty()) {
    FailureOr<Operation *> kept = loop.keep();
    if (succeeded(kept))
      builder.explain(*kept, "loop stays: " + reason);
    return succeeded(kept) ? loop.result : nullptr;
  }
  int64_t work = budget.work;
  LogicalResult ran = evaluator.unrollOrKeep(
      activation.getKey(), [&](uint64_t done) { return loop.iterate(done); },
      [&] {
        if (work - budget.work > costlyTrial)
          lessons.keptLoops[activation.getKey()] =
              "running it exceeds the work budget";
        budget.work = work;
        return loop.keep();
      });
  return succeeded(ran) ? loop.result : nullptr;
}

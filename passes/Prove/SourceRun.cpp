//===- SourceRun.cpp - A core of word code, run on terms ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "SourceRun.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::prove;
using ga144::wordBits;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// Whether `value` is only another view of its first operand, or a constant.
static bool isView(Value value) {
  return isa_and_present<arith::CmpIOp, arith::ConstantOp, arith::IndexCastOp,
                         arith::IndexCastUIOp>(value.getDefiningOp());
}

Term SourceRun::get(const SourcePath &path, Value value) {
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return solver.getNumber(number.getSExtValue());
  return isView(value) ? get(path, value.getDefiningOp()->getOperand(0))
                       : path.values.at(value);
}

SourceRun::Terms SourceRun::get(const SourcePath &path, ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return get(path, value); });
}

Claim SourceRun::test(const SourcePath &path, Value condition) {
  using enum arith::CmpIPredicate;
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  arith::CmpIPredicate predicate = compare ? compare.getPredicate() : ne;
  Term tested = get(path, condition);
  Claim claim =
      predicate == eq || predicate == ne ? isZero(tested) : isNegative(tested);
  return predicate == ne || predicate == sge ? negate(claim) : claim;
}

void SourceRun::bind(SourcePath &path, ValueRange values,
                     ArrayRef<Term> terms) {
  for (auto [value, term] : llvm::zip_equal(values, terms))
    path.values.insert_or_assign(value, term);
}

static Claim liesBetween(const Term &term, int64_t min, int64_t max) {
  return isBelow(term - term.makeNumber(min), term.makeNumber(max - min + 1));
}

void SourceRun::assumeFacts(SourcePath &path, Value value) {
  f18a::codegen::BitFacts facts = context.facts.lookup(value);
  Term term = get(path, value);
  if (facts.range.isEmptySet() || term.getNumber())
    return;
  if (!facts.range.isFullSet()) {
    int64_t lower = facts.range.getLower().getSExtValue();
    path.premise = conjoin(
        path.premise,
        liesBetween(term, lower, facts.range.getUpper().getSExtValue() - 1));
  }
  if (!facts.known.isUnknown())
    path.premise = conjoin(
        path.premise,
        isZero((term ^ solver.getNumber(facts.known.One.getSExtValue())) &
               solver.getNumber(
                   (facts.known.Zero | facts.known.One).getSExtValue())));
}

/// Runs an op that has no effect, and tells whether it is one.
bool SourceRun::compute(SourcePath &path, Operation *op) {
  if (!isMemoryEffectFree(op) || op->getNumRegions() != 0 ||
      op->getNumOperands() < 2)
    return false;
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    bind(path, select.getResult(),
         choose(test(path, select.getCondition()),
                get(path, select.getTrueValue()),
                get(path, select.getFalseValue())));
    return true;
  }
  Term x = get(path, op->getOperand(0)), y = get(path, op->getOperand(1));
  auto widen = [&](bool isSigned) {
    auto extend = isSigned ? z3::sext : z3::zext;
    return extend(x, wordBits) * extend(y, wordBits);
  };
  Terms results =
      TypeSwitch<Operation *, Terms>(op)
          .Case([&](arith::AddIOp) { return Terms{x + y}; })
          .Case([&](arith::SubIOp) { return Terms{x - y}; })
          .Case([&](arith::AndIOp) { return Terms{x & y}; })
          .Case([&](arith::OrIOp) { return Terms{x | y}; })
          .Case([&](arith::XOrIOp) { return Terms{x ^ y}; })
          .Case([&](arith::MulIOp) { return Terms{x * y}; })
          .Case([&](arith::ShLIOp) {
            Word amount = y.getNumber().value_or(wordBits);
            return Terms{amount < wordBits ? scale(x, amount)
                                           : Term(z3::shl(x, y))};
          })
          .Case([&](arith::ShRSIOp) { return Terms{z3::ashr(x, y)}; })
          .Case([&](arith::ShRUIOp) { return Terms{z3::lshr(x, y)}; })
          .Case([&](arith::DivSIOp) { return Terms{x / y}; })
          .Case([&](arith::DivUIOp) { return Terms{z3::udiv(x, y)}; })
          .Case([&](arith::RemSIOp) { return Terms{z3::srem(x, y)}; })
          .Case([&](arith::RemUIOp) { return Terms{z3::urem(x, y)}; })
          .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](auto) {
            z3::expr product = widen(isa<arith::MulSIExtendedOp>(op));
            return Terms{x * y, product.extract(2 * wordBits - 1, wordBits)};
          })
          .Case([&](dataflow::MulShiftOp scaled) {
            return Terms{z3::ashr(widen(true), int(scaled.getShift()))
                             .extract(wordBits - 1, 0)};
          })
          .Default(Terms());
  if (results.empty())
    return false;
  if (x.getNumber() && y.getNumber())
    for (Term &result : results)
      result = result.simplify();
  bind(path, op->getResults(), results);
  return true;
}

/// Runs an op that leads on to the next, and tells whether it is one.
bool SourceRun::runSimple(SourcePath &path, Operation *op) {
  auto assume = [&](const Claim &claim) {
    path.premise = conjoin(path.premise, claim);
  };
  auto locate = [&](auto access) {
    std::vector<Term> &cells = path.arrays.find(access.getMemRef())->second;
    Term index = get(path, access.getIndices().front());
    assume(isBelow(index, solver.getNumber(int64_t(cells.size()))));
    return std::pair(MutableArrayRef(cells), index);
  };
  if (isa<spatial::SubroutineOp, spatial::StorageOp, dataflow::KeepOp>(op) ||
      (op->getNumResults() == 1 && isView(op->getResult(0))))
    return true;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    assume(negate(isZero(get(path, op->getOperand(1)))));

  if (auto promise = dyn_cast<dataflow::AssumeOp>(op)) {
    bind(path, promise.getResult(), get(path, promise.getValue()));
    assumeFacts(path, promise);
  } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
    auto [cells, index] = locate(load);
    bind(path, load.getResult(), selectCell(cells, index));
    assumeFacts(path, load);
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    auto [cells, index] = locate(store);
    storeCell(cells, index, get(path, store.getValue()));
  } else if (auto port = context.ports.find(op); port != context.ports.end()) {
    for (const Term &word : get(path, op->getOperands()))
      path.transfers.push_back({port->second, word});
    for (Value result : op->getResults()) {
      bind(path, result, getInput(path.transfers.size()));
      path.transfers.push_back({port->second, std::nullopt});
      assumeFacts(path, result);
    }
  } else {
    return compute(path, op);
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

/// Whether both arms can run without a transfer, a loop or a call.
static bool isMergeable(scf::IfOp branch) {
  return !branch
              .walk([](Operation *op) {
                return isa<scf::IfOp, scf::YieldOp, memref::LoadOp,
                           memref::StoreOp, dataflow::AssumeOp,
                           dataflow::MulShiftOp>(op) ||
                               isa<arith::ArithDialect>(op->getDialect())
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

void SourceRun::runBothArms(SourcePath &path, Operation *branch) {
  Claim holds = test(path, branch->getOperand(0));
  SourcePath arms[] = {path, path};
  Terms yielded[2];
  for (auto [arm, region, results] :
       llvm::zip(arms, branch->getRegions(), yielded)) {
    arm.premise = solver.getTruth(true);
    for (Operation &op : region.getOps()) {
      if (isa<scf::IfOp>(op))
        runBothArms(arm, &op);
      else if (isa<scf::YieldOp>(op))
        results = get(arm, op.getOperands());
      else
        runSimple(arm, &op);
    }
    path.blocks.insert_range(llvm::make_pointer_range(region));
    path.blocks.insert_range(arm.blocks);
  }
  path.premise =
      conjoin(path.premise, z3::ite(holds, arms[0].premise, arms[1].premise));
  for (auto [result, x, y] :
       llvm::zip(branch->getResults(), yielded[0], yielded[1]))
    bind(path, result, choose(holds, x, y));
  for (auto &[array, cells] : path.arrays)
    for (auto [cell, x, y] :
         llvm::zip(cells, arms[0].arrays[array], arms[1].arrays[array]))
      cell = choose(holds, x, y);
}

void SourceRun::enter(SourcePath &path, Block &block,
                      ArrayRef<Term> arguments) {
  bind(path, block.getArguments(), arguments);
  path.next = block.empty() ? nullptr : &block.front();
  if (context.heads.contains(&block))
    path.head = &block;
  else
    path.blocks.insert(&block);
}

void SourceRun::leave(SourcePath &path, Operation *op, ArrayRef<Term> results) {
  bind(path, op->getResults(), results);
  path.next = op->getNextNode();
  path.blocks.insert(op->getBlock());
}

void SourceRun::fork(SourcePath &path, const Claim &claim,
                     function_ref<void(SourcePath &, bool)> goOn) {
  auto mayBe = [&](const Claim &way) {
    return way.is_true() || solver.mayHold(conjoin(path.premise, way));
  };
  bool holds = mayBe(claim);
  if (holds && mayBe(negate(claim))) {
    SourcePath other = path;
    other.premise = conjoin(other.premise, negate(claim));
    goOn(other, false);
    pending.push_back(std::move(other));
    path.premise = conjoin(path.premise, claim);
  }
  goOn(path, holds);
}

void SourceRun::iterate(SourcePath &path, Operation *op, const Term &counter,
                        Terms carried) {
  auto loop = cast<scf::ForOp>(op);
  fork(path, isBelow(counter, get(path, loop.getUpperBound())),
       [&](SourcePath &each, bool goesOn) {
         if (!goesOn)
           return leave(each, loop, carried);
         Terms arguments = {counter};
         arguments.append(carried);
         enter(each, *loop.getBody(), arguments);
       });
}

void SourceRun::finishBlock(SourcePath &path, Operation *terminator) {
  Operation *parent = terminator->getParentOp();
  if (auto condition = dyn_cast<scf::ConditionOp>(terminator)) {
    Terms passed = get(path, condition.getArgs());
    return fork(path, test(path, condition.getCondition()),
                [&](SourcePath &each, bool goesOn) {
                  if (goesOn)
                    enter(each, parent->getRegion(1).front(), passed);
                  else
                    leave(each, parent, passed);
                });
  }
  Terms results = get(path, terminator->getOperands());
  if (auto loop = dyn_cast<scf::ForOp>(parent))
    iterate(path, loop, get(path, loop.getInductionVar()) + solver.getNumber(1),
            results);
  else if (auto loop = dyn_cast<scf::WhileOp>(parent))
    enter(path, *loop.getBeforeBody(), results);
  else if (isa<scf::IfOp>(parent))
    leave(path, parent, results);
  else
    leave(path, path.calls.pop_back_val(), results);
}

void SourceRun::step(SourcePath &path) {
  Operation *op = std::exchange(path.next, path.next->getNextNode());
  if (op->hasTrait<OpTrait::IsTerminator>()) {
    finishBlock(path, op);
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    iterate(path, loop, solver.getNumber(0), get(path, loop.getInitArgs()));
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    enter(path, *loop.getBeforeBody(), get(path, loop.getInits()));
  } else if (auto call = dyn_cast<spatial::CallOp>(op)) {
    path.calls.push_back(call);
    enter(path, call.getCallee().getDefiningOp()->getRegion(0).front(),
          get(path, call->getOperands().drop_front()));
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (isMergeable(branch))
      return runBothArms(path, branch);
    fork(path, test(path, branch.getCondition()),
         [&](SourcePath &each, bool holds) {
           for (Block &arm : branch->getRegion(holds ? 0 : 1))
             enter(each, arm, {});
         });
  } else if (!runSimple(path, op)) {
    path.obstacle = "it uses pins, polls or assembly";
  }
}

std::vector<SourcePath> SourceRun::run(SourcePath path) {
  constexpr size_t maxPaths = 128;
  unsigned stepsLeft = 50'000;
  std::vector<SourcePath> finished;
  for (pending = {std::move(path)}; !pending.empty();) {
    SourcePath current = std::move(pending.back());
    pending.pop_back();
    while (current.next && !current.head && current.obstacle.empty()) {
      if (stepsLeft == 0 || finished.size() + pending.size() > maxPaths) {
        current.obstacle = "there are too many ways through it";
        break;
      }
      --stepsLeft;
      step(current);
    }
    finished.push_back(std::move(current));
  }
  return finished;
}

//===----------------------------------------------------------------------===//
// The state at a head
//===----------------------------------------------------------------------===//

SourcePath SourceRun::start(spatial::CoreOp core) {
  SourcePath path = {.premise = solver.getTruth(true)};
  core.walk([&](spatial::StorageOp array) {
    std::vector<Term> &cells = path.arrays[array];
    cells.assign(array.getType().getNumElements(), solver.getNumber(0));
    if (std::optional<ElementsAttr> contents = array.getContents())
      for (auto [cell, word] : llvm::zip(cells, contents->getValues<APInt>()))
        cell = solver.getNumber(word.getSExtValue());
  });
  enter(path, *core.getBody(), {});
  return path;
}

/// Visits the loops and branches around the head of `path`, and its calls.
static void forEachAnchor(const SourcePath &path,
                          function_ref<void(Operation *)> visit) {
  for (Operation *op : llvm::concat<Operation *const>(ArrayRef(&path.next, 1),
                                                      ArrayRef(path.calls)))
    for (; !isa<spatial::CoreOp, spatial::SubroutineOp>(op);
         op = op->getParentOp())
      visit(op);
}

/// The words that `path` still needs, in an order that depends on the IR alone.
static SetVector<Value> findLiveWords(const SourcePath &path) {
  SetVector<Value> live;
  forEachAnchor(path, [&](Operation *anchor) {
    Block *block = anchor->getBlock();
    auto consider = [&](Value value) {
      if (llvm::none_of(value.getUsers(), [&](Operation *user) {
            return !block->findAncestorOpInBlock(*user)->isBeforeInBlock(
                anchor);
          }))
        return;
      while (isView(value) && value.getDefiningOp()->getNumOperands() != 0)
        value = value.getDefiningOp()->getOperand(0);
      if (!isView(value) && value.getType().isInteger(wordBits))
        live.insert(value);
    };
    if (auto loop = dyn_cast<scf::ForOp>(block->getParentOp()))
      live.insert(loop.getInductionVar());
    llvm::for_each(block->getArguments(), consider);
    for (Operation &op :
         llvm::make_range(block->begin(), anchor->getIterator()))
      llvm::for_each(op.getResults(), consider);
  });
  return live;
}

static bool isLinear(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp>(op) ||
         (isa<arith::MulIOp, arith::ShLIOp>(op) &&
          matchPattern(op->getOperand(1), m_Constant()));
}

/// The passes that each loop has left, and the sums that follow from what is
/// live: a node counts down, and keeps pointers.
SourceRun::Terms SourceRun::deriveWords(SourcePath &path) {
  Terms words;
  forEachAnchor(path, [&](Operation *anchor) {
    auto loop = dyn_cast<scf::ForOp>(anchor->getParentOp());
    if (!loop)
      return;
    Term limit = get(path, loop.getUpperBound());
    Term counter = get(path, loop.getInductionVar());
    path.premise = conjoin(path.premise, isBelow(counter, limit));
    words.push_back(limit - counter);
  });

  SourcePath ahead = {.premise = path.premise};
  for (Value value : findLiveWords(path))
    bind(ahead, value, get(path, value));
  auto isAtHand = [&](Value value) {
    while (isView(value) && value.getDefiningOp()->getNumOperands() != 0)
      value = value.getDefiningOp()->getOperand(0);
    return isView(value) || ahead.values.contains(value);
  };
  forEachAnchor(path, [&](Operation *anchor) {
    if (!isa<LoopLikeOpInterface>(anchor->getParentOp()))
      return;
    anchor->getParentOp()->walk([&](Operation *op) {
      if (isLinear(op) && !isAtHand(op->getResult(0)) &&
          llvm::all_of(op->getOperands(), isAtHand) && compute(ahead, op))
        words.push_back(get(ahead, op->getResult(0)));
    });
  });
  return words;
}

std::vector<Term> SourceRun::getWords(SourcePath path) {
  std::vector<Term> words;
  for (Value value : findLiveWords(path))
    words.push_back(get(path, value));
  for (const std::vector<Term> &cells : llvm::make_second_range(path.arrays))
    llvm::append_range(words, cells);
  llvm::append_range(words, deriveWords(path));
  return words;
}

SourcePath SourceRun::resume(const SourcePath &like, ArrayRef<Term> words) {
  SourcePath path = {.next = like.next,
                     .calls = like.calls,
                     .arrays = like.arrays,
                     .premise = solver.getTruth(true)};
  path.blocks.insert(like.head);
  for (Value value : findLiveWords(path)) {
    bind(path, value, words.consume_front());
    assumeFacts(path, value);
  }
  for (std::vector<Term> &cells : llvm::make_second_range(path.arrays))
    for (Term &cell : cells)
      cell = words.consume_front();
  for (const Term &derived : deriveWords(path))
    path.premise =
        conjoin(path.premise, isZero(derived - words.consume_front()));
  return path;
}

//===- Control.cpp - Selection for branches, loops and calls --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "Numbers.h"
#include "Selector.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

/// What a loop is taken to run, if that is not known.
static constexpr double usualTrips = 8;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Words Selector::flatten(ValueRange values) {
  Words flat;
  for (Value value : values) {
    if (isa<MemRefType>(value.getType()))
      flattenView(value, flat);
    else
      flat.push_back(get(value));
  }
  return flat;
}

void Selector::unflatten(ValueRange values, ArrayRef<Word> flat) {
  for (Value value : values) {
    if (auto type = dyn_cast<MemRefType>(value.getType()))
      views[value] = unflattenView(type, flat);
    else
      words[value] = flat.consume_front();
  }
}

SmallVector<VariableId> Selector::addLocals(TypeRange types) {
  SmallVector<VariableId> variables;
  for (Type type : types)
    for (size_t count = getWordRanges(type).size(); count > 0; --count)
      variables.push_back(code.addLocal());
  return variables;
}

void Selector::write(ArrayRef<VariableId> variables, ArrayRef<Word> flat) {
  for (auto [variable, word] : llvm::zip_equal(variables, flat))
    code.write(variable, word);
}

/// `staysUnchanged` promises that the variables outlast the words' uses.
Words Selector::read(ArrayRef<VariableId> variables, TypeRange types,
                     bool staysUnchanged) {
  Words flat;
  for (Type type : types)
    for (const ConstantRange &range : getWordRanges(type))
      flat.push_back(staysUnchanged
                         ? code.bind(variables.consume_front(), range)
                         : code.read(variables.consume_front(), range));
  return flat;
}

void Selector::require(Word condition, StringRef message) {
  if (condition != 1 && guard != 0)
    code.failUnless(code.negate(code.bitAnd(guard, code.negate(condition))),
                    state.getFailure(current->getLoc(), message));
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void Selector::selectOp(Operation *op) {
  llvm::SaveAndRestore scope(current, op);
  llvm::SaveAndRestore origin(code.origin, state.getOrigin(op->getLoc()));
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { selectIf(branch); })
      .Case([&](scf::ForOp loop) { selectFor(loop); })
      .Case([&](scf::WhileOp loop) { selectWhile(loop); })
      .Case([&](scf::IndexSwitchOp choice) {
        unflatten(op->getResults(), selectCases(choice, 0));
      })
      .Case<scf::ExecuteRegionOp, memref::AllocaScopeOp>([&](auto) {
        unflatten(op->getResults(), selectBlock(op->getRegion(0).front()));
      })
      .Case([&](func::CallOp site) {
        auto callee = state.symbols.lookup<func::FuncOp>(site.getCallee());
        unflatten(op->getResults(), call(callee, flatten(op->getOperands())));
      })
      .Case([&](cf::AssertOp check) {
        require(get(check.getArg()), check.getMsg());
      })
      .Case<dataflow::ReadOp, dataflow::WriteOp, dataflow::PrintOp>(
          [&](auto) { selectStream(op); })
      .Case([&](dataflow::KeepOp) {
        schedule::Variable kept = {.kind = schedule::Variable::Kind::Output};
        for (Word word : flatten(op->getOperands()))
          code.write(state.addShared(kept), word);
      })
      .Default([&](Operation *) {
        if (isa<memref::MemRefDialect>(op->getDialect()))
          selectMemory(op);
        else
          selectArithmetic(op);
      });
}

Words Selector::selectBlock(Block &block) {
  scoped.emplace_back();
  for (Operation &op : block.without_terminator())
    selectOp(&op);
  for (const View &view : scoped.pop_back_val())
    release(view);
  return flatten(block.getTerminator()->getOperands());
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

Words Selector::selectGuarded(Region &region, Word condition) {
  llvm::SaveAndRestore narrowed(guard, code.bitAnd(guard, condition));
  return region.empty() ? Words() : selectBlock(region.front());
}

/// If `isElseFree`, the else arm has no ops and so needs no block.
Words Selector::selectBranches(Word condition, TypeRange types,
                               Region &thenRegion, bool isElseFree,
                               function_ref<Words()> selectElse) {
  if (condition.isConstant())
    return condition == 0 ? selectElse() : selectBlock(thenRegion.front());
  double frequency = code.getBlock().frequency;
  SmallVector<VariableId> results = addLocals(types);
  if (isElseFree)
    write(results, selectElse());
  auto [taken, exits] = code.branch(condition);
  code.startBlock(taken, frequency / 2);
  write(results, selectBlock(thenRegion.front()));
  CodeBuilder::Edges afterThen = code.jump();
  if (!isElseFree) {
    code.startBlock(exits, frequency / 2);
    write(results, selectElse());
    exits = code.jump();
  }
  exits.append(afterThen);
  code.startBlock(exits, frequency);
  return read(results, types, /*staysUnchanged=*/true);
}

static bool hasNoOps(Region &region) {
  return region.empty() ||
         llvm::all_of(region.front().without_terminator(), [](Operation &op) {
           return op.hasTrait<OpTrait::ConstantLike>();
         });
}

void Selector::selectIf(scf::IfOp op) {
  Word condition = get(op.getCondition());
  Region *first = &op.getThenRegion(), *second = &op.getElseRegion();
  unsigned limit = getGuardLimit(state.draft.problem.machine.processors);
  std::optional<unsigned> cost = getGuardedCost(*first, limit);
  if (!condition.isConstant() &&
      (guard != 1 || (cost && getGuardedCost(*second, limit - *cost)))) {
    Words results = selectGuarded(*first, condition);
    for (auto [word, other] : llvm::zip_equal(
             results, selectGuarded(*second, code.negate(condition))))
      word = code.select(condition, word, other);
    return unflatten(op.getResults(), results);
  }
  if (hasNoOps(*first) && !second->empty()) {
    std::swap(first, second);
    condition = code.negate(condition);
  }
  unflatten(op.getResults(), selectBranches(condition, op.getResultTypes(),
                                            *first, hasNoOps(*second), [&] {
                                              return selectGuarded(*second, 1);
                                            }));
}

Words Selector::selectCases(scf::IndexSwitchOp op, unsigned first) {
  if (first == op.getNumCases())
    return selectBlock(op.getDefaultBlock());
  return selectBranches(
      code.compute(Opcode::IEq, get(op.getArg()), op.getCases()[first]),
      op.getResultTypes(), op.getCaseRegions()[first], /*isElseFree=*/false,
      [&] { return selectCases(op, first + 1); });
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Selector::selectFor(scf::ForOp op) {
  bool isSigned = !op.getUnsignedCmp();
  Opcode less = isSigned ? Opcode::ILt : Opcode::ULt;
  Word lower = getExtended(op.getLowerBound(), isSigned);
  Word upper = getExtended(op.getUpperBound(), isSigned);
  Word step = getExtended(op.getStep(), isSigned);
  require(code.compute(less, 0, step), "the step of a loop must be positive");
  Word isEntered = code.compute(less, lower, upper);
  if (isEntered == 0)
    return unflatten(op.getResults(), flatten(op.getInitArgs()));
  // Testing against the last value cannot overflow, nor wait for an addition.
  Word lastTrip =
      code.compute(Opcode::UDiv, code.subtract(upper, lower) + -1, step);
  Word last =
      step == 1 ? upper + -1 : code.add(lower, code.multiply(lastTrip, step));
  ConstantRange from = code.getRange(lower);
  ConstantRange to = code.getRange(last.isConstant() ? last + 1 : upper);
  ConstantRange range =
      isSigned
          ? ConstantRange::getNonEmpty(from.getSignedMin(), to.getSignedMax())
          : ConstantRange::getNonEmpty(from.getUnsignedMin(),
                                       to.getUnsignedMax());

  SmallVector<VariableId> carried = addLocals(op.getResultTypes());
  write(carried, flatten(op.getInitArgs()));
  double frequency = code.getBlock().frequency;
  double trips = lastTrip.isConstant() ? double(uint64_t(lastTrip.addend)) + 1
                                       : usualTrips;
  auto [entry, exits] = code.branch(isEntered);
  code.beginLoop(entry, frequency * trips);
  Word counter = code.addCounter({lower, step}, range);
  set(op.getInductionVar(), counter);
  unflatten(op.getRegionIterArgs(),
            read(carried, op.getResultTypes(), /*staysUnchanged=*/true));
  // An early error must not hold back output that would have come first.
  CountedLoop loop = {mayUseStreams(op) ? nullptr : op.getBody(), isEntered,
                      lastTrip};
  llvm::SaveAndRestore scope(countedLoop, &loop);
  write(carried, selectBlock(*op.getBody()));
  checkHoistedIndices();
  exits.append(code.endLoop(code.compute(Opcode::INe, counter, last)));
  code.startBlock(exits, frequency);
  unflatten(op.getResults(),
            read(carried, op.getResultTypes(), /*staysUnchanged=*/true));
}

/// The test goes to the bottom of the loop: it is copied if it is small, or
/// else a small body runs under its guard.
void Selector::selectWhile(scf::WhileOp op) {
  constexpr unsigned smallPart = 24;
  double frequency = code.getBlock().frequency;
  TypeRange carriedTypes = op.getInits().getTypes();
  auto test = [&](ArrayRef<Word> arguments) {
    unflatten(op.getBeforeArguments(), arguments);
    Words forwarded = selectBlock(*op.getBeforeBody());
    Word condition = forwarded.front();
    forwarded.erase(forwarded.begin());
    return std::pair(condition, forwarded);
  };
  SmallVector<VariableId> results = addLocals(op.getResultTypes());
  CodeBuilder::Edges exits;
  if (!hasNoOps(op.getAfter()) && getGuardedCost(op.getBefore(), smallPart)) {
    auto [isEntered, first] = test(flatten(op.getInits()));
    write(results, first);
    auto [entry, skipped] = code.branch(isEntered);
    code.beginLoop(entry, frequency * usualTrips);
    unflatten(op.getAfterArguments(),
              read(results, op.getResultTypes(), /*staysUnchanged=*/true));
    auto [again, next] = test(selectBlock(*op.getAfterBody()));
    write(results, next);
    exits = code.endLoop(again);
    exits.append(skipped);
  } else {
    SmallVector<VariableId> carried = addLocals(carriedTypes);
    write(carried, flatten(op.getInits()));
    code.beginLoop(code.jump(), frequency * usualTrips);
    auto [again, forwarded] =
        test(read(carried, carriedTypes, /*staysUnchanged=*/true));
    write(results, forwarded);
    unflatten(op.getAfterArguments(), forwarded);
    if (!getGuardedCost(op.getAfter(), smallPart)) {
      CodeBuilder::Edges stay;
      std::tie(stay, exits) = code.branch(again);
      code.startBlock(stay, frequency * usualTrips);
      again = 1;
    }
    write(carried, selectGuarded(op.getAfter(), again));
    exits.append(code.endLoop(again));
  }
  code.startBlock(exits, frequency);
  unflatten(op.getResults(),
            read(results, op.getResultTypes(), /*staysUnchanged=*/true));
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

/// Assembly sees integers sign-extended. Its memrefs are one word each already.
Words Selector::toConvention(TypeRange types, ArrayRef<Word> flat) {
  Words extended(flat);
  for (auto [type, word] : llvm::zip_equal(types, extended))
    if (isa<IntegerType>(type) && !type.isInteger(1))
      word = signExtend(code, word, getWidth(type));
  return extended;
}

Words Selector::call(func::FuncOp function, Words arguments) {
  Callee &callee = state.callees.find(function)->second;
  if (function.isExternal())
    arguments = toConvention(function.getArgumentTypes(), arguments);
  write(callee.parameters, arguments);
  int32_t site = callee.sites++;
  if (auto variable = state.draft.routines[callee.routine].returnSite)
    code.write(*variable, site);

  bool isRecursive = self && self->cycle && self->cycle == callee.cycle;
  if (isRecursive) {
    Word base = code.read(state.stackTop), size = code.emit({});
    Word top = code.add(base, size);
    require(code.compute(Opcode::ULe, top, getCapacity(*state.draft.stack)),
            "out of memory: the recursion is too deep for the stack");
    code.write(state.stackTop, top);
    code.getBlock().saved = {code.getNode(base), code.getNode(size)};
  }
  CodeBuilder::Edges after = code.jump();
  Terminator &terminator = code.getBlock().terminator;
  terminator.kind = Terminator::Kind::Call;
  terminator.callee = callee.routine;
  terminator.code = site;
  code.startBlock(after, code.getBlock().frequency);
  if (isRecursive) {
    Word size = code.emit({});
    Word base = code.subtract(code.read(state.stackTop), size);
    code.write(state.stackTop, base);
    code.getBlock().restored = {code.getNode(base), code.getNode(size)};
  }
  return read(callee.results, function.getResultTypes(),
              /*staysUnchanged=*/false);
}

void Selector::selectFunction(func::FuncOp function) {
  current = function;
  code.origin = state.getOrigin(function.getLoc());
  self = &state.callees.find(function)->second;
  std::optional<VariableId> returnSite =
      state.draft.routines[self->routine].returnSite;
  if (self->cycle)
    code.getBlock().frequency = usualTrips;
  Word site = returnSite ? code.read(*returnSite) : 0;
  unflatten(function.getArguments(),
            read(self->parameters, function.getArgumentTypes(), !self->cycle));
  write(self->results, selectBlock(function.front()));
  if (returnSite)
    code.write(*returnSite, site);
  NodeId siteNode = code.getNode(site);
  code.getBlock().terminator = {.kind = Terminator::Kind::Return,
                                .condition = siteNode,
                                .origin = code.origin};
}

void Selector::selectEntry(func::FuncOp function, const Callee &convention) {
  current = function;
  code.origin = state.getOrigin(function.getLoc());
  Words results =
      call(function, read(convention.parameters, function.getArgumentTypes(),
                          /*staysUnchanged=*/false));
  write(convention.results, toConvention(function.getResultTypes(), results));
  code.getBlock().terminator = {.kind = Terminator::Kind::Return,
                                .origin = code.origin};
}

void Selector::selectMain(func::FuncOp main) {
  current = main;
  code.origin = state.getOrigin(main.getLoc());
  for (VariableId counter : {state.stackTop, state.heapBottom, state.heapTop,
                             state.inputCount, state.outputCount})
    code.write(counter, 0);
  selectBlock(main.front());
  code.getBlock().terminator = {.origin = code.origin};
}

//===- Translator.cpp - From ops to steps ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "espalier/Dialect/Interpreter/Interfaces.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier::interpreter;

#include "espalier/Dialect/Interpreter/Interfaces.cpp.inc"

/// Types of other dialects pass: their ops decide what the bits mean.
static bool fitsDatum(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.getElementType().isIntOrIndexOrFloat() &&
           fitsDatum(memref.getElementType());
  return !isa<ShapedType, ComplexType, TupleType, NoneType, FunctionType>(
             type) &&
         !type.isInteger(0);
}

Slot Translator::addSlot() { return Slot(frameSize++); }

Slot Translator::getSlot(Value value) {
  auto [entry, isNew] = slots.try_emplace(value);
  if (isNew)
    entry->second = addSlot();
  return entry->second;
}

Slots Translator::getSlots(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return getSlot(value); });
}

Label Translator::addLabel() {
  machine.targets.push_back(0);
  return Label(machine.targets.size() - 1);
}

Label Translator::getLabel(Block *block) {
  auto [entry, isNew] = labels.try_emplace(block);
  if (isNew)
    entry->second = addLabel();
  return entry->second;
}

void Translator::bind(Label label) {
  machine.targets[llvm::to_underlying(label)] = machine.steps.size();
}

void Translator::emit(Step step) {
  machine.steps.push_back(std::move(step));
  machine.origins.push_back(currentOp);
}

void Translator::emitCopy(ValueRange from, ValueRange to) {
  SmallVector<std::pair<Slot, Slot>, 4> moves;
  SmallVector<std::pair<Slot, Slot>, 4> lastMoves;
  llvm::SmallDenseSet<Value> sources(from.begin(), from.end());
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    if (source == target)
      continue;
    // A target that is also a source is written after every source is read.
    Slot slot = sources.contains(target) ? addSlot() : getSlot(target);
    moves.emplace_back(getSlot(source), slot);
    if (slot != getSlot(target))
      lastMoves.emplace_back(slot, getSlot(target));
  }
  moves.append(lastMoves);
  if (moves.empty())
    return;
  emit([moves](Process &process) {
    for (auto [source, target] : moves)
      process[target] = process[source];
  });
}

void Translator::emitJump(Label target) {
  emit([target](Process &process) { process.jump(target); });
}

void Translator::emitJumpUnless(Slot condition, Label target) {
  emit([=](Process &process) {
    if (process.require(process[condition], "the condition") &&
        process[condition].bits.isZero())
      process.jump(target);
  });
}

void Translator::emitLoop(Slot counter, Slot limit, Slot step, bool isUnsigned,
                          function_ref<void()> emitIteration) {
  Label body = addLabel();
  Label exit = addLabel();
  auto isBelow = [isUnsigned](const APInt &lhs, const APInt &rhs) {
    return isUnsigned ? lhs.ult(rhs) : lhs.slt(rhs);
  };
  emit([=](Process &process) {
    for (Slot slot : {counter, limit, step})
      if (!process.require(process[slot], "a bound of the loop"))
        return;
    const APInt &stride = process[step].bits;
    if (!isBelow(APInt::getZero(stride.getBitWidth()), stride))
      process.fail() << "the step of a loop must be positive";
    else if (!isBelow(process[counter].bits, process[limit].bits))
      process.jump(exit);
  });
  bind(body);
  emitIteration();
  emit([=](Process &process) {
    APInt &count = process[counter].bits;
    APInt advanced = count + process[step].bits;
    bool wrapped = isBelow(advanced, count);
    count = std::move(advanced);
    if (!wrapped && isBelow(count, process[limit].bits))
      process.jump(body);
  });
  bind(exit);
}

void Translator::emitOp(Operation *op) {
  if (rejected)
    return;
  llvm::SaveAndRestore scope(currentOp, op);
  auto interpretable = dyn_cast<InterpretableOpInterface>(op);
  if (!interpretable) {
    reject() << "the interpreter cannot run '" << op->getName() << "'";
    return;
  }
  for (Type type : op->getResultTypes()) {
    if (!fitsDatum(type)) {
      reject() << "the interpreter cannot hold a value of type " << type;
      return;
    }
  }
  interpretable.translate(*this);
}

Operation *Translator::emitBody(Block &block) {
  for (BlockArgument argument : block.getArguments())
    if (!rejected && !fitsDatum(argument.getType()))
      reject() << "the interpreter cannot hold a value of type "
               << argument.getType();
  bool hasTerminator =
      !block.empty() && block.back().hasTrait<OpTrait::IsTerminator>();
  Operation *terminator = hasTerminator ? &block.back() : nullptr;
  for (Operation &op : block)
    if (&op != terminator)
      emitOp(&op);
  return terminator;
}

void Translator::emitBlocks(Region &region,
                            function_ref<void(ValueRange)> emitExit) {
  for (Block &block : region) {
    bind(getLabel(&block));
    Operation *terminator = emitBody(block);
    if (!terminator)
      emitExit({});
    else if (terminator->hasSuccessors())
      emitOp(terminator);
    else
      emitExit(terminator->getOperands());
  }
}

void Translator::emitRegion(Region &region, ValueRange results) {
  Label exit = addLabel();
  emitBlocks(region, [&](ValueRange yielded) {
    emitCopy(yielded, results);
    if (!region.hasOneBlock())
      emitJump(exit);
  });
  bind(exit);
}

const Routine &Translator::getRoutine(Region &region) {
  std::unique_ptr<Routine> &routine = routines[&region];
  if (!routine) {
    routine = std::make_unique<Routine>(Routine{addLabel()});
    pending.push_back(&region);
  }
  return *routine;
}

void Translator::emitRoutine(Region &region, Routine &routine) {
  currentOp = region.getParentOp();
  frameSize = 0;
  getSlots(region.getArguments());
  bind(routine.entry);
  auto emitExit = [&](ValueRange results) {
    emit([results = getSlots(results)](Process &process) {
      process.leave(results);
    });
  };
  if (region.empty())
    emitExit({});
  emitBlocks(region, emitExit);
  routine.frameSize = frameSize;
}

const Routine *Translator::translateProgram(ModuleOp module) {
  currentOp = module;
  const Routine &program = getRoutine(module.getBodyRegion());
  pending.clear();
  bind(program.entry);
  // Declarations need no semantics: their users look them up.
  for (auto op : module.getOps<InterpretableOpInterface>())
    if (op->getNumOperands() == 0 && op->getNumResults() == 0)
      emitOp(op);
  if (machine.steps.empty() && !rejected)
    reject() << "there is nothing to run: the module has no function @main";
  emit([](Process &process) { process.leave({}); });
  routines[&module.getBodyRegion()]->frameSize = frameSize;

  while (!pending.empty() && !rejected) {
    Region *region = pending.pop_back_val();
    emitRoutine(*region, *routines[region]);
  }
  return rejected ? nullptr : &program;
}

const Poison *Translator::addPoison(StringRef cause) {
  return &machine.poisons.emplace_back(Poison{currentOp->getLoc(), cause});
}

Operation *Translator::lookUp(SymbolRefAttr symbol) {
  return symbols.lookupNearestSymbolFrom(currentOp, symbol);
}

InFlightDiagnostic Translator::reject() {
  rejected = true;
  return emitError(currentOp->getLoc());
}

//===- Runs.cpp - The places where skeletons are run ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Runs.h"

#include "Footprint.h"
#include "LoopBuilder.h"
#include "Ownership.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

//===----------------------------------------------------------------------===//
// Gathering
//===----------------------------------------------------------------------===//

/// The copies of stages that `op` stands for.
static double countCopies(Operation *op) {
  double inside = op->getNumRegions() ? 0 : 1;
  for (Region &region : op->getRegions())
    for (Operation &part : region.front())
      inside += countCopies(&part);
  return inside * TypeSwitch<Operation *, unsigned>(op)
                      .Case<FarmOp, MapOp, ReduceOp>(
                          [](auto copier) { return copier.getWorkers(); })
                      .Default(1U);
}

static LogicalResult checkStages(RunOp run, const SymbolTable &symbols) {
  if (countCopies(run) > maxStages)
    return emitError(run.getLoc()) << "the skeleton has more than " << maxStages
                                   << " stages, counting those of every worker";
  Operation *reader = nullptr;
  for (Operation *stage : getStages(run.getOperation())) {
    func::FuncOp callee = getCallee(stage, symbols);
    if (!callee ||
        llvm::any_of(llvm::concat<const Type>(callee.getArgumentTypes(),
                                              callee.getResultTypes()),
                     llvm::IsaPred<TensorType>))
      return emitError(stage->getLoc())
             << "a stage must be a func.func without tensors here; run "
                "espalier-lower-input first";
    if (failed(findOwnedResults(callee, symbols)))
      return failure();

    Footprint footprint(stage, symbols);
    auto refuse = [&](StringRef why, Operation *other, StringRef note) {
      InFlightDiagnostic diag = emitError(stage->getLoc(), why);
      diag.attachNote(other->getLoc()) << note;
      return diag;
    };
    if (footprint.run)
      return refuse("a stage cannot run a skeleton; nest the skeletons instead",
                    footprint.run, "it does so here");
    if (!footprint.read)
      continue;
    if (auto seq = dyn_cast<SeqOp>(stage); !seq || !seq.getSource())
      return refuse("only a source may read input", footprint.read,
                    "this stage reads here");
    if (reader)
      return refuse("only one source may read input", reader,
                    "this one reads too");
    reader = stage;
  }
  return success();
}

/// Inlines the calls in `function` that lead to a run.
static LogicalResult inlineRuns(func::FuncOp function,
                                const SymbolTable &symbols) {
  SmallVector<func::CallOp> calls;
  function.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    Footprint footprint(callee, symbols);
    if (!footprint.run)
      continue;
    if (footprint.used.contains(callee) || !callee.getBody().hasOneBlock())
      return emitError(footprint.run->getLoc())
             << "a skeleton cannot be run within a recursion, or within "
                "unstructured control flow; use a loop";
    if (failed(inlineRuns(callee, symbols)))
      return failure();
    OpBuilder builder(call);
    IRMapping copies;
    copies.map(callee.getArguments(), call.getOperands());
    for (Operation &op : callee.front().without_terminator())
      builder.clone(op, copies);
    for (auto [result, value] : llvm::zip_equal(
             call.getResults(), callee.front().back().getOperands()))
      result.replaceAllUsesWith(copies.lookup(value));
    call.erase();
  }
  return success();
}

FailureOr<SmallVector<RunOp>> skeleton::gatherRuns(ModuleOp module) {
  SmallVector<RunOp> runs;
  module.walk([&](RunOp run) { runs.push_back(run); });
  if (runs.empty())
    return runs;
  SymbolTable symbols(module);
  auto main = symbols.lookup<func::FuncOp>("main");
  if (!main || !main.getBody().hasOneBlock() || main.getNumArguments() ||
      main.getNumResults())
    return emitError(runs.front().getLoc())
           << "skeletons need a function @main of one block, without arguments "
              "or results; run espalier-lower-entry and espalier-lower-input "
              "first";
  for (RunOp run : runs) {
    if (SymbolTable::getNearestSymbolTable(run) != module)
      return emitError(run.getLoc(),
                       "a skeleton must be run by the outermost module");
    if (failed(checkStages(run, symbols)))
      return failure();
  }
  if (failed(inlineRuns(main, symbols)))
    return failure();
  for (Operation *symbol : Footprint(main, symbols).used)
    if (Operation *hidden = Footprint(symbol, symbols).run)
      return emitError(hidden->getLoc(),
                       "a skeleton cannot be run through an indirect call");

  runs.clear();
  module.walk([&](RunOp run) {
    if (main->isAncestor(run))
      runs.push_back(run);
    else
      run.erase();
  });
  return runs;
}

SmallVector<Lane, 1> skeleton::getLanesReaderFirst(RunOp run,
                                                   const SymbolTable &symbols) {
  SmallVector<Lane, 1> lanes = getLanes(run);
  auto *reader = llvm::find_if(lanes, [&](const Lane &lane) {
    return Footprint(lane.front(), symbols).read;
  });
  if (reader != lanes.end())
    std::rotate(lanes.begin(), reader, reader + 1);
  return lanes;
}

bool skeleton::mayRepeat(RunOp run) {
  return !isa<func::FuncOp>(run->getParentOp());
}

bool skeleton::isFollowed(RunOp run) {
  return mayRepeat(run) ||
         std::any_of(std::next(run->getIterator()), run->getBlock()->end(),
                     [](Operation &op) {
                       return !isa<memref::DeallocOp>(op) &&
                              !isMemoryEffectFree(&op);
                     });
}

//===----------------------------------------------------------------------===//
// Private state
//===----------------------------------------------------------------------===//

Value skeleton::getLivePart(LoopBuilder &b, RunOp run, StringAttr name,
                            MemRefType type) {
  // A small global goes whole, because not every target has dynamic sizes.
  constexpr int64_t smallGlobal = 1024;
  Value whole = memref::GetGlobalOp::create(b, type, name);
  Value extent = run.getExtent(name);
  if (!extent || type.getRank() == 0 ||
      (!getConstantIntValue(extent) && type.getNumElements() <= smallGlobal))
    return whole;
  return b.slice(whole, b.index(0), extent);
}

/// Lets `stage` use copies of `globals`, and returns the copies.
static SmallVector<memref::GlobalOp>
copyGlobals(Operation *stage, ArrayRef<memref::GlobalOp> globals,
            SymbolTable &symbols) {
  auto usesAny = [&](Operation *function) {
    Footprint footprint(function, symbols);
    return llvm::any_of(globals, [&](Operation *global) {
      return footprint.used.contains(global);
    });
  };
  SmallVector<Operation *> originals(globals);
  llvm::copy_if(Footprint(stage, symbols).used, std::back_inserter(originals),
                usesAny);

  DenseMap<Attribute, Attribute> names;
  SmallVector<Operation *> copies;
  for (Operation *original : originals) {
    copies.push_back(original->clone());
    SymbolTable::setSymbolVisibility(copies.back(),
                                     SymbolTable::Visibility::Private);
    names[SymbolRefAttr::get(original)] = SymbolRefAttr::get(
        symbols.insert(copies.back(), original->getIterator()));
  }
  AttrTypeReplacer renamer;
  renamer.addReplacement(
      [&](FlatSymbolRefAttr name) { return names.lookup_or(name, name); });
  renamer.replaceElementsIn(stage);
  for (Operation *copy : copies)
    renamer.recursivelyReplaceElementsIn(copy);
  return llvm::map_to_vector(ArrayRef(copies).take_front(globals.size()),
                             llvm::CastTo<memref::GlobalOp>);
}

static bool mayBeConstant(Value array) {
  while (auto view = array.getDefiningOp<ViewLikeOpInterface>())
    array = view.getViewSource();
  return array.getDefiningOp() && isPure(array.getDefiningOp());
}

/// Whether nothing but this `use` sees its array once `run` has started.
static bool isLastUse(OpOperand &use, RunOp run) {
  return !isFollowed(run) &&
         isa_and_present<memref::AllocOp, memref::AllocaOp>(
             use.get().getDefiningOp()) &&
         llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
           return &other == &use ||
                  isa<memref::LoadOp, memref::StoreOp, memref::DeallocOp>(
                      other.getOwner());
         });
}

void skeleton::isolateStages(ArrayRef<Operation *> steps, bool joinsMain,
                             SymbolTable &symbols) {
  SmallVector<Operation *> stages = getStages(steps);
  auto run = stages.front()->getParentOfType<RunOp>();
  LoopBuilder b(run.getLoc(), run);
  Footprint main(run->getParentOfType<func::FuncOp>(), symbols);
  // Any global may be an operand of a stage, or be copied by a later run.
  bool mainWatches =
      joinsMain &&
      (isFollowed(run) || llvm::any_of(stages, [](Operation *stage) {
         return llvm::any_of(stage->getOperandTypes(),
                             llvm::IsaPred<MemRefType>);
       }));

  for (Operation *stage : stages) {
    auto isShared = [&](memref::GlobalOp global) {
      return mainWatches || llvm::any_of(stages, [&](Operation *other) {
               return other != stage &&
                      Footprint(other, symbols).used.contains(global);
             });
    };
    auto shared =
        llvm::filter_to_vector(Footprint(stage, symbols).written, isShared);
    for (auto [global, copy] :
         llvm::zip_equal(shared, copyGlobals(stage, shared, symbols))) {
      if (!main.written.contains(global) &&
          (!mayRepeat(run) || global.isUninitialized()))
        continue;
      Value from =
          memref::GetGlobalOp::create(b, global.getType(), global.getSymName());
      Value to =
          memref::GetGlobalOp::create(b, copy.getType(), copy.getSymName());
      Value extent = run.getExtent(global.getSymNameAttr());
      if (!extent || global.getType().getRank() == 0) {
        b.copy(from, to);
        continue;
      }
      b.copy(from, b.index(0), to, b.index(0), extent);
      run.addExtent(copy.getSymNameAttr(), extent);
    }

    for (auto [number, operand] : llvm::enumerate(getWith(stage))) {
      if (!mayWriteArgument(getCallee(stage, symbols), number, symbols))
        continue;
      // A process that is alone gets its copy by a message, unless a constant.
      bool isAlone = !joinsMain && stages.size() == 1;
      if (isAlone ? !mayBeConstant(operand.get()) : isLastUse(operand, run))
        continue;
      operand.set(b.duplicate(operand.get()));
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointAfter(run);
      b.release(operand.get());
    }
  }
}

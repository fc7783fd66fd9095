//===- Splitter.cpp - Wide integers in control, memory and streams --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Widen/Splitter.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/Residual.h"
#include "passes/Legalize/Unsupported.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;
using arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Words Splitter::getWords(Value value) {
  if (layouts.isWide(value))
    return wide.at(value);
  // An index constant may have more bits than are used.
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return {b.constant(constant.getSExtValue())};
  Value word =
      b.createOrFold<arith::IndexCastOp>(b.getWordType(), narrow.lookup(value));
  markWords({word}, layouts.get(value));
  return {word};
}

Words Splitter::getWords(Value value, const Layout &layout) {
  if (layouts.get(value).getNumWords() == layout.getNumWords())
    return getWords(value);
  return b.pack(getNumber(value), layout);
}

Number Splitter::getNumber(Value value, bool isSigned) {
  Layout layout = layouts.get(value);
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return b.constant(constant);
  if (layout.bits > wordBits) {
    if (!layout.isShortened())
      return {getWords(value), layout.bits};
    return b.resize(b.unpack(getWords(value)), layout.bits, /*isSigned=*/true);
  }
  return b.resize(b.unpack({getExtended(value, isSigned)}), layout.bits,
                  isSigned);
}

Value Splitter::getExtended(Value value, bool isSigned) {
  Value copy = narrow.lookup(value);
  if (getBits(value) == wordBits)
    return copy;
  return isSigned ? b.make<arith::ExtSIOp>(b.getWordType(), copy)
                  : b.make<arith::ExtUIOp>(b.getWordType(), copy);
}

Value Splitter::getLowWord(Value value) {
  Layout layout = layouts.get(value);
  layout.usedBits = wordBits;
  return getWords(value, layout).front();
}

Value Splitter::getNarrow(Value value) {
  if (!layouts.isWide(value))
    return narrow.lookup(value);
  return b.createOrFold<arith::IndexCastOp>(b.getIndexType(),
                                            getLowWord(value));
}

void Splitter::define(Value value, const Words &words) {
  Value word = words.front();
  if (layouts.isWide(value))
    wide[value] = words;
  else if (value.getType().isIndex())
    narrow.map(value,
               b.createOrFold<arith::IndexCastOp>(value.getType(), word));
  else if (getBits(value) < wordBits)
    narrow.map(value, b.createOrFold<arith::TruncIOp>(value.getType(), word));
  else
    narrow.map(value, word);
}

void Splitter::define(Value value, const Number &number) {
  Layout layout = layouts.get(value);
  define(value, b.pack(number, layout));
}

void Splitter::define(Value value, const Words &words, const Layout &layout) {
  if (layouts.get(value).getNumWords() == words.size())
    return define(value, words);
  define(value, layout.isShortened()
                    ? b.resize(b.unpack(words), layout.bits, /*isSigned=*/true)
                    : Number{words, layout.bits});
}

Words Splitter::give(ValueRange values, ValueRange places) {
  Words given;
  for (auto [value, place] : llvm::zip_equal(values, places)) {
    if (!layouts.isWide(place)) {
      given.push_back(getNarrow(value));
      continue;
    }
    Words words = getWords(value, layouts.get(place));
    for (Value &limb : llvm::drop_end(words))
      limb = b.mask(limb);
    given.append(words);
  }
  return given;
}

/// Records what is known of words that were given in `layout`.
void Splitter::markWords(const Words &words, const Layout &layout) {
  for (Value limb : llvm::drop_end(words))
    b.markMasked(limb);
  unsigned below = (words.size() - 1) * limbBits;
  if (layout.isShortened() && layout.usedBits >= wordBits &&
      layout.getSignedBits() <= below + wordBits &&
      !matchPattern(words.back(), m_Constant()))
    b.setRange(words.back(),
               ConstantIntRanges::fromSigned(
                   layout.range.smin().ashr(below).trunc(wordBits),
                   layout.range.smax().ashr(below).trunc(wordBits)));
}

void Splitter::take(ValueRange values, ValueRange places, ValueRange given) {
  for (auto [value, place] : llvm::zip_equal(values, places)) {
    if (!layouts.isWide(place)) {
      if (layouts.isWide(value))
        define(
            value,
            Words{b.make<arith::IndexCastOp>(b.getWordType(), given.front())},
            layouts.get(place));
      else
        narrow.map(value, given.front());
      given = given.drop_front();
      continue;
    }
    Layout layout = layouts.get(place);
    Words words = given.take_front(layout.getNumWords());
    given = given.drop_front(words.size());
    markWords(words, layout);
    define(value, words, layout);
  }
}

SmallVector<Type> Splitter::getTypes(ValueRange places) {
  SmallVector<Type> types;
  for (Value place : places) {
    if (layouts.isWide(place))
      types.append(layouts.get(place).getNumWords(), b.getWordType());
    else
      types.push_back(place.getType());
  }
  return types;
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

Block *Splitter::createBlockFor(Region &region, ValueRange arguments) {
  SmallVector<Type> types = getTypes(arguments);
  Block *block = b.createBlock(&region, {}, types,
                               SmallVector<Location>(types.size(), b.getLoc()));
  take(arguments, arguments, block->getArguments());
  return block;
}

void Splitter::split(scf::IfOp op) {
  ValueRange results = op.getResults();
  auto branch =
      scf::IfOp::create(b, getTypes(results), narrow.lookup(op.getCondition()),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [arm, target] : llvm::zip(op->getRegions(), branch->getRegions())) {
    if (arm.empty())
      continue;
    createBlockFor(target, {});
    splitBlock(arm.front());
    scf::YieldOp::create(b, give(arm.front().back().getOperands(), results));
  }
  b.setInsertionPointAfter(branch);
  take(results, results, branch.getResults());
}

void Splitter::split(scf::WhileOp op) {
  ValueRange before = op.getBeforeArguments(), after = op.getAfterArguments();
  auto loop =
      scf::WhileOp::create(b, getTypes(after), give(op.getInits(), before));
  createBlockFor(loop.getBefore(), before);
  splitBlock(*op.getBeforeBody());
  scf::ConditionOp condition = op.getConditionOp();
  scf::ConditionOp::create(b, narrow.lookup(condition.getCondition()),
                           give(condition.getArgs(), after));
  createBlockFor(loop.getAfter(), after);
  splitBlock(*op.getAfterBody());
  scf::YieldOp::create(b, give(op.getYieldOp().getOperands(), before));
  b.setInsertionPointAfter(loop);
  take(op.getResults(), after, loop.getResults());
}

void Splitter::split(scf::ForOp op) {
  std::optional<bool> isUnsigned = layouts.countsUnsigned(op);
  if (!isUnsigned)
    return splitLongLoop(op);
  Value index = op.getInductionVar();
  Words bounds = op->getOperands().take_front(3);
  bool keepsType =
      !layouts.isWide(index) && llvm::all_of(bounds, [&](Value bound) {
        return layouts.get(bound).fitsWord();
      });
  for (Value &bound : bounds)
    bound = keepsType ? getNarrow(bound) : getLowWord(bound);
  ValueRange carried = op.getRegionIterArgs();
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2],
                                 give(op.getInitArgs(), carried));
  loop.setUnsignedCmp(*isUnsigned);
  loop.getBody()->clear();
  b.setInsertionPointToStart(loop.getBody());
  Value counter = loop.getInductionVar();
  if (keepsType) {
    narrow.map(index, counter);
  } else if (layouts.get(index).getNumWords() == 1) {
    markWords({counter}, layouts.get(index));
    define(index, Words{counter});
  } else {
    define(index, b.resize(b.unpack({counter}), getBits(index), !*isUnsigned));
  }
  take(carried, carried, loop.getRegionIterArgs());
  splitBlock(*op.getBody());
  scf::YieldOp::create(b, give(op.getYieldedValues(), carried));
  b.setInsertionPointAfter(loop);
  take(op.getResults(), carried, loop.getResults());
}

/// Counts in limbs, as many as hold both bounds.
void Splitter::splitLongLoop(scf::ForOp op) {
  bool isSigned = !op.getUnsignedCmp();
  unsigned bits = 0;
  for (Value bound : op->getOperands().take_front(3))
    bits = std::max(bits, getShortest(bound, isSigned).bits);
  auto getBound = [&](Value bound) {
    return b.resize(getNumber(bound), bits, isSigned);
  };
  Number end = getBound(op.getUpperBound()), step = getBound(op.getStep());
  Words state = getBound(op.getLowerBound()).limbs;
  unsigned numLimbs = state.size();
  ValueRange carried = op.getRegionIterArgs();
  state.append(give(op.getInitArgs(), carried));

  auto loop =
      scf::WhileOp::create(b, ValueRange(state).getTypes(), state,
                           /*beforeBuilder=*/nullptr, /*afterBuilder=*/nullptr);
  b.setInsertionPointToStart(loop.getBeforeBody());
  Number index{Words(loop.getBeforeArguments().take_front(numLimbs)), bits};
  scf::ConditionOp::create(
      b,
      b.test(b.compare(isSigned ? CmpIPredicate::slt : CmpIPredicate::ult,
                       index, end)),
      loop.getBeforeArguments());

  b.setInsertionPointToStart(loop.getAfterBody());
  index.limbs = Words(loop.getAfterArguments().take_front(numLimbs));
  define(op.getInductionVar(),
         b.resize(index, getBits(op.getStep()), isSigned));
  take(carried, carried, loop.getAfterArguments().drop_front(numLimbs));
  splitBlock(*op.getBody());
  Number next = b.add(index, step);
  // A longer step might wrap around.
  if (!matchPattern(op.getStep(), m_One()))
    next = b.select(b.compare(CmpIPredicate::ult, step, b.subtract(end, index)),
                    next, end);
  next.limbs.append(give(op.getYieldedValues(), carried));
  scf::YieldOp::create(b, next.limbs);
  b.setInsertionPointAfter(loop);
  take(op.getResults(), carried, loop.getResults().drop_front(numLimbs));
}

void Splitter::split(spatial::SubroutineOp op) {
  auto subroutine = spatial::SubroutineOp::create(b);
  narrow.map(op.getResult(), subroutine.getResult());
  createBlockFor(subroutine.getRegion(), op.getBody()->getArguments());
  splitBlock(*op.getBody());
  spatial::YieldOp::create(b, give(op.getYielded(), op.getYielded()));
  b.setInsertionPointAfter(subroutine);
}

//===----------------------------------------------------------------------===//
// Memory and streams
//===----------------------------------------------------------------------===//

void Splitter::split(spatial::StorageOp op) {
  MemRefType type =
      MemRefType::Builder(op.getType()).setElementType(b.getWordType());
  auto contents = cast_if_present<DenseElementsAttr>(op.getContentsAttr());
  unsigned numWords = layouts.get(op).getNumWords();
  for (unsigned index = 0; index < numWords; ++index) {
    auto getWord = [&](const APInt &element) {
      APInt word = element.ashr(index * limbBits).trunc(wordBits);
      return index + 1 == numWords ? word : word.getLoBits(limbBits);
    };
    wide[op].push_back(spatial::StorageOp::create(
        b, type,
        contents ? contents.mapValues(b.getWordType(), getWord) : nullptr,
        op.getBank(), index == 0 ? op.getCoordAttr() : nullptr));
  }
}

void Splitter::splitAccess(Operation *op) {
  ValueRange operands = op->getOperands().take_back(2);
  Value array = operands[0], index = getNarrow(operands[1]);
  Words arrays =
      layouts.isWide(array) ? wide.at(array) : Words{narrow.lookup(array)};
  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    for (auto [word, part] :
         llvm::zip_equal(give(store.getValue(), array), arrays))
      memref::StoreOp::create(b, word, part, index);
    return;
  }
  for (Value &part : arrays)
    part = memref::LoadOp::create(b, part, index);
  take(op->getResults(), array, arrays);
}

/// A read or a receive of a number that crosses with `bits` bits.
void Splitter::splitInput(Operation *op, unsigned bits) {
  Words limbs(countLimbs(bits));
  for (Value &limb : limbs) {
    limb = b.clone(*op)->getResult(0);
    limb.setType(b.getWordType());
  }
  // The host masks its limbs.
  if (isa<dataflow::ReadOp>(op))
    llvm::for_each(limbs, [&](Value limb) { b.markMasked(limb); });
  Value result = op->getResult(0);
  define(result, b.resize({limbs, bits}, getBits(result), /*isSigned=*/true));
}

/// A write or a send, as limbs of `bits` bits or else as one word.
void Splitter::splitOutput(Operation *op, unsigned bits) {
  Value value = op->getOperand(0);
  bool isSigned = getBits(value) > 1;
  Words words = bits
                    ? b.resize(getNumber(value, isSigned), bits, isSigned).limbs
                    : getWords(value);
  for (Value word : words)
    b.clone(*op)->setOperand(0, word);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

static bool canSplit(Operation *op) {
  auto isInteger = [](Value value) { return getBits(value) != 0; };
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    return llvm::all_of(op->getOperands(), isInteger) &&
           llvm::all_of(op->getResults(), isInteger);
  return isa<scf::IfOp, scf::WhileOp, scf::ForOp, scf::YieldOp,
             scf::ConditionOp, memref::LoadOp, memref::StoreOp, ub::PoisonOp,
             dataflow::GrainOp, dataflow::YieldOp, dataflow::ReadOp,
             dataflow::WriteOp, dataflow::KeepOp, dataflow::MulShiftOp,
             dataflow::AssumeOp, spatial::AtOp, spatial::OnOp,
             spatial::StorageOp, spatial::SubroutineOp, spatial::CallOp,
             spatial::YieldOp, spatial::SendOp, spatial::ReceiveOp>(op);
}

bool Splitter::needsSplitting(Operation *op) const {
  auto isWide = [&](Value value) { return layouts.isWide(value); };
  if (llvm::any_of(op->getOperands(), isWide) ||
      llvm::any_of(op->getResults(), isWide))
    return true;
  if (isa<dataflow::ReadOp, dataflow::WriteOp>(op))
    return isa<dataflow::ReadOp>(op)
               ? streams.inputBits && getBits(op->getResult(0))
               : streams.outputBits && getBits(op->getOperand(0));
  if (isa<arith::ConstantIndexOp>(op))
    return !layouts.get(op->getResult(0)).fitsWord();
  // The two ends of a channel must agree, whatever they know of the value.
  if (isa<spatial::SendOp, spatial::ReceiveOp>(op))
    return getBits(op->getNumResults() ? op->getResult(0) : op->getOperand(0)) >
           wordBits;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return layouts.countsUnsigned(loop) != loop.getUnsignedCmp() ||
           llvm::any_of(loop.getBody()->getArguments(), isWide);
  return isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, arith::DivSIOp,
             arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::AddUIExtendedOp, arith::MulSIExtendedOp,
             arith::MulUIExtendedOp>(op) &&
         op->getResult(0).getType().isIndex() && !layouts.runsOnWords(op);
}

void Splitter::splitOp(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<scf::IfOp, scf::WhileOp, scf::ForOp, spatial::SubroutineOp>(
          [&](auto op) { split(op); })
      .Case([&](dataflow::GrainOp op) {
        splitBlock(*op.getBody());
        take(op.getResults(), op.getResults(),
             give(op.getBody()->back().getOperands(), op.getResults()));
      })
      .Case([&](spatial::CallOp op) {
        spatial::SubroutineOp callee = op.getSubroutine();
        auto call = spatial::CallOp::create(
            b, getTypes(callee.getYielded()), narrow.lookup(op.getCallee()),
            give(op.getArguments(), callee.getBody()->getArguments()));
        take(op.getResults(), callee.getYielded(), call.getResults());
      })
      .Default([&](Operation *op) {
        if (!needsSplitting(op))
          b.clone(*op, narrow);
        else if (auto array = dyn_cast<spatial::StorageOp>(op))
          split(array);
        else if (isa<memref::LoadOp, memref::StoreOp>(op))
          splitAccess(op);
        else if (isa<dataflow::ReadOp>(op))
          splitInput(op, streams.inputBits);
        else if (isa<spatial::ReceiveOp>(op))
          splitInput(op, getBits(op->getResult(0)));
        else if (isa<dataflow::WriteOp>(op))
          splitOutput(op, streams.outputBits);
        else if (isa<spatial::SendOp>(op))
          splitOutput(op, getBits(op->getOperand(0)));
        else if (isa<dataflow::KeepOp>(op))
          splitOutput(op, 0);
        else
          splitArithmetic(op);
      });
}

void Splitter::splitBlock(Block &block) {
  for (Operation &op : block) {
    b.setLoc(op.getLoc());
    if (!op.hasTrait<OpTrait::IsTerminator>())
      splitOp(&op);
  }
}

LogicalResult Splitter::run() {
  bool isNeeded = false;
  WalkResult checked = root->walk([&](Operation *op) {
    if (op == root ||
        (!needsSplitting(op) && (!op->getNumRegions() || canSplit(op))))
      return WalkResult::advance();
    isNeeded = true;
    return canSplit(op) ? WalkResult::advance()
                        : WalkResult(emitUnsupported(op));
  });
  if (checked.wasInterrupted() || !isNeeded)
    return failure(checked.wasInterrupted());

  Block *original = &root->getRegion(0).front();
  b.createBlock(&root->getRegion(0));
  splitBlock(*original);
  if (isa<func::FuncOp>(root))
    func::ReturnOp::create(b);
  original->erase();
  b.inlineUnshared();
  eraseDeadOps(root);
  return success();
}

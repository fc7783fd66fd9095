//===- LowerToWords.cpp - Integer code in one word type -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A narrow integer is the low bits of a word whose other bits are unspecified.
// Sums and bitwise ops do not care; the ops that do extend their operands.
//
//===----------------------------------------------------------------------===//

#include "dialects/Spatial/PortOps.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "passes/Legalize/CountedLoops.h"
#include "passes/Legalize/ScaledProducts.h"
#include "passes/Legalize/Unsupported.h"
#include "passes/Legalize/WordBuilder.h"
#include "llvm/ADT/TypeSwitch.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERTOWORDS
#include "espalier/Passes/Legalize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using arith::CmpIPredicate;

namespace {
/// Builds the word code for one function or core, op by op.
class WordLowering {
public:
  WordLowering(Location loc, IntegerType word) : b(loc, word) {}

  /// Replaces the body of `root`.
  LogicalResult run(Operation *root);

private:
  unsigned getBits(Value value) const {
    Type type = getElementTypeOrSelf(value.getType());
    return type.isIndex() ? b.getWordBits() : type.getIntOrFloatBitWidth();
  }
  Value getWord(Value value);
  Value getSigned(Value value) {
    return b.signExtend(getWord(value), getBits(value));
  }
  Value getUnsigned(Value value) {
    return b.zeroExtend(getWord(value), getBits(value));
  }
  WordCondition getCondition(Value value);
  Value getIndex(ValueRange indices) {
    return b.createOrFold<arith::IndexCastOp>(b.getIndexType(),
                                              getWord(indices.front()));
  }
  /// The words for values that leave a region, and for those that enter one.
  SmallVector<Value> getCarried(ValueRange values);
  void setCarried(ValueRange values, ValueRange newWords);

  LogicalResult checkTypes(Operation *op);
  LogicalResult lowerBlock(Block &block);
  LogicalResult lowerInline(Block &block, ValueRange results);
  /// Starts a block in `target` with a word for each of `arguments`.
  Block *createBlockFor(Region &target, ValueRange arguments);
  LogicalResult lowerOp(Operation *op);
  Value lowerArithmetic(Operation *op);
  template <typename SignedOp, typename UnsignedOp>
  Value lowerDivision(Operation *op);
  template <typename OpT>
  Value lowerAnnotation(OpT op);
  void lowerExtendedProduct(Operation *op);
  LogicalResult lower(arith::ConstantOp op);
  void lower(spatial::StorageOp op);
  LogicalResult lower(scf::IfOp op);
  LogicalResult lower(scf::ForOp op);
  LogicalResult lower(scf::WhileOp op);
  LogicalResult lower(spatial::SubroutineOp op);
  void lower(spatial::CallOp op);

  WordBuilder b;
  DenseMap<Value, Value> words;
  /// An `i1` that was computed by a comparison becomes a word only on demand.
  DenseMap<Value, WordCondition> conditions;
  /// The range of the elements of each array that is never written.
  DenseMap<Value, ConstantIntRanges> tables;
};
} // namespace

Value WordLowering::getWord(Value value) {
  if (Value word = words.lookup(value))
    return word;
  Value one = b.constant(1);
  return b.select(conditions.at(value), one, b.constant(0));
}

WordCondition WordLowering::getCondition(Value value) {
  auto known = conditions.find(value);
  if (known != conditions.end())
    return known->second;
  return {getUnsigned(value), CmpIPredicate::ne};
}

SmallVector<Value> WordLowering::getCarried(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    return getBits(value) == 1 ? getUnsigned(value) : getWord(value);
  });
}

void WordLowering::setCarried(ValueRange values, ValueRange newWords) {
  unsigned bits = b.getWordBits();
  for (auto [value, word] : llvm::zip_equal(values, newWords)) {
    words[value] = word;
    if (getBits(value) == 1)
      b.setRange(word, ConstantIntRanges::fromUnsigned(APInt(bits, 0),
                                                       APInt(bits, 1)));
  }
}

LogicalResult WordLowering::checkTypes(Operation *op) {
  if (isa<spatial::SubroutineOp>(op))
    return success();
  for (Type whole : op->getResultTypes()) {
    Type type =
        isa<spatial::StorageOp>(op) ? getElementTypeOrSelf(whole) : whole;
    if (isa<FloatType>(type))
      return emitUnsupported(op);
    if (!type.isSignlessIntOrIndex())
      return emitError(op->getLoc())
             << "the target has only integers and arrays of them, not " << type;
    if (!type.isIndex() && type.getIntOrFloatBitWidth() > b.getWordBits())
      return emitError(op->getLoc()) << type
                                     << " is wider than the target's word; run "
                                        "espalier-split-integers first";
  }
  return success();
}

LogicalResult WordLowering::lower(arith::ConstantOp op) {
  APInt value = cast<IntegerAttr>(op.getValue()).getValue();
  bool isCount = llvm::all_of(op->getUsers(), llvm::IsaPred<scf::ForOp>);
  if (!value.isSignedIntN(b.getWordBits()) &&
      !(isCount && value.isIntN(b.getWordBits())))
    return emitError(op.getLoc())
           << (isCount ? "a count of " : "an index of ") << value.getSExtValue()
           << " does not fit in the target's " << b.getWordBits() << " bits";
  words[op] = b.constant(getBits(op) == 1 ? value.getZExtValue()
                                          : value.getSExtValue());
  return success();
}

void WordLowering::lower(spatial::StorageOp op) {
  DenseElementsAttr contents;
  if (auto dense = cast_if_present<DenseElementsAttr>(op.getContentsAttr()))
    contents = dense.mapValues(b.getWordType(), [&](const APInt &value) {
      return value.sextOrTrunc(b.getWordBits());
    });
  MemRefType type =
      MemRefType::Builder(op.getType()).setElementType(b.getWordType());
  words[op] = spatial::StorageOp::create(b, type, contents, op.getBank(),
                                         op.getCoordAttr());
  if (!contents || contents.empty() ||
      llvm::any_of(op->getUsers(), llvm::IsaPred<memref::StoreOp>))
    return;
  auto elements = contents.getValues<APInt>();
  auto range = ConstantIntRanges::constant(*elements.begin());
  if (!contents.isSplat())
    for (const APInt &element : elements)
      range = range.rangeUnion(ConstantIntRanges::constant(element));
  tables.try_emplace(op, range);
}

template <typename SignedOp, typename UnsignedOp>
Value WordLowering::lowerDivision(Operation *op) {
  bool isSigned = isa<SignedOp>(op);
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  lhs = isSigned ? getSigned(lhs) : getUnsigned(lhs);
  rhs = isSigned ? getSigned(rhs) : getUnsigned(rhs);
  if (isSigned && !(b.isNonNegative(lhs) && b.isNonNegative(rhs)))
    return b.make<SignedOp>(lhs, rhs);
  APInt divisor;
  if (!matchPattern(rhs, m_ConstantInt(&divisor)) || !divisor.isPowerOf2())
    return b.make<UnsignedOp>(lhs, rhs);
  if (std::is_same_v<UnsignedOp, arith::RemUIOp>)
    return b.make<arith::AndIOp>(lhs, b.constant(divisor.getZExtValue() - 1));
  return b.make<arith::ShRUIOp>(lhs, b.constant(divisor.logBase2()));
}

template <typename OpT>
Value WordLowering::lowerAnnotation(OpT op) {
  return b.make<OpT>(op.getPartition(), getWord(op.getValue()));
}

/// The word for a pure op with one result, or null if the op is not known.
Value WordLowering::lowerArithmetic(Operation *op) {
  auto operand = [&](unsigned number) { return op->getOperand(number); };
  auto choose = [&](CmpIPredicate predicate) {
    Value lhs = getWord(operand(0)), rhs = getWord(operand(1));
    return b.select(b.compare(predicate, lhs, rhs, getBits(operand(0))), lhs,
                    rhs);
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
            arith::OrIOp, arith::XOrIOp>([&](auto op) {
        Value lhs = getWord(op.getLhs());
        return b.make<decltype(op)>(lhs, getWord(op.getRhs()));
      })
      .Case([&](arith::ShLIOp op) {
        Value lhs = getWord(op.getLhs());
        return b.make<arith::ShLIOp>(lhs, getUnsigned(op.getRhs()));
      })
      .Case<arith::ShRSIOp, arith::ShRUIOp>([&](auto op) {
        bool isSigned = isa<arith::ShRSIOp>(op);
        Value lhs =
            isSigned ? getSigned(op.getLhs()) : getUnsigned(op.getLhs());
        Value amount = getUnsigned(op.getRhs());
        return isSigned || b.isNonNegative(lhs)
                   ? b.make<arith::ShRSIOp>(lhs, amount)
                   : b.make<arith::ShRUIOp>(lhs, amount);
      })
      .Case<arith::DivSIOp, arith::DivUIOp>([&](Operation *op) {
        return lowerDivision<arith::DivSIOp, arith::DivUIOp>(op);
      })
      .Case<arith::RemSIOp, arith::RemUIOp>([&](Operation *op) {
        return lowerDivision<arith::RemSIOp, arith::RemUIOp>(op);
      })
      .Case([&](dataflow::MulShiftOp op) {
        Value lhs = getSigned(op.getLhs());
        return b.make<dataflow::MulShiftOp>(lhs, getSigned(op.getRhs()),
                                            op.getShift());
      })
      .Case([&](arith::MinSIOp) { return choose(CmpIPredicate::sle); })
      .Case([&](arith::MinUIOp) { return choose(CmpIPredicate::ule); })
      .Case([&](arith::MaxSIOp) { return choose(CmpIPredicate::sge); })
      .Case([&](arith::MaxUIOp) { return choose(CmpIPredicate::uge); })
      .Case([&](arith::SelectOp op) {
        Value ifTrue = getWord(op.getTrueValue());
        Value ifFalse = getWord(op.getFalseValue());
        return b.select(getCondition(op.getCondition()), ifTrue, ifFalse);
      })
      .Case<arith::ExtSIOp, arith::IndexCastOp>(
          [&](Operation *) { return getSigned(operand(0)); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](Operation *) { return getUnsigned(operand(0)); })
      .Case<arith::TruncIOp, arith::BitcastOp>(
          [&](Operation *) { return getWord(operand(0)); })
      .Case<spatial::AtOp, spatial::OnOp>(
          [&](auto op) { return lowerAnnotation(op); })
      .Case([&](dataflow::AssumeOp op) {
        return b.make<dataflow::AssumeOp>(getSigned(op.getValue()), op.getMin(),
                                          op.getMax());
      })
      .Case([&](ub::PoisonOp) { return b.constant(0); })
      .Default(Value());
}

void WordLowering::lowerExtendedProduct(Operation *op) {
  bool isSigned = isa<arith::MulSIExtendedOp>(op);
  SmallVector<Value> factors =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return isSigned ? getSigned(operand) : getUnsigned(operand);
      });
  unsigned bits = getBits(op->getResult(0));
  SmallVector<Value> halves;
  if (bits < b.getWordBits())
    halves = {b.make<arith::MulIOp>(factors[0], factors[1]),
              b.make<dataflow::MulShiftOp>(factors[0], factors[1], bits)};
  else if (isSigned)
    b.createOrFold<arith::MulSIExtendedOp>(halves, factors[0], factors[1]);
  else
    b.createOrFold<arith::MulUIExtendedOp>(halves, factors[0], factors[1]);
  words[op->getResult(0)] = halves[0];
  words[op->getResult(1)] = halves[1];
}

LogicalResult WordLowering::lowerInline(Block &block, ValueRange results) {
  if (failed(lowerBlock(block)))
    return failure();
  for (auto [result, value] :
       llvm::zip_equal(results, block.getTerminator()->getOperands())) {
    Value word = getWord(value);
    words[result] = word;
  }
  return success();
}

Block *WordLowering::createBlockFor(Region &target, ValueRange arguments) {
  Block *block = b.createBlock(&target);
  for (Value argument : arguments)
    block->addArgument(b.getWordType(), argument.getLoc());
  setCarried(arguments, block->getArguments());
  return block;
}

LogicalResult WordLowering::lower(scf::IfOp op) {
  WordCondition condition = getCondition(op.getCondition());
  if (std::optional<bool> outcome = b.decide(condition)) {
    Region &arm = *outcome ? op.getThenRegion() : op.getElseRegion();
    return arm.empty() ? success() : lowerInline(arm.front(), op.getResults());
  }
  auto branch = scf::IfOp::create(
      b, SmallVector<Type>(op.getNumResults(), b.getWordType()),
      b.test(condition), /*addThenBlock=*/false, /*addElseBlock=*/false);
  OpBuilder::InsertionGuard guard(b);
  for (auto [arm, target] : llvm::zip(op->getRegions(), branch->getRegions())) {
    if (arm.empty())
      continue;
    createBlockFor(target, {});
    if (failed(lowerBlock(arm.front())))
      return failure();
    scf::YieldOp::create(b, getCarried(arm.front().back().getOperands()));
  }
  setCarried(op.getResults(), branch.getResults());
  for (auto [number, result] : llvm::enumerate(branch.getResults()))
    b.setRange(result, b.getRange(branch.thenYield().getOperand(number))
                           .rangeUnion(b.getRange(
                               branch.elseYield().getOperand(number))));
  return success();
}

LogicalResult WordLowering::lower(scf::ForOp op) {
  Value count = getUnsigned(op.getUpperBound());
  Value zero = b.constant(0), one = b.constant(1);
  auto loop =
      scf::ForOp::create(b, zero, count, one, getCarried(op.getInitArgs()));
  loop.setUnsignedCmp(true);
  loop.getRegion().getBlocks().clear();
  OpBuilder::InsertionGuard guard(b);
  createBlockFor(loop.getRegion(), op.getBody()->getArguments());
  APInt last = b.getRange(count).umax().usub_sat(APInt(b.getWordBits(), 1));
  b.setRange(loop.getInductionVar(),
             ConstantIntRanges::fromUnsigned(APInt(b.getWordBits(), 0), last));
  if (failed(lowerBlock(*op.getBody())))
    return failure();
  scf::YieldOp::create(b, getCarried(op.getYieldedValues()));
  setCarried(op.getResults(), loop.getResults());
  return success();
}

LogicalResult WordLowering::lower(scf::WhileOp op) {
  auto loop = scf::WhileOp::create(
      b, SmallVector<Type>(op.getNumResults(), b.getWordType()),
      getCarried(op.getInits()));
  OpBuilder::InsertionGuard guard(b);
  createBlockFor(loop.getBefore(), op.getBeforeArguments());
  if (failed(lowerBlock(*op.getBeforeBody())))
    return failure();
  WordCondition condition = getCondition(op.getConditionOp().getCondition());
  Value goesOn = b.decide(condition).value_or(false)
                     ? arith::ConstantOp::create(b, b.getBoolAttr(true))
                     : b.test(condition);
  scf::ConditionOp::create(b, goesOn,
                           getCarried(op.getConditionOp().getArgs()));

  createBlockFor(loop.getAfter(), op.getAfterArguments());
  if (failed(lowerBlock(*op.getAfterBody())))
    return failure();
  scf::YieldOp::create(b, getCarried(op.getYieldOp().getResults()));
  setCarried(op.getResults(), loop.getResults());
  return success();
}

LogicalResult WordLowering::lower(spatial::SubroutineOp op) {
  auto subroutine = spatial::SubroutineOp::create(b);
  words[op] = subroutine;
  OpBuilder::InsertionGuard guard(b);
  createBlockFor(subroutine.getRegion(), op.getBody()->getArguments());
  if (failed(lowerBlock(*op.getBody())))
    return failure();
  spatial::YieldOp::create(b, getCarried(op.getYielded()));
  return success();
}

void WordLowering::lower(spatial::CallOp op) {
  auto callee = words.at(op.getCallee()).getDefiningOp<spatial::SubroutineOp>();
  auto call = spatial::CallOp::create(b, callee, getCarried(op.getArguments()));
  setCarried(op.getResults(), call.getResults());
  for (auto [result, yielded] :
       llvm::zip(call.getResults(), callee.getYielded()))
    b.setRange(result, b.getRange(yielded));
}

LogicalResult WordLowering::lowerOp(Operation *op) {
  if (auto subroutine = dyn_cast<spatial::SubroutineOp>(op))
    return lower(subroutine);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return lower(branch);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return lower(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return lower(loop);
  if (auto grain = dyn_cast<dataflow::GrainOp>(op))
    return lowerInline(*grain.getBody(), grain.getResults());
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return lower(constant);

  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    Value lhs = getWord(compare.getLhs()), rhs = getWord(compare.getRhs());
    conditions[compare] =
        b.compare(compare.getPredicate(), lhs, rhs, getBits(compare.getLhs()));
  } else if (isa<arith::XOrIOp>(op) && conditions.contains(op->getOperand(0)) &&
             matchPattern(op->getOperand(1), m_One())) {
    WordCondition negation = !conditions.at(op->getOperand(0));
    conditions[op->getResult(0)] = negation;
  } else if (auto sum = dyn_cast<arith::AddUIExtendedOp>(op)) {
    Value lhs = getWord(sum.getLhs());
    Value low = b.make<arith::AddIOp>(lhs, getWord(sum.getRhs()));
    words[sum.getSum()] = low;
    conditions[sum.getOverflow()] =
        b.compare(CmpIPredicate::ult, low, lhs, getBits(sum.getSum()));
  } else if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op)) {
    lowerExtendedProduct(op);
  } else if (auto storage = dyn_cast<spatial::StorageOp>(op)) {
    lower(storage);
  } else if (auto call = dyn_cast<spatial::CallOp>(op)) {
    lower(call);
  } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
    Value element = memref::LoadOp::create(b, getWord(load.getMemRef()),
                                           getIndex(load.getIndices()));
    if (auto table = tables.find(load.getMemRef()); table != tables.end())
      b.setRange(element, table->second);
    words[load] = element;
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    Value index = getIndex(store.getIndices());
    memref::StoreOp::create(b, getWord(store.getValue()),
                            words.at(store.getMemRef()), index);
  } else if (auto write = dyn_cast<dataflow::WriteOp>(op)) {
    Value value = write.getValue();
    dataflow::WriteOp::create(b, getBits(value) == 1 ? getUnsigned(value)
                                                     : getSigned(value));
  } else if (isa<dataflow::ReadOp, dataflow::KeepOp, spatial::SendOp,
                 spatial::ReceiveOp, spatial::BoundOpInterface, f18a::InvokeOp>(
                 op) ||
             !spatial::getPorts(op).empty()) {
    IRMapping operands;
    for (Value operand : op->getOperands())
      operands.map(operand, getWord(operand));
    for (auto [result, word] :
         llvm::zip(op->getResults(), b.clone(*op, operands)->getResults())) {
      word.setType(b.getWordType());
      words[result] = word;
    }
  } else if (Value word = lowerArithmetic(op)) {
    words[op->getResult(0)] = word;
  } else {
    return emitUnsupported(op);
  }
  return success();
}

LogicalResult WordLowering::lowerBlock(Block &block) {
  for (Operation &op : block) {
    b.setLoc(op.getLoc());
    if (!op.hasTrait<OpTrait::IsTerminator>() &&
        (failed(checkTypes(&op)) || failed(lowerOp(&op))))
      return failure();
  }
  return success();
}

LogicalResult WordLowering::run(Operation *root) {
  if (failed(makeStorageStatic(root)))
    return failure();
  RewritePatternSet divisions(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(divisions);
  walkAndApplyPatterns(root, std::move(divisions));
  narrowScaledProducts(root, b.getWordType());
  normalizeLoops(root);

  Region &body = root->getRegion(0);
  Block *original = &body.front();
  Block *lowered = b.createBlock(&body);
  if (failed(lowerBlock(*original))) {
    lowered->erase();
    return failure();
  }
  if (isa<func::FuncOp>(root))
    func::ReturnOp::create(b);
  original->erase();

  eraseDeadOps(root);
  countWhileLoops(root, b.getWordType());
  eraseDeadOps(root);
  IRRewriter rewriter(root);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, root);
  return success();
}

namespace {
struct LowerToWordsPass : espalier::impl::LowerToWordsBase<LowerToWordsPass> {
  using Base::Base;

  LogicalResult lowerModule(ModuleOp module) {
    if (wordBits < 8 || wordBits > 32)
      return emitError(module.getLoc(), "word-bits must be from 8 to 32");
    auto word = IntegerType::get(&getContext(), wordBits);
    auto networks = module.getOps<spatial::NetworkOp>();
    if (networks.empty()) {
      FailureOr<func::FuncOp> main = getResidualMain(module);
      return failed(main) ? failure()
                          : WordLowering(main->getLoc(), word).run(*main);
    }
    for (spatial::NetworkOp network : networks) {
      if (failed(checkPlainChannels(network)))
        return failure();
      for (auto core : network.getOps<spatial::CoreOp>())
        if (failed(WordLowering(core.getLoc(), word).run(core)))
          return failure();
      for (auto channel : network.getOps<spatial::ChannelOp>())
        channel.setMessage(word);
    }
    return success();
  }

  void runOnOperation() final {
    if (failed(lowerModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace

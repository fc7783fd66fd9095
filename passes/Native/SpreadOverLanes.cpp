//===- SpreadOverLanes.cpp - An instance in each lane of a vector ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// All code runs under a mask of the instances that have got there, which is
// never empty. The other lanes compute junk, and have no effect. A branch on
// which instances differ runs both arms, and a loop runs until the last one
// leaves it.
//
//===----------------------------------------------------------------------===//

#include "SpreadOverLanes.h"

#include "Divergence.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Common/Frame.h"
#include "passes/Common/WhileLoops.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

namespace {
/// Rewrites ops in place, after the values that vary have got their new types.
class Spreader {
public:
  Spreader(MLIRContext *context, unsigned lanes, RuntimeCalls &calls)
      : builder(UnknownLoc::get(context), context), lanes(lanes), calls(calls),
        maskType(VectorType::get(lanes, builder.getI1Type())) {}

  Type widen(Type type) const;
  void spreadFunction(func::FuncOp function, bool isMain);

private:
  static bool varies(Value value) { return isa<VectorType>(value.getType()); }
  Value widen(Value value);
  /// Widens each of `operands` whose receiver varies.
  void match(MutableArrayRef<OpOperand> operands, ValueRange receivers);
  Value getConstant(Type type, int64_t value);
  Value getBits(Value mask);
  Value isAny(Value mask);
  Value exclude(Value mask, Value others);

  void spreadBlock(Block &block, Value mask);
  void spreadOp(Operation *op, Value mask);
  void spreadArithmetic(Operation *op, Value mask);
  void spreadStream(Operation *op, Value mask);
  void spreadFailure(LLVM::CallOp call);
  SmallVector<Value> spreadArm(Region &arm, Value mask, TypeRange types);
  void spreadIf(scf::IfOp op, Value mask);
  void spreadWhile(scf::WhileOp loop, Value mask);
  void keepResults(scf::WhileOp loop, Value leaving, Frame &frame);

  bool isContiguous(Value array, ValueRange indices) const;
  SmallVector<Value> getIndices(Value array, ValueRange indices, unsigned lane,
                                Value mask);
  Value load(Value array, ValueRange indices, Value mask);
  void spreadStore(memref::StoreOp op, Value mask);

  ImplicitLocOpBuilder builder;
  unsigned lanes;
  RuntimeCalls &calls;
  VectorType maskType;
};
} // namespace

Type Spreader::widen(Type type) const {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return VectorType::get(lanes, type);
  SmallVector<int64_t> shape(array.getShape());
  shape.push_back(lanes);
  return MemRefType::get(shape, array.getElementType());
}

Value Spreader::widen(Value value) {
  if (isa<ShapedType>(value.getType()))
    return value;
  return builder.createOrFold<vector::BroadcastOp>(widen(value.getType()),
                                                   value);
}

void Spreader::match(MutableArrayRef<OpOperand> operands,
                     ValueRange receivers) {
  for (auto [operand, receiver] : llvm::zip_equal(operands, receivers)) {
    builder.setInsertionPoint(operand.getOwner());
    if (varies(receiver))
      operand.set(widen(operand.get()));
  }
}

Value Spreader::getConstant(Type type, int64_t value) {
  return arith::ConstantOp::create(builder, value == 0
                                                ? builder.getZeroAttr(type)
                                                : builder.getOneAttr(type));
}

Value Spreader::getBits(Value mask) {
  return builder.createOrFold<arith::ExtUIOp>(
      builder.getI32Type(),
      LLVM::BitcastOp::create(builder, builder.getIntegerType(lanes), mask));
}

Value Spreader::isAny(Value mask) {
  Value bits = getBits(mask);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, bits,
                               getI32(builder, 0));
}

Value Spreader::exclude(Value mask, Value others) {
  return arith::SelectOp::create(builder, others, getConstant(maskType, 0),
                                 mask);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Whether the lanes of an access lie in memory as they do in a vector.
bool Spreader::isContiguous(Value array, ValueRange indices) const {
  Type element = cast<MemRefType>(array.getType()).getElementType();
  return llvm::none_of(indices, varies) &&
         (!isa<IntegerType>(element) ||
          llvm::is_contained({8, 16, 32, 64}, element.getIntOrFloatBitWidth()));
}

/// The indices of a lane that does not run are junk, so they become zeros.
SmallVector<Value> Spreader::getIndices(Value array, ValueRange indices,
                                        unsigned lane, Value mask) {
  SmallVector<Value> scalars = indices;
  for (Value &index : scalars) {
    if (!varies(index))
      continue;
    index = arith::SelectOp::create(builder, mask, index,
                                    getConstant(index.getType(), 0));
    index = vector::ExtractOp::create(builder, index, lane);
  }
  if (cast<MemRefType>(array.getType()).getRank() > std::ssize(indices))
    scalars.push_back(arith::ConstantIndexOp::create(builder, lane));
  return scalars;
}

Value Spreader::load(Value array, ValueRange indices, Value mask) {
  auto type = cast<VectorType>(
      widen(cast<MemRefType>(array.getType()).getElementType()));
  if (isContiguous(array, indices))
    return vector::LoadOp::create(builder, type, array,
                                  getIndices(array, indices, 0, mask));
  SmallVector<Value> elements;
  for (unsigned lane : llvm::seq(lanes))
    elements.push_back(memref::LoadOp::create(
        builder, array, getIndices(array, indices, lane, mask)));
  return vector::FromElementsOp::create(builder, type, elements);
}

void Spreader::spreadStore(memref::StoreOp op, Value mask) {
  Value array = op.getMemRef();
  ValueRange indices = op.getIndices();
  Value old = load(array, indices, mask);
  Value value =
      arith::SelectOp::create(builder, mask, widen(op.getValueToStore()), old);
  if (isContiguous(array, indices)) {
    vector::StoreOp::create(builder, value, array,
                            getIndices(array, indices, 0, mask));
  } else {
    for (unsigned lane : llvm::seq(lanes)) {
      Value element = vector::ExtractOp::create(builder, value, lane);
      memref::StoreOp::create(builder, element, array,
                              getIndices(array, indices, lane, mask));
    }
  }
  op.erase();
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

SmallVector<Value> Spreader::spreadArm(Region &arm, Value mask,
                                       TypeRange types) {
  if (arm.empty())
    return {};
  Operation *yield = arm.front().getTerminator();
  auto getYielded = [&] {
    return llvm::map_to_vector(yield->getOperands(),
                               [&](Value value) { return widen(value); });
  };
  if (&arm.front().front() == yield)
    return getYielded();
  auto guard =
      scf::IfOp::create(builder, types, isAny(mask), /*withElseRegion=*/true);
  OpBuilder::InsertionGuard afterwards(builder);
  guard.getThenRegion().takeBody(arm);
  spreadBlock(*guard.thenBlock(), mask);
  builder.setInsertionPoint(yield);
  yield->setOperands(getYielded());
  builder.setInsertionPointToEnd(guard.elseBlock());
  if (!types.empty())
    scf::YieldOp::create(builder, llvm::map_to_vector(types, [&](Type type) {
                           return getConstant(type, 0);
                         }));
  return guard.getResults();
}

void Spreader::spreadIf(scf::IfOp op, Value mask) {
  Value condition = op->getOperand(0);
  if (!varies(condition)) {
    for (Region &arm : op->getRegions()) {
      for (Block &block : arm) {
        spreadBlock(block, mask);
        match(block.getTerminator()->getOpOperands(), op.getResults());
      }
    }
    return;
  }
  Value taking = arith::AndIOp::create(builder, mask, condition);
  Value others = exclude(mask, condition);
  SmallVector<Value> taken =
      spreadArm(op.getThenRegion(), taking, op.getResultTypes());
  SmallVector<Value> otherwise =
      spreadArm(op.getElseRegion(), others, op.getResultTypes());
  for (auto [result, first, second] :
       llvm::zip_equal(op.getResults(), taken, otherwise))
    result.replaceAllUsesWith(
        arith::SelectOp::create(builder, condition, first, second));
  op.erase();
}

/// Saves the results of instances as they leave, which spares the other trips a
/// blend of all that the loop carries.
void Spreader::keepResults(scf::WhileOp loop, Value leaving, Frame &frame) {
  scf::ConditionOp condition = loop.getConditionOp();
  auto saving = scf::IfOp::create(builder, isAny(leaving));
  for (auto [result, value] :
       llvm::zip_equal(loop.getResults(), condition.getArgs())) {
    if (!result.use_empty()) {
      Frame::Slot slot = frame.allocate(result.getType());
      builder.setInsertionPoint(saving.thenYield());
      Value kept = frame.load(builder, slot);
      frame.store(
          builder, slot,
          arith::SelectOp::create(builder, leaving, widen(value), kept));
      builder.setInsertionPointAfter(loop);
      result.replaceAllUsesWith(frame.load(builder, slot));
    }
    result.setType(value.getType());
  }
}

void Spreader::spreadWhile(scf::WhileOp loop, Value mask) {
  scf::ConditionOp condition = loop.getConditionOp();
  std::optional<Frame> frame;
  Frame::Slot maskSlot;
  if (varies(condition->getOperand(0))) {
    frame.emplace(loop->getParentOfType<func::FuncOp>());
    maskSlot = frame->allocate(maskType);
    frame->store(builder, maskSlot, mask);
    builder.setInsertionPointToStart(loop.getBeforeBody());
    mask = frame->load(builder, maskSlot);
  }
  match(loop->getOpOperands(), loop.getBeforeArguments());
  spreadBlock(*loop.getBeforeBody(), mask);
  match(condition->getOpOperands().drop_front(), loop.getAfterArguments());
  if (frame) {
    builder.setInsertionPoint(condition);
    Value goesOn = condition->getOperand(0);
    Value staying = arith::AndIOp::create(builder, mask, goesOn);
    frame->store(builder, maskSlot, staying);
    condition->setOperand(0, isAny(staying));
    keepResults(loop, exclude(mask, goesOn), *frame);
    builder.setInsertionPointToStart(loop.getAfterBody());
    mask = frame->load(builder, maskSlot);
  }
  spreadBlock(*loop.getAfterBody(), mask);
  match(loop.getYieldOp()->getOpOperands(), loop.getBeforeArguments());
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

void Spreader::spreadArithmetic(Operation *op, Value mask) {
  using namespace arith;
  for (OpOperand &operand : op->getOpOperands())
    operand.set(widen(operand.get()));
  // The guards protect only the lanes that run.
  if (isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, CeilDivSIOp, CeilDivUIOp,
          FloorDivSIOp>(op)) {
    Value divisor = op->getOperand(1);
    if (!matchPattern(divisor, m_Constant()))
      op->setOperand(1, SelectOp::create(builder, mask, divisor,
                                         getConstant(divisor.getType(), 1)));
  }
}

void Spreader::spreadStream(Operation *op, Value mask) {
  calls.call(builder, "espalierSetLanes", getBits(mask));
  for (OpOperand &operand : op->getOpOperands())
    operand.set(widen(operand.get()));
  lowerStream(op, calls);
}

/// The runtime then runs the instances one at a time, each in the first lane.
void Spreader::spreadFailure(LLVM::CallOp call) {
  for (OpOperand &operand : call->getOpOperands())
    if (varies(operand.get()))
      operand.set(vector::ExtractOp::create(builder, operand.get(), 0));
}

void Spreader::spreadOp(Operation *op, Value mask) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { spreadIf(branch, mask); })
      .Case([&](scf::WhileOp loop) { spreadWhile(loop, mask); })
      .Case([&](memref::StoreOp store) { spreadStore(store, mask); })
      .Case([&](memref::LoadOp access) {
        if (!varies(access))
          return;
        access.replaceAllUsesWith(
            load(access.getMemRef(), access.getIndices(), mask));
        access.erase();
      })
      .Case<dataflow::ReadOp, dataflow::WriteOp, dataflow::PrintOp>(
          [&](auto) { spreadStream(op, mask); })
      .Case([&](LLVM::CallOp call) { spreadFailure(call); })
      .Case([&](func::CallOp call) {
        spreadArithmetic(op, mask);
        call.getOperandsMutable().append(mask);
      })
      .Default([&](Operation *) {
        if ((op->hasTrait<OpTrait::Elementwise>() || isa<LLVM::FreezeOp>(op)) &&
            varies(op->getResult(0)))
          spreadArithmetic(op, mask);
      });
}

void Spreader::spreadBlock(Block &block, Value mask) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(block.without_terminator())))
    spreadOp(op, mask);
}

void Spreader::spreadFunction(func::FuncOp function, bool isMain) {
  Block &body = function.front();
  builder.setLoc(function.getLoc());
  auto ops = llvm::to_vector(llvm::make_pointer_range(body));
  Value mask;
  if (isMain) {
    builder.setInsertionPointToStart(&body);
    Value bits =
        calls.call(builder, "espalierGetLanes", {}, builder.getI32Type());
    mask = LLVM::BitcastOp::create(builder, maskType,
                                   builder.createOrFold<arith::TruncIOp>(
                                       builder.getIntegerType(lanes), bits));
  } else {
    mask = body.addArgument(maskType, function.getLoc());
  }
  for (Operation *op : llvm::drop_end(ops))
    spreadOp(op, mask);
  builder.setInsertionPoint(ops.back());
  spreadArithmetic(ops.back(), mask);
  function.setFunctionType(builder.getFunctionType(
      body.getArgumentTypes(), ops.back()->getOperandTypes()));
  function.removeArgAttrsAttr();
}

void native::spreadOverLanes(ModuleOp module, func::FuncOp main, unsigned lanes,
                             RuntimeCalls &calls) {
  module.walk([](scf::ForOp loop) { convertToWhile(loop); });
  Spreader spreader(module.getContext(), lanes, calls);
  for (Value value : findVaryingValues(module))
    value.setType(spreader.widen(value.getType()));
  for (auto function : module.getOps<func::FuncOp>())
    spreader.spreadFunction(function, function == main);
}

//===- VectorLanes.cpp - Vector ops, lane by lane -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Upstream lowers `vector` only as far as LLVM's own vectors. Our machines have
// none, so the ops that remain are taken apart here.
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::input;

namespace {
using Position = SmallVector<int64_t>;

class LaneBuilder {
public:
  LaneBuilder(ImplicitLocOpBuilder &builder, Operation *op,
              ArrayRef<ValueRange> operands)
      : builder(builder) {
    for (auto [operand, lanes] : llvm::zip_equal(op->getOperands(), operands))
      lanesOf[operand] = lanes;
  }

  FailureOr<Lanes> build(Operation *op);

private:
  static ArrayRef<int64_t> getShape(Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector ? vector.getShape() : ArrayRef<int64_t>();
  }

  /// What `compute` gives for each position in a value of `type`.
  static Lanes generate(Type type, function_ref<Value(Position &)> compute) {
    Lanes lanes;
    Position strides = computeStrides(getShape(type));
    for (int64_t lane : llvm::seq(ShapedType::getNumElements(getShape(type)))) {
      Position position = delinearize(lane, strides);
      lanes.push_back(compute(position));
    }
    return lanes;
  }

  Value at(Value vector, ArrayRef<int64_t> position) {
    return lanesOf[vector][linearize(
        position, computeStrides(getShape(vector.getType())))];
  }

  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(builder, value);
  }
  Value both(Value a, Value b) {
    return a && b ? builder.createOrFold<arith::AndIOp>(a, b) : a ? a : b;
  }
  Value below(Value a, Value b) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, a, b);
  }
  Value choose(Value condition, Value a, Value b) {
    return builder.createOrFold<arith::SelectOp>(condition, a, b);
  }

  Value matches(ArrayRef<OpFoldResult> wanted, ArrayRef<int64_t> position);
  Lanes displace(ValueRange indices, ArrayRef<int64_t> position);
  Lanes displace(ValueRange indices, Value offset);
  Value load(Value condition, Value array, ValueRange indices, Value otherwise);
  Value store(Value condition, Value value, Value array, ValueRange indices);
  std::pair<Value, Lanes> locate(VectorTransferOpInterface op,
                                 ArrayRef<int64_t> position);

  Lanes lower(vector::BroadcastOp op);
  Lanes lower(vector::ExtractOp op);
  Lanes lower(vector::InsertOp op);
  Lanes lower(vector::ExtractStridedSliceOp op);
  Lanes lower(vector::InsertStridedSliceOp op);
  Lanes lower(vector::ShuffleOp op);
  Lanes lower(vector::TransposeOp op);
  Lanes lower(vector::InterleaveOp op);
  Lanes lower(vector::DeinterleaveOp op);
  Lanes lower(vector::BitCastOp op);
  Lanes lower(vector::CreateMaskOp op);
  Lanes lower(vector::ConstantMaskOp op);
  Lanes lower(vector::ReductionOp op);
  FailureOr<Lanes> lowerAccess(Operation *op);

  ImplicitLocOpBuilder &builder;
  DenseMap<Value, ValueRange> lanesOf;
};
} // namespace

/// Whether `position` starts with `wanted`; null if that is certainly not so.
Value LaneBuilder::matches(ArrayRef<OpFoldResult> wanted,
                           ArrayRef<int64_t> position) {
  for (auto [mixed, actual] : llvm::zip(wanted, position))
    if (getConstantIntValue(mixed).value_or(actual) != actual)
      return nullptr;
  Value all = arith::ConstantIntOp::create(builder, 1, 1);
  for (auto [mixed, actual] : llvm::zip(wanted, position))
    if (!getConstantIntValue(mixed))
      all = both(all, arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                            cast<Value>(mixed), index(actual)));
  return all;
}

Lanes LaneBuilder::lower(vector::BroadcastOp op) {
  ArrayRef<int64_t> shape = getShape(op.getSourceType());
  return generate(op.getType(), [&](Position &position) {
    Position source(ArrayRef(position).take_back(shape.size()));
    for (auto [coordinate, size] : llvm::zip_equal(source, shape))
      coordinate %= size;
    return at(op.getSource(), source);
  });
}

Lanes LaneBuilder::lower(vector::ExtractOp op) {
  SmallVector<OpFoldResult> wanted = op.getMixedPosition();
  Lanes lanes(lanesOf[op.getSource()].take_front(
      ShapedType::getNumElements(getShape(op.getType()))));
  size_t next = 0;
  generate(op.getSource().getType(), [&](Position &position) {
    Value &lane = lanes[next++ % lanes.size()];
    if (Value hit = matches(wanted, position))
      lane = choose(hit, at(op.getSource(), position), lane);
    return lane;
  });
  return lanes;
}

Lanes LaneBuilder::lower(vector::InsertOp op) {
  SmallVector<OpFoldResult> wanted = op.getMixedPosition();
  return generate(op.getType(), [&](Position &position) {
    Value old = at(op.getDest(), position);
    Value hit = matches(wanted, position);
    ArrayRef<int64_t> inner = ArrayRef(position).drop_front(wanted.size());
    return hit ? choose(hit, at(op.getValueToStore(), inner), old) : old;
  });
}

Lanes LaneBuilder::lower(vector::ExtractStridedSliceOp op) {
  auto offsets = extractFromIntegerArrayAttr<int64_t>(op.getOffsets());
  return generate(op.getType(), [&](Position &position) {
    for (auto [coordinate, offset] : llvm::zip(position, offsets))
      coordinate += offset;
    return at(op.getSource(), position);
  });
}

Lanes LaneBuilder::lower(vector::InsertStridedSliceOp op) {
  auto offsets = extractFromIntegerArrayAttr<int64_t>(op.getOffsets());
  Position strides = computeStrides(getShape(op.getType()));
  Lanes lanes(lanesOf[op.getDest()]);
  generate(op.getValueToStore().getType(), [&](Position &position) {
    int64_t lane =
        linearize(offsets, strides) +
        linearize(position, ArrayRef(strides).take_back(position.size()));
    return lanes[lane] = at(op.getValueToStore(), position);
  });
  return lanes;
}

Lanes LaneBuilder::lower(vector::ShuffleOp op) {
  Lanes sources(lanesOf[op.getV1()]);
  llvm::append_range(sources, lanesOf[op.getV2()]);
  int64_t row =
      op.getResultVectorType().getNumElements() / int64_t(op.getMask().size());
  Lanes lanes;
  // A poison index, which is negative, may give anything.
  for (int64_t chosen : op.getMask())
    llvm::append_range(lanes, ArrayRef(sources).slice(
                                  std::max<int64_t>(chosen, 0) * row, row));
  return lanes;
}

Lanes LaneBuilder::lower(vector::TransposeOp op) {
  Position inverse = invertPermutationVector(op.getPermutation());
  return generate(op.getType(), [&](Position &position) {
    return at(op.getVector(), applyPermutation(position, inverse));
  });
}

Lanes LaneBuilder::lower(vector::InterleaveOp op) {
  Lanes lanes;
  for (auto [even, odd] :
       llvm::zip_equal(lanesOf[op.getLhs()], lanesOf[op.getRhs()]))
    lanes.append({even, odd});
  return lanes;
}

Lanes LaneBuilder::lower(vector::DeinterleaveOp op) {
  ValueRange source = lanesOf[op.getSource()];
  Lanes lanes;
  for (size_t first : {0, 1})
    for (size_t lane = first; lane < source.size(); lane += 2)
      lanes.push_back(source[lane]);
  return lanes;
}

/// The first lane has the lowest bits.
Lanes LaneBuilder::lower(vector::BitCastOp op) {
  Type element = op.getResultVectorType().getElementType();
  unsigned from = op.getSourceVectorType().getElementTypeBitWidth();
  unsigned to = element.getIntOrFloatBitWidth();
  unsigned group = std::lcm(from, to);
  Type wide = builder.getIntegerType(group);
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, wide, value);
  };
  Lanes lanes;
  for (ValueRange rest = lanesOf[op.getSource()]; !rest.empty();
       rest = rest.drop_front(group / from)) {
    Value bits = number(0);
    for (auto [place, lane] : llvm::enumerate(rest.take_front(group / from))) {
      Value part = builder.createOrFold<arith::BitcastOp>(
          builder.getIntegerType(from), lane);
      if (from < group)
        part = arith::ShLIOp::create(
            builder, arith::ExtUIOp::create(builder, wide, part),
            number(int64_t(place) * from));
      bits = builder.createOrFold<arith::OrIOp>(part, bits);
    }
    for (unsigned place = 0; place < group; place += to) {
      Value part = builder.createOrFold<arith::ShRUIOp>(bits, number(place));
      if (to < group)
        part =
            arith::TruncIOp::create(builder, builder.getIntegerType(to), part);
      lanes.push_back(builder.createOrFold<arith::BitcastOp>(element, part));
    }
  }
  return lanes;
}

Lanes LaneBuilder::lower(vector::CreateMaskOp op) {
  return generate(op.getType(), [&](Position &position) {
    position.resize(op.getNumOperands());
    Value all;
    for (auto [coordinate, bound] : llvm::zip(position, op.getOperands()))
      all = both(all, below(index(coordinate), bound));
    return all;
  });
}

Lanes LaneBuilder::lower(vector::ConstantMaskOp op) {
  return generate(op.getType(), [&](Position &position) -> Value {
    position.resize(op.getMaskDimSizes().size());
    return arith::ConstantIntOp::create(
        builder, llvm::equal(position, op.getMaskDimSizes(), std::less<>()), 1);
  });
}

/// In order, starting with the accumulator, as LLVM's ordered reductions do.
Lanes LaneBuilder::lower(vector::ReductionOp op) {
  Value sum = op.getAcc();
  if (!sum && op.getKind() == vector::CombiningKind::ADD)
    sum = arith::ConstantOp::create(builder, builder.getZeroAttr(op.getType()));
  for (Value lane : lanesOf[op.getVector()])
    sum = sum ? vector::makeArithReduction(builder, op.getLoc(), op.getKind(),
                                           sum, lane)
              : lane;
  return {sum};
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Lanes LaneBuilder::displace(ValueRange indices, ArrayRef<int64_t> position) {
  Lanes moved(indices);
  for (auto [start, offset] :
       llvm::zip(llvm::reverse(moved), llvm::reverse(position)))
    start = builder.createOrFold<arith::AddIOp>(start, index(offset));
  return moved;
}

Lanes LaneBuilder::displace(ValueRange indices, Value offset) {
  Lanes moved(indices);
  moved.back() = builder.createOrFold<arith::AddIOp>(
      moved.back(),
      getValueOrCreateCastToIndexLike(builder, builder.getLoc(),
                                      builder.getIndexType(), offset));
  return moved;
}

/// A null `condition` always holds.
Value LaneBuilder::load(Value condition, Value array, ValueRange indices,
                        Value otherwise) {
  if (!condition)
    return memref::LoadOp::create(builder, array, indices);
  auto branch = scf::IfOp::create(builder, otherwise.getType(), condition,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, load(nullptr, array, indices, nullptr));
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder, otherwise);
  return branch.getResult(0);
}

Value LaneBuilder::store(Value condition, Value value, Value array,
                         ValueRange indices) {
  OpBuilder::InsertionGuard guard(builder);
  if (condition)
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, condition).thenBlock());
  memref::StoreOp::create(builder, value, array, indices);
  return value;
}

/// Whether a lane is transferred, and its indices.
std::pair<Value, Lanes> LaneBuilder::locate(VectorTransferOpInterface op,
                                            ArrayRef<int64_t> position) {
  Lanes indices(op.getIndices());
  Value condition;
  std::map<unsigned, int64_t> inMask;
  for (auto [lane, expr] :
       llvm::enumerate(op.getPermutationMap().getResults())) {
    auto dimension = dyn_cast<AffineDimExpr>(expr);
    if (!dimension)
      continue;
    inMask[dimension.getPosition()] = position[lane];
    Value &moved = indices[dimension.getPosition()];
    moved = builder.createOrFold<arith::AddIOp>(moved, index(position[lane]));
    if (!op.isDimInBounds(lane))
      condition = both(
          condition, below(moved, builder.createOrFold<memref::DimOp>(
                                      op.getBase(), dimension.getPosition())));
  }
  if (Value mask = op.getMask()) {
    Position coordinates(llvm::make_second_range(inMask));
    coordinates.resize(getShape(mask.getType()).size());
    condition = both(condition, at(mask, coordinates));
  }
  return {condition, indices};
}

FailureOr<Lanes> LaneBuilder::lowerAccess(Operation *op) {
  using namespace vector;
  auto isPlain = [](Type type) {
    auto array = dyn_cast<MemRefType>(type);
    return array && array.getElementType().isIntOrIndexOrFloat();
  };
  if (llvm::none_of(op->getOperandTypes(), isPlain))
    return failure();
  auto forEachLane = [](Value vector, function_ref<Value(Position &)> visit) {
    generate(vector.getType(), visit);
    return Lanes();
  };
  // Where the next lane of an expanding load or a compressing store is.
  Value count = index(0);
  auto advance = [&](ValueRange indices, Value taken) {
    Lanes moved = displace(indices, count);
    count = builder.createOrFold<arith::AddIOp>(
        count, choose(taken, index(1), index(0)));
    return moved;
  };
  return TypeSwitch<Operation *, FailureOr<Lanes>>(op)
      .Case([&](vector::LoadOp op) {
        return generate(op.getType(), [&](Position &p) {
          return load({}, op.getBase(), displace(op.getIndices(), p), {});
        });
      })
      .Case([&](vector::StoreOp op) {
        return forEachLane(op.getValueToStore(), [&](Position &p) {
          return store({}, at(op.getValueToStore(), p), op.getBase(),
                       displace(op.getIndices(), p));
        });
      })
      .Case<MaskedLoadOp, GatherOp, ExpandLoadOp>([&]<typename Op>(Op op) {
        return generate(op.getType(), [&](Position &p) {
          Value taken = at(op.getMask(), p);
          Lanes indices;
          if constexpr (std::is_same_v<Op, GatherOp>)
            indices = displace(op.getOffsets(), at(op.getIndices(), p));
          else if constexpr (std::is_same_v<Op, ExpandLoadOp>)
            indices = advance(op.getIndices(), taken);
          else
            indices = displace(op.getIndices(), p);
          return load(taken, op.getBase(), indices, at(op.getPassThru(), p));
        });
      })
      .Case<MaskedStoreOp, ScatterOp, CompressStoreOp>([&]<typename Op>(Op op) {
        return forEachLane(op.getValueToStore(), [&](Position &p) {
          Value taken = at(op.getMask(), p);
          Lanes indices;
          if constexpr (std::is_same_v<Op, ScatterOp>)
            indices = displace(op.getOffsets(), at(op.getIndices(), p));
          else if constexpr (std::is_same_v<Op, CompressStoreOp>)
            indices = advance(op.getIndices(), taken);
          else
            indices = displace(op.getIndices(), p);
          return store(taken, at(op.getValueToStore(), p), op.getBase(),
                       indices);
        });
      })
      .Case([&](TransferReadOp op) {
        return generate(op.getType(), [&](Position &p) {
          auto [condition, indices] = locate(op, p);
          return load(condition, op.getBase(), indices, op.getPadding());
        });
      })
      .Case([&](TransferWriteOp op) {
        return forEachLane(op.getValueToStore(), [&](Position &p) {
          auto [condition, indices] = locate(op, p);
          return store(condition, at(op.getValueToStore(), p), op.getBase(),
                       indices);
        });
      })
      .Default([](Operation *) { return failure(); });
}

FailureOr<Lanes> LaneBuilder::build(Operation *op) {
  using namespace vector;
  return TypeSwitch<Operation *, FailureOr<Lanes>>(op)
      .Case<BroadcastOp, ExtractOp, InsertOp, ExtractStridedSliceOp,
            InsertStridedSliceOp, ShuffleOp, vector::TransposeOp, InterleaveOp,
            DeinterleaveOp, BitCastOp, CreateMaskOp, ConstantMaskOp,
            ReductionOp>([&](auto op) { return lower(op); })
      .Case<FromElementsOp, ToElementsOp, ShapeCastOp>([&](Operation *op) {
        Lanes lanes;
        for (Value operand : op->getOperands())
          llvm::append_range(lanes, lanesOf[operand]);
        return lanes;
      })
      .Case([&](StepOp op) {
        return generate(op.getType(), [&](Position &p) { return index(p[0]); });
      })
      .Case([&](FMAOp op) {
        return generate(op.getType(), [&](Position &p) -> Value {
          return math::FmaOp::create(builder, at(op.getLhs(), p),
                                     at(op.getRhs(), p), at(op.getAcc(), p));
        });
      })
      .Case([&](PrintOp op) -> FailureOr<Lanes> {
        if (!op.getSource())
          return failure();
        for (Value lane : lanesOf[op.getSource()])
          dataflow::WriteOp::create(builder, lane);
        return Lanes();
      })
      .Default([&](Operation *op) { return lowerAccess(op); });
}

FailureOr<Lanes> input::buildVectorLanes(ImplicitLocOpBuilder &builder,
                                         Operation *op,
                                         ArrayRef<ValueRange> operands) {
  return LaneBuilder(builder, op, operands).build(op);
}

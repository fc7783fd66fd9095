//===- LinearIndex.cpp - Indices that follow loop counters ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Decompose/LinearIndex.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;

/// Larger numbers are no use as indices, and products of these cannot overflow.
constexpr unsigned maxIndexBits = 24;

std::optional<int64_t> espalier::getPasses(Value counter) {
  scf::ForOp loop = scf::getForInductionVarOwner(counter);
  APInt passes;
  if (!loop || !matchPattern(loop.getUpperBound(), m_ConstantInt(&passes)) ||
      passes.isZero() || !passes.isIntN(maxIndexBits))
    return std::nullopt;
  return passes.getZExtValue();
}

static LinearIndex addMultiple(LinearIndex sum, const LinearIndex &term,
                               int64_t multiple) {
  sum.offset += term.offset * multiple;
  for (auto [counter, factor] : term.factors)
    sum.factors[counter] += factor * multiple;
  sum.factors.remove_if([](auto entry) { return entry.second == 0; });
  return sum;
}

static std::optional<LinearIndex> analyzeValue(Value value, unsigned &budget);

static std::optional<LinearIndex> analyzeOp(Operation *op, unsigned &budget) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
           arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
           arith::ExtUIOp, arith::TruncIOp, spatial::AtOp, spatial::OnOp>(op))
    return std::nullopt;
  SmallVector<LinearIndex, 2> operands;
  for (Value operand : op->getOperands()) {
    std::optional<LinearIndex> linear = analyzeValue(operand, budget);
    if (!linear)
      return std::nullopt;
    operands.push_back(*linear);
  }
  const LinearIndex &lhs = operands.front(), &rhs = operands.back();
  if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) &&
      lhs.getBounds().first < 0)
    return std::nullopt;
  if (operands.size() == 1)
    return lhs;
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return addMultiple(lhs, rhs, isa<arith::AddIOp>(op) ? 1 : -1);
  if (isa<arith::MulIOp>(op) && lhs.factors.empty())
    return addMultiple({}, rhs, lhs.offset);
  if (!rhs.factors.empty())
    return std::nullopt;
  if (isa<arith::MulIOp>(op))
    return addMultiple({}, lhs, rhs.offset);
  if (rhs.offset < 0 || rhs.offset >= maxIndexBits)
    return std::nullopt;
  return addMultiple({}, lhs, int64_t{1} << rhs.offset);
}

static std::optional<LinearIndex> analyzeValue(Value value, unsigned &budget) {
  if (budget == 0)
    return std::nullopt;
  --budget;
  std::optional<LinearIndex> linear;
  if (APInt number; matchPattern(value, m_ConstantInt(&number))) {
    if (number.isSignedIntN(maxIndexBits))
      linear = {number.getSExtValue()};
  } else if (getPasses(value)) {
    linear.emplace().factors[value] = 1;
  } else if (Operation *op = value.getDefiningOp()) {
    linear = analyzeOp(op, budget);
  }
  if (!linear)
    return std::nullopt;
  Type type = value.getType();
  unsigned bits = type.isIndex()
                      ? maxIndexBits
                      : std::min(type.getIntOrFloatBitWidth(), maxIndexBits);
  auto [least, greatest] = linear->getBounds();
  if (!llvm::isIntN(bits, least) || !llvm::isIntN(bits, greatest))
    return std::nullopt;
  return linear;
}

std::optional<LinearIndex> LinearIndex::analyze(Value value) {
  unsigned budget = 64;
  return analyzeValue(value, budget);
}

std::pair<int64_t, int64_t> LinearIndex::getBounds() const {
  int64_t least = offset, greatest = offset;
  for (auto [counter, factor] : factors)
    (factor < 0 ? least : greatest) += factor * (*getPasses(counter) - 1);
  return {least, greatest};
}

LinearIndex LinearIndex::fix(Value counter, int64_t pass) const {
  LinearIndex fixed = *this;
  fixed.offset += factors.lookup(counter) * pass;
  fixed.factors.erase(counter);
  return fixed;
}

Value LinearIndex::materialize(ImplicitLocOpBuilder &b) const {
  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantIndexOp::create(b, number);
  };
  Value sum;
  for (auto [counter, factor] : factors) {
    Value term = counter;
    if (!term.getType().isIndex())
      term = arith::IndexCastUIOp::create(b, b.getIndexType(), term);
    term = b.createOrFold<arith::MulIOp>(term, constant(factor));
    sum = sum ? b.createOrFold<arith::AddIOp>(sum, term) : term;
  }
  return sum ? b.createOrFold<arith::AddIOp>(sum, constant(offset))
             : constant(offset);
}

//===- Tables.cpp - Facts found by trying every index of a table ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Ranges forget that two entries are neighbours, so the slope of a table would
// seem as large as its span.
//
//===----------------------------------------------------------------------===//

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

bool codegen::isTable(spatial::StorageOp array) {
  return array.getContents() &&
         llvm::all_of(array->getUsers(), llvm::IsaPred<memref::LoadOp>);
}

namespace {
/// A small expression whose only variable is an index into tables.
class TableExpression {
public:
  /// Takes in `value`, and returns whether it is such an expression.
  bool add(Value value) {
    if (getConstant(value))
      return true;
    Operation *op = value.getDefiningOp();
    if (!op || budget-- == 0)
      return false;
    if (auto load = dyn_cast<memref::LoadOp>(op))
      return addLoad(load);
    return isPure(op) && op->getNumOperands() == 2 &&
           op->getNumResults() == 1 && add(op->getOperand(0)) &&
           add(op->getOperand(1));
  }

  BitFacts evaluateAll(Value value) const {
    std::optional<BitFacts> all;
    for (int64_t at = first; offsets.size() > 1 && at < end; ++at) {
      BitFacts one = evaluate(value, at);
      all = one.join(all.value_or(one));
    }
    return all.value_or(BitFacts());
  }

private:
  static spatial::StorageOp getTable(memref::LoadOp load) {
    return load.getMemRef().getDefiningOp<spatial::StorageOp>();
  }

  bool addLoad(memref::LoadOp load) {
    constexpr int64_t maxEntries = 4 * ga144::ramWords;
    int64_t size = load.getMemRefType().getNumElements(), offset = 0;
    Operation *cast = load.getIndices().front().getDefiningOp();
    if (cast->getNumOperands() == 0 || size > maxEntries ||
        !isTable(getTable(load)))
      return false;
    Value base = cast->getOperand(0);
    if (auto sum = base.getDefiningOp<arith::AddIOp>();
        sum && getConstant(sum.getRhs())) {
      base = sum.getLhs();
      offset = ga144::toSigned(*getConstant(sum.getRhs()));
    }
    offsets[load] = offset;
    first = std::max(first, -offset);
    end = std::min(end, size - offset);
    return std::exchange(index, base) == base || offsets.size() == 1;
  }

  BitFacts evaluate(Value value, int64_t at) const {
    if (std::optional<ga144::Word> word = getConstant(value))
      return BitFacts::exactly(*word);
    Operation *op = value.getDefiningOp();
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load)
      return transfer(op, evaluate(op->getOperand(0), at),
                      evaluate(op->getOperand(1), at));
    auto entries = getTable(load).getContents()->getValues<APInt>();
    return BitFacts::exactly(entries[at + offsets.at(op)].getZExtValue());
  }

  unsigned budget = 8;
  Value index;
  /// What each load adds to the index.
  llvm::SmallDenseMap<Operation *, int64_t> offsets;
  /// The indices at which all loads are within their tables.
  int64_t first = -int64_t(ga144::signBit);
  int64_t end = ga144::signBit;
};
} // namespace

BitFacts codegen::tabulate(Operation *op) {
  TableExpression expression;
  Value result = op->getResult(0);
  return expression.add(result) ? expression.evaluateAll(result) : BitFacts();
}

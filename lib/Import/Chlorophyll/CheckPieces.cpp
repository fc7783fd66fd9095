//===- CheckPieces.cpp - What follows a loop's counter --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A place can depend on the counter of a loop with constant bounds. The loop is
// then cut wherever the place changes, and in each part the place is known.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// The counter and the constant that `expr` is the sum of. The counter is null
/// if there is none, or if its loop has no constant bounds.
static std::pair<Variable *, int64_t> splitCounter(const Expr &expr) {
  if (expr.kind == Expr::Kind::Load && expr.variable->range)
    return {expr.variable, 0};
  if (expr.kind != Expr::Kind::Binary ||
      (expr.op != Operator::Add && expr.op != Operator::Sub))
    return {};
  const Expr *lhs = expr.operands.front().get();
  const Expr *rhs = expr.operands.back().get();
  if (expr.op == Operator::Add && lhs->getConstant())
    std::swap(lhs, rhs);
  if (!rhs->getConstant())
    return {};
  auto [counter, offset] = splitCounter(*lhs);
  return {counter,
          offset + (expr.op == Operator::Add ? rhs->value : -rhs->value)};
}

std::optional<Distribution> Checker::follow(Distribution ranges,
                                            const Expr &index) {
  if (index.getConstant())
    return Distribution::whole(ranges.getPartition(index.value));
  auto [counter, offset] = splitCounter(index);
  if (!counter)
    return std::nullopt;
  for (int64_t &end : ranges.ends)
    end -= offset;
  ranges.selector = counter;
  return ranges;
}

void Checker::cutLoop(const Distribution &place) {
  if (!place.selector)
    return;
  for (auto [piece, end] : llvm::enumerate(place.ends))
    if (place.partitions[piece] != place.getPartition(end))
      place.selector->cutAt(end);
}

//===----------------------------------------------------------------------===//
// Ghost arrays
//===----------------------------------------------------------------------===//

/// The values that `expr` can have while `counter` is within `part`, if they
/// follow from the bounds of loops.
static std::optional<Interval>
getInterval(const Expr &expr, const Variable *counter, Interval part) {
  if (expr.getConstant())
    return Interval{expr.value, expr.value + 1};
  if (expr.kind == Expr::Kind::Load)
    return expr.variable == counter ? part : expr.variable->range;
  if (expr.kind != Expr::Kind::Binary || expr.type != DataType{} ||
      expr.operands.size() != 2 ||
      !llvm::is_contained({Operator::Add, Operator::Sub, Operator::Mul},
                          expr.op))
    return std::nullopt;
  std::optional<Interval> lhs = getInterval(*expr.operands[0], counter, part);
  std::optional<Interval> rhs = getInterval(*expr.operands[1], counter, part);
  if (!lhs || !rhs)
    return std::nullopt;
  SmallVector<int64_t, 4> corners;
  for (int64_t x : {lhs->begin, lhs->end - 1})
    for (int64_t y : {rhs->begin, rhs->end - 1})
      corners.push_back(expr.op == Operator::Add   ? x + y
                        : expr.op == Operator::Sub ? x - y
                                                   : x * y);
  auto [low, high] = std::ranges::minmax(corners);
  if (low < smallestWord || high > largestWord)
    return std::nullopt;
  return Interval{low, high + 1};
}

/// Widens the copies of one tuple element to all that `index` can read while
/// `owner` selects them. Fails if that is not known.
static LogicalResult widenCopies(Variable &array, unsigned element,
                                 const Distribution &owner, const Expr &index) {
  Interval rest = owner.selector ? *owner.selector->range : Interval{0, 1};
  for (auto [end, piece] : llvm::zip_equal(owner.ends, owner.partitions)) {
    Interval part{rest.begin, std::min(rest.end, end)};
    if (part.empty())
      continue;
    rest.begin = part.end;
    std::optional<Interval> read = getInterval(index, owner.selector, part);
    if (!read)
      return failure();
    // What lies outside the array is not read by a correct program.
    read->begin = std::clamp<int64_t>(read->begin, 0, *array.length - 1);
    read->end = std::clamp(read->end, read->begin + 1, *array.length);
    Interval &held = array.copies[element][piece];
    held = held.empty() ? *read
                        : Interval{std::min(held.begin, read->begin),
                                   std::max(held.end, read->end)};
  }
  return success();
}

void Checker::chooseGhostCopies(Expr &load, const Expr &anchor) {
  Variable &array = *load.variable;
  if (array.copies.empty())
    return;
  for (unsigned word : llvm::seq(load.type.width)) {
    unsigned element = load.getElement(word);
    Distribution pieces = array.distributions[element];
    std::iota(pieces.partitions.begin(), pieces.partitions.end(), 0);
    pieces.ends.back() = 2 * wordValues;
    std::optional<Distribution> owner = follow(std::move(pieces), anchor);
    if (!owner ||
        failed(widenCopies(array, element, *owner, *load.operands.front()))) {
      warning(load.loc) << "the ghost array '" << array.name
                        << "' is kept once, since constant loop bounds do not "
                           "tell which copy this reads";
      array.copies.clear();
      load.pieces.clear();
      return;
    }
    cutLoop(*owner);
    load.pieces.push_back(std::move(*owner));
  }
}

//===----------------------------------------------------------------------===//
// map and reduce
//===----------------------------------------------------------------------===//

void Checker::followPieces(Variable &counter, const Variable &array) {
  for (const Distribution &distribution : array.distributions) {
    if (distribution.selector || distribution.ends.size() > ga144::numNodes)
      continue;
    for (int64_t end : distribution.ends)
      counter.cutAt(end);
    Distribution &home = counter.distributions.front();
    if (!home.isPlaced() && distribution.ends.size() > 1) {
      home = distribution;
      home.selector = &counter;
    }
  }
}

} // namespace espalier::chlorophyll

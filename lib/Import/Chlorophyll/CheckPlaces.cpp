//===- CheckPlaces.cpp - Checking places, layouts and directives ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

static constexpr int64_t rowStride = 100;
static constexpr int64_t rows = 8;
static constexpr int64_t columns = 18;

/// A single layout serves every tuple element.
static const ast::Layout &getLayout(const ast::Placement &placement,
                                    unsigned element) {
  return placement[placement.size() == 1 ? 0 : element];
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

int64_t Checker::getFreshPartition(StringRef key) {
  auto [entry, isNew] = unit->partitions.try_emplace(key, nextPartition);
  nextPartition += isNew;
  return entry->second;
}

int64_t Checker::getPartition(int64_t number) {
  return unit->instance ? getFreshPartition(std::to_string(number)) : number;
}

FailureOr<int64_t> Checker::checkNamedPlace(const ast::Name &name) {
  const Binding *binding = lookup(name.text);
  if (!binding || !binding->argument) {
    if (binding)
      warning(name.loc) << "this names a partition of its own; for that of the "
                           "variable, write 'place("
                        << name.text << ")'";
    return getFreshPartition(name.text);
  }
  const ast::Expr &argument = *binding->argument;
  if (argument.kind != ast::Expr::Kind::Number || argument.isReal ||
      argument.value < 0)
    return error(name.loc) << "'" << name.text << "' is not a partition number";
  return getPartition(static_cast<int64_t>(argument.value));
}

FailureOr<int64_t> Checker::checkPlaceOf(const ast::Expr &reference,
                                         unsigned element) {
  const Variable *variable = checkVariableName(reference);
  if (!variable || (reference.element &&
                    failed(checkElementNumber(reference, variable->type))))
    return failure();
  std::optional<int64_t> index;
  if (!reference.operands.empty()) {
    ExprPtr value = checkIndex(*reference.operands.front(), *variable);
    if (!value)
      return failure();
    index = value->getConstant();
  }
  element =
      reference.element.value_or(element < variable->type.width ? element : 0);
  return variable->distributions[element].getPartition(index);
}

FailureOr<int64_t> Checker::checkPlace(const ast::Place &place,
                                       unsigned element) {
  if (const auto *number = std::get_if<int64_t>(&place.value))
    return getPartition(*number);
  if (const auto *name = std::get_if<StringRef>(&place.value))
    return checkNamedPlace({place.loc, *name});
  if (const auto *reference = std::get_if<ast::ExprPtr>(&place.value))
    return checkPlaceOf(**reference, element);
  return unplaced;
}

LogicalResult Checker::checkLayoutCount(const ast::Placement &placement,
                                        unsigned width) {
  if (placement.size() <= 1 || placement.size() == width)
    return success();
  return error(placement.front().loc)
         << "there are " << placement.size() << " places for a value of "
         << width << (width == 1 ? " word" : " words");
}

FailureOr<Places> Checker::checkPlaces(const ast::Placement &placement,
                                       unsigned width) {
  if (failed(checkLayoutCount(placement, width)))
    return failure();
  Places places;
  for (unsigned element = 0; element < width && !placement.empty(); ++element) {
    const ast::Layout &layout = getLayout(placement, element);
    for (const ast::Range &range : layout.ranges)
      if (range.place && failed(checkPlace(*range.place, element)))
        return failure();
    if (layout.selector) {
      if (!checkInteger(*layout.selector, "what selects a place"))
        return failure();
      warning(layout.loc) << "an operator's places by range are ignored; its "
                             "partition is inferred";
    }
    FailureOr<int64_t> partition =
        layout.whole ? checkPlace(*layout.whole, element) : unplaced;
    if (failed(partition))
      return failure();
    places.push_back(*partition);
  }
  if (llvm::all_of(places, [](int64_t place) { return place == unplaced; }))
    places.clear();
  return places;
}

//===----------------------------------------------------------------------===//
// Layouts of variables
//===----------------------------------------------------------------------===//

FailureOr<Distribution> Checker::checkRanges(const ast::Layout &layout,
                                             int64_t length, unsigned element) {
  Distribution distribution;
  int64_t covered = 0;
  for (const ast::Range &range : layout.ranges) {
    if (!range.bounds)
      return error(range.loc) << "write '[begin:end]=' before this place, or "
                                 "give a block size, as in 'int[10]'";
    auto [begin, end] = *range.bounds;
    if (begin != covered)
      return error(range.loc) << "this range must begin at " << covered
                              << ", to cover the array in order";
    if (end <= begin)
      return error(range.loc) << "this range is empty";
    FailureOr<int64_t> partition =
        range.place ? checkPlace(*range.place, element) : unplaced;
    if (failed(partition))
      return failure();
    distribution.ends.push_back(covered = end);
    distribution.partitions.push_back(*partition);
  }
  if (covered != length)
    return error(layout.ranges.back().loc)
           << "the ranges end at " << covered << ", but the array has "
           << length << " elements";
  return distribution;
}

FailureOr<Distribution> Checker::checkBlocks(const ast::Layout *layout,
                                             int64_t size, int64_t length,
                                             unsigned element) {
  int64_t count = llvm::divideCeilSigned(length, size);
  if (layout && (std::ssize(layout->ranges) != count ||
                 llvm::any_of(layout->ranges, [](const ast::Range &range) {
                   return range.bounds.has_value();
                 })))
    return error(layout->loc) << "expected one place for each of the " << count
                              << " blocks, as in '@{0, 1}'";
  Distribution distribution;
  for (int64_t block = 0; block < count; ++block) {
    FailureOr<int64_t> partition =
        layout ? checkPlace(*layout->ranges[block].place, element) : unplaced;
    if (failed(partition))
      return failure();
    distribution.ends.push_back(std::min(length, (block + 1) * size));
    distribution.partitions.push_back(*partition);
  }
  return distribution;
}

FailureOr<Distribution> Checker::checkDistribution(const ast::PlacedType &type,
                                                   const Variable &variable,
                                                   unsigned element) {
  const ast::Layout *layout =
      type.placement.empty() ? nullptr : &getLayout(type.placement, element);
  int64_t length = variable.length.value_or(1);
  if (layout && layout->selector)
    return error(layout->selector->loc)
           << "only an operator's place can depend on a variable";
  if (type.blockSize && !(layout && layout->whole))
    return checkBlocks(layout, *type.blockSize, length, element);
  if (!layout)
    return Distribution{{length}, {unplaced}};
  if (!layout->whole && !variable.length)
    return error(layout->loc) << "only an array can be spread over ranges";
  if (!layout->whole)
    return checkRanges(*layout, length, element);
  FailureOr<int64_t> partition = checkPlace(*layout->whole, element);
  if (failed(partition))
    return failure();
  return Distribution{{length}, {*partition}};
}

LogicalResult Checker::placeVariable(const ast::PlacedType &type,
                                     Variable &variable) {
  if (failed(checkLayoutCount(type.placement, variable.type.width)) ||
      failed(checkPlaces(type.ghost, variable.type.width)))
    return failure();
  for (auto [element, distribution] : llvm::enumerate(variable.distributions)) {
    FailureOr<Distribution> checked =
        checkDistribution(type, variable, element);
    if (failed(checked))
      return failure();
    distribution = std::move(*checked);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

LogicalResult Checker::checkNode(const ast::Node &node) {
  if (node.number / rowStride < rows && node.number % rowStride < columns)
    return success();
  return error(node.loc) << "there is no node " << node.number
                         << "; a node is row * 100 + column, with rows 0 to "
                         << rows - 1 << " and columns 0 to " << columns - 1;
}

void Checker::checkPin(const ast::Pin &pin) {
  ast::Node node = pin.node;
  if (const ast::Instance *instance = unit->instance) {
    if (instance->region.empty()) {
      error(pin.loc) << "a pin in a module is relative to the instance's "
                        "region; give one, as in '@REG(0, 102)'";
      return;
    }
    node.number += instance->region.front().number;
  }
  if (failed(checkNode(node)))
    return;

  int64_t partition = getPartition(pin.partition);
  Pin added{pin.loc, static_cast<int>(node.number / rowStride),
            static_cast<int>(node.number % rowStride)};
  for (const auto &[otherPartition, other] : program.pins) {
    bool sameNode = other.row == added.row && other.column == added.column;
    if (sameNode == (otherPartition == partition))
      continue;
    InFlightDiagnostic diag = error(pin.loc);
    if (sameNode)
      diag << "node " << node.number << " already holds another partition";
    else
      diag << "partition " << pin.partition << " is pinned to two nodes";
    diag.attachNote(other.loc) << "the other pin is here";
    return;
  }
  program.pins.insert({partition, added});
}

void Checker::checkDirectives() {
  if (unit->instance && !unit->instance->region.empty()) {
    ArrayRef<ast::Node> region = unit->instance->region;
    llvm::SaveAndRestore atTop(unit, &top);
    if (!llvm::all_of(region, [&](const ast::Node &node) {
          return succeeded(checkNode(node));
        }))
      return;
    warning(region.front().loc) << "the instance is not confined to this "
                                   "region; only its pins are honoured";
  }
  for (const ast::Pin &pin : unit->items->pins)
    checkPin(pin);
  for (const ast::Name &actor : unit->items->actors)
    findFunction(actor, /*instance=*/"");
  for (Location loc : unit->items->noRoutes)
    warning(loc) << "'noroute' is ignored; these partitions may relay messages";
}

} // namespace espalier::chlorophyll

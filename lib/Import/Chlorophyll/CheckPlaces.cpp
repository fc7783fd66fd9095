//===- CheckPlaces.cpp - Checking places, layouts and directives ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// A single layout serves every tuple element.
static const ast::Layout &getLayout(const ast::Placement &placement,
                                    unsigned element) {
  return placement[placement.size() == 1 ? 0 : element];
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

int64_t Checker::getFreshPartition(StringRef key) {
  auto [entry, isNew] =
      unit->partitions.try_emplace(key, program.firstFreePartition);
  program.firstFreePartition += isNew;
  return entry->second;
}

int64_t Checker::getPartition(int64_t number) {
  return unit->instance ? getFreshPartition(std::to_string(number)) : number;
}

int64_t Checker::getDefaultPartition() {
  // A region bounds partitions, so what it is to hold needs one.
  return unit->instance && !unit->instance->region.empty()
             ? getFreshPartition("")
             : unplaced;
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

FailureOr<Distribution> Checker::checkPlaceOf(const ast::Expr &reference,
                                              unsigned element) {
  const Variable *variable = checkVariableName(reference);
  if (!variable || (reference.element &&
                    failed(checkElementNumber(reference, variable->type))))
    return failure();
  element =
      reference.element.value_or(element < variable->type.width ? element : 0);
  const Distribution &distribution = variable->distributions[element];
  std::optional<Distribution> place;
  if (!reference.operands.empty()) {
    ExprPtr index = checkIndex(*reference.operands.front(), *variable);
    if (!index)
      return failure();
    place = follow(distribution, *index);
  }
  if (distribution.selector)
    return distribution;
  if (place && distribution.ends.size() > 1)
    return *place;
  return Distribution::whole(distribution.getPartition());
}

FailureOr<Distribution> Checker::checkPlace(const ast::Place &place,
                                            unsigned element) {
  if (const auto *reference = std::get_if<ast::ExprPtr>(&place.value))
    return checkPlaceOf(**reference, element);
  FailureOr<int64_t> partition = unplaced;
  if (const auto *number = std::get_if<int64_t>(&place.value))
    partition = place.isTopLevel ? *number : getPartition(*number);
  if (const auto *name = std::get_if<StringRef>(&place.value))
    partition = checkNamedPlace({place.loc, *name});
  if (failed(partition))
    return failure();
  return Distribution::whole(*partition);
}

FailureOr<int64_t>
Checker::checkFixedPlace(const std::optional<ast::Place> &place,
                         unsigned element, bool hasDefault) {
  if (!place)
    return hasDefault ? getDefaultPartition() : unplaced;
  FailureOr<Distribution> checked = checkPlace(*place, element);
  if (failed(checked))
    return failure();
  return checked->getPartition();
}

FailureOr<Distribution> Checker::checkChoices(const ast::Layout &layout,
                                              unsigned element) {
  Distribution choices;
  for (const ast::Range &range : layout.ranges) {
    if (!range.bounds)
      return error(range.loc) << "write '[begin:end]=' before this place";
    auto [begin, end] = *range.bounds;
    if (end <= begin || (!choices.ends.empty() && begin < choices.ends.back()))
      return error(range.loc) << "ranges must be in order, and not empty";
    FailureOr<int64_t> partition =
        checkFixedPlace(range.place, element, /*hasDefault=*/false);
    if (failed(partition))
      return failure();
    choices.ends.append({begin, end});
    choices.partitions.append({unplaced, *partition});
  }
  return choices;
}

FailureOr<Distribution> Checker::checkOperatorPlace(const ast::Layout &layout,
                                                    unsigned element) {
  if (layout.whole)
    return checkPlace(*layout.whole, element);
  FailureOr<Distribution> choices = checkChoices(layout, element);
  ExprPtr selector =
      layout.selector ? checkInteger(*layout.selector, "what selects a place")
                      : nullptr;
  if (failed(choices) || (layout.selector && !selector))
    return failure();
  if (std::optional<Distribution> place =
          selector ? follow(*choices, *selector) : std::nullopt)
    return *place;
  if (choices->isPlaced())
    warning(layout.loc) << "this place is inferred, since no counter of a loop "
                           "with constant bounds selects one of the ranges";
  return Distribution::whole(unplaced);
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
    FailureOr<Distribution> place =
        checkOperatorPlace(getLayout(placement, element), element);
    if (failed(place))
      return failure();
    cutLoop(*place);
    places.push_back(std::move(*place));
  }
  if (llvm::none_of(places, std::mem_fn(&Distribution::isPlaced)))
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
        checkFixedPlace(range.place, element, /*hasDefault=*/true);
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
        layout ? checkFixedPlace(layout->ranges[block].place, element,
                                 /*hasDefault=*/true)
               : getDefaultPartition();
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
    return Distribution::whole(getDefaultPartition(), length);
  if (!layout->whole && !variable.length)
    return error(layout->loc) << "only an array can be spread over ranges";
  if (!layout->whole)
    return checkRanges(*layout, length, element);
  FailureOr<Distribution> place = checkPlace(*layout->whole, element);
  if (failed(place))
    return failure();
  cutLoop(*place);
  return place->selector ? *place
                         : Distribution::whole(place->getPartition(), length);
}

LogicalResult Checker::placeVariable(const ast::PlacedType &type,
                                     Variable &variable) {
  if (failed(checkLayoutCount(type.placement, variable.type.width)) ||
      failed(checkLayoutCount(type.ghost, variable.type.width)))
    return failure();
  for (auto [element, distribution] : llvm::enumerate(variable.distributions)) {
    FailureOr<Distribution> checked =
        checkDistribution(type, variable, element);
    if (failed(checked))
      return failure();
    distribution = std::move(*checked);
  }
  auto isInPieces = [](const Distribution &distribution) {
    return !distribution.selector && distribution.ends.size() > 1;
  };
  // What each copy must hold follows from the accesses, whatever is declared.
  if (type.isGhost && llvm::all_of(variable.distributions, isInPieces))
    for (const Distribution &distribution : variable.distributions)
      variable.copies.emplace_back(distribution.ends.size());
  return success();
}

LogicalResult Checker::placeCounter(const ast::Placement &placement,
                                    Variable &counter) {
  if (placement.empty() || failed(checkLayoutCount(placement, 1)))
    return success(placement.empty());
  const ast::Layout &layout = placement.front();
  FailureOr<Distribution> place =
      layout.whole ? checkPlace(*layout.whole, 0) : checkChoices(layout, 0);
  if (failed(place))
    return failure();
  // Each core counts for itself, so this only tells what `place(i)` means.
  if (!layout.whole)
    place->selector = &counter;
  if (layout.whole || counter.range)
    counter.distributions.front() = std::move(*place);
  return success();
}

} // namespace espalier::chlorophyll

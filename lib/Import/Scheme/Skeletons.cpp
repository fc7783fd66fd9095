//===- Skeletons.cpp - The procedures that make skeletons -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each checks what can be told without knowing where the skeleton will stand,
// so that an error has the calls that built it.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

constexpr int64_t maxWorkers = 1 << 16;

static Val failToAccept(Machine &machine, const Twine &expected, Val value) {
  return machine.failUnlessUnrolled("'" + machine.operation.ltrim('%') +
                                    "' expects " + expected + ", but got " +
                                    machine.describe(value));
}

static bool mayBeProcedure(Val value) {
  return llvm::any_of(getOptions(value),
                      [](Val option) { return option && isProcedure(option); });
}

/// Completes `type`, and makes a skeleton of it.
static Val createSkeleton(Machine &machine, SkeletonType type,
                          Arguments fields) {
  type.role = ObjectType::Skeleton;
  type.name = machine.operation;
  type.fieldCount = fields.size();
  type.loc = machine.getLoc();
  auto [entry, isNew] = machine.lessons.skeletons.try_emplace(
      {type.loc.getAsOpaquePointer(), type.composition, type.fieldCount,
       type.streams, type.workers, type.cost},
      type);
  ++machine.skeletonsMade;
  return machine.create(entry->second, fields);
}

/// Gives 0 after an error.
static size_t countStreams(Machine &machine, Val skeleton) {
  size_t streams = 0;
  for (Val option : getOptions(skeleton)) {
    if (!option)
      continue;
    const SkeletonType *type = getSkeletonType(option);
    if (!type) {
      failToAccept(machine,
                   isProcedure(option) ? "a skeleton, such as (seq procedure)"
                                       : "a skeleton",
                   option);
      return 0;
    }
    if (streams != 0 && streams != type->streams) {
      machine.failUnlessUnrolled("the number of streams in this '" +
                                 machine.operation.ltrim('%') +
                                 "' is known only at run time");
      return 0;
    }
    streams = type->streams;
  }
  return streams;
}

/// Gives 0 after an error.
static int64_t countWorkers(Machine &machine, Val count) {
  if (!isConstant(count) && !isa<Compound>(count))
    machine.failUnlessUnrolled("the number of workers of '" +
                               machine.operation +
                               "' must be known while compiling, but depends "
                               "on the input");
  else if (count->kind != Kind::Integer || cast<Scalar>(count)->integer < 1 ||
           cast<Scalar>(count)->integer > maxWorkers)
    failToAccept(machine,
                 "an exact number of workers from 1 to " + Twine(maxWorkers),
                 count);
  return machine.isUnwinding() ? 0 : cast<Scalar>(count)->integer;
}

static Val makeSeq(Machine &machine, Arguments operands) {
  if (!mayBeProcedure(operands.front()))
    return failToAccept(machine, "a procedure", operands.front());
  SkeletonType type{{}, SkeletonType::Seq, {}};
  if (operands.size() == 2) {
    constexpr double maxCost = 1e18;
    double cost = isConstant(operands[1]) && isNumber(operands[1])
                      ? cast<Scalar>(machine.toFloat(operands[1]))->real
                      : -1;
    if (std::isnan(cost) || cost < 0 || cost > maxCost)
      return failToAccept(machine,
                          "a cost in nanoseconds that is known while compiling",
                          operands[1]);
    type.cost = std::llround(cost);
  }
  return createSkeleton(machine, type, operands.front());
}

template <SkeletonType::Composition composition>
static Val makeComposition(Machine &machine, Arguments parts) {
  if (parts.empty())
    return machine.failUnlessUnrolled("'" + machine.operation +
                                      "' needs at least one skeleton");
  SkeletonType type{{}, composition, {}, /*streams=*/0};
  for (auto [position, part] : llvm::enumerate(parts)) {
    size_t streams = countStreams(machine, part);
    if (streams == 0)
      return nullptr;
    if (composition == SkeletonType::Pardo || position == 0)
      type.streams += streams;
    else if (streams != type.streams)
      return machine.failUnlessUnrolled(
          "part " + Twine(position + 1) + " of this 'pipe' takes " +
          Twine(streams) + (streams == 1 ? " stream" : " streams") +
          ", but the part before it gives " + Twine(type.streams) +
          "; a pipe neither splits nor joins streams");
  }
  return createSkeleton(machine, type, parts);
}

template <SkeletonType::Composition composition>
static Val makeReplication(Machine &machine, Arguments operands) {
  SkeletonType type{{}, composition, {}};
  type.workers = countWorkers(machine, operands.front());
  if (type.workers == 0)
    return nullptr;
  Val worker = operands[1];
  if (composition == SkeletonType::Map && mayBeProcedure(worker))
    worker = makeSeq(machine, worker);
  size_t streams = worker ? countStreams(machine, worker) : 0;
  if (streams > 1)
    machine.failUnlessUnrolled("the worker of '" + machine.operation +
                               "' must take one stream, but takes " +
                               Twine(streams));
  return streams == 1 ? createSkeleton(machine, type, worker) : nullptr;
}

static Val makeReduction(Machine &machine, Arguments operands) {
  SkeletonType type{{}, SkeletonType::Reduce, {}};
  type.workers = countWorkers(machine, operands.front());
  if (type.workers == 0)
    return nullptr;
  if (!mayBeProcedure(operands[1]))
    return failToAccept(machine, "a procedure", operands[1]);
  return createSkeleton(machine, type, operands.drop_front());
}

static Val checkAndRun(Machine &machine, Arguments operands) {
  return countStreams(machine, operands.front()) == 0
             ? nullptr
             : machine.runSkeleton(operands.front());
}

ArrayRef<Primitive> scheme::getSkeletonPrimitives() {
  using enum SkeletonType::Composition;
  constexpr unsigned many = Primitive::many;
  static constexpr Primitive table[] = {
      {"seq", 1, 2, 0, makeSeq},
      {"pipe", 0, many, 0, makeComposition<Pipe>},
      {"pardo", 0, many, 0, makeComposition<Pardo>},
      {"farm", 2, 2, 0, makeReplication<Farm>},
      {"ordered-farm", 2, 2, 0, makeReplication<OrderedFarm>},
      {"par-map", 2, 2, 0, makeReplication<Map>},
      {"par-reduce", 3, 3, 0, makeReduction},
      {"%run-skeleton", 1, 1, 0, checkAndRun},
  };
  return table;
}

//===- Run.cpp - From a skeleton to the skeleton dialect ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Formats are laid out from the sinks backwards, since a map or a reduction
// needs arrays, and are widened from the sources forwards, as each stage is
// built. A reduction may widen its own input; then all are built again.
//
//===----------------------------------------------------------------------===//

#include "Run.h"

#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// A tree that shares its parts can be far larger than the value.
constexpr int64_t maxPlaces = 1 << 14;

//===----------------------------------------------------------------------===//
// The tree
//===----------------------------------------------------------------------===//

/// An anonymous procedure is named after the one that makes it.
static StringRef getStageName(Val procedure) {
  if (procedure->kind == Kind::Primitive)
    return cast<Atom>(procedure)->text.ltrim('%');
  const ObjectType *type = getObjectType(procedure);
  if (hasRole(procedure, ObjectType::Foreign))
    return type->name;
  for (const Lambda *lambda = type ? type->lambda : nullptr;
       lambda && lambda->parent; lambda = lambda->parent)
    if (lambda->type.name != "lambda")
      return lambda->type.name.ltrim('%');
  return "lambda";
}

/// Finds the tree of a skeleton, given the choices that have been made.
class Machine::Planner {
public:
  explicit Planner(Machine &machine) : machine(machine) {}

  /// Builds a run for each tree that `skeleton` may be.
  Val run(Val skeleton);

private:
  /// Gives nothing after an error, or if another choice has to be made.
  std::optional<Plan> plan(Val skeleton);
  std::optional<Plan> planChoiceOfStages(const Union &choice);

  Machine &machine;
  DenseMap<Val, Val> choices;
  Val undecided = nullptr;
  int64_t places = 0;
};

/// A choice among procedures is made inside one process.
std::optional<Plan> Machine::Planner::planChoiceOfStages(const Union &choice) {
  Plan stage{nullptr};
  for (Val option : choice.options) {
    if (!option)
      continue;
    stage.type = getSkeletonType(option);
    if (!isa<Object>(option) || stage.type->composition != SkeletonType::Seq) {
      undecided = &choice;
      return std::nullopt;
    }
  }
  stage.procedure = machine.getField(&choice, 0);
  if (!stage.procedure)
    return std::nullopt;
  stage.name = getStageName(stage.procedure);
  return stage;
}

std::optional<Plan> Machine::Planner::plan(Val skeleton) {
  skeleton = choices.lookup_or(skeleton, skeleton);
  if (const auto *choice = dyn_cast<Union>(skeleton))
    return planChoiceOfStages(*choice);
  const auto *object = dyn_cast<Object>(skeleton);
  if (!object)
    machine.failUnlessUnrolled("the tree of this skeleton must be known while "
                               "compiling, but is in run-time memory");
  else if (++places > maxPlaces)
    machine.fail("this skeleton has more than " + Twine(maxPlaces) + " parts");
  if (machine.isUnwinding())
    return std::nullopt;

  Plan result{getSkeletonType(skeleton)};
  if (result.type->composition == SkeletonType::Reduce)
    result.first = object->initial.back();
  if (result.first || result.type->composition == SkeletonType::Seq) {
    result.procedure = object->initial.front();
    result.name = getStageName(result.procedure);
    return result;
  }
  for (Val field : object->initial) {
    std::optional<Plan> part = plan(field);
    if (!part)
      return std::nullopt;
    result.parts.push_back(std::move(*part));
  }
  return result;
}

Val Machine::Planner::run(Val skeleton) {
  places = 0;
  if (std::optional<Plan> root = plan(skeleton))
    return Run(machine, std::move(*root)).run();
  if (machine.isUnwinding() || !undecided)
    return nullptr;
  Val choice = std::exchange(undecided, nullptr);
  return machine.split(choice, [&](Val option) {
    choices[choice] = option;
    Val result = run(skeleton);
    choices.erase(choice);
    return result;
  });
}

Val Machine::runSkeleton(Val skeleton) {
  if (isInStage)
    return fail("a stage cannot call 'run-skeleton'; put the skeleton in the "
                "stage's place");
  ++runs;
  ++transfers;
  return Planner(*this).run(skeleton);
}

//===----------------------------------------------------------------------===//
// Streams
//===----------------------------------------------------------------------===//

bool Machine::Run::failAt(const Plan &plan, const Twine &message) {
  llvm::SaveAndRestore atPlace(machine.here, Location(plan.type->loc));
  return machine.fail(message);
}

/// Makes `format` an array for `consumer`, unless it is one.
static Form &demandArray(Format &format, const ObjectType &vector,
                         StringRef consumer) {
  if (format.demandedBy.empty()) {
    format.demandedBy = consumer;
    format.forms = {{Form::Array, Kind::Object, nullptr, &vector}};
    format.getArray().fields = {
        std::make_shared<Format>(Format{.avoidsArrays = format.avoidsArrays})};
  }
  return format.getArray();
}

/// Moves `streams` from behind `plan` to before it.
bool Machine::Run::connect(Plan &plan, MutableArrayRef<Stream> streams) {
  const SkeletonType &type = *plan.type;
  if (type.composition == SkeletonType::Pipe)
    return llvm::all_of(llvm::reverse(plan.parts),
                        [&](Plan &part) { return connect(part, streams); });
  if (type.composition == SkeletonType::Pardo)
    return llvm::all_of(plan.parts, [&](Plan &part) {
      MutableArrayRef<Stream> own = streams.take_front(part.type->streams);
      streams = streams.drop_front(own.size());
      return connect(part, own);
    });

  Stream &stream = streams.front();
  if (type.composition != SkeletonType::Seq && !stream.consumer)
    return failAt(plan, "a stream cannot end with '" + type.name +
                            "'; put a sink, (seq procedure), after it");
  plan.output = stream.format;
  plan.input = std::make_shared<Format>();
  const ObjectType &vector = machine.constants.vector;
  if (type.composition == SkeletonType::Reduce) {
    plan.output->avoidsArrays = true;
    demandArray(*plan.input, vector, type.name).fields = {plan.output};
  } else if (type.composition == SkeletonType::Map) {
    stream.format = demandArray(*plan.output, vector, type.name).fields.front();
    if (!connect(plan.parts.front(), stream))
      return false;
    demandArray(*plan.input, vector, type.name).fields = {stream.format};
  } else if (type.composition != SkeletonType::Seq) {
    if (!connect(plan.parts.front(), stream))
      return false;
    plan.input = stream.format;
  }
  stream = {plan.input, &plan};
  return true;
}

bool Machine::Run::connect() {
  SmallVector<Stream> streams(root.type->streams);
  if (!connect(root, streams))
    return false;
  for (Plan *first : llvm::map_range(streams, std::mem_fn(&Stream::consumer))) {
    if (first->type->composition != SkeletonType::Seq)
      return failAt(*first, "a stream cannot begin with '" + first->type->name +
                                "'; put a source, (seq procedure), before it");
    first->input = nullptr;
  }
  return true;
}

bool Machine::Run::checkArity(const Plan &plan) {
  unsigned given = plan.first ? 2 : plan.input != nullptr;
  for (Val option : getOptions(plan.procedure)) {
    if (!option || machine.accepts(option, given))
      continue;
    std::string name = "'" + getStageName(option).str() + "'";
    if (given == 2)
      return failAt(plan, name + " must take two arguments, to combine them");
    return failAt(plan, given == 0
                            ? name + " begins a stream, so it is a source and "
                                     "must take no argument"
                            : name + " must take one argument, the item; only "
                                     "the first stage of a stream is a source");
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

/// A procedure that does to an item what `plan` does, or null.
Val Machine::Run::getSequentialProcedure(const Plan &plan) {
  if (plan.first)
    return machine.callStandard("%reducer",
                                {machine.arena.getInteger(plan.type->workers),
                                 plan.procedure, plan.first});
  if (plan.parts.size() != 1)
    return plan.procedure;
  Val inner = getSequentialProcedure(plan.parts.front());
  return inner && plan.type->composition == SkeletonType::Map
             ? machine.callStandard("%mapper", inner)
             : inner;
}

/// Replaces a map or a reduction by a farm that has the same results.
bool Machine::Run::shareWholeItems(Plan &plan, StringRef reason) {
  std::string problem =
      ("'" + plan.type->name +
       "' cannot share out the elements of a vector: " + reason)
          .str();
  machine.lessons.warnings.insert(
      {plan.type->loc,
       StringAttr::get(machine.context,
                       problem + "; its workers take whole vectors in turn")});
  const Plan *innermost = &plan;
  while (innermost->parts.size() == 1)
    innermost = &innermost->parts.front();
  if (!innermost->procedure)
    return failAt(plan, problem + "; send them as items to an 'ordered-farm'");

  SkeletonType &stage = substitutes.emplace_back(*plan.type);
  stage.composition = SkeletonType::Seq;
  SkeletonType &farm = substitutes.emplace_back(*plan.type);
  farm.composition = SkeletonType::OrderedFarm;
  Plan worker{&stage};
  worker.name = innermost->name;
  worker.standsFor = std::make_shared<Plan>(std::move(plan));
  plan = {&farm, {worker}};
  planChanged = true;
  return false;
}

bool Machine::Run::buildMap(Plan &plan) {
  const Form &given = plan.input->getArray();
  if (!hasFixedSize(*given.fields.front()))
    return shareWholeItems(plan, "their size is known only at run time");
  if (!build(plan.parts.front()))
    return false;
  Form &made = plan.output->getArray();
  made.length = given.length;
  return hasFixedSize(*made.fields.front()) ||
         shareWholeItems(plan,
                         "the size of the results is known only at run time");
}

bool Machine::Run::build(Plan &plan) {
  ++stageCount;
  switch (plan.type->composition) {
  case SkeletonType::Seq:
    if (plan.standsFor)
      plan.procedure = getSequentialProcedure(*plan.standsFor);
    return plan.procedure && checkArity(plan) && buildStage(plan);
  case SkeletonType::Reduce:
    return checkArity(plan) && buildReduction(plan);
  case SkeletonType::Map:
    return buildMap(plan);
  default:
    return llvm::all_of(plan.parts, [&](Plan &part) { return build(part); });
  }
}

void Machine::Run::emit(const Plan &plan) {
  pe::ResidualBuilder &builder = machine.builder;
  const SkeletonType &type = *plan.type;
  Operation *op = nullptr;
  switch (type.composition) {
  case SkeletonType::Seq:
    builder.append<skeleton::SeqOp>(
        type.loc, plan.callee.getValue(), ValueRange(), plan.operands,
        /*source=*/!plan.input,
        type.cost ? Builder(machine.context).getI64IntegerAttr(*type.cost)
                  : nullptr);
    return;
  case SkeletonType::Reduce:
    builder.append<skeleton::ReduceOp>(type.loc, uint32_t(type.workers),
                                       plan.callee.getValue(), ValueRange(),
                                       plan.operands);
    return;
  case SkeletonType::Pipe:
    op = builder.append<skeleton::PipeOp>(type.loc);
    break;
  case SkeletonType::Pardo:
    op = builder.append<skeleton::PardoOp>(type.loc);
    break;
  case SkeletonType::Farm:
  case SkeletonType::OrderedFarm:
    op = builder.append<skeleton::FarmOp>(type.loc, uint32_t(type.workers),
                                          type.composition ==
                                              SkeletonType::OrderedFarm);
    break;
  case SkeletonType::Map:
    op = builder.append<skeleton::MapOp>(type.loc, uint32_t(type.workers));
  }
  pe::ResidualBuilder::Scope scope(builder, op->getRegion(0).emplaceBlock());
  for (const Plan &part : plan.parts)
    emit(part);
}

Val Machine::Run::run() {
  pe::Evaluator::Checkpoint start = machine.evaluator.getCheckpoint();
  planChanged = true;
  do {
    machine.evaluator.rollback(start);
    if (std::exchange(planChanged, false) && !connect())
      return nullptr;
    formatsWidened = false;
    reader = nullptr;
    stageCount = 0;
    if (!build(root) && (!planChanged || machine.isUnwinding()))
      return nullptr;
  } while (planChanged || formatsWidened);

  // Which arrays the heap has is known only when the module is finished.
  auto op = machine.builder.append<skeleton::RunOp>(
      machine.getLoc(), /*globals=*/ArrayAttr(),
      machine.toIndex(machine.getHeapTop()));
  pe::ResidualBuilder::Scope scope(machine.builder,
                                   op.getRegion().emplaceBlock());
  emit(root);
  machine.store.rollback(start.store);
  return machine.constants.unspecified;
}

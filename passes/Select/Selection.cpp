//===- Selection.cpp - From a module to Toolkit code ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "mlir/Analysis/CallGraph.h"
#include "passes/Common/Arrays.h"
#include "passes/Common/Residual.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

/// What the calling convention leaves to assembly.
static constexpr unsigned assemblyWords = 1024, assemblyCalls = 4;

ModuleState::ModuleState(func::FuncOp main, const toolkit::Machine &machine,
                         bool fastMath)
    : fastMath(fastMath), symbols(main->getParentOp()),
      streams(main, machine.processors),
      growingArrays(toolkit::numSides * machine.processors) {
  using enum schedule::Array::Kind;
  draft.problem.machine = machine;
  selection.program.endsWithInput = dataflow::neverReturns(main);
  main->getParentOp()->walk([&](memref::DeallocOp) { freesMemory = true; });
  toolkit::Origin origin = getOrigin(main.getLoc());
  draft.problem.arrays.push_back({.kind = WholeBank, .bank = pointerBank});
  pointers = 0;
  heap = addArray({.kind = Growing, .bank = pointerBank, .origin = origin});
  draft.stack = addArray({.kind = Growing,
                          .bank = toolkit::Bank{0, toolkit::Side::Right},
                          .origin = origin});
  hostInputs = selection.inputs.array = addArray({.origin = origin});
  hostOutputs = selection.outputs.array = addArray({.origin = origin});
  for (VariableId *counter :
       {&stackTop, &heapBottom, &heapTop, &inputCount, &outputCount})
    *counter = addShared();
}

toolkit::Origin ModuleState::getOrigin(Location loc) {
  auto [entry, isNew] = origins.try_emplace(loc, selection.origins.size());
  if (isNew)
    selection.origins.push_back(loc);
  return entry->second;
}

int32_t ModuleState::getFailure(Location loc, StringRef text) {
  auto [entry, isNew] = failures.try_emplace({getOrigin(loc), text.str()});
  if (!isNew)
    return entry->second;
  host::Message message;
  message.text = text;
  if (auto site = loc->findInstanceOf<FileLineColLoc>())
    message = {site.getFilename().str(), site.getLine(), site.getColumn(),
               text.str()};
  return entry->second = selection.program.addFailure({message});
}

/// An array has at least one word, where guarded accesses go.
ArrayId ModuleState::addArray(schedule::Array array) {
  array.size = std::max(array.size, 1U);
  array.words.resize(array.size);
  draft.problem.arrays.push_back(std::move(array));
  return draft.problem.arrays.size() - 1;
}

VariableId ModuleState::addShared(schedule::Variable variable) {
  draft.problem.variables.push_back(variable);
  draft.isLocal.push_back(false);
  return draft.isLocal.size() - 1;
}

static Callee addCallee(ModuleState &state, func::FuncOp function,
                        bool followsConvention) {
  auto addVariables = [&](TypeRange types) {
    std::vector<VariableId> variables;
    for (Type type : types)
      for (size_t count = getWordRanges(type).size(); count > 0; --count)
        variables.push_back(state.addShared(
            {.reg = followsConvention ? std::optional<uint8_t>(variables.size())
                                      : std::nullopt}));
    return variables;
  };
  Callee callee = {FunctionId(state.draft.routines.size()),
                   addVariables(function.getArgumentTypes()),
                   addVariables(function.getResultTypes())};
  Routine &routine = state.draft.routines.emplace_back();
  routine.name = (followsConvention ? "" : ".") + function.getName().str();
  if (followsConvention) {
    routine.parameters = callee.parameters;
    routine.results = callee.results;
  }
  return callee;
}

/// Finds the recursive functions, and those above them or above chains of calls
/// that are too long for the return stack.
static void planCalls(ModuleState &state, ModuleOp module, func::FuncOp main,
                      unsigned maxHeight) {
  const CallGraph graph(module);
  DenseMap<const CallGraphNode *, unsigned> heights;
  unsigned cycles = 0;
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    if (group->front()->isExternal())
      continue;
    unsigned height = group.hasCycle() ? maxHeight : 0;
    for (const CallGraphNode::Edge &edge : *group->front())
      height = std::max(height, heights.lookup(edge.getTarget()));
    ++cycles;
    for (const CallGraphNode *node : *group) {
      heights[node] = height + 1;
      Operation *member = node->getCallableRegion()->getParentOp();
      Callee &callee = state.callees.find(member)->second;
      if (group.hasCycle())
        callee.cycle = cycles;
      if (height >= maxHeight && member != main)
        state.draft.routines[callee.routine].returnSite = state.addShared();
    }
  }
}

static void listSlots(ModuleState &state, ArrayRef<Operation *> ops,
                      HostStream &stream) {
  unsigned words = 0;
  for (Operation *op : ops) {
    toolkit::Format format = getFormat(op);
    HostSlot slot = {state.selection.program.getFormat(format),
                     state.getOrigin(op->getLoc()), std::nullopt};
    if (state.hostVariables.contains(op))
      slot.variable = state.hostVariables.at(op);
    else
      words += format.kind != toolkit::Format::Kind::Text;
    stream.slots.push_back(slot);
  }
  schedule::Array &array = state.draft.problem.arrays[stream.array];
  array.size = words;
  array.words.clear();
  array.isSharedWithHost = words > 0;
}

FailureOr<Selection> select::selectInstructions(ModuleOp original,
                                                const toolkit::Machine &machine,
                                                bool fastMath) {
  OwningOpRef<ModuleOp> module = original.clone();
  module->walk(expandCopy);
  FailureOr<func::FuncOp> main = getResidualMain(*module);
  if (failed(main) || failed(checkSelectable(*module)))
    return failure();
  ModuleState state(*main, machine, fastMath);
  state.callees[*main] = addCallee(state, *main, /*followsConvention=*/false);
  SmallVector<func::FuncOp> functions(module->getOps<func::FuncOp>());
  llvm::erase(functions, *main);
  bool hasAssembly = false;
  for (func::FuncOp function : functions) {
    state.callees[function] = addCallee(state, function, function.isExternal());
    hasAssembly |= function.isExternal();
  }
  state.draft.problem.reservedWords = hasAssembly ? assemblyWords : 0;
  // Assembly may call back, and then two chains of ours share the stack.
  planCalls(state, *module, *main,
            hasAssembly ? (toolkit::returnStackDepth - assemblyCalls - 1) / 2
                        : toolkit::returnStackDepth);

  Selector(state, 0).selectMain(*main);
  for (func::FuncOp function : functions) {
    if (function.isExternal())
      continue;
    Selector(state, state.callees.at(function).routine)
        .selectFunction(function);
    if (function.isPublic()) {
      Callee convention =
          addCallee(state, function, /*followsConvention=*/true);
      Selector(state, convention.routine).selectEntry(function, convention);
    }
  }
  listSlots(state, state.streams.inputs, state.selection.inputs);
  listSlots(state, state.streams.outputs, state.selection.outputs);
  allocateVariables(state.draft);
  state.selection.problem = linkRoutines(std::move(state.draft));
  return std::move(state.selection);
}

toolkit::Program select::completeProgram(const Selection &selection,
                                         const schedule::Schedule &schedule) {
  toolkit::Program program = schedule.program;
  program.formats = selection.program.formats;
  program.failures = selection.program.failures;
  program.endsWithInput = selection.program.endsWithInput;
  auto place = [&](const HostStream &stream) {
    std::vector<toolkit::HostWord> words;
    int32_t next = 0;
    for (const HostSlot &slot : stream.slots) {
      toolkit::HostWord &word = words.emplace_back(
          toolkit::HostWord{.format = slot.format, .origin = slot.origin});
      if (slot.variable) {
        word.place = schedule.variables[*slot.variable].front().place;
      } else if (program.formats[slot.format].kind !=
                 toolkit::Format::Kind::Text) {
        word.place = schedule.arrays[stream.array].front();
        word.place.address.offset += next++;
      }
    }
    return words;
  };
  program.inputs = place(selection.inputs);
  program.outputs = place(selection.outputs);

  // Memory that was never set may be copied, and read under a clear guard.
  for (auto [array, places, capacity] : llvm::zip_equal(
           selection.problem.arrays, schedule.arrays, schedule.capacities))
    if (array.kind == schedule::Array::Kind::Growing)
      for (toolkit::DataBlock &block : program.data)
        for (const toolkit::Place &first : places)
          if (block.bank == first.bank && block.address == first.address.offset)
            block.words.resize(block.size);
  return program;
}

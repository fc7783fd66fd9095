//===- Solve.cpp - Scheduling a whole program -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// More processors can be slower: their branches take longer, and a search can
// be unlucky. So the program is scheduled for fewer processors too, until the
// lower bound shows that those cannot win.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Analysis.h"
#include "passes/Schedule/Flow.h"
#include "passes/Schedule/Layout.h"
#include "passes/Schedule/PlanCache.h"

#include <cmath>

using namespace espalier::schedule;
using namespace espalier::toolkit;

namespace {

class ProgramSolver {
public:
  ProgramSolver(const Problem &problem, const Options &options);
  llvm::Expected<Schedule> run();
  /// Whether the lower bounds leave room in the control store.
  bool mightFit() const;

private:
  void orderFunctions(FunctionId function, std::vector<bool> &isSeen);
  void weighFunctions();
  std::vector<BlockId> orderBlocks(FunctionId function) const;
  Task makeTask(BlockId block, const Machine &machine,
                unsigned processors) const;
  Machine getMachine(unsigned processors) const;
  llvm::Expected<Schedule> attempt(unsigned processors);
  double getCost(llvm::function_ref<unsigned(BlockId)> getCycles) const;
  unsigned getLowerBound(BlockId block, unsigned processors) const;

  const Problem &problem;
  ProgramGraph graph;
  Lifetimes lifetimes;
  PlanCache plans;
  /// Callees come first.
  std::vector<FunctionId> functionOrder;
  /// The expected runs of each function.
  std::vector<double> weights;
  /// By block.
  std::vector<unsigned> issueCycles, criticalPaths;
  /// By function, the most issue cycles that one of its blocks accounts for.
  std::vector<double> peaks;
};

} // namespace

ProgramSolver::ProgramSolver(const Problem &problem, const Options &options)
    : problem(problem), graph(problem), lifetimes(graph), plans(options),
      peaks(problem.functions.size()) {
  for (auto [id, block] : llvm::enumerate(graph.blocks)) {
    removeDeadOps(block.ops, [&](VariableId variable) {
      return graph.variables[variable].kind != Variable::Kind::Plain ||
             lifetimes.isLiveOut(variable, id);
    });
    issueCycles.push_back(countIssueCycles(problem.machine, block.ops));

    // Sums that may be regrouped have no chain that is certain to remain.
    bool mayRegroup =
        llvm::any_of(block.ops, std::mem_fn(&Node::mayReassociate));
    criticalPaths.push_back(
        mayRegroup ? 0 : getCriticalPath(problem.machine, block.ops));
    peaks[block.function] =
        std::max(peaks[block.function], block.frequency * issueCycles.back());
  }
  std::vector<bool> isSeen(problem.functions.size());
  for (FunctionId id = 0; id < isSeen.size(); ++id)
    orderFunctions(id, isSeen);
  weighFunctions();
}

void ProgramSolver::orderFunctions(FunctionId function,
                                   std::vector<bool> &isSeen) {
  if (isSeen[function])
    return;
  isSeen[function] = true;
  for (BlockId block : graph.getBlocks(function))
    if (const Terminator &end = graph.blocks[block].terminator;
        end.kind == Terminator::Kind::Call)
      orderFunctions(end.callee, isSeen);
  functionOrder.push_back(function);
}

void ProgramSolver::weighFunctions() {
  constexpr double recursionDepth = 8;
  weights.assign(functionOrder.size(), 0);
  for (FunctionId function : llvm::reverse(functionOrder)) {
    double runs = 0;
    bool isRecursive = false;
    for (BlockId caller : graph.callers[function]) {
      const ProgramGraph::Piece &site = graph.blocks[caller];
      runs += weights[site.function] * site.frequency;
      isRecursive |= weights[site.function] == 0;
    }
    weights[function] =
        std::max(runs, 1.0) * (isRecursive ? recursionDepth : 1);
  }
}

/// The deepest loops first, and among them the largest blocks.
std::vector<BlockId> ProgramSolver::orderBlocks(FunctionId function) const {
  auto order = llvm::to_vector(graph.getBlocks(function));
  auto getRank = [&](BlockId id) {
    double frequency = graph.blocks[id].frequency;
    return std::pair(std::round(std::log2(frequency) / 3),
                     frequency * (issueCycles[id] + 1));
  };
  llvm::stable_sort(
      order, [&](BlockId a, BlockId b) { return getRank(a) > getRank(b); });
  return {order.begin(), order.end()};
}

Task ProgramSolver::makeTask(BlockId block, const Machine &machine,
                             unsigned processors) const {
  const ProgramGraph::Piece &piece = graph.blocks[block];
  Task task;
  task.machine = machine;
  // Offering more than it can use would only repeat the search.
  unsigned useful = 2 * issueCycles[block] / (criticalPaths[block] + 1) + 1;
  task.processors = std::min(processors, useful);
  task.terminatorCycles = getTerminatorCycles(graph, block);
  task.isCold =
      piece.frequency * issueCycles[block] * 50 < peaks[piece.function];
  return task;
}

Machine ProgramSolver::getMachine(unsigned processors) const {
  Machine machine = problem.machine;
  bool isAlone = llvm::all_of(problem.functions,
                              [](const Function &function) {
                                return !function.blocks.empty();
                              }) &&
                 problem.reservedWords == 0 &&
                 llvm::all_of(problem.arrays, [](const Array &array) {
                   return !array.bank || array.bank->processor == 0;
                 });
  if (processors == 1 && isAlone)
    machine.processors = 1;
  return machine;
}

llvm::Expected<Schedule> ProgramSolver::attempt(unsigned processors) {
  Schedule schedule;
  schedule.program.machine = getMachine(processors);
  schedule.blocks.resize(problem.functions.size());
  schedule.invariants = graph.invariants;
  Storage storage(graph, lifetimes, processors);
  std::vector<ScheduledBlock> blocks(graph.blocks.size());
  for (FunctionId function : functionOrder) {
    schedule.blocks[function].resize(graph.getBlocks(function).size());
    for (BlockId id : orderBlocks(function)) {
      Task task = makeTask(id, schedule.program.machine, processors);
      ScheduledBlock &block = blocks[id];
      BlockSchedule &report =
          schedule.blocks[function][id - graph.entries[function]];
      storage.describe(id, task, block);
      Plan plan = plans.get(task, report.isFromCache);
      block.code = pack(task, plan.ops, plan.placement);
      block.ops = std::move(plan.ops);
      storage.commit(id, block, plan.placement);

      task.machine = problem.machine;
      task.ops = block.ops;
      analyse(task, report);
      report.cycles = block.code.cycles;
      report.busWords = block.code.busWords;
      for (auto [cycle, port] : block.code.accesses)
        if (problem.arrays[block.arrays[port]].kind == Array::Kind::WholeBank)
          report.wholeBankAccesses.emplace_back(cycle, block.arrays[port]);
      report.liveIn = lifetimes.liveIn[id];
      report.liveOut = lifetimes.liveOut[id];
    }
    storage.finishFunction(function);
  }
  if (llvm::Error error = layOut(graph, storage, std::move(blocks), schedule))
    return error;
  return schedule;
}

double
ProgramSolver::getCost(llvm::function_ref<unsigned(BlockId)> getCycles) const {
  double cost = 0;
  for (auto [id, block] : llvm::enumerate(graph.blocks))
    cost += weights[block.function] * block.frequency * getCycles(id);
  return cost;
}

unsigned ProgramSolver::getLowerBound(BlockId block,
                                      unsigned processors) const {
  return std::max<unsigned>({llvm::divideCeil(issueCycles[block], processors),
                             criticalPaths[block],
                             getTerminatorCycles(graph, block)});
}

bool ProgramSolver::mightFit() const {
  size_t length = 0;
  for (BlockId id = 0; id < graph.blocks.size(); ++id)
    length += getLowerBound(id, problem.machine.processors);
  return length <= controlStoreWords;
}

llvm::Expected<Schedule> ProgramSolver::run() {
  llvm::Expected<Schedule> best = attempt(problem.machine.processors);
  if (!best)
    return best;
  // Fitting the control store comes before speed.
  auto getMerit = [&](const Schedule &schedule) {
    return std::pair(
        std::max<size_t>(schedule.program.code.size(), controlStoreWords),
        getCost([&](BlockId id) {
          FunctionId function = graph.blocks[id].function;
          return schedule.blocks[function][id - graph.entries[function]].cycles;
        }));
  };
  // Arrays that grow are not made to share banks for the sake of speed.
  unsigned growing = llvm::count_if(problem.arrays, [](const Array &array) {
    return array.kind == Array::Kind::Growing && !array.bank;
  });
  for (unsigned processors = problem.machine.processors - 1;
       processors > 0 && processors * numSides >= growing; --processors) {
    if (getCost([&](BlockId id) { return getLowerBound(id, processors); }) >
        getMerit(*best).second)
      break;
    llvm::Expected<Schedule> fewer = attempt(processors);
    if (!fewer) {
      // They have too little memory.
      llvm::consumeError(fewer.takeError());
      break;
    }
    if (getMerit(*fewer) <= getMerit(*best))
      *best = std::move(*fewer);
  }
  return best;
}

llvm::Expected<Schedule> espalier::schedule::solve(const Problem &problem,
                                                   const Options &options) {
  ProgramSolver solver(problem, options);
  llvm::Expected<Schedule> schedule = solver.run();
  if (!schedule || options.optLevel > 0 ||
      schedule->program.code.size() <= controlStoreWords || !solver.mightFit())
    return schedule;
  Options searching = options;
  searching.optLevel = 1;
  return solve(problem, searching);
}

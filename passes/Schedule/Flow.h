//===- Flow.h - A graph as the search sees it -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_FLOW_H
#define ESPALIER_PASSES_SCHEDULE_FLOW_H

#include "passes/Schedule/Task.h"

namespace espalier::schedule {

/// The latencies, resources and constraints of a task's ops, in flat arrays.
/// Registers and the transfers that fill them are left out: the packer can
/// almost always hide them.
struct Flow {
  Flow(const Task &task, const Graph &ops);

  enum Resource : uint8_t {
    Adder,
    Multiplier,
    Divider,
    /// A comparison and the selection that follows it.
    Selector,
    LeftPort,
    RightPort,
    NoResource,
  };

  struct Step {
    Resource resource = NoResource;
    bool isLeaf = false;
    /// From its start until its value can be used, or its effect is complete.
    int latency = 0;
    /// Because of the operands that every processor has.
    int earliest = 0;
    /// The issue slots that it takes.
    int work = 0;
    /// The processors that have a leaf without being sent it.
    uint32_t homes = 0;
  };

  /// Its other end is `op`.
  struct Edge {
    OpId op;
    /// From start to start.
    int16_t local;
    /// From the send to the start of a user elsewhere.
    int16_t remote;
    /// If not, it is only an order, and `local` holds between any processors.
    bool carriesValue;
  };

  /// Ops that have to share a processor, or gain nothing by parting.
  struct Team {
    llvm::SmallVector<OpId, 2> ops;
    std::optional<uint8_t> pin;
  };

  size_t size() const { return steps.size(); }
  llvm::ArrayRef<Edge> getInputs(OpId op) const {
    return {inputs.data() + firstInput[op], inputs.data() + firstInput[op + 1]};
  }
  llvm::ArrayRef<Edge> getUsers(OpId op) const {
    return {users.data() + firstUser[op], users.data() + firstUser[op + 1]};
  }

  const toolkit::Machine &machine;
  std::vector<Step> steps;
  std::vector<Team> teams;
  std::vector<uint32_t> teamOf;
  /// With unlimited processors and free communication: the earliest start, and
  /// the time from the start to the end of the block.
  std::vector<int> head, tail;
  int criticalPath = 0;
  int work = 0;

private:
  void connect(const Task &task, const Graph &ops);
  void formTeams(const Task &task, const Graph &ops);
  void measure();

  std::vector<Edge> inputs, users;
  std::vector<uint32_t> firstInput, firstUser;
};

constexpr int defaultRegionLimit = 8;

/// The paper's regions: each op joins the region that holds all of its users,
/// unless that has `limit` operations. Returns a number below `flow.size()` for
/// each op, which is that of the region's last op.
std::vector<OpId> formRegions(const Flow &flow, int limit);

/// The fewest issue cycles that the arithmetic of `ops` takes on one processor.
unsigned countIssueCycles(const toolkit::Machine &machine, const Graph &ops);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_FLOW_H

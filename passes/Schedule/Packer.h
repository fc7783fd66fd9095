//===- Packer.h - From a placement to instructions --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_PACKER_H
#define ESPALIER_PASSES_SCHEDULE_PACKER_H

#include "passes/Schedule/Datapath.h"

namespace espalier::schedule {

/// A list scheduler that knows every resource of the machine. The placement's
/// times are only its priorities.
class Packer {
public:
  Packer(const Task &task, const Graph &ops, const Placement &placement);
  BlockCode run();

private:
  /// Jobs are numbered by urgency.
  using JobId = uint32_t;

  /// Running an op, or sending its value.
  struct Job {
    OpId op;
    bool isSend;
    /// The jobs that have to be placed before it.
    unsigned blockers = 0;
    /// It cannot start before `earliest`, nor take effect before `ordered`.
    int earliest = 0;
    int ordered = 0;
    /// The jobs whose effects come after this one's.
    llvm::SmallVector<JobId, 0> followers = {};
  };

  /// The jobs that wait for one resource. The most urgent is last.
  using Queue = std::vector<JobId>;

  // Packer.cpp
  void createJobs();
  void createValues();
  void chooseRegisterHomes();
  void bindVariables();
  void connect(JobId id);
  void enqueue(JobId id);
  void unblock(JobId id, int earliest);
  bool placeOne(Queue &queue);
  void finish();

  // Issue.cpp. Each places `job` in the cycle `now`, or returns false.
  bool place();
  bool placeSend();
  bool placeCompute();
  bool placeSelect();
  bool placeFailure();
  bool placeAccess();
  bool placeQueued();
  bool placeRegisterWrite(uint8_t reg);
  bool placeMemoryWrite();
  bool setFlag();
  /// Issues `opcode` on the job's operands from `first` on. That completes the
  /// job, unless it is only for the flag.
  bool issue(toolkit::Opcode opcode, unsigned first, int cycle,
             bool isForFlag = false);
  std::optional<uint8_t> vacateForResult(int landing);
  void publish(Value &value, unsigned processor, uint8_t reg, int landing);
  void complete(int effectEnd = 0);

  Value &getValue(OpId op, unsigned processor) {
    return values[firstValue[op] +
                  llvm::popcount(holders[op] & ((1U << processor) - 1))];
  }
  unsigned getProcessor() const { return placement.processor[jobs[job].op]; }
  Datapath &getPath() { return paths[getProcessor()]; }
  const Op &getOp() const { return ops[jobs[job].op]; }
  Value &getOperand(unsigned i) {
    return getValue(getOp().operands[i], getProcessor());
  }
  Value &getResult() { return getValue(jobs[job].op, getProcessor()); }
  /// The ops whose values a job reads.
  llvm::ArrayRef<OpId> getInputs(const Job &job) const {
    return job.isSend ? llvm::ArrayRef(job.op)
                      : llvm::ArrayRef<OpId>(ops[job.op].operands);
  }

  const Task &task;
  const toolkit::Machine &machine;
  const Graph &ops;
  const Placement &placement;
  BlockCode code;
  std::vector<Datapath> paths;

  /// For each op, the processors that come to hold its value, and those among
  /// them that get it from a bus.
  std::vector<uint32_t> holders, receivers;
  std::vector<uint32_t> firstValue;
  std::vector<Value> values;
  /// Stands for the results that nothing in the block reads.
  Value discarded;
  /// The read of each port, or noOp.
  std::vector<OpId> reads;

  std::vector<Job> jobs;
  std::vector<JobId> jobOfOp;
  Queue sends;
  std::vector<Queue> arithmetic, transfers;
  std::array<int, toolkit::maxBuses> busFree = {};
  int sequencerFree = 0;
  /// The earliest cycle for the terminator's branch.
  int branchReady = 0;

  unsigned placed = 0;
  int now = 0;
  JobId job = 0;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_PACKER_H

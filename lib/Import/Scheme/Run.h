//===- Run.h - A run of a skeleton ----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_RUN_H
#define ESPALIER_LIB_IMPORT_SCHEME_RUN_H

#include "Machine.h"

namespace espalier::scheme {

/// One place in a skeleton's tree. A value may stand in several.
struct Plan {
  const SkeletonType *type;
  std::vector<Plan> parts = {};
  /// Of a stage or a reduction.
  Val procedure = nullptr, first = nullptr;
  /// That of the user's procedure, even if `procedure` only calls it.
  llvm::StringRef name = {};
  /// The map or reduction whose work this stage does alone.
  std::shared_ptr<Plan> standsFor = nullptr;
  /// A source has no input, and a sink no output.
  FormatRef input = nullptr, output = nullptr;

  /// The function that was built, and its first state or value.
  mlir::StringAttr callee = nullptr;
  llvm::SmallVector<mlir::Value> operands = {};
};

/// Builds a `skeleton.run`, and a function for each of its stages.
class Machine::Run {
public:
  Run(Machine &machine, Plan plan) : machine(machine), root(std::move(plan)) {}

  Val run();

private:
  /// What is known of a stream from its end up to some point.
  struct Stream {
    FormatRef format;
    Plan *consumer = nullptr;
  };

  // Run.cpp
  bool connect();
  bool connect(Plan &plan, llvm::MutableArrayRef<Stream> streams);
  bool checkArity(const Plan &plan);
  bool build(Plan &plan);
  bool buildMap(Plan &plan);
  bool shareWholeItems(Plan &plan, llvm::StringRef reason);
  Val getSequentialProcedure(const Plan &plan);
  void emit(const Plan &plan);

  // Stages.cpp
  class Stage;
  bool buildStage(Plan &plan);
  bool buildReduction(Plan &plan);

  bool failAt(const Plan &plan, const llvm::Twine &message);

  Machine &machine;
  Plan root;
  /// The skeletons that stand in for those that could not be built.
  std::deque<SkeletonType> substitutes;
  /// The source that reads the input.
  const Plan *reader = nullptr;
  unsigned stageCount = 0;
  /// What an attempt has found that makes another necessary.
  bool formatsWidened = false, planChanged = false;
};

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_RUN_H

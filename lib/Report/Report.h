//===- Report.h - What the compiler did, as one page ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each section is data in JSON. The scripts in Page draw it, and never let it
// be parsed as markup.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_REPORT_REPORT_H
#define ESPALIER_LIB_REPORT_REPORT_H

#include "dialects/Interpreter/Chip.h"
#include "dialects/Toolkit/ToolkitProgram.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "lib/Support/SourceLines.h"
#include "mlir/Pass/PassManager.h"
#include "target/Toolkit/Emulator.h"
#include "llvm/Support/JSON.h"

namespace espalier::report {

/// Forms that a module has passed through. Each may be null.
struct Snapshots {
  /// Fills itself in while `pm` runs on `module`.
  void record(mlir::PassManager &pm, mlir::ModuleOp module);

  /// The locations of all ops at the start.
  std::vector<mlir::Location> locations;
  /// The last with a network whose cores have no places.
  mlir::OwningOpRef<mlir::ModuleOp> processes;
  /// The last with a placed network.
  mlir::OwningOpRef<mlir::ModuleOp> cores;
  /// What the superoptimizer was given.
  mlir::OwningOpRef<mlir::ModuleOp> unoptimized;
};

/// Where the time of a run went.
class ChipActivity final : public ga144::Observer {
public:
  void ran(ga144::NodeId node, ga144::Opcode opcode, ga144::CodePosition from,
           ga144::CodePosition to, ga144::Ticks end,
           ga144::Ticks busyTime) override;
  void transferred(std::optional<ga144::NodeId> from,
                   std::optional<ga144::NodeId> to, ga144::Port port,
                   ga144::Word word) override;

  struct Node {
    ga144::Ticks busyTime = 0;
    /// By address.
    std::array<ga144::Ticks, ga144::ramWords> wordTimes = {};
    /// The busy time in each slice.
    std::vector<ga144::Ticks> slices;
  };

  /// By NodeId::getIndex.
  std::vector<Node> nodes{ga144::numNodes};
  /// The words from one node to another.
  std::map<std::pair<ga144::NodeId, ga144::NodeId>, uint64_t> traffic;
  /// Doubles as the run grows, so that the slices stay few.
  ga144::Ticks sliceTime = 1;
  ga144::Ticks endTime = 0;
};

/// How often each instruction has run.
struct ToolkitActivity final : toolkit::Observer {
  void issued(unsigned address) override { ++counts[address]; }
  void transferred(toolkit::Transfer::Kind, unsigned, unsigned,
                   uint64_t) override {}

  std::vector<uint64_t> counts =
      std::vector<uint64_t>(toolkit::controlStoreWords);
};

class Report {
public:
  Report(llvm::StringRef file, llvm::StringRef target,
         const llvm::SourceMgr &files, const Snapshots &snapshots);

  /// `activity` is null unless the program has run.
  void addChip(const interpreter::Chip &chip, const ChipActivity *activity);
  /// `module`, if there is one, has the scheduler's profile.
  void addToolkit(const toolkit::LocatedImage &located, mlir::ModuleOp module,
                  const ToolkitActivity *activity);
  /// Adds the network of a skeleton program. Its loads are measured on `input`
  /// if there is one and the interpreter can run it, and else estimated.
  void addProcesses(host::InputStream *input,
                    const interpreter::Limits &limits);
  /// `output` is none unless the program has run.
  void addSummary(llvm::json::Object figures,
                  std::optional<llvm::StringRef> output);

  void print(llvm::raw_ostream &os) const;

private:
  /// Each as a pair of a file's index and a line's number.
  llvm::json::Array describeLines(llvm::ArrayRef<mlir::Location> places) const;

  const Snapshots &snapshots;
  SourceLines sources;
  llvm::json::Object data;
};

/// Text of any encoding, as JSON can hold it.
inline std::string toUTF8(llvm::StringRef text) {
  return llvm::json::fixUTF8(text);
}

} // namespace espalier::report

#endif // ESPALIER_LIB_REPORT_REPORT_H

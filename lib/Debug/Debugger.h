//===- Debugger.h - A command line for stepping an emulator ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DEBUG_DEBUGGER_H
#define ESPALIER_LIB_DEBUG_DEBUGGER_H

#include "dialects/Interpreter/Chip.h"
#include "dialects/Toolkit/ToolkitProgram.h"
#include "target/Toolkit/Emulator.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier::debug {

/// An emulator, as the debugger sees it. A *unit* is what has its own place in
/// the code: a node of a GA144, or all of a Toolkit.
class Debuggee {
public:
  /// A unit is about to run something.
  struct Arrival {
    unsigned unit = 0;
    /// As `parseAddress` gives it; none in the middle of a word.
    std::optional<unsigned> address;
    llvm::SmallVector<Origin, 4> origins;
    /// Whether it has just gone round a loop.
    bool isNewPass = false;
  };

  /// Is told what happens in a step.
  class Listener {
  public:
    virtual ~Listener() = default;
    virtual void arrive(const Arrival &arrival) = 0;
    /// A word has crossed a port of `unit`, as `parsePorts` gives it.
    virtual void transfer(unsigned unit, unsigned port,
                          llvm::function_ref<std::string()> describe) = 0;
  };

  /// What can be shown of the unit or processor in focus.
  enum class View : uint8_t { Registers, Stacks, Memory, Code, Overview };

  virtual ~Debuggee() = default;

  /// Runs as little as it can, and tells whether the run goes on. Failure comes
  /// with a diagnostic.
  virtual mlir::FailureOr<bool> step(Listener &listener) = 0;

  /// By Origin.
  virtual llvm::ArrayRef<mlir::Location> getOrigins() const = 0;
  /// Those that some code has.
  virtual std::vector<Origin> getOriginsOfCode() const = 0;
  /// Where each unit is now.
  virtual std::vector<Arrival> getArrivals() const = 0;

  virtual llvm::Expected<unsigned> parseAddress(llvm::StringRef text) const = 0;
  virtual llvm::Expected<llvm::SmallVector<unsigned>>
  parsePorts(llvm::StringRef text) const = 0;
  virtual llvm::Error setFocus(llvm::StringRef text) = 0;

  /// Says on one line where the unit in focus is.
  virtual void printPosition(llvm::raw_ostream &os) const = 0;
  virtual void print(View view, llvm::raw_ostream &os) const = 0;

  unsigned focusedUnit = 0;
};

/// All arguments must outlive the result.
std::unique_ptr<Debuggee> debugChip(const interpreter::Chip &chip,
                                    ga144::RunOptions &options,
                                    host::InputStream &input);
std::unique_ptr<Debuggee> debugToolkit(const toolkit::LocatedImage &located,
                                       toolkit::RunOptions &options,
                                       host::InputStream &input,
                                       host::OutputStream &output);

/// Obeys the commands on standard input. Fails if the run has failed, or if a
/// command was wrong and nobody is there to correct it.
mlir::LogicalResult runDebugger(Debuggee &debuggee,
                                const llvm::SourceMgr &sources);

} // namespace espalier::debug

#endif // ESPALIER_LIB_DEBUG_DEBUGGER_H

//===- Execution.h - A run of compiled code on one thread -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_EXECUTION_H
#define ESPALIER_TARGET_HOST_EXECUTION_H

#include "Program.h"

#include "llvm/ADT/DenseSet.h"

#include <atomic>
#include <csetjmp>

namespace espalier::host {

/// Compiled code that polls this stops once it is not 0.
using StopFlag = std::atomic<int32_t>;

/// Serves the calls of compiled code other than transfers. It has no streams.
class Execution {
public:
  Execution() = default;
  Execution(const Execution &) = delete;
  virtual ~Execution() = default;

  /// The one that the calling thread is in.
  static Execution &getCurrent() { return *current; }

  /// Runs `body`, which may take `stackBytes`, and frees what it has left.
  void execute(llvm::function_ref<void()> body, uint64_t maxDepth,
               size_t stackBytes);

  /// Leaves the code, with an explanation of `how`.
  [[noreturn]] void stop(End how) {
    end = how;
    std::longjmp(exit, 1);
  }
  [[noreturn]] void fail(Site site, const char *message, int64_t first = 0,
                         int64_t second = 0);

  /// `words` has a number for each lane.
  virtual void read(Site site, unsigned width, int32_t format,
                    uint64_t *words) {}
  virtual void write(unsigned width, int32_t format, const uint64_t *words,
                     bool endsLine) {}
  virtual void print(llvm::StringRef text) {}

  void enter(Site site);
  void leave() { --depth; }

  End end = End::Running;
  /// Why the code did not finish.
  std::vector<Message> fault;
  /// The lanes that run, and that a use of a stream concerns, a bit each.
  uint32_t lanes = 1;
  const StopFlag *stopFlag = nullptr;
  /// The allocations that are tracked.
  llvm::DenseSet<void *> blocks;

protected:
  /// Reads a number. Otherwise sets `fault`, and tells how the code is to end.
  End readNumber(InputStream &input, Site site, unsigned width, int32_t format,
                 uint64_t *words);
  static void writeNumber(OutputStream &output, unsigned width, int32_t format,
                          const uint64_t *words, bool endsLine);

private:
  static inline thread_local Execution *current = nullptr;

  uintptr_t stackLimit = 0;
  uint64_t depth = 0, maxDepth = 0;
  std::jmp_buf exit;
};

/// The stack of a thread that runs compiled code, if there are `numThreads`.
size_t getStackBytes(size_t numThreads);

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_EXECUTION_H

//===- Runtime.cpp - What native code calls -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Compiled code has no unwind tables and nothing to clean up, so a run stops by
// `longjmp`. No object with a destructor may be alive at that point.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Host/Runtime.h"
#include "espalier/Target/Host/Network.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

#include <csetjmp>
#include <deque>

using namespace llvm;
using namespace espalier::host;

/// Only the pages that a run touches take memory.
static constexpr unsigned stackBytes = 1U << 29;
/// Room for the frames between one check of the stack and the next.
static constexpr unsigned stackReserve = 1U << 25;
/// The threads of a network do not recurse.
static constexpr unsigned coreStackBytes = 1U << 23;

static uintptr_t getStackPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

static const fltSemantics &getSemantics(int32_t format) {
  return APFloat::EnumToSemantics(APFloat::Semantics(format));
}

static bool readWords(InputStream &input, unsigned width, int32_t format,
                      uint64_t *words) {
  std::optional<APInt> bits;
  if (format == Runtime::integerFormat)
    bits = input.readInteger(width);
  else if (auto number = input.readFloat(getSemantics(format)))
    bits = number->bitcastToAPInt();
  if (bits)
    std::copy_n(bits->getRawData(), bits->getNumWords(), words);
  return bits.has_value();
}

struct Runtime::Run {
  void (*main)();
  InputStream &input;
  OutputStream &output;
  uint64_t maxDepth;
  /// Waiting for input must not hold up output.
  std::mutex inputMutex = {};
  std::mutex outputMutex = {};
  std::optional<Network> network = std::nullopt;
  std::vector<Message> fault = {};

  /// Runs `main` once for each core of a network, and judges how they end.
  void runCores(unsigned count, int32_t done, Message deadlock);
};

struct Runtime::Thread {
  enum class End { Finished, Starved, Failed, Waiting, Cancelled };

  void run(void (*main)()) {
    current = this;
    stackTop = getStackPointer();
    if (setjmp(exit) == 0)
      main();
  }
  [[noreturn]] void stop(End how) {
    end = how;
    std::longjmp(exit, 1);
  }

  /// Compiled code passes no handle of its thread.
  static inline thread_local Thread *current = nullptr;

  unsigned number = 0;
  uint64_t depth = 0;
  uintptr_t stackTop = 0;
  End end = End::Finished;
  /// Where and why it stopped, if it did not finish.
  Message message = {};
  std::jmp_buf exit = {};
};

void Runtime::Run::runCores(unsigned count, int32_t done, Message deadlock) {
  using enum Thread::End;
  network.emplace(count);
  std::vector<Thread> cores(count);
  std::deque<llvm::thread> threads;
  for (Thread &core : cores) {
    core.number = threads.size();
    threads.emplace_back(std::optional(coreStackBytes), [this, &core] {
      core.run(main);
      core.end == Failed ? network->close() : network->leave();
    });
  }
  for (llvm::thread &thread : threads)
    thread.join();

  auto findEnd = [&](Thread::End end) {
    auto found = std::ranges::find(cores, end, &Thread::end);
    return found == cores.end() ? nullptr : &*found;
  };
  if (Thread *failed = findEnd(Failed)) {
    fault = {failed->message};
  } else if (done >= 0 && cores[done].end == Finished) {
    return;
  } else if (Thread *starved = findEnd(Starved)) {
    if (done >= 0)
      fault = {starved->message};
  } else if (findEnd(Waiting)) {
    fault = {std::move(deadlock)};
    for (const Thread &core : cores)
      if (core.end == Waiting)
        fault.push_back(core.message);
  }
}

struct Runtime::Calls {
  using enum Thread::End;

  [[noreturn]] static void fail(Runtime *, const char *file, unsigned line,
                                unsigned column, const char *message,
                                int64_t first, int64_t second) {
    Thread::current->message = {
        file, line, column,
        formatv(/*Validate=*/false, message, first, second)};
    Thread::current->stop(Failed);
  }

  static void read(Runtime *runtime, const char *file, unsigned line,
                   unsigned column, unsigned width, int32_t format,
                   uint64_t *words, int32_t mayEnd) {
    Run &run = *runtime->current;
    if (std::scoped_lock lock(run.inputMutex);
        readWords(run.input, width, format, words))
      return;
    Thread::current->message = {file, line, column, ""};
    Thread::current->stop(
        run.input.isExhausted() && (mayEnd || run.network) ? Starved : Failed);
  }

  static void write(Runtime *runtime, const char *, unsigned, unsigned,
                    unsigned width, int32_t format, const uint64_t *words,
                    int32_t endsLine) {
    std::scoped_lock lock(runtime->current->outputMutex);
    APInt bits(width, ArrayRef(words, APInt::getNumWords(width)));
    StringRef end = endsLine ? "\n" : "";
    if (format == integerFormat)
      runtime->current->output.writeInteger(bits, end);
    else
      runtime->current->output.writeFloat({getSemantics(format), bits}, end);
  }

  static void print(Runtime *runtime, const char *, unsigned, unsigned,
                    const char *text, size_t size) {
    std::scoped_lock lock(runtime->current->outputMutex);
    runtime->current->output.writeText({text, size});
  }

  static void fork(Runtime *runtime, const char *file, unsigned line,
                   unsigned column, unsigned count, int32_t done,
                   uint64_t *number) {
    *number = Thread::current->number;
    if (runtime->current->network)
      return;
    runtime->current->runCores(
        count, done, {file, line, column, "deadlock: no core can go on"});
    Thread::current->stop(Finished);
  }

  static void transfer(Runtime *runtime, const char *file, unsigned line,
                       unsigned column, unsigned channel, int32_t sends,
                       uint64_t *words, unsigned count,
                       const char *description) {
    if (runtime->current->network->transfer(channel, sends, {words, count}))
      return;
    Thread::current->message = {file, line, column, description};
    Thread::current->stop(Waiting);
  }

  static void poll(Runtime *runtime, const char *, unsigned, unsigned) {
    if (runtime->current->network->isClosed())
      Thread::current->stop(Cancelled);
  }

  static void enter(Runtime *runtime, const char *file, unsigned line,
                    unsigned column) {
    Run &run = *runtime->current;
    Thread &thread = *Thread::current;
    if (thread.depth >= run.maxDepth)
      fail(runtime, file, line, column,
           "calls are nested more than {0} deep; --max-depth raises the limit",
           int64_t(run.maxDepth), 0);
    if (thread.stackTop - getStackPointer() > stackBytes - stackReserve)
      fail(runtime, file, line, column,
           "the stack overflows at a depth of {0} calls", int64_t(thread.depth),
           0);
    ++thread.depth;
  }

  static void leave(Runtime *, const char *, unsigned, unsigned) {
    --Thread::current->depth;
  }
};

std::vector<std::pair<StringRef, void *>> Runtime::getSymbols() {
  return {{selfSymbol, this},
          {readSymbol, reinterpret_cast<void *>(Calls::read)},
          {writeSymbol, reinterpret_cast<void *>(Calls::write)},
          {printSymbol, reinterpret_cast<void *>(Calls::print)},
          {enterSymbol, reinterpret_cast<void *>(Calls::enter)},
          {leaveSymbol, reinterpret_cast<void *>(Calls::leave)},
          {forkSymbol, reinterpret_cast<void *>(Calls::fork)},
          {transferSymbol, reinterpret_cast<void *>(Calls::transfer)},
          {pollSymbol, reinterpret_cast<void *>(Calls::poll)},
          {failSymbol, reinterpret_cast<void *>(Calls::fail)}};
}

std::vector<Message> Runtime::run(void (*main)(), InputStream &input,
                                  OutputStream &output, uint64_t maxDepth) {
  Run state{main, input, output, maxDepth};
  current = &state;
  Thread first;
  llvm::thread(std::optional(stackBytes), [&] { first.run(main); }).join();
  current = nullptr;
  if (first.end == Thread::End::Failed)
    return {first.message};
  return state.fault;
}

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

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

#include <csetjmp>

using namespace llvm;
using namespace espalier::host;

/// Only the pages that a run touches take memory.
static constexpr unsigned stackBytes = 1U << 29;
/// Room for the frames between one check of the stack and the next.
static constexpr unsigned stackReserve = 1U << 25;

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
  InputStream &input;
  OutputStream &output;
  uint64_t maxDepth;
  uint64_t depth = 0;
  uintptr_t stackTop = 0;
  std::optional<Message> fault = std::nullopt;
  std::jmp_buf exit = {};
};

struct Runtime::Calls {
  [[noreturn]] static void stop(Runtime *runtime) {
    std::longjmp(runtime->current->exit, 1);
  }

  [[noreturn]] static void fail(Runtime *runtime, const char *file,
                                unsigned line, unsigned column,
                                const char *message, int64_t first,
                                int64_t second) {
    runtime->current->fault = {
        file, line, column,
        formatv(/*Validate=*/false, message, first, second)};
    stop(runtime);
  }

  static void read(Runtime *runtime, const char *file, unsigned line,
                   unsigned column, unsigned width, int32_t format,
                   uint64_t *words, int32_t mayEnd) {
    if (readWords(runtime->current->input, width, format, words))
      return;
    if (mayEnd && runtime->current->input.isExhausted())
      stop(runtime);
    fail(runtime, file, line, column, "", 0, 0);
  }

  static void write(Runtime *runtime, const char *, unsigned, unsigned,
                    unsigned width, int32_t format, const uint64_t *words) {
    APInt bits(width, ArrayRef(words, APInt::getNumWords(width)));
    if (format == integerFormat)
      runtime->current->output.writeInteger(bits, "");
    else
      runtime->current->output.writeFloat({getSemantics(format), bits}, "");
  }

  static void print(Runtime *runtime, const char *, unsigned, unsigned,
                    const char *text, size_t size) {
    runtime->current->output.writeText({text, size});
  }

  static void enter(Runtime *runtime, const char *file, unsigned line,
                    unsigned column) {
    Run &run = *runtime->current;
    if (run.depth >= run.maxDepth)
      fail(runtime, file, line, column,
           "calls are nested more than {0} deep; --max-depth raises the limit",
           int64_t(run.maxDepth), 0);
    if (run.stackTop - getStackPointer() > stackBytes - stackReserve)
      fail(runtime, file, line, column,
           "the stack overflows at a depth of {0} calls", int64_t(run.depth),
           0);
    ++run.depth;
  }

  static void leave(Runtime *runtime, const char *, unsigned, unsigned) {
    --runtime->current->depth;
  }
};

std::vector<std::pair<StringRef, void *>> Runtime::getSymbols() {
  return {{selfSymbol, this},
          {readSymbol, reinterpret_cast<void *>(Calls::read)},
          {writeSymbol, reinterpret_cast<void *>(Calls::write)},
          {printSymbol, reinterpret_cast<void *>(Calls::print)},
          {enterSymbol, reinterpret_cast<void *>(Calls::enter)},
          {leaveSymbol, reinterpret_cast<void *>(Calls::leave)},
          {failSymbol, reinterpret_cast<void *>(Calls::fail)}};
}

std::optional<Message> Runtime::run(void (*main)(), InputStream &input,
                                    OutputStream &output, uint64_t maxDepth) {
  Run state{input, output, maxDepth};
  current = &state;
  llvm::thread(std::optional(stackBytes), [&] {
    state.stackTop = getStackPointer();
    if (setjmp(state.exit) == 0)
      main();
  }).join();
  current = nullptr;
  return state.fault;
}

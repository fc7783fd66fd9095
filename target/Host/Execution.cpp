//===- Execution.cpp - A run of compiled code on one thread ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "Calls.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier::host;

static uintptr_t getStackPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

/// Only the pages that a run touches take memory, but addresses run out too.
size_t espalier::host::getStackBytes(size_t numThreads) {
  return std::clamp<size_t>((size_t(1) << 34) / bit_ceil(numThreads), 1 << 24,
                            1 << 29);
}

void Execution::execute(function_ref<void()> body, uint64_t deepest,
                        size_t stackBytes) {
  // The rest is room for the frames between one check and the next.
  stackLimit = getStackPointer() - stackBytes / 16 * 15;
  depth = 0;
  maxDepth = deepest;
  fault.clear();
  Execution *outer = std::exchange(current, this);
  if (setjmp(exit) == 0) {
    body();
    end = End::Finished;
  }
  current = outer;
  for (void *block : blocks)
    std::free(block);
  blocks.clear();
}

void Execution::fail(Site site, const char *message, int64_t first,
                     int64_t second) {
  fault = {site.say(formatv(/*Validate=*/false, message, first, second))};
  stop(End::Failed);
}

void Execution::enter(Site site) {
  if (depth >= maxDepth)
    fail(site,
         "calls are nested more than {0} deep; --max-depth raises the limit",
         int64_t(maxDepth));
  if (getStackPointer() < stackLimit)
    fail(site, "the stack overflows at a depth of {0} calls", int64_t(depth));
  ++depth;
}

static const fltSemantics &getSemantics(int32_t format) {
  return APFloat::EnumToSemantics(APFloat::Semantics(format));
}

End Execution::readNumber(InputStream &input, Site site, unsigned width,
                          int32_t format, uint64_t *words) {
  std::optional<APInt> bits;
  if (format == integerFormat)
    bits = input.readInteger(width);
  else if (auto number = input.readFloat(getSemantics(format)))
    bits = number->bitcastToAPInt();
  if (bits) {
    std::copy_n(bits->getRawData(), bits->getNumWords(), words);
    return End::Running;
  }
  fault = {*input.getFailure()};
  if (site.line != 0)
    fault.push_back(site.say("the number is read here"));
  return input.isExhausted() ? End::Starved : End::Failed;
}

void Execution::writeNumber(OutputStream &output, unsigned width,
                            int32_t format, const uint64_t *words,
                            bool endsLine) {
  APInt bits(width, ArrayRef(words, APInt::getNumWords(width)));
  StringRef ending = endsLine ? "\n" : "";
  if (format == integerFormat)
    output.writeInteger(bits, ending);
  else
    output.writeFloat({getSemantics(format), bits}, ending);
}

void espalierRead(const char *file, unsigned line, unsigned column,
                  unsigned width, int32_t format, uint64_t *words) {
  Execution::getCurrent().read({file, line, column}, width, format, words);
}

void espalierWrite(unsigned width, int32_t format, const uint64_t *words,
                   unsigned endsLine) {
  Execution::getCurrent().write(width, format, words, endsLine);
}

void espalierPrint(const char *text, size_t size) {
  Execution::getCurrent().print({text, size});
}

void espalierFail(const char *file, unsigned line, unsigned column,
                  const char *message, int64_t first, int64_t second) {
  Execution::getCurrent().fail({file, line, column}, message, first, second);
}

void espalierEnter(const char *file, unsigned line, unsigned column) {
  Execution::getCurrent().enter({file, line, column});
}

void espalierLeave() { Execution::getCurrent().leave(); }

uint32_t espalierGetLanes() { return Execution::getCurrent().lanes; }

void espalierSetLanes(uint32_t lanes) { Execution::getCurrent().lanes = lanes; }

const void *espalierGetStopFlag() { return Execution::getCurrent().stopFlag; }

static void *track(void *block) {
  if (block)
    Execution::getCurrent().blocks.insert(block);
  return block;
}

void *espalierMalloc(size_t bytes) { return track(std::malloc(bytes)); }

void *espalierCalloc(size_t count, size_t bytes) {
  return track(std::calloc(count, bytes));
}

void espalierFree(void *block) {
  Execution::getCurrent().blocks.erase(block);
  std::free(block);
}

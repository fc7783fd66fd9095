//===- Core.cpp - One sequential process of a run -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Core.h"

#include "Calls.h"
#include "Crashes.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>
#include <thread>
#include <ucontext.h>

using namespace llvm;
using namespace espalier::host;

/// A longer line is passed on in parts.
static constexpr size_t longestHeldLine = 1 << 20;

static uintptr_t getStackPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

/// Only the pages that a run touches take memory, but addresses run out too.
static size_t getStackBytes(size_t numCores) {
  return std::clamp<size_t>((size_t(1) << 34) / bit_ceil(numCores), 1 << 24,
                            1 << 29);
}

static const fltSemantics &getSemantics(int32_t format) {
  return APFloat::EnumToSemantics(APFloat::Semantics(format));
}

static bool readWords(InputStream &input, unsigned width, int32_t format,
                      uint64_t *words) {
  std::optional<APInt> bits;
  if (format == integerFormat)
    bits = input.readInteger(width);
  else if (auto number = input.readFloat(getSemantics(format)))
    bits = number->bitcastToAPInt();
  if (bits)
    std::copy_n(bits->getRawData(), bits->getNumWords(), words);
  return bits.has_value();
}

Surroundings::Surroundings(Describe describe, const RunSettings &settings,
                           Console &console)
    : program(describe), settings(settings), console(console) {
  std::string seed = sys::Process::GetEnv("ESPALIER_STRESS").value_or("");
  if (seed.empty()) {
    // A host has memory to spare, and a rendezvous costs it a wake-up.
    for (ChannelInfo &channel : program.channels)
      if (channel.isElastic)
        channel.capacity = std::max<int64_t>(channel.capacity, 1);
    return;
  }
  if (StringRef(seed).getAsInteger(10, stressSeed.emplace()))
    complaint = {.file = "",
                 .text = "ESPALIER_STRESS must be a whole number, not '" +
                         seed + "'"};
}

Core::Core(Surroundings &surroundings, CoreHost &host, unsigned number)
    : number(number),
      title(surroundings.program.cores.size() == 1
                ? ""
                : "the process @" + surroundings.program.cores[number].name),
      surroundings(surroundings), host(host),
      info(surroundings.program.cores[number]),
      stackBytes(getStackBytes(surroundings.program.cores.size())),
      holdsLines(surroundings.program.findCores(CoreInfo::Prints).size() > 1),
      isStreaming(surroundings.program.channels.size()) {
  formatter.joinLimbs(surroundings.program.outputBits);
  if (std::optional<uint64_t> seed = surroundings.stressSeed) {
    std::seed_seq mixed = {*seed, uint64_t(number)};
    jitter.emplace(mixed);
  }
}

llvm::thread Core::start() {
  return llvm::thread(std::optional<unsigned>(stackBytes), [this] { run(); });
}

void Core::runHere() {
  std::error_code error;
  sys::OwningMemoryBlock stack(sys::Memory::allocateMappedMemory(
      stackBytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE,
      error));
  if (error) {
    fault = {info.site.say("no memory for a stack: " + error.message())};
    end = End::Failed;
    return;
  }
  // A C stage that overflows the stack must crash, not write beyond it.
  mprotect(stack.base(), sys::Process::getPageSizeEstimate(), PROT_NONE);
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack.base();
  callee.uc_stack.ss_size = stackBytes;
  callee.uc_link = &caller;
  makecontext(&callee, [] { current->run(); }, 0);
  current = this;
  swapcontext(&caller, &callee);
  current = nullptr;
}

void Core::run() {
  host.beforeCore();
  CrashGuard guard(info.site, title);
  current = this;
  stackTop = getStackPointer();
  if (setjmp(exit) == 0) {
    info.body();
    end = End::Finished;
  }
  if (!title.empty() && (end == End::Failed || end == End::Starved))
    fault.push_back(info.site.say("in " + title));
  host.afterCore();
}

void Core::fail(Site site, const char *message, int64_t first, int64_t second) {
  fault = {site.say(formatv(/*Validate=*/false, message, first, second))};
  stop(End::Failed);
}

void Core::read(Site site, unsigned width, int32_t format, uint64_t *words) {
  InputStream &input = surroundings.settings.input;
  End how = End::Failed;
  {
    std::scoped_lock lock(surroundings.inputMutex);
    if (readWords(input, width, format, words))
      return;
    fault = {*input.getFailure()};
    if (input.isExhausted())
      how = End::Starved;
  }
  if (site.line != 0)
    fault.push_back(site.say("the number is read here"));
  if (how == End::Starved)
    endStreams(site);
  stop(how);
}

/// A program that never returns ends with its input, and so do its streams.
void Core::endStreams(Site site) {
  if (!surroundings.program.findCores(CoreInfo::IsDone).empty())
    return;
  for (auto [channel, wiring] : enumerate(surroundings.program.channels))
    if (wiring.from == number && wiring.isElastic)
      host.sendEnd(site, channel);
}

void Core::write(const APInt &bits, int32_t format, bool endsLine) {
  size_t from = heldText.size();
  StringRef ending = endsLine ? "\n" : "";
  if (format == integerFormat)
    formatter.writeInteger(bits, ending);
  else
    formatter.writeFloat({getSemantics(format), bits}, ending);
  passLines(from);
}

void Core::print(StringRef text) {
  heldText += text;
  passLines(heldText.size() - text.size());
}

/// Passes on what need not be held. The text before `from` ends no line.
void Core::passLines(size_t from) {
  hasUnpublishedText = true;
  size_t size = heldText.size();
  if (holdsLines && size < longestHeldLine) {
    size_t newline = StringRef(heldText).substr(from).rfind('\n');
    if (newline == StringRef::npos)
      return;
    size = from + newline + 1;
  }
  surroundings.console.write({heldText.data(), size});
  heldText.erase(0, size);
}

void Core::publishText() {
  if (!hasUnpublishedText)
    return;
  surroundings.console.write(heldText);
  surroundings.console.synchronize();
  heldText.clear();
  hasUnpublishedText = false;
}

void Core::enter(Site site) {
  uint64_t maxDepth = surroundings.settings.maxDepth;
  if (depth >= maxDepth)
    fail(site,
         "calls are nested more than {0} deep; --max-depth raises the limit",
         int64_t(maxDepth));
  // The rest is room for the frames between one check and the next.
  if (stackTop - getStackPointer() > stackBytes / 16 * 15)
    fail(site, "the stack overflows at a depth of {0} calls", int64_t(depth));
  ++depth;
}

void Core::delay() {
  constexpr unsigned longestMicroseconds = 300;
  if ((*jitter)() % 4 == 0)
    std::this_thread::sleep_for(
        std::chrono::microseconds((*jitter)() % longestMicroseconds));
}

void espalierRead(const char *file, unsigned line, unsigned column,
                  unsigned width, int32_t format, uint64_t *words) {
  Core::getCurrent()->read({file, line, column}, width, format, words);
}

void espalierWrite(unsigned width, int32_t format, const uint64_t *words,
                   unsigned endsLine) {
  Core::getCurrent()->write({width, ArrayRef(words, APInt::getNumWords(width))},
                            format, endsLine);
}

void espalierPrint(const char *text, size_t size) {
  Core::getCurrent()->print({text, size});
}

void espalierFail(const char *file, unsigned line, unsigned column,
                  const char *message, int64_t first, int64_t second) {
  Core::getCurrent()->fail({file, line, column}, message, first, second);
}

void espalierEnter(const char *file, unsigned line, unsigned column) {
  Core::getCurrent()->enter({file, line, column});
}

void espalierLeave() { Core::getCurrent()->leave(); }

//===- Core.cpp - One sequential process of a run -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Core.h"

#include "Crashes.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>
#include <thread>
#include <ucontext.h>

using namespace llvm;
using namespace espalier::host;

/// A longer line is passed on in parts.
static constexpr size_t longestHeldLine = 1 << 20;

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
  static thread_local Core *starting = nullptr;
  starting = this;
  makecontext(&callee, [] { starting->run(); }, 0);
  swapcontext(&caller, &callee);
}

void Core::run() {
  host.beforeCore();
  CrashGuard guard(info.site, title);
  execute(info.body, surroundings.settings.maxDepth, stackBytes);
  if (!title.empty() && (end == End::Failed || end == End::Starved))
    fault.push_back(info.site.say("in " + title));
  host.afterCore();
}

void Core::read(Site site, unsigned width, int32_t format, uint64_t *words) {
  End how = End::Running;
  {
    std::scoped_lock lock(surroundings.inputMutex);
    how = readNumber(surroundings.settings.input, site, width, format, words);
  }
  if (how == End::Starved)
    endStreams(site);
  if (how != End::Running)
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

void Core::write(unsigned width, int32_t format, const uint64_t *words,
                 bool endsLine) {
  size_t from = heldText.size();
  writeNumber(formatter, width, format, words, endsLine);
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

void Core::delay() {
  constexpr unsigned longestMicroseconds = 300;
  if ((*jitter)() % 4 == 0)
    std::this_thread::sleep_for(
        std::chrono::microseconds((*jitter)() % longestMicroseconds));
}

//===- Crashes.cpp - Names the stage that crashes -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Compiled code cannot trap, but the C functions that it calls can. Nothing in
// the process can be trusted after that, so the report neither allocates nor
// takes a lock.
//
//===----------------------------------------------------------------------===//

#include "Crashes.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <csignal>
#include <mutex>
#include <sys/uio.h>
#include <unistd.h>

using namespace llvm;
using namespace espalier::host;

namespace {
struct FatalSignal {
  int number;
  StringLiteral predicate;
  struct sigaction previous = {};
};
} // namespace

static std::array<FatalSignal, 5> fatalSignals = {
    {{SIGSEGV, " crashed: segmentation fault\n"},
     {SIGBUS, " crashed: bus error\n"},
     {SIGFPE, " crashed: arithmetic exception\n"},
     {SIGILL, " crashed: illegal instruction\n"},
     {SIGABRT, " aborted\n"}}};

static constexpr size_t handlerStackBytes = 1 << 16;
static thread_local const CrashGuard *activeGuard = nullptr;
static thread_local stack_t previousHandlerStack;

std::string espalier::host::formatMessage(const Message &message,
                                          StringRef severity) {
  std::string text;
  raw_string_ostream os(text);
  if (!message.file.empty())
    os << message.file << ':' << message.line << ':' << message.column << ": ";
  os << severity << ": " << message.text << '\n';
  return text;
}

CrashGuard::CrashGuard(Site site, StringRef title)
    : subject(formatMessage(site.say(title.empty() ? "the program" : title),
                            "error")),
      mayExit(title.empty()),
      handlerStack(std::make_unique_for_overwrite<char[]>(handlerStackBytes)) {
  subject.pop_back();
  static std::once_flag once;
  std::call_once(once, installHandlers);
  stack_t stack = {};
  stack.ss_sp = handlerStack.get();
  stack.ss_size = handlerStackBytes;
  sigaltstack(&stack, &previousHandlerStack);
  activeGuard = this;
}

CrashGuard::~CrashGuard() {
  activeGuard = nullptr;
  sigaltstack(&previousHandlerStack, nullptr);
}

void CrashGuard::installHandlers() {
  struct sigaction action = {};
  action.sa_handler = handleSignal;
  action.sa_flags = SA_ONSTACK;
  for (FatalSignal &signal : fatalSignals)
    sigaction(signal.number, &action, &signal.previous);
  std::atexit(handleExit);
}

void CrashGuard::handleSignal(int signal) {
  const FatalSignal &fatal =
      *std::ranges::find(fatalSignals, signal, &FatalSignal::number);
  if (activeGuard)
    activeGuard->die(fatal.predicate);
  sigaction(signal, &fatal.previous, nullptr);
  raise(signal);
}

void CrashGuard::handleExit() {
  if (activeGuard && !activeGuard->mayExit)
    activeGuard->die(" called exit\n");
}

void CrashGuard::die(StringRef predicate) const {
  auto toPart = [](StringRef text) {
    return iovec{const_cast<char *>(text.data()), text.size()};
  };
  std::array parts = {toPart(subject), toPart(predicate)};
  (void)writev(STDERR_FILENO, parts.data(), parts.size());
  _exit(1);
}

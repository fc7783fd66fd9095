//===- Calls.cpp - What all calls of the C API share ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"

#include "espalier-c/Espalier.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/CAPI/IR.h"
#include "target/Host/Crashes.h"

using namespace espalier;
using namespace espalier::capi;

static thread_local std::string lastError;
static thread_local bool isThreadInterruptible = false;
static host::StopFlag wasInterrupted = 0;
static struct sigaction previousAction;

bool capi::setError(const llvm::Twine &diagnostics) {
  lastError = diagnostics.str();
  return false;
}

bool capi::setError(llvm::ArrayRef<host::Message> fault) {
  std::string text;
  for (const host::Message &message : fault)
    text += host::formatMessage(message, text.empty() ? "error" : "note");
  return setError(text);
}

static void noteInterrupt(int signal) {
  wasInterrupted = 1;
  sigaction(signal, &previousAction, nullptr);
  raise(signal);
}

InterruptWatch::InterruptWatch() : isWatching(isThreadInterruptible) {
  if (!isWatching)
    return;
  wasInterrupted = 0;
  struct sigaction action = {};
  action.sa_handler = noteInterrupt;
  sigaction(SIGINT, &action, &previousAction);
}

InterruptWatch::~InterruptWatch() {
  if (isWatching)
    sigaction(SIGINT, &previousAction, nullptr);
}

const host::StopFlag &InterruptWatch::getFlag() const {
  static const host::StopFlag never = 0;
  return isWatching ? wasInterrupted : never;
}

void espalierRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

void espalierRegisterPasses() { registerPasses(); }

const char *espalierGetError() { return lastError.c_str(); }

void espalierSetInterruptible(bool isInterruptible) {
  isThreadInterruptible = isInterruptible;
}

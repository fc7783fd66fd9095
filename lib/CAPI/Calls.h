//===- Calls.h - What all calls of the C API share ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_CAPI_CALLS_H
#define ESPALIER_LIB_CAPI_CALLS_H

#include "target/Host/Execution.h"

#include <csignal>

namespace espalier::capi {

/// Sets what `espalierGetError` gives, and returns false.
bool setError(const llvm::Twine &diagnostics);
bool setError(llvm::ArrayRef<host::Message> fault);

/// While it lives, SIGINT sets its flag if the thread is interruptible.
class InterruptWatch {
public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch &) = delete;
  ~InterruptWatch();

  const host::StopFlag &getFlag() const;

private:
  bool isWatching;
};

} // namespace espalier::capi

#endif // ESPALIER_LIB_CAPI_CALLS_H

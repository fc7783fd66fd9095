//===- Crashes.h - Names the stage that crashes ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_CRASHES_H
#define ESPALIER_TARGET_HOST_CRASHES_H

#include "Program.h"

namespace espalier::host {

/// Spells `message` as compilers do, with a newline.
std::string formatMessage(const Message &message, llvm::StringRef severity);

/// While it lives, a crash of the calling thread ends the process with status 1
/// and an error that names the culprit. So does a call of `exit` by one of
/// several processes, which would pass for the end of the whole program.
class CrashGuard {
public:
  /// `title` is as in Core.
  CrashGuard(Site site, llvm::StringRef title);
  CrashGuard(const CrashGuard &) = delete;
  ~CrashGuard();

private:
  static void installHandlers();
  static void handleSignal(int signal);
  static void handleExit();
  [[noreturn]] void die(llvm::StringRef predicate) const;

  /// The error up to its verb.
  std::string subject;
  bool mayExit;
  /// The handler needs a stack even when the thread's own has overflowed.
  std::unique_ptr<char[]> handlerStack;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_CRASHES_H

//===- Runtime.h - What native code calls ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Compiled code calls these functions, where `SITE` stands for the parameters
// `ptr runtime, ptr file, i32 line, i32 column`:
//
//     espalier_read(SITE, i32 width, i32 format, ptr words, i32 mayEnd)
//     espalier_write(SITE, i32 width, i32 format, ptr words, i32 endsLine)
//     espalier_print(SITE, ptr text, i64 size)
//     espalier_enter(SITE), espalier_leave(SITE)
//     espalier_fail(SITE, ptr message, i64 first, i64 second)
//     espalier_fork(SITE, i32 count, i32 done, ptr number)
//     espalier_transfer(SITE, i32 channel, i32 sends, ptr words, i32 count,
//                       ptr description)
//     espalier_poll(SITE)
//
// `runtime` is the address of the symbol `espalier_runtime`. A number crosses
// as 64-bit words, and its format is an APFloat::Semantics, or -1 for an
// integer. `enter` and `leave` bracket a call that may recurse. In a message,
// `{0}` and
// `{1}` stand for the two numbers.
//
// `fork` runs `main` again on `count` threads, in which it gives each its
// number, and ends the run when none of them can go on. That is a deadlock
// unless thread `done`, or all if that is -1, finished. `poll` lets a thread in
// a long loop end when another has failed.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_RUNTIME_H
#define ESPALIER_TARGET_HOST_RUNTIME_H

#include "espalier/Target/Host/Streams.h"

namespace espalier::host {

/// Gives native code its streams, and a way to stop with a located error.
class Runtime {
public:
  static constexpr llvm::StringLiteral selfSymbol = "espalier_runtime";
  static constexpr llvm::StringLiteral readSymbol = "espalier_read";
  static constexpr llvm::StringLiteral writeSymbol = "espalier_write";
  static constexpr llvm::StringLiteral printSymbol = "espalier_print";
  static constexpr llvm::StringLiteral enterSymbol = "espalier_enter";
  static constexpr llvm::StringLiteral leaveSymbol = "espalier_leave";
  static constexpr llvm::StringLiteral failSymbol = "espalier_fail";
  static constexpr llvm::StringLiteral forkSymbol = "espalier_fork";
  static constexpr llvm::StringLiteral transferSymbol = "espalier_transfer";
  static constexpr llvm::StringLiteral pollSymbol = "espalier_poll";
  static constexpr int32_t integerFormat = -1;

  /// The addresses that the code has to be linked with.
  std::vector<std::pair<llvm::StringRef, void *>> getSymbols();

  /// Runs `main` on a stack of its own, and returns the error that stopped it,
  /// if any, followed by its notes. If the input is the cause, the error has no
  /// text.
  std::vector<Message> run(void (*main)(), InputStream &input,
                           OutputStream &output, uint64_t maxDepth);

private:
  struct Calls;
  struct Run;
  struct Thread;

  Run *current = nullptr;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_RUNTIME_H

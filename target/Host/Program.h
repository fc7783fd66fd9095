//===- Program.h - What compiled code says of itself ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_PROGRAM_H
#define ESPALIER_TARGET_HOST_PROGRAM_H

#include "Runtime.h"

namespace espalier::host {

/// Compiled code gives this as three arguments.
struct Site {
  const char *file;
  unsigned line;
  unsigned column;

  Message say(const llvm::Twine &text) const {
    return {file, line, column, text.str()};
  }
};

/// How a core's code has ended.
enum class End : uint8_t { Running, Finished, Starved, Failed, Waiting };

struct CoreInfo {
  enum Trait : unsigned { IsDone = 1, Reads = 2, Prints = 4 };

  Site site;
  std::string name;
  /// Null in the code of another rank.
  void (*body)();
  unsigned rank;
  unsigned traits;
};

struct ChannelInfo {
  /// The size of a message that holds arrays of run-time size.
  static constexpr int64_t variableSize = -1;

  std::string name;
  unsigned from;
  unsigned to;
  int64_t capacity;
  bool isElastic;
  int64_t bytes;
};

/// One end of a channel, as compiled code lists it for a select.
struct Port {
  static constexpr uint32_t encode(unsigned channel, bool sends) {
    return 2 * channel + sends;
  }
  unsigned getChannel() const { return code / 2; }
  bool sends() const { return code % 2; }

  uint32_t code;
};

struct Program {
  explicit Program(Describe describe) { describe(this); }

  std::vector<unsigned> findCores(CoreInfo::Trait trait) const;

  /// Given how the cores have ended once none can go on, returns the one whose
  /// error ends the run, or all that are deadlocked, or none if all is well.
  std::vector<unsigned> findCulprits(llvm::ArrayRef<End> ends) const;

  Message describeDeadlock() const;
  /// Says for whom `core` waits, if any of `ports` would let it go on.
  std::string describeWait(unsigned core, llvm::ArrayRef<Port> ports) const;

  Site site = {};
  /// As for InputStream::splitIntoLimbs and OutputStream::joinLimbs.
  unsigned inputBits = 0;
  unsigned outputBits = 0;
  /// If not 0, the program is for a batch, and runs so many instances at once.
  unsigned lanes = 0;
  std::vector<CoreInfo> cores;
  std::vector<ChannelInfo> channels;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_PROGRAM_H

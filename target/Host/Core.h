//===- Core.h - One sequential process of a run ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_CORE_H
#define ESPALIER_TARGET_HOST_CORE_H

#include "Execution.h"

#include "llvm/Support/thread.h"

#include <mutex>
#include <random>

namespace espalier::host {

/// Where the text of all cores meets.
class Console {
public:
  virtual ~Console() = default;

  virtual void write(llvm::StringRef text) = 0;
  /// Returns when what has been written precedes all that any core writes
  /// later.
  virtual void synchronize() {}
};

/// What the cores in one process share.
struct Surroundings {
  Surroundings(Describe describe, const RunSettings &settings,
               Console &console);

  Program program;
  RunSettings settings;
  Console &console;
  std::mutex inputMutex;
  /// Why the environment is not understood, if it is not.
  std::optional<Message> complaint;
  /// Asks for random delays, and no more buffering than the program declares.
  std::optional<uint64_t> stressSeed;
};

/// What a core needs of the transport, on the core's own thread.
class CoreHost {
public:
  virtual ~CoreHost() = default;

  virtual void beforeCore() = 0;
  virtual void afterCore() {}
  virtual void sendEnd(Site site, unsigned channel) = 0;
};

/// Runs a core's code, with the streams that the cores share.
class Core final : public Execution {
public:
  Core(Surroundings &surroundings, CoreHost &host, unsigned number);

  /// Runs the code on a new thread.
  llvm::thread start();
  /// Runs the code on this thread, but on a stack of its own.
  void runHere();

  /// Makes this core's text precede whatever is printed in answer to its next
  /// message on `channel`, unless that is in the middle of an elastic stream.
  void orderText(unsigned channel, bool isEnd) {
    if (!isEnd && isStreaming[channel])
      return;
    isStreaming[channel] =
        !isEnd && surroundings.program.channels[channel].isElastic;
    publishText();
  }
  void publishText();

  /// The start of a line that has not been passed to the console.
  llvm::StringRef getHeldText() const { return heldText; }

  void delayIfStressed() {
    if (jitter)
      delay();
  }

  void read(Site site, unsigned width, int32_t format, uint64_t *words) final;
  void write(unsigned width, int32_t format, const uint64_t *words,
             bool endsLine) final;
  void print(llvm::StringRef text) final;

  const unsigned number;
  /// As in "the process @blur", or empty if the program has no other.
  const std::string title;

private:
  void run();
  void passLines(size_t from);
  void endStreams(Site site);
  void delay();

  Surroundings &surroundings;
  CoreHost &host;
  const CoreInfo &info;
  const size_t stackBytes;

  /// Another core prints too, so a line is held until it is whole.
  const bool holdsLines;
  bool hasUnpublishedText = false;
  /// By channel.
  std::vector<uint8_t> isStreaming;
  std::string heldText;
  llvm::raw_string_ostream heldStream{heldText};
  OutputStream formatter{heldStream};

  std::optional<std::minstd_rand> jitter;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_CORE_H

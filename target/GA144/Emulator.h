//===- Emulator.h - Runs an image on all 144 nodes --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_EMULATOR_H
#define ESPALIER_TARGET_GA144_EMULATOR_H

#include "Boot.h"
#include "Peripherals.h"
#include "espalier/Target/Host/Streams.h"

#include <functional>

namespace espalier::ga144 {

/// Gives the next word of input, or nothing at its end.
using WordReader = std::function<std::optional<Word>()>;
using WordWriter = std::function<void(Word)>;

/// For numbers of so many bits. Those wider than a word cross as limbs.
WordReader makeReader(host::InputStream &input, unsigned bits);
WordWriter makeWriter(host::OutputStream &output, unsigned bits);

/// The place of an opcode.
struct CodePosition {
  Word address = 0;
  unsigned slot = 0;
};

/// Is told of a run. Unless it is stepped, each node keeps its own time.
class Observer {
public:
  virtual ~Observer() = default;

  /// `busyTime` is all that the node has spent in opcodes until `end`. The
  /// turns of an empty micro-loop may count as one opcode.
  virtual void ran(NodeId node, Opcode opcode, CodePosition from,
                   CodePosition to, Ticks end, Ticks busyTime) = 0;
  /// `port` is that of both ends. One that leads to the host has no node.
  virtual void transferred(std::optional<NodeId> from, std::optional<NodeId> to,
                           Port port, Word word) = 0;
};

struct RunOptions {
  /// Puts the streams on the host port. Input is to fit `inputWidth` bits,
  /// unless it is wider than a word.
  void connect(const HostInterface &host, host::InputStream &input,
               host::OutputStream &output, unsigned inputWidth = wordBits);

  /// Called only when the program reads or polls the port, and not again after
  /// the end of the input.
  WordReader read;
  WordWriter write;

  /// Starts the boot node in its ROM. If `rom` has none for it, a frame reader
  /// of Espalier's stands in.
  std::optional<BootMode> boot;
  Rom rom;
  llvm::ArrayRef<Peripheral *> peripherals;

  /// What the outside does to the pins.
  llvm::ArrayRef<PinChange> stimulus;
  /// Whether the result is to have the pins' waveform.
  bool recordsPins = false;
  /// A run that gets this far ends normally.
  Ticks timeLimit = std::numeric_limits<Ticks>::max();

  /// Fills all that the image leaves undefined with random bits, not zeros.
  std::optional<uint64_t> randomSeed;
  /// Adds a random time, of each node's own, to all its opcodes. Correct code
  /// does not depend on the nodes' speeds.
  std::optional<uint64_t> speedSeed;
  /// The run fails once all nodes together have run more opcodes than this.
  uint64_t maxSteps = 2'000'000'000;
  /// Takes any state in which all nodes are suspended as a normal end.
  bool allowSuspended = false;
  /// Gets a line for each opcode, in order of time.
  llvm::raw_ostream *trace = nullptr;
  Observer *observer = nullptr;
  /// Gives errors their origins. It has no effect on the run.
  const SourceMap *sourceMap = nullptr;
};

/// What a suspended node is trying to do.
enum class Access : uint8_t { Fetch, Read, Write };

/// A node between two opcodes.
struct NodeState {
  NodeId id;
  CodePosition next;
  Ticks time = 0;
  bool isSuspended = true;
  Access blocked = Access::Fetch;
  /// The address that it waits on.
  Word port = 0;
  Word p = 0, a = 0, b = 0, t = 0, s = 0, r = 0;
  /// The cells below S and below R, nearest first.
  std::array<Word, ringCells> dataRing = {}, returnRing = {};
  std::array<Word, ramWords> ram = {};
  uint64_t instructions = 0;
};

struct RunResult {
  /// From the start to the end of the last output; without any output, to the
  /// end of the last opcode.
  Ticks time = 0;
  /// The time spent in opcodes, summed over the nodes.
  Ticks busyTime = 0;
  uint64_t instructions = 0;
  /// The nodes of the image, in its order, and then any that a boot has loaded.
  std::vector<NodeState> nodes;
  /// The pins of the nodes that wrote io or were stimulated, until `end`.
  Waveform pins;
  Ticks end = 0;

  double getNanoseconds() const { return double(time) / ticksPerNanosecond; }
  /// An estimate: the busy time at `busyMilliwatts`.
  double getNanojoules() const {
    return double(busyTime) / ticksPerNanosecond * busyMilliwatts / 1000;
  }
};

/// Runs `image` until all nodes are suspended, or to the time limit. A fault, a
/// hang, too little input and the step limit are each a ProgramError.
llvm::Expected<RunResult> emulate(const Image &image,
                                  const RunOptions &options);

class Chip;

/// A run that can be looked at on its way. Opcodes run in order of time.
class Stepper {
public:
  /// Both must outlive it.
  Stepper(const Image &image, const RunOptions &options);
  ~Stepper();

  /// Runs at least so many opcodes, and tells whether the run goes on. It fails
  /// as `emulate` does.
  llvm::Expected<bool> step(uint64_t opcodes);
  NodeState getState(NodeId node) const;
  /// As in RunResult.
  std::vector<NodeState> getStates() const;

private:
  std::unique_ptr<Chip> chip;
};

/// Writes final states as a JSON list.
void writeStates(llvm::ArrayRef<NodeState> nodes, llvm::raw_ostream &os);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_EMULATOR_H

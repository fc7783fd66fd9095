//===- Emulators.cpp - Emulators that run step by step --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"

#include "dialects/Interpreter/Chip.h"
#include "espalier-c/Espalier.h"
#include "target/Toolkit/Emulator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace espalier;
using namespace espalier::capi;
namespace json = llvm::json;

struct EspalierEmulator {
  explicit EspalierEmulator(const char *numbers) : input(numbers) {}
  virtual ~EspalierEmulator() = default;

  /// Tells whether the run goes on.
  virtual llvm::Expected<bool> step(uint64_t steps) = 0;
  virtual json::Object getState() const = 0;

  host::InputStream input;
  std::string printed;
  llvm::raw_string_ostream printer{printed};
  host::OutputStream output{printer};
  bool hasEnded = false;
  std::string stateText;
};

namespace {
class SteppedChip final : public EspalierEmulator {
public:
  SteppedChip(ga144::Image loaded, const char *numbers)
      : EspalierEmulator(numbers), image(std::move(loaded)) {
    options.connect(image.host, input, output);
    options.maxSteps = UINT64_MAX;
    stepper.emplace(image, options);
  }

  llvm::Expected<bool> step(uint64_t steps) override {
    return stepper->step(steps);
  }
  json::Object getState() const override;

private:
  ga144::Image image;
  ga144::RunOptions options;
  std::optional<ga144::Stepper> stepper;
};

class SteppedToolkit final : public EspalierEmulator {
public:
  SteppedToolkit(toolkit::Image loaded, const char *numbers)
      : EspalierEmulator(numbers), image(std::move(loaded)),
        stepper(image, input, output, options) {}

  llvm::Expected<bool> step(uint64_t steps) override {
    return stepper.step(steps);
  }
  json::Object getState() const override;

private:
  toolkit::Image image;
  toolkit::RunOptions options = {.maxCycles = UINT64_MAX};
  toolkit::Stepper stepper;
};
} // namespace

json::Object SteppedChip::getState() const {
  json::Array nodes;
  uint64_t steps = 0;
  for (const ga144::NodeState &node : stepper->getStates()) {
    steps += node.instructions;
    nodes.push_back(json::Object{{"node", node.id.getNumber()},
                                 {"p", node.p},
                                 {"a", node.a},
                                 {"b", node.b},
                                 {"t", node.t},
                                 {"s", node.s},
                                 {"r", node.r},
                                 {"data_stack", json::Array(node.dataRing)},
                                 {"return_stack", json::Array(node.returnRing)},
                                 {"ram", json::Array(node.ram)}});
  }
  return json::Object{{"steps", steps}, {"nodes", std::move(nodes)}};
}

static json::Object listWords(const toolkit::ProcessorState::Words &words) {
  json::Object listed;
  for (auto [address, bits] : words)
    listed[llvm::utostr(address)] = bits;
  return listed;
}

json::Object SteppedToolkit::getState() const {
  json::Array processors;
  for (const toolkit::ProcessorState &processor : stepper.getStates())
    processors.push_back(
        json::Object{{"registers", listWords(processor.registers)},
                     {"left", listWords(processor.banks[0])},
                     {"right", listWords(processor.banks[1])}});
  return json::Object{{"steps", stepper.getCycle()},
                      {"address", stepper.getAddress()},
                      {"processors", std::move(processors)}};
}

template <typename Emulator, typename Image>
static EspalierEmulator *loadEmulator(llvm::Expected<Image> image,
                                      const char *input) {
  if (image)
    return new Emulator(std::move(*image), input);
  setError("error: " + toString(image.takeError()));
  return nullptr;
}

EspalierEmulator *espalierEmulatorCreate(const char *target, const char *image,
                                         const char *input) {
  if (llvm::StringRef(target) == "ga144")
    return loadEmulator<SteppedChip>(ga144::readImage(image), input);
  if (llvm::StringRef(target) == "toolkit")
    return loadEmulator<SteppedToolkit>(toolkit::readImage(image), input);
  setError("error: only ga144 and toolkit have an emulator, not '" +
           llvm::Twine(target) + "'");
  return nullptr;
}

void espalierEmulatorDestroy(EspalierEmulator *emulator) { delete emulator; }

bool espalierEmulatorStep(EspalierEmulator *emulator, uint64_t steps) {
  constexpr uint64_t stepsPerPoll = 1 << 16;
  InterruptWatch watch;
  for (; steps > 0 && !emulator->hasEnded;
       steps -= std::min(steps, stepsPerPoll)) {
    if (watch.getFlag())
      return setError("error: interrupted");
    llvm::Expected<bool> goesOn = emulator->step(std::min(steps, stepsPerPoll));
    emulator->hasEnded = !goesOn || !*goesOn;
    const host::InputStream &input = emulator->input;
    if (input.getFailure() && (!goesOn || !input.isExhausted())) {
      llvm::consumeError(goesOn.takeError());
      return setError(*input.getFailure());
    }
    if (!goesOn)
      return setError("error: " + toString(goesOn.takeError()));
  }
  return true;
}

const char *espalierEmulatorGetState(EspalierEmulator *emulator) {
  json::Object state = emulator->getState();
  state["ended"] = emulator->hasEnded;
  state["output"] = json::fixUTF8(emulator->printed);
  emulator->stateText = llvm::formatv("{0}", json::Value(std::move(state)));
  return emulator->stateText.c_str();
}

//===- Process.cpp - A resumable thread of control ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace espalier::interpreter;

Process::Process(Machine &machine, const Routine &routine)
    : machine(machine), stack(routine.frameSize), frame(stack.data()) {
  jump(routine.entry);
}

Process::State Process::run() {
  if (state == State::Suspended)
    state = State::Running;
  const Step *steps = machine.steps.data();
  while (state == State::Running) {
    const Step &step = steps[next++];
    if (machine.stepsLeft == 0) {
      fail() << "the run is still going after " << machine.limits.maxSteps
             << " steps; --max-steps raises the limit";
      break;
    }
    --machine.stepsLeft;
    step(*this);
  }
  return state;
}

Operation *Process::getCurrentOp() const { return machine.origins[next - 1]; }

void Process::jump(Label label) {
  next = machine.targets[llvm::to_underlying(label)];
}

void Process::call(const Routine &callee, ArrayRef<Slot> arguments,
                   ArrayRef<Slot> results) {
  if (callers.size() >= machine.limits.maxDepth) {
    fail() << "calls are nested more than " << machine.limits.maxDepth
           << " deep; --max-depth raises the limit";
    return;
  }
  size_t callerBegin = frame - stack.data();
  size_t calleeBegin = stack.size();
  if (calleeBegin > machine.limits.maxElements) {
    fail() << "the stack overflows at a depth of " << callers.size()
           << " calls";
    return;
  }
  // Calls are slow, and the limit on steps is meant to bound the time.
  constexpr uint64_t stepsPerCall = 12;
  machine.stepsLeft -=
      std::min<uint64_t>(machine.stepsLeft, stepsPerCall + callee.frameSize);
  callers.push_back({next, callerBegin, results});
  stack.resize(calleeBegin + callee.frameSize);
  frame = stack.data() + calleeBegin;
  for (auto [index, slot] : llvm::enumerate(arguments))
    frame[index] = stack[callerBegin + llvm::to_underlying(slot)];
  jump(callee.entry);
}

void Process::leave(ArrayRef<Slot> results) {
  auto values =
      llvm::map_to_vector<4>(results, [&](Slot slot) { return (*this)[slot]; });
  if (callers.empty()) {
    stack.assign(values.begin(), values.end());
    frame = stack.data();
    state = State::Finished;
    return;
  }
  Caller caller = callers.back();
  callers.pop_back();
  stack.resize(frame - stack.data());
  frame = stack.data() + caller.frameBegin;
  for (auto [slot, value] : llvm::zip_equal(caller.results, values))
    (*this)[slot] = std::move(value);
  next = caller.next;
}

InFlightDiagnostic Process::fail() {
  abandon();
  return emitError(getCurrentOp()->getLoc());
}

void Process::reportStarvation() {
  abandon();
  reportInputFailure(machine.input, getCurrentOp()->getLoc());
}

void Process::reportPoison(const Poison &poison, StringRef role) {
  InFlightDiagnostic diag = fail() << role << " is undefined";
  diag.attachNote(poison.origin) << "it comes from " << poison.cause;
}

bool Process::read(Type type, Scalar &value) {
  std::optional<APInt> bits;
  if (auto floatType = dyn_cast<FloatType>(type)) {
    if (auto number = machine.input.readFloat(floatType.getFloatSemantics()))
      bits = number->bitcastToAPInt();
  } else {
    bits = machine.input.readInteger(getWidth(type));
  }
  if (bits) {
    value = {std::move(*bits)};
    return true;
  }
  state = State::Starved;
  if (!machine.input.isExhausted())
    reportStarvation();
  return false;
}

bool Process::write(Type type, const Scalar &value, StringRef end) {
  if (!require(value, "the output"))
    return false;
  if (auto floatType = dyn_cast<FloatType>(type))
    machine.output.writeFloat({floatType.getFloatSemantics(), value.bits}, end);
  else
    machine.output.writeInteger(value.bits, end);
  return true;
}

std::shared_ptr<const Array> Process::allocate(ArrayRef<int64_t> sizes,
                                               const Scalar &fill) {
  auto array = std::make_shared<Array>();
  array->sizes.assign(sizes.begin(), sizes.end());
  array->strides.resize(sizes.size());
  uint64_t count = 1;
  for (size_t dimension = sizes.size(); dimension-- > 0;) {
    if (sizes[dimension] < 0) {
      fail() << "an array cannot have a size of " << sizes[dimension];
      return nullptr;
    }
    array->strides[dimension] = int64_t(count);
    count = llvm::SaturatingMultiply<uint64_t>(count, sizes[dimension]);
  }
  if (count > machine.limits.maxElements - machine.liveElements) {
    fail() << "out of memory: the interpreter holds at most "
           << machine.limits.maxElements
           << " array elements; --max-elements raises the limit";
    return nullptr;
  }
  machine.liveElements += count;
  array->buffer.reset(new Buffer{std::vector<Scalar>(count, fill)},
                      [&live = machine.liveElements, count](Buffer *buffer) {
                        live -= count;
                        delete buffer;
                      });
  return array;
}

//===- Kernel.cpp - Calls of compiled functions ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include "Crashes.h"

#include <pthread.h>

using namespace llvm;
using namespace espalier;
using namespace espalier::host;

/// What is left of the calling thread's stack.
static size_t getStackRoom() {
  static thread_local const char *bottom = [] {
    pthread_attr_t attributes;
    void *address = nullptr;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &address, &size);
    pthread_attr_destroy(&attributes);
    return static_cast<const char *>(address);
  }();
  return static_cast<const char *>(__builtin_frame_address(0)) - bottom;
}

static std::vector<Message> callLanes(KernelBody body, void *const *arguments,
                                      unsigned count,
                                      const StopFlag *stopFlag) {
  Execution execution;
  execution.lanes = maskTrailingOnes<uint32_t>(count);
  execution.stopFlag = stopFlag;
  execution.execute([&] { body(arguments); }, UINT64_MAX, getStackRoom());
  return std::move(execution.fault);
}

std::vector<Message> host::callKernel(KernelBody body, void *const *arguments,
                                      const StopFlag *stopFlag) {
  return callLanes(body, arguments, 1, stopFlag);
}

const char *host::espalierCallKernel(KernelBody body, void *const *arguments) {
  std::vector<Message> fault = callKernel(body, arguments, nullptr);
  if (fault.empty())
    return nullptr;
  static thread_local std::string message;
  message = StringRef(formatMessage(fault.front(), "error")).rtrim();
  return message.c_str();
}

template <typename Element>
static void copyElements(char *to, size_t toStep, const char *from,
                         size_t fromStep, size_t count) {
  for (size_t index = 0; index < count; ++index)
    std::memcpy(to + index * toStep * sizeof(Element),
                from + index * fromStep * sizeof(Element), sizeof(Element));
}

static auto getCopier(size_t elementBytes) {
  return std::array{copyElements<uint8_t>, copyElements<uint16_t>,
                    copyElements<uint32_t>,
                    copyElements<uint64_t>}[countr_zero(elementBytes)];
}

/// Code with several lanes has the instances as the last dimension of arrays.
static std::vector<Message> callInterleaved(KernelBody body, unsigned lanes,
                                            ArrayRef<BatchArgument> arguments,
                                            size_t first, unsigned size,
                                            const StopFlag *stopFlag) {
  static thread_local std::vector<std::vector<char>> buffers;
  buffers.resize(arguments.size());
  SmallVector<void *> pointers;
  for (auto [argument, buffer] : zip_equal(arguments, buffers)) {
    buffer.resize(argument.numElements * argument.elementBytes * lanes);
    pointers.push_back(buffer.data());
    for (unsigned lane = 0; argument.isRead && lane < size; ++lane)
      getCopier(argument.elementBytes)(
          buffer.data() + lane * argument.elementBytes, lanes,
          argument.data + (first + lane) * argument.stride, 1,
          argument.numElements);
  }
  std::vector<Message> fault = callLanes(body, pointers.data(), size, stopFlag);
  if (!fault.empty())
    return fault;
  for (auto [argument, buffer] : zip_equal(arguments, buffers))
    for (unsigned lane = 0; argument.isWritten && lane < size; ++lane)
      getCopier(argument.elementBytes)(
          argument.data + (first + lane) * argument.stride, 1,
          buffer.data() + lane * argument.elementBytes, lanes,
          argument.numElements);
  return {};
}

std::optional<InstanceFault>
host::callKernelBatch(KernelBody body, unsigned lanes, size_t count,
                      ArrayRef<BatchArgument> arguments, unsigned threads,
                      const StopFlag *stopFlag) {
  auto run = [&](size_t first, unsigned size) -> std::vector<Message> {
    if (stopFlag && *stopFlag)
      return {{.file = "", .text = "interrupted"}};
    if (lanes > 1)
      return callInterleaved(body, lanes, arguments, first, size, stopFlag);
    SmallVector<void *> pointers;
    for (const BatchArgument &argument : arguments)
      pointers.push_back(argument.data + first * argument.stride);
    return callKernel(body, pointers.data(), stopFlag);
  };
  return runEnsemble(count, lanes, threads, run);
}

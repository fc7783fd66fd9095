//===- TestSupport.h - Helpers for tests of the GA144 target ----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TEST_UNIT_GA144_TESTSUPPORT_H
#define ESPALIER_TEST_UNIT_GA144_TESTSUPPORT_H

#include "target/GA144/Assembly.h"
#include "target/GA144/Emulator.h"
#include "target/GA144/Packer.h"

#include <gtest/gtest.h>

namespace espalier::ga144::test {

/// The value of a call that must succeed.
template <typename T>
T expectValue(llvm::Expected<T> result) {
  if (result)
    return std::move(*result);
  ADD_FAILURE() << toString(result.takeError());
  return {};
}

/// An assembled text whose origins are line numbers.
inline PackedProgram assembleText(llvm::StringRef text) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  auto [program, positions] = expectValue(assemble(sources));
  for (NodeProgram &node : program.nodes)
    for (Item &item : node.items)
      item.origin = positions[item.origin].line;
  return expectValue(pack(program));
}

inline std::string toJson(const Image &image) {
  std::string text;
  llvm::raw_string_ostream os(text);
  writeImage(image, os);
  return text;
}

inline std::string toJson(llvm::ArrayRef<NodeState> nodes) {
  std::string text;
  llvm::raw_string_ostream os(text);
  writeStates(nodes, os);
  return text;
}

/// The image that the disassembly of `image` assembles to.
inline Image reassemble(const Image &image) {
  std::string text;
  llvm::raw_string_ostream os(text);
  disassemble(image, os);
  return assembleText(text).image;
}

} // namespace espalier::ga144::test

#endif // ESPALIER_TEST_UNIT_GA144_TESTSUPPORT_H

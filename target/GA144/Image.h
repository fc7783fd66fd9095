//===- Image.h - The encoded contents of a chip -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_IMAGE_H
#define ESPALIER_TARGET_GA144_IMAGE_H

#include "Program.h"

#include "llvm/Support/Error.h"

namespace espalier::ga144 {

/// What a loader puts into one node. Everything else is undefined.
struct NodeImage {
  NodeId id;
  Word p = 0;
  std::optional<Word> a;
  std::optional<Word> b;
  std::optional<Word> io;
  /// The words in use, from address 0.
  std::vector<Word> ram;
};

/// A program as the emulator takes it. docs/ga144.md gives the JSON form.
struct Image {
  std::vector<NodeImage> nodes;
  HostInterface host;

  /// Null if the node takes no part.
  const NodeImage *find(NodeId id) const;
  /// The words of all nodes together.
  unsigned getTotalWords() const;
  /// The words of the fullest node.
  unsigned getMaxNodeWords() const;
};

/// Reads the JSON form. An error is a TextError.
llvm::Expected<Image> readImage(llvm::StringRef json);

/// Writes the JSON form.
void writeImage(const Image &image, llvm::raw_ostream &os);

/// Checks that `host` names ports of nodes among `nodes` that lead off the chip
/// or to the serial driver.
llvm::Error verifyHostInterface(const HostInterface &host,
                                llvm::ArrayRef<NodeId> nodes);

/// The origin of each slot of a word. A data word has the same in all four.
using WordOrigins = std::array<Origin, numSlots>;

/// Leads from the words of an image back to the items that they came from.
struct SourceMap {
  /// By NodeId::getIndex, then by address.
  std::array<std::vector<WordOrigins>, numNodes> words;

  /// `noOrigin` for anything but a RAM address that the program filled.
  Origin lookup(NodeId node, Word address, unsigned slot) const;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_IMAGE_H

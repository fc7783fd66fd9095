//===- SourceLines.cpp - From locations to the text that they name --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "SourceLines.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace espalier;

static void forEachPlace(Location loc,
                         function_ref<void(FileLineColRange)> visit) {
  loc->walk([&](Location nested) {
    if (auto place = dyn_cast<FileLineColRange>(nested))
      visit(place);
    return WalkResult::advance();
  });
}

SourceLines::SourceLines(const llvm::SourceMgr &sources,
                         ArrayRef<Location> locations) {
  llvm::StringSet<> named;
  for (Location loc : DenseSet<Location>(llvm::from_range, locations))
    forEachPlace(loc, [&](FileLineColRange place) {
      if (place.getStartLine() != 0)
        named.insert(place.getFilename());
    });
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id) {
    const llvm::MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
    if (!named.erase(buffer.getBufferIdentifier()) || isBytecode(buffer))
      continue;
    File &file = files.emplace_back();
    file.name = buffer.getBufferIdentifier();
    StringRef text = buffer.getBuffer();
    text.consume_front("\xEF\xBB\xBF");
    for (StringRef line : llvm::split(text.rtrim("\r\n"), '\n'))
      file.lines.push_back(line.rtrim('\r'));
  }
}

SmallVector<SourceLine, 1> SourceLines::find(Location loc) const {
  SmallVector<SourceLine, 1> found;
  forEachPlace(loc, [&](FileLineColRange place) {
    auto file =
        std::ranges::find(files, place.getFilename().getValue(), &File::name);
    SourceLine line = {unsigned(file - files.begin()), place.getStartLine()};
    if (file != files.end() && line.line - 1 < file->lines.size() &&
        !llvm::is_contained(found, line))
      found.push_back(line);
  });
  return found;
}

//===- F18AWords.cpp - The assembly behind f18a.invoke --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "F18AWords.h"

#include "dialects/TargetErrors.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;

FailureOr<LoadedWord> f18a::loadWord(InvokeOp op) {
  // Without a file of its own, the text is blamed on the op.
  auto here = op.getLoc()->findInstanceOf<FileLineColLoc>();
  StringRef file =
      op.getFile().value_or(here ? here.getFilename().getValue() : "");
  auto locate = [&](const TextPosition &position) -> Location {
    if (!op.getFile() && position.file == file)
      return op.getLoc();
    return FileLineColLoc::get(op.getContext(), position.file, position.line,
                               position.column);
  };

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(op.getSource(), file), SMLoc());
  llvm::Expected<ga144::Library> library = ga144::Library::assemble(sources);
  if (!library) {
    handleAllErrors(library.takeError(), [&](const TextError &error) {
      mlir::emitError(error.position.line ? locate(error.position)
                                          : op.getLoc(),
                      error.text);
    });
    return failure();
  }
  auto origins = llvm::map_to_vector(library->positions, locate);
  llvm::Expected<ga144::StackUse> use =
      library->check(op.getWord(), op.getNumOperands(), op.getNumResults());
  llvm::Expected<ga144::LinkedWords> alone =
      use ? library->link(op.getWord(), 0) : use.takeError();
  if (!alone)
    return emitTargetError(alone.takeError(), origins, op.getLoc());
  if (alone->ram.size() >= ga144::ramWords)
    return mlir::emitError(op.getLoc())
           << "'" << op.getWord() << "' and what it refers to take "
           << alone->ram.size() << " words, which leaves none of a node's "
           << ga144::ramWords << " for the call";
  return LoadedWord{std::move(*library), std::move(origins), *use,
                    std::move(*alone)};
}

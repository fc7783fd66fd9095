//===- TargetErrors.cpp - Errors as diagnostics ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "TargetErrors.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace espalier;

static Location getLocation(const TextPosition &position, Location fallback) {
  StringRef file = position.file;
  if (auto text = dyn_cast<FileLineColLoc>(fallback); text && file.empty())
    file = text.getFilename();
  return FileLineColLoc::get(fallback.getContext(), file, position.line,
                             position.column);
}

LogicalResult espalier::emitTargetError(llvm::Error error,
                                        ArrayRef<Location> origins,
                                        Location fallback) {
  llvm::handleAllErrors(
      std::move(error),
      [&](const ProgramError &failure) {
        InFlightDiagnostic diag =
            emitError(getOriginLoc(failure.error.origin, origins, fallback),
                      failure.error.message);
        for (const Remark &note : failure.notes)
          diag.attachNote(getOriginLoc(note.origin, origins, fallback))
              << note.message;
      },
      [&](const TextError &failure) {
        emitError(getLocation(failure.position, fallback), failure.text);
      },
      [&](const llvm::ErrorInfoBase &failure) {
        emitError(fallback, failure.message());
      });
  return failure();
}

//===- GA144.cpp - Encodes f18a code as an image --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GA144.h"

#include "dialects/F18A/F18AProgram.h"
#include "target/GA144/Serial.h"

using namespace mlir;
using namespace espalier;

FailureOr<ExportedImage> espalier::exportImage(ModuleOp module,
                                               unsigned inputWidth) {
  auto chips = llvm::to_vector(module.getOps<f18a::ChipOp>());
  if (chips.empty())
    return emitError(module.getLoc(), "the module has no 'f18a.chip'; the "
                                      "pipeline 'espalier-to-ga144' makes one");
  if (chips.size() > 1)
    return emitError(chips[1].getLoc(),
                     "an image holds one chip, but this is a second");

  SmallVector<Location> origins;
  llvm::Expected<ga144::PackedProgram> packed =
      ga144::pack(f18a::toProgram(chips.front(), origins));
  if (llvm::Error error =
          packed ? ga144::linkSerialDriver(packed->image, inputWidth)
                 : packed.takeError())
    return emitTargetError(std::move(error), origins, chips.front().getLoc());
  return ExportedImage{std::move(*packed), std::move(origins)};
}

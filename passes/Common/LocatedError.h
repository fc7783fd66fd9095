//===- LocatedError.h - An error that may yet be overcome -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_LOCATEDERROR_H
#define ESPALIER_PASSES_COMMON_LOCATEDERROR_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"

namespace espalier {

/// A diagnostic that is held back, because another attempt may succeed.
class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  static inline char ID; // NOLINT(readability-identifier-naming)

  LocatedError(mlir::Location loc, std::string text)
      : loc(loc), text(std::move(text)) {}

  void log(llvm::raw_ostream &os) const final { os << text; }
  std::error_code convertToErrorCode() const final {
    return llvm::inconvertibleErrorCode();
  }

  mlir::LogicalResult emit() const { return emitError(loc, text); }

  /// Gives `error` the location `fallback` if it has none of its own.
  static LocatedError take(llvm::Error error, mlir::Location fallback) {
    LocatedError result(fallback, "");
    llvm::handleAllErrors(
        std::move(error), [&](const LocatedError &held) { result = held; },
        [&](const llvm::ErrorInfoBase &other) {
          result.text = other.message();
        });
    return result;
  }
  /// Reports `error`, if it is one.
  static mlir::LogicalResult emit(llvm::Error error, mlir::Location fallback) {
    return error ? take(std::move(error), fallback).emit() : mlir::success();
  }

private:
  mlir::Location loc;
  std::string text;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_LOCATEDERROR_H

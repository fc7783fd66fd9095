//===- Errors.h - Errors that know their place ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_ERRORS_H
#define ESPALIER_TARGET_HOST_ERRORS_H

#include "llvm/Support/Error.h"

namespace espalier {

/// Says where something came from. Only the maker of a program knows what the
/// number means; it comes back in source maps and errors.
using Origin = uint32_t;
constexpr Origin noOrigin = ~0U;

/// A message about a part of a program.
struct Remark {
  Origin origin = noOrigin;
  std::string message;
};

/// Why a program cannot be encoded, or why its run failed.
class ProgramError : public llvm::ErrorInfo<ProgramError> {
public:
  static char ID; // NOLINT(readability-identifier-naming)

  ProgramError(Origin origin, const llvm::Twine &message,
               std::vector<Remark> notes = {})
      : error{origin, message.str()}, notes(std::move(notes)) {}

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Remark error;
  std::vector<Remark> notes;
};

/// A place in a text, counted from 1. Line 0 stands for the whole text, and an
/// empty file name for the text that the caller passed.
struct TextPosition {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// Why an assembly source or an image cannot be read.
class TextError : public llvm::ErrorInfo<TextError> {
public:
  static char ID; // NOLINT(readability-identifier-naming)

  TextError(TextPosition position, const llvm::Twine &message)
      : position(std::move(position)), text(message.str()) {}

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  TextPosition position;
  std::string text;
};

} // namespace espalier

#endif // ESPALIER_TARGET_HOST_ERRORS_H

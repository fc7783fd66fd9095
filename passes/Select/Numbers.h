//===- Numbers.h - Narrow numbers in words ----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An integer is the low bits of a word, and is extended only for the operations
// that see the others. An `i1` is always 0 or 1. A float of any format is the
// binary64 of the same value.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_NUMBERS_H
#define ESPALIER_PASSES_SELECT_NUMBERS_H

#include "CodeBuilder.h"

#include "llvm/ADT/APFloat.h"

namespace espalier::select {

Word signExtend(CodeBuilder &code, Word word, unsigned width);
Word zeroExtend(CodeBuilder &code, Word word, unsigned width);

/// The upper 64 bits of the product of two words.
Word multiplyHigh(CodeBuilder &code, Word a, Word b, bool isSigned);

/// These two take a word without bits above `width`.
Word countOnes(CodeBuilder &code, Word word);
Word countLeadingZeros(CodeBuilder &code, Word word, unsigned width);

/// To the nearest number of `format`, ties to even. `isBounded` says that the
/// value comes from one operation on such numbers.
Word roundFloat(CodeBuilder &code, Word value, const llvm::fltSemantics &format,
                bool isBounded);

Word convertToFloat(CodeBuilder &code, Word integer, bool isSigned,
                    const llvm::fltSemantics &format);

/// Between a float and its encoding in `format`.
Word encodeFloat(CodeBuilder &code, Word value,
                 const llvm::fltSemantics &format);
Word decodeFloat(CodeBuilder &code, Word bits,
                 const llvm::fltSemantics &format);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_NUMBERS_H

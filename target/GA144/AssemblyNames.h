//===- AssemblyNames.h - The names that assembly text starts with -*- C++
//-*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_ASSEMBLYNAMES_H
#define ESPALIER_TARGET_GA144_ASSEMBLYNAMES_H

#include "espalier/Target/GA144/ISA.h"

namespace espalier::ga144 {

/// A name that acts as a number: a single port, a compass direction, `io`,
/// `coord` and the like.
std::optional<Word> lookupConstant(llvm::StringRef name, NodeId node);

/// A name that acts as a label, unless the node defines it: a ROM entry, or a
/// set of ports such as `r---`.
std::optional<Word> lookupPredefinedLabel(llvm::StringRef name, NodeId node);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_ASSEMBLYNAMES_H

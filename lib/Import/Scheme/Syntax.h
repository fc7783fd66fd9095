//===- Syntax.h - Scheme source as data -------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_SYNTAX_H
#define ESPALIER_LIB_IMPORT_SCHEME_SYNTAX_H

#include "Values.h"
#include "espalier/Import/Limits.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier::scheme {

struct Scope;

/// A name as it was written, or as one use of a macro inserted it.
struct Identifier {
  const Atom *symbol;
  /// What the macro's template says, and the scope in which it says so.
  const Identifier *original = nullptr;
  Scope *scope = nullptr;
};

struct Syntax {
  enum Form : uint8_t { Constant, Name, List, Vector };
  Form form;
  /// Null in the prelude, whose code takes the place of its caller.
  mlir::LocationAttr loc;
  Val constant = nullptr;
  const Identifier *name = nullptr;
  llvm::ArrayRef<const Syntax *> items = {};
  /// What follows the dot, which is never a list.
  const Syntax *tail = nullptr;

  bool isProperList() const { return form == List && !tail; }
  /// Whether this is `text`, whatever that is bound to.
  bool isNamed(llvm::StringRef text) const {
    return name && name->symbol->text == text;
  }
};
using Forms = llvm::ArrayRef<const Syntax *>;

/// Owns syntax.
class SyntaxPool {
public:
  explicit SyntaxPool(Constants &constants) : constants(constants) {}

  const Identifier *getIdentifier(llvm::StringRef text);
  const Identifier *rename(const Identifier *original, Scope *scope);
  const Syntax *create(const Syntax &syntax);
  const Syntax *createList(mlir::LocationAttr loc, Forms items,
                           const Syntax *tail = nullptr);
  size_t getBytes() const { return memory.getBytesAllocated(); }

  /// Whether forms are nested too deeply, macros' results included.
  bool isTooDeep(unsigned depth) const { return depth > getMaxDepth(); }
  unsigned getMaxDepth() const {
    return limits.nesting * ImportLimits::formsPerLevel;
  }

  Constants &constants;
  ImportLimits limits;

private:
  llvm::BumpPtrAllocator memory;
  llvm::StringMap<Identifier> identifiers;
};

/// Reads the forms of a file. Those of the prelude get no locations.
mlir::FailureOr<std::vector<const Syntax *>>
readForms(llvm::MemoryBufferRef file, SyntaxPool &pool,
          mlir::MLIRContext *context, bool isPrelude = false);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_SYNTAX_H

//===- Expander.h - Hygienic macro expansion --------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A macro renames each identifier that it inserts. A renamed identifier that
// nothing binds means what the original means where the macro was defined.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_EXPANDER_H
#define ESPALIER_LIB_IMPORT_SCHEME_EXPANDER_H

#include "Program.h"

namespace espalier::scheme {

class Expander;

/// What a name means: a variable, a macro or a special form.
struct Binding {
  Variable *variable = nullptr;
  /// A `syntax-rules` form, and the scope that it is in.
  const Syntax *rules = nullptr;
  Scope *scope = nullptr;
  /// The name of a special form.
  llvm::StringRef special = {};

  bool operator==(const Binding &) const = default;
  explicit operator bool() const { return *this != Binding(); }
};

struct Scope {
  Scope *parent;
  bool isTopLevel = false;
  llvm::DenseMap<const Identifier *, Binding> bindings = decltype(bindings)();

  Binding lookup(const Identifier *name) const;
};

/// The result of the macro `macro` for `form`, which is in `scope`. Null after
/// an error.
const Syntax *applyRules(const Binding &macro, const Syntax *form,
                         const Scope &scope, SyntaxPool &pool);

/// Each method reports an error by returning null or false.
class Expander {
public:
  Expander(llvm::SourceMgr &sources, mlir::MLIRContext *context,
           Program &program)
      : sources(sources), context(context), program(program),
        pool(program.syntax) {}

  mlir::LogicalResult run(llvm::ArrayRef<llvm::StringRef> primitives,
                          const SchemeOptions &options);

private:
  /// A definition or an expression of a body, which is not expanded yet.
  struct Item {
    const Syntax *form;
    Scope *scope;
    Variable *variable = nullptr;
  };
  using Items = std::vector<Item>;

  std::nullptr_t fail(const Syntax *form, const llvm::Twine &message);
  std::nullptr_t failMalformed(const Syntax *form);
  Node *add(Node node) { return &program.nodes.emplace_back(std::move(node)); }
  Node *addConstant(Val value) {
    return add({.op = Node::Constant, .loc = {}, .constant = value});
  }
  Scope *addScope(Scope *parent, bool isTopLevel = false) {
    return &scopes.emplace_back(Scope{parent, isTopLevel});
  }
  Variable *declare(const Identifier *name, Scope &scope);
  Variable *findVariable(const Syntax *name, Scope &scope);

  const Syntax *expandMacros(const Syntax *form, Scope &scope,
                             llvm::StringRef &special);
  Node *expand(const Syntax *form, Scope &scope);
  Node *expandAll(Node::Op op, const Syntax *form, Forms parts, Scope &scope);
  Node *expandCall(const Syntax *form, Scope &scope);
  Node *expandBody(const Syntax *form, Forms body, Scope &scope);
  Node *expandItems(const Syntax *form, const Items &items, bool isTopLevel);
  bool scan(Forms forms, Scope &scope, Items &items);

  // SpecialForms.cpp
  Node *expandSpecial(llvm::StringRef special, const Syntax *form,
                      Scope &scope);
  Node *expandQuotation(const Syntax *datum);
  Node *expandLambda(const Syntax *form, Scope &scope);
  bool bindParameters(const Syntax *formals, Scope &scope, Lambda &lambda);
  bool scanSpecial(llvm::StringRef special, const Syntax *form, Scope &scope,
                   Items &items);
  bool scanDefinition(const Syntax *form, Scope &scope, Items &items);
  bool defineMacro(const Syntax *form, Forms parts, Scope &scope, Scope &home);
  bool scanFiles(const Syntax *form, Scope &scope, Items &items);
  bool scanLibrary(const Syntax *form, Items &items);
  mlir::FailureOr<llvm::StringMap<Binding>> findImports(const Syntax *set);
  static llvm::ArrayRef<llvm::StringLiteral> getSpecialForms();

  llvm::SourceMgr &sources;
  mlir::MLIRContext *context;
  Program &program;
  SyntaxPool &pool;
  std::deque<Scope> scopes;
  Scope *standard = nullptr;
  llvm::StringMap<llvm::StringMap<Binding>> libraries;
  unsigned depth = 0, fileDepth = 0;
};

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_EXPANDER_H

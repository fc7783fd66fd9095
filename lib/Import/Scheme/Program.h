//===- Program.h - Scheme after macro expansion -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_PROGRAM_H
#define ESPALIER_LIB_IMPORT_SCHEME_PROGRAM_H

#include "Syntax.h"
#include "espalier/Import/Scheme.h"

namespace espalier::scheme {

struct Group;

struct Variable {
  llvm::StringRef name;
  /// The position of a top-level variable among them.
  std::optional<unsigned> global = std::nullopt;
  /// The standard variable that this one stands for until it is defined.
  Variable *shadowed = nullptr;
  bool isUnbound = false;
  bool isAssigned = false;
  /// Whether it is referred to before its definition has run.
  bool isEarly = false;
  /// For a variable that is defined as a procedure.
  const Lambda *lambda = nullptr;

  bool isBoxed() const { return isAssigned || isEarly; }
};

/// A variable, and where the enclosing procedure keeps it.
struct Use {
  Variable *variable;
  unsigned slot = 0;
};

struct Node {
  enum Op : uint8_t {
    Constant,
    /// A list or a vector, by its position among the program's quotations.
    Quotation,
    Read,
    Assign,
    /// Gives a variable of a body its value.
    Define,
    If,
    /// Makes the closures of a group. Gives the one, or defines the variables.
    Close,
    /// Runs its children in order. The variables are those that they define.
    Body,
    /// Binds the variables to all its children but the last, and runs that.
    Let,
    Call
  };
  Op op;
  mlir::LocationAttr loc;
  std::vector<Node *> children = {};
  llvm::SmallVector<Use, 1> uses = {};
  Val constant = nullptr;
  unsigned quotation = 0;
  Group *group = nullptr;
  bool isTail = false;
};

struct Lambda {
  ObjectType type;
  mlir::LocationAttr loc;
  Group *group = nullptr;
  /// The required ones, the optional ones, and perhaps one for the rest.
  llvm::SmallVector<Use> parameters = {};
  unsigned required = 0;
  bool hasRest = false;
  Node *body = nullptr;
  /// The procedure that this one stands in.
  const Lambda *parent = nullptr;
  /// Whether it is part of the prelude.
  bool isStandard() const { return !loc; }

  unsigned frameSize = 0;
  /// The slots that take a field of the closure, or a closure of the group.
  llvm::SmallVector<std::pair<unsigned, unsigned>> fieldSlots = {};
  llvm::SmallVector<std::pair<unsigned, const Lambda *>> siblingSlots = {};
};

/// Procedures that are defined together. Their closures have the same fields,
/// so each can make the others, and recursion needs no cycle of objects.
struct Group {
  llvm::SmallVector<Lambda *, 1> members;
  llvm::SmallVector<Use> captures;
};

struct Program {
  Constants constants;
  SyntaxPool syntax{constants};
  std::deque<Variable> variables;
  std::deque<Node> nodes;
  std::deque<Lambda> lambdas;
  std::deque<Group> groups;
  std::vector<const Syntax *> quotations;
  std::vector<const Variable *> globals;
  /// The prelude's variables.
  llvm::StringMap<Variable *> standard;
  /// The prelude and the program, as one procedure.
  Lambda main{{ObjectType::Closure, "main"}, {}};
};

/// Reads and expands the main file of `sources`. `primitives` become standard
/// variables.
mlir::LogicalResult expandProgram(llvm::SourceMgr &sources,
                                  const SchemeOptions &options,
                                  mlir::MLIRContext *context,
                                  llvm::ArrayRef<llvm::StringRef> primitives,
                                  Program &program);

/// Gives variables their slots and closures their fields, and marks tail calls.
void resolve(Program &program);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_PROGRAM_H

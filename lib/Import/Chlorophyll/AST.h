//===- AST.h - A Chlorophyll program as it is written -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Names are not resolved here: a module is parsed once, and checked once for
// each instance. Text points into the source buffer.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_AST_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_AST_H

#include "Language.h"

#include "mlir/IR/Location.h"

#include <memory>
#include <variant>
#include <vector>

namespace espalier::chlorophyll::ast {

struct Expr;
using ExprPtr = std::unique_ptr<Expr>;

struct Name {
  mlir::Location loc;
  llvm::StringRef text;
};

/// One partition: `3`, `::3`, `name`, `place(x)` or `any`.
struct Place {
  struct Any {};

  mlir::Location loc;
  std::variant<Any, int64_t, llvm::StringRef, ExprPtr> value;
  /// Whether a number is the top level's, also inside a module.
  bool isTopLevel = false;
};

/// `[begin:end]=place`, or only one side of it.
struct Range {
  mlir::Location loc;
  std::optional<std::pair<int64_t, int64_t>> bounds;
  std::optional<Place> place;
};

/// Where one tuple element is: in one place, or spread over `{ranges}`.
struct Layout {
  mlir::Location loc;
  std::optional<Place> whole;
  std::vector<Range> ranges;
  /// The `i` of an operator's `{ranges; i}`.
  ExprPtr selector;
};

/// What follows `@`: one layout, or one for each tuple element. Empty if there
/// is no annotation.
using Placement = std::vector<Layout>;

struct Expr {
  enum class Kind : uint8_t {
    Number,      ///< `value`
    Reference,   ///< `text::element[index]@placement`; all but `text` optional
    Call,        ///< `instance.text(operands)`
    Unary,       ///< `op@placement operand`
    Binary,      ///< `lhs op@placement rhs`
    Conditional, ///< `condition ? lhs : rhs`
    Tuple,       ///< `(operands)`
    List,        ///< `{operands}`
    Element,     ///< `operand::element`
    Send,        ///< `operand!placement`
    Assign,      ///< `lhs = rhs`
    Update,      ///< `lhs op= rhs`, and without `rhs` `++lhs`
    PostUpdate,  ///< `operand++`
  };

  Kind kind;
  mlir::Location loc;
  /// A name, or the spelling of a number or an operator.
  llvm::StringRef text;
  llvm::StringRef instance;
  Operator op = Operator::Add;
  double value = 0;
  /// Whether a number is written with a point or an exponent.
  bool isReal = false;
  std::optional<unsigned> element;
  std::vector<ExprPtr> operands;
  Placement placement;
  /// The length of the longest chain of operands.
  unsigned height = 1;
};

/// Everything in a declaration before the names.
struct PlacedType {
  mlir::Location loc;
  DataType type;
  bool isConst = false;
  /// The `n` of `int[n]`.
  std::optional<int64_t> blockSize;
  Placement placement;
  /// The overlapping ranges of `ghost@{...}`.
  Placement ghost;
  /// Whether it has `cluster`, `ghost` or brackets.
  bool needsArray = false;
  bool isGhost = false;
  /// The block size and the placement as they are written.
  llvm::StringRef placeText;
};

struct Declarator {
  Name name;
  bool isArray = false;
  /// Null if the initialiser gives the length.
  ExprPtr length;
  ExprPtr initialiser;
};

struct Declaration {
  PlacedType type;
  std::vector<Declarator> declarators;
};

struct Stmt;

struct Block {
  std::vector<Stmt> statements;
};

struct If {
  ExprPtr condition;
  Block thenBody, elseBody;
};

struct While {
  ExprPtr condition;
  Block body;
};

struct For {
  Name counter;
  ExprPtr from, to;
  Placement placement;
  Block body;
};

struct Return {
  ExprPtr value;
};

struct Assume {
  ExprPtr condition;
};

struct Stmt {
  mlir::Location loc;
  std::variant<Block, Declaration, ExprPtr, If, While, For, Return, Assume>
      node;
};

struct Parameter {
  PlacedType type;
  /// Its text may be empty in a prototype.
  Name name;
};

struct Function {
  PlacedType result;
  Name name;
  std::vector<Parameter> parameters;
  /// Absent in a prototype and after `extern`.
  std::optional<Block> body;
  /// The file of assembly that `extern` names.
  std::optional<Name> file;

  bool isPrototype() const { return !body && !file; }
};

/// A core, written `row * 100 + column`.
struct Node {
  mlir::Location loc;
  int64_t number;
};

/// `# partition --> node`
struct Pin {
  mlir::Location loc;
  int64_t partition;
  Node node;
};

/// One partition of a `noroute`.
struct NoRoute {
  mlir::Location loc;
  int64_t partition;
};

/// What the top level or a module holds, each kind in the order written.
struct Items {
  std::vector<Declaration> variables;
  std::vector<Function> functions;
  std::vector<Pin> pins;
  /// The functions that actor directives name.
  std::vector<Name> actors;
  std::vector<NoRoute> noRoutes;
};

struct Module {
  Name name;
  std::vector<Name> parameters;
  Items items;
  /// All that follows the name.
  llvm::StringRef text;
};

struct Instance {
  Name name;
  Name module;
  std::vector<ExprPtr> arguments;
  /// The nodes of `@{...}`, or the corners of `@REG(...)`.
  std::vector<Node> region;
  bool isRectangle = false;
};

/// A stretch of the text, perhaps empty, that annotating the source replaces.
struct Slot {
  enum class Kind : uint8_t {
    Fixed,      ///< By `prefix`.
    Operator,   ///< By the place of the operator at `loc`.
    Variable,   ///< By `prefix` and the place of `name`, declared at `loc`.
    File,       ///< By the absolute path.
    Module,     ///< By a copy of module `index` for each instance.
    ModuleName, ///< By the name of the copy for instance `index`.
  };

  Kind kind;
  llvm::StringRef text;
  mlir::Location loc;
  std::string prefix;
  llvm::StringRef name;
  size_t index = 0;
};

struct File {
  mlir::Location loc;
  Items items;
  std::vector<Module> modules;
  std::vector<Instance> instances;
  std::vector<Slot> slots;
  /// Above every partition number written outside the modules.
  int64_t firstFreePartition = 0;
};

} // namespace espalier::chlorophyll::ast

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_AST_H

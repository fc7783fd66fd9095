//===- Program.h - A checked Chlorophyll program ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Names are resolved, modules instantiated, literals scaled, constants folded
// and partitions numbered, so emitting it cannot fail.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H

#include "Language.h"

#include "mlir/IR/Location.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace espalier::chlorophyll {

/// A partition for each element of a tuple.
using Places = llvm::SmallVector<int64_t, 2>;

/// How one tuple element of a variable is spread: the indices below `ends[i]`
/// that no earlier piece holds are in `partitions[i]`.
struct Distribution {
  llvm::SmallVector<int64_t, 1> ends;
  llvm::SmallVector<int64_t, 1> partitions;

  /// The partition that holds `index`, or without one the whole variable.
  int64_t getPartition(std::optional<int64_t> index = std::nullopt) const {
    if (!index)
      return llvm::all_equal(partitions) ? partitions.front() : unplaced;
    size_t piece = llvm::upper_bound(ends, *index) - ends.begin();
    return piece < ends.size() ? partitions[piece] : unplaced;
  }
};

struct Variable {
  enum class Kind : uint8_t {
    Global,
    Local,
    /// A name for a value, without storage, such as a loop's counter.
    Bound,
  };

  Kind kind;
  mlir::Location loc;
  std::string name;
  DataType type;
  /// Absent for a scalar.
  std::optional<int64_t> length;
  /// One for each tuple element.
  llvm::SmallVector<Distribution, 1> distributions;
  /// The words of a constant initialiser, tuple after tuple. The rest are zero.
  std::vector<int64_t> initialWords;
  bool isConst = false;
  bool isAssigned = false;
};

struct Expr;
struct Function;
using ExprPtr = std::unique_ptr<Expr>;

/// Where an operand has one word and the expression more, that word is
/// repeated.
struct Expr {
  enum class Kind : uint8_t {
    Constant, ///< `value`
    Load,     ///< `variable::element[operand]`; `variable` is not optional
    Read,     ///< The next input.
    Write,    ///< Outputs the operand.
    Call,     ///< `callee(operands)`
    Binary,   ///< `lhs op rhs`, computed in `places`; `a * a` has one operand
    Conditional, ///< `condition ? lhs : rhs`
    Tuple,       ///< The words of all operands.
    Element,     ///< `operand::element`
    Send,        ///< The operand, delivered to `places`.
    /// Stores the second operand where the first, a load, reads, and gives it.
    /// The old value is bound to `variable`, if there is one.
    Assign,
    Exchange, ///< Like `Assign`, but gives the old value.
    /// Sets `variable` to the first operand, and then to the second for each
    /// `counter` from 0 to `value`.
    Reduce,
  };

  Kind kind;
  mlir::Location loc;
  DataType type;
  Operator op = Operator::Add;
  int64_t value = 0;
  Variable *variable = nullptr;
  Variable *counter = nullptr;
  std::optional<unsigned> element;
  const Function *callee = nullptr;
  std::vector<ExprPtr> operands;
  /// Empty if there is no annotation.
  Places places;

  std::optional<int64_t> getConstant() const {
    return kind == Kind::Constant ? std::optional(value) : std::nullopt;
  }
  bool isConstantOrTuple() const {
    return kind == Kind::Constant ||
           (kind == Kind::Tuple &&
            llvm::all_of(operands, [](const ExprPtr &element) {
              return element->kind == Kind::Constant;
            }));
  }
};

struct Stmt;

/// How control can leave some statements.
struct Exits {
  bool returns = false;
  bool fallsThrough = true;
};

/// Holds no statement that control cannot reach from the one before.
struct Body {
  std::vector<Stmt> statements;
  Exits exits;
};

struct Stmt {
  enum class Kind : uint8_t {
    Declare,  ///< Sets `variable` to `value`, or else to its initial words.
    Evaluate, ///< Evaluates `value`.
    If,       ///< Runs `body` if `value`, and else `otherwise`.
    While,    ///< Runs `body` while `value`.
    /// Runs `body` for each `variable` from `value`, until `limit` or else
    /// `tripCount` times.
    For,
    Return, ///< Returns `value`, if there is one.
  };

  Kind kind;
  mlir::Location loc;
  Variable *variable = nullptr;
  ExprPtr value, limit;
  int64_t tripCount = 0;
  Body body, otherwise;
  Exits exits;
};

struct Function {
  mlir::Location loc;
  std::string name;
  llvm::SmallVector<Variable *> parameters;
  /// Holds what is to be returned. It has the result's type and places.
  Variable *result = nullptr;
  Body body;
};

struct Pin {
  mlir::Location loc;
  int row, column;
};

struct Program {
  mlir::Location loc;
  // Deques, because expressions point into them.
  std::deque<Variable> variables;
  std::deque<Function> functions;
  const Function *main = nullptr;
  /// By partition.
  std::map<int64_t, Pin> pins;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_PROGRAM_H

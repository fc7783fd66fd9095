//===- NodeAssembler.h - What both forms of assembly text share -*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_NODEASSEMBLER_H
#define ESPALIER_TARGET_GA144_NODEASSEMBLER_H

#include "AssemblyLexer.h"

#include "llvm/ADT/StringMap.h"

#include <map>

namespace espalier::ga144 {

/// The addresses of the labels of all nodes. Code that names a label of another
/// node takes it from the round of assembly before.
using AddressBook = std::map<std::pair<NodeId, std::string>, Word>;

/// Splits `name@NODE` or `NODE.name`.
std::optional<std::pair<NodeId, llvm::StringRef>>
splitForeignName(llvm::StringRef text);

/// Turns the tokens of one node into items. This class knows names and the
/// directives of both forms. After an error it gives no more tokens, so its
/// methods need not check each other's results.
class NodeAssembler {
public:
  NodeAssembler(NodeId id, llvm::ArrayRef<Token> tokens,
                const AddressBook &addresses)
      : tokens(tokens), addresses(addresses) {
    node.id = id;
  }
  virtual ~NodeAssembler() = default;

  llvm::Expected<NodeProgram> assemble();

protected:
  /// Assembles what starts with `token`.
  virtual void assembleStatement(const Token &token) = 0;
  /// Makes the checks that need the whole node.
  virtual void finish() = 0;
  /// Whether the form gives `name` a meaning of its own.
  virtual bool isKeyword(llvm::StringRef name) const { return false; }
  virtual void emit(Item item) { node.items.push_back(item); }

  /// Returns false if `token` is not a directive.
  bool assembleDirective(const Token &token);
  void fail(const Token &token, const llvm::Twine &message);
  /// The next token, or null.
  const Token *peek() const;
  /// Takes the token that must follow `previous`.
  const Token &take(const Token &previous);

  /// A number, or a name that acts as one.
  std::optional<Word> getConstant(const Token &token);
  /// Any number or name.
  Operand getOperand(const Token &token);
  /// The address that a label had in the round before.
  Operand getAddress(const Token &token, NodeId id, llvm::StringRef name);
  /// Makes a label for a control structure.
  LabelId addHiddenLabel(llvm::StringRef kind);
  void defineLabel(LabelId label, const Token &token);

  NodeProgram node;
  /// Whether `+cy` is in force.
  bool extended = false;
  /// Whether this is between `boot` and the first label.
  bool inBootCode = false;

private:
  void declareLabels();
  void assembleOrg(const Token &token);
  void endBootCode();

  llvm::ArrayRef<Token> tokens;
  const AddressBook &addresses;
  llvm::StringMap<LabelId> labels;
  std::optional<Remark> error;
};

/// Assembles the form in which the assembler fills the slots.
llvm::Expected<NodeProgram> assembleAforth(NodeId id,
                                           llvm::ArrayRef<Token> tokens,
                                           const AddressBook &addresses);

/// Assembles the form with one word on a line.
llvm::Expected<NodeProgram> assembleAsm(NodeId id, llvm::ArrayRef<Token> tokens,
                                        const AddressBook &addresses);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_NODEASSEMBLER_H

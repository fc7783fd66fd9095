//===- Arguments.h - The words of the command line ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_ARGUMENTS_H
#define ESPALIER_LIB_DRIVER_ARGUMENTS_H

#include "Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"

namespace espalier::driver {

enum OptionID : uint8_t {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

/// By Command.
inline constexpr llvm::StringLiteral commandNames[] = {
    "run", "compile", "report", "debug", "load", "board"};

/// Gives the values of options, and keeps the first complaint about them.
class Arguments {
public:
  explicit Arguments(llvm::ArrayRef<const char *> words);

  bool has(OptionID id) const { return args.hasArg(id); }
  std::vector<std::string> getAll(OptionID id) const {
    return args.getAllArgValues(id);
  }
  std::string getText(OptionID id, llvm::StringRef fallback = {});
  std::optional<uint64_t> getNumber(OptionID id, uint64_t least = 0,
                                    uint64_t most = UINT64_MAX);
  std::optional<ga144::Ticks> getTime(OptionID id);
  /// Whether the other one of two values is given.
  bool getChoice(OptionID id, llvm::StringRef usual, llvm::StringRef other);
  llvm::SmallVector<llvm::StringRef> getList(OptionID id) const;

  void complain(const llvm::Twine &message);
  /// Complains if the option, or one of the group, is given.
  void refuse(OptionID id, const llvm::Twine &reason);
  llvm::Error getComplaint() const;

protected:
  llvm::opt::InputArgList args;

private:
  std::string complaint;
};

/// Complains of what the command does not take, or lacks.
void checkForCommand(const Options &options, Arguments &args);
/// Complains of what has no meaning for the target, the file or the form.
void checkCombination(const Options &options, Arguments &args);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_ARGUMENTS_H

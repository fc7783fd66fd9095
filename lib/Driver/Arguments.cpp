//===- Arguments.cpp - The words of the command line ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include "target/GA144/Pins.h"

using namespace llvm;
using namespace llvm::opt;
using namespace espalier;
using namespace espalier::driver;

namespace {
#define OPTTABLE_STR_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {
    setDashDashParsing(true);
  }
};
} // namespace

Arguments::Arguments(ArrayRef<const char *> words) {
  // The parsed arguments point into it.
  static const Table table;
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  args = table.ParseArgs(words, missingIndex, missingCount);
  if (missingCount != 0)
    complain(Twine(args.getArgString(missingIndex)) + " needs a value");
  if (const Arg *unknown = args.getLastArg(OPT_UNKNOWN)) {
    std::string given = unknown->getAsString(args);
    std::string nearest;
    bool isNear = table.findNearest(given, nearest) <= 2;
    complain("unknown option '" + given + "'" +
             (isNear ? "; did you mean '" + nearest + "'?" : ""));
  }
}

void Arguments::complain(const Twine &message) {
  if (complaint.empty())
    complaint = message.str();
}

Error Arguments::getComplaint() const {
  return complaint.empty() ? Error::success() : createStringError(complaint);
}

void Arguments::refuse(OptionID id, const Twine &reason) {
  if (const Arg *arg = args.getLastArg(id))
    complain(arg->getSpelling().rtrim('=') + " " + reason);
}

std::string Arguments::getText(OptionID id, StringRef fallback) {
  StringRef text = args.getLastArgValue(id, fallback);
  if (text.empty())
    refuse(id, "needs a value");
  return text.str();
}

std::optional<uint64_t> Arguments::getNumber(OptionID id, uint64_t least,
                                             uint64_t most) {
  if (!args.hasArg(id))
    return std::nullopt;
  StringRef text = args.getLastArgValue(id);
  uint64_t number = 0;
  if (text.getAsInteger(10, number) || number < least || number > most)
    refuse(id, "takes a whole number from " + Twine(least) +
                   (most == UINT64_MAX ? " up" : " to " + utostr(most)) +
                   ", not '" + text + "'");
  return number;
}

std::optional<ga144::Ticks> Arguments::getTime(OptionID id) {
  if (!args.hasArg(id))
    return std::nullopt;
  std::optional<ga144::Ticks> time = ga144::parseTime(getText(id));
  if (!time)
    refuse(id, "takes a time such as 250ns, 2.5ms or 1s, not '" + getText(id) +
                   "'");
  return time;
}

bool Arguments::getChoice(OptionID id, StringRef usual, StringRef other) {
  std::string text = getText(id, usual);
  if (text != usual && text != other)
    refuse(id, "takes " + usual + " or " + other + ", not '" + text + "'");
  return text == other;
}

SmallVector<StringRef> Arguments::getList(OptionID id) const {
  SmallVector<StringRef> words;
  if (args.hasArg(id))
    args.getLastArgValue(id).split(words, ',');
  return words;
}

void driver::printHelp(raw_ostream &os) {
  Table().printHelp(
      os,
      "espalier run     FILE --target=T [options]\n"
      "       espalier compile FILE --target=T -o OUT [options]\n"
      "       espalier report  FILE --target=T -o OUT.html [options]\n"
      "       espalier debug   FILE --target=T [options]\n"
      "       espalier load    FILE --port=DEVICE [options]\n"
      "       espalier board   [options]\n\n"
      "FILE is Scheme (.scm), Chlorophyll (.cll), MLIR of any stage\n(.mlir, "
      ".mlirbc), assembly (.ga, .tk), an image (.json) or a boot\nstream "
      "(.boot, .bin). 'load' runs it on a GA144 board, and 'board'\nemulates "
      "one behind a pseudo-terminal.",
      "Spreads a program over many small cores, and runs it");
}

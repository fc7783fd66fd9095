//===- Debugger.cpp - A command line for stepping an emulator -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Debugger.h"

#include "lib/Support/SourceLines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/LineEditor/LineEditor.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <atomic>

using namespace mlir;
using namespace espalier;
using namespace espalier::debug;
using llvm::createStringError;
using llvm::Error;
using llvm::formatv;

/// Set by Ctrl-C, whose handler can have no other state.
static std::atomic<bool> isInterrupted;

namespace {
/// A reason to stop: a line, an address or some ports.
struct StopPoint {
  std::string description;
  std::optional<SourceLine> line = {};
  std::optional<unsigned> address = {};
  SmallVector<unsigned> ports = {};
};

class Debugger final : Debuggee::Listener {
public:
  Debugger(Debuggee &debuggee, const llvm::SourceMgr &sources);

  Error obey(StringRef line);
  void printPosition();

  bool isOver = false;
  bool hasFailed = false;

private:
  struct Command {
    StringLiteral name, arguments, help;
    Error (Debugger::*run)(StringRef);
  };
  static const Command commands[];

  Error step(StringRef text);
  Error next(StringRef);
  Error resume(StringRef) {
    return runUntil([] { return false; });
  }
  Error addBreakpoint(StringRef text);
  Error addWatch(StringRef text);
  Error remove(StringRef text);
  Error listPoints(StringRef);
  Error focus(StringRef text);
  Error where(StringRef);
  template <Debuggee::View View>
  Error show(StringRef) {
    debuggee.print(View, os);
    return Error::success();
  }
  Error help(StringRef);
  Error quit(StringRef);

  Error addPoint(StopPoint point);
  llvm::Expected<SourceLine> findLineWithCode(StringRef text) const;
  std::string describe(SourceLine line) const;
  Error runUntil(function_ref<bool()> isFarEnough);
  void arrive(const Debuggee::Arrival &arrival) override;
  void transfer(unsigned unit, unsigned port,
                function_ref<std::string()> describe) override;

  Debuggee &debuggee;
  raw_ostream &os = llvm::outs();
  SourceLines sources;
  /// By Origin.
  std::vector<SmallVector<SourceLine, 1>> linesOf;
  /// By unit: those of the last code that had any.
  DenseMap<unsigned, SmallVector<SourceLine, 1>> currentLines;
  std::map<unsigned, StopPoint> points;
  unsigned numPointsMade = 0;
  /// By the unit in focus.
  uint64_t numArrivals = 0;
  /// The unit to look at, once a point has been hit.
  std::optional<unsigned> stoppedUnit;
  bool hasEnded = false;
};
} // namespace

// A command may be cut short; the first that matches is meant.
const Debugger::Command Debugger::commands[] = {
    {"step", "[N]", "Run N opcodes of the node in focus, or N cycles",
     &Debugger::step},
    {"next", "", "Run to another source line", &Debugger::next},
    {"continue", "", "Run to a breakpoint, a watched port or the end",
     &Debugger::resume},
    {"break", "PLACE", "Stop at LINE, FILE:LINE, *ADDRESS or *NODE:ADDRESS",
     &Debugger::addBreakpoint},
    {"watch", "PORT",
     "Stop after a word on input, output, NODE [PORT], bus [N]",
     &Debugger::addWatch},
    {"delete", "[N]", "Remove breakpoint or watch N, or all",
     &Debugger::remove},
    {"info", "", "List breakpoints and watches", &Debugger::listPoints},
    {"focus", "N", "Look at this node or processor", &Debugger::focus},
    {"where", "", "Show the place in the code and the source",
     &Debugger::where},
    {"registers", "", "Show the registers",
     &Debugger::show<Debuggee::View::Registers>},
    {"stacks", "", "Show the stacks", &Debugger::show<Debuggee::View::Stacks>},
    {"memory", "", "Show the memory", &Debugger::show<Debuggee::View::Memory>},
    {"list", "", "Show the code", &Debugger::show<Debuggee::View::Code>},
    {"overview", "", "Show what each node or processor does",
     &Debugger::show<Debuggee::View::Overview>},
    {"help", "", "List the commands", &Debugger::help},
    {"quit", "", "Leave", &Debugger::quit}};

Debugger::Debugger(Debuggee &debuggee, const llvm::SourceMgr &files)
    : debuggee(debuggee), sources(files, debuggee.getOrigins()) {
  linesOf.reserve(debuggee.getOrigins().size());
  for (Location loc : debuggee.getOrigins())
    linesOf.push_back(sources.find(loc));
  for (const Debuggee::Arrival &arrival : debuggee.getArrivals())
    arrive(arrival);
}

Error Debugger::obey(StringRef line) {
  auto [name, rest] = llvm::getToken(line.split('#').first);
  if (name.empty())
    return Error::success();
  const Command *command = llvm::find_if(commands, [&](const Command &each) {
    return each.name.starts_with_insensitive(name);
  });
  if (command == std::end(commands))
    return createStringError("unknown command '" + name + "'; try 'help'");
  rest = rest.trim();
  if (rest.empty() == command->arguments.empty() ||
      command->arguments.starts_with("["))
    return (this->*command->run)(rest);
  return createStringError(
      "'" + command->name + "' takes " +
      (rest.empty() ? command->arguments : StringLiteral("nothing")));
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

void Debugger::arrive(const Debuggee::Arrival &arrival) {
  numArrivals += arrival.unit == debuggee.focusedUnit;
  SmallVector<SourceLine, 1> lines;
  for (Origin origin : arrival.origins)
    if (origin < linesOf.size())
      llvm::append_range(lines, linesOf[origin]);
  SmallVector<SourceLine, 1> &before = currentLines[arrival.unit];
  if (arrival.isNewPass)
    before.clear();
  for (const auto &[number, point] : points) {
    bool entersLine = point.line && llvm::is_contained(lines, *point.line) &&
                      !llvm::is_contained(before, *point.line);
    if (entersLine || (point.address && point.address == arrival.address)) {
      os << "Breakpoint " << number << ", " << point.description << '\n';
      stoppedUnit = arrival.unit;
    }
  }
  if (!lines.empty())
    before = std::move(lines);
}

void Debugger::transfer(unsigned unit, unsigned port,
                        function_ref<std::string()> describe) {
  for (const auto &[number, point] : points) {
    if (llvm::is_contained(point.ports, port)) {
      os << "Watch " << number << ": " << describe() << '\n';
      stoppedUnit = unit;
    }
  }
}

Error Debugger::runUntil(function_ref<bool()> isFarEnough) {
  if (hasEnded)
    return createStringError("the run has ended");
  isInterrupted = false;
  llvm::sys::SetInterruptFunction([] { isInterrupted = true; });
  stoppedUnit.reset();
  while (!hasEnded && !stoppedUnit && !isInterrupted && !isFarEnough()) {
    FailureOr<bool> goesOn = debuggee.step(*this);
    hasFailed |= failed(goesOn);
    hasEnded = failed(goesOn) || !*goesOn;
  }
  llvm::sys::SetInterruptFunction(nullptr);
  debuggee.focusedUnit = stoppedUnit.value_or(debuggee.focusedUnit);
  if (hasEnded)
    os << "The run has ended.\n";
  else
    printPosition();
  return Error::success();
}

Error Debugger::step(StringRef text) {
  uint64_t count = 1;
  if (!text.empty() && (text.getAsInteger(10, count) || count == 0))
    return createStringError("'step' takes a count from 1 up, not '" + text +
                             "'");
  numArrivals = 0;
  return runUntil([&] { return numArrivals >= count; });
}

Error Debugger::next(StringRef) {
  if (sources.getFiles().empty())
    return createStringError("the program has no source lines; use 'step'");
  SmallVector<SourceLine, 1> from = currentLines[debuggee.focusedUnit];
  return runUntil([&] {
    ArrayRef<SourceLine> lines = currentLines[debuggee.focusedUnit];
    return !lines.empty() && (from.empty() || lines.front() != from.front());
  });
}

//===----------------------------------------------------------------------===//
// Breakpoints and watches
//===----------------------------------------------------------------------===//

std::string Debugger::describe(SourceLine line) const {
  return formatv("{0}:{1}",
                 llvm::sys::path::filename(sources.getFiles()[line.file].name),
                 line.line);
}

/// Code may have been folded away or moved, so the next line with any is taken.
llvm::Expected<SourceLine> Debugger::findLineWithCode(StringRef text) const {
  ArrayRef<SourceLines::File> files = sources.getFiles();
  if (files.empty())
    return createStringError(
        "the program has no source lines; use 'break *ADDRESS'");
  auto [name, number] =
      text.contains(':') ? text.rsplit(':') : std::pair(StringRef(), text);
  const auto *file = llvm::find_if(files, [&](const SourceLines::File &each) {
    return name.empty() || each.name == name ||
           llvm::sys::path::filename(each.name) == name;
  });
  if (file == files.end())
    return createStringError("no code comes from a file '" + name + "'");
  SourceLine wanted = {unsigned(file - files.begin())};
  if (number.getAsInteger(10, wanted.line))
    return createStringError("expected LINE, FILE:LINE or *ADDRESS, not '" +
                             text + "'");
  std::optional<SourceLine> best;
  for (Origin origin : debuggee.getOriginsOfCode())
    if (origin < linesOf.size())
      for (SourceLine line : linesOf[origin])
        if (line.file == wanted.file && line >= wanted)
          best = std::min(line, best.value_or(line));
  if (!best)
    return createStringError("no code comes from " + describe(wanted) +
                             " or a later line");
  if (*best != wanted)
    os << "Line " << wanted.line << " has no code of its own.\n";
  return *best;
}

Error Debugger::addPoint(StopPoint point) {
  os << (point.ports.empty() ? "Breakpoint " : "Watch ") << ++numPointsMade
     << (point.ports.empty() ? " at " : " on ") << point.description << '\n';
  points.emplace(numPointsMade, std::move(point));
  return Error::success();
}

Error Debugger::addBreakpoint(StringRef text) {
  StopPoint point = {text.str()};
  if (Error error =
          text.consume_front("*")
              ? debuggee.parseAddress(text.trim()).moveInto(point.address)
              : findLineWithCode(text).moveInto(point.line))
    return error;
  if (point.line)
    point.description = describe(*point.line);
  return addPoint(std::move(point));
}

Error Debugger::addWatch(StringRef text) {
  StopPoint point = {text.str()};
  if (Error error = debuggee.parsePorts(text.lower()).moveInto(point.ports))
    return error;
  return addPoint(std::move(point));
}

Error Debugger::remove(StringRef text) {
  unsigned number = 0;
  if (text.empty())
    points.clear();
  else if (text.getAsInteger(10, number) || !points.erase(number))
    return createStringError("there is no breakpoint or watch '" + text + "'");
  return Error::success();
}

Error Debugger::listPoints(StringRef) {
  for (const auto &[number, point] : points)
    os << formatv("{0,3}  {1} {2}\n", number,
                  point.ports.empty() ? "break" : "watch", point.description);
  if (points.empty())
    os << "No breakpoints or watches.\n";
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Looking
//===----------------------------------------------------------------------===//

void Debugger::printPosition() {
  debuggee.printPosition(os);
  ArrayRef<SourceLine> lines = currentLines[debuggee.focusedUnit];
  if (!lines.empty())
    os << "  " << describe(lines.front()) << ": "
       << sources.getText(lines.front()).trim() << '\n';
}

Error Debugger::where(StringRef) {
  printPosition();
  return Error::success();
}

Error Debugger::focus(StringRef text) {
  if (Error error = debuggee.setFocus(text))
    return error;
  return where({});
}

Error Debugger::help(StringRef) {
  for (const Command &command : commands)
    os << formatv("  {0,-13} {1}\n",
                  (command.name + " " + command.arguments).str(), command.help);
  return Error::success();
}

Error Debugger::quit(StringRef) {
  isOver = true;
  return Error::success();
}

LogicalResult debug::runDebugger(Debuggee &debuggee,
                                 const llvm::SourceMgr &sources) {
  Debugger debugger(debuggee, sources);
  debugger.printPosition();
  if (llvm::sys::Process::StandardInIsUserInput()) {
    llvm::LineEditor editor("espalier");
    for (std::optional<std::string> line; !debugger.isOver;) {
      llvm::outs().flush();
      line = editor.readLine();
      if (Error error = debugger.obey(line.value_or("quit")))
        llvm::WithColor::error() << toString(std::move(error)) << '\n';
    }
    return failure(debugger.hasFailed);
  }
  host::InputStream script = host::InputStream::fromStandardInput();
  while (!debugger.isOver) {
    llvm::outs().flush();
    std::optional<host::InputLine> line = script.takeLine();
    if (!line && !script.getFailure())
      break;
    if (Error error =
            line ? debugger.obey(line->text) : script.getFailure()->toError()) {
      llvm::WithColor::error(
          llvm::errs(), formatv("<stdin>:{0}", script.getLineNumber()).str())
          << toString(std::move(error)) << '\n';
      return failure();
    }
  }
  return failure(debugger.hasFailed);
}

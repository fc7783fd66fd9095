//===- Annotate.cpp - The source with its inferred places -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The text is edited, not printed afresh, so it keeps its comments and layout,
// and all that decides what it computes.
//
//===----------------------------------------------------------------------===//

#include "espalier/Import/Chlorophyll.h"

#include "Checker.h"
#include "Parser.h"
#include "Whereabouts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using llvm::formatv;

namespace espalier::chlorophyll {

namespace {
class Annotator {
public:
  Annotator(const ast::File &file, const Program &program,
            spatial::NetworkOp network, raw_ostream &os);

  void print(StringRef text);

private:
  using Cores = Whereabouts::Cores;

  std::string formatPlace(const Cores &cores, const Twine &subject);
  std::string formatArray(const Variable &array, unsigned element);
  std::string formatPlacement(ArrayRef<std::string> layouts);
  std::string fill(const ast::Slot &slot);
  std::string getModuleName(const ast::Instance &user) const;
  void printEdited(StringRef text);
  void printModule(const ast::Module &module);

  const ast::File &file;
  Whereabouts whereabouts;
  raw_ostream &os;
  /// By qualified name and declaration.
  DenseMap<std::pair<StringRef, Attribute>, const Variable *> variables;
  /// The partitions that the text names.
  Cores named;
  /// The instance whose copy of a module is being printed.
  StringRef instance;
  /// What the present placement cannot say.
  SmallVector<std::string> remarks;
};
} // namespace

Annotator::Annotator(const ast::File &file, const Program &program,
                     spatial::NetworkOp network, raw_ostream &os)
    : file(file), whereabouts(program, network), os(os) {
  for (const Variable &variable : program.variables)
    variables[{variable.name, variable.loc}] = &variable;
}

/// Gives nothing unless there is exactly one core.
std::string Annotator::formatPlace(const Cores &cores, const Twine &subject) {
  named.insert(cores.begin(), cores.end());
  if (cores.size() == 1)
    return formatv("{0}{1}", instance.empty() ? "" : "::", *cores.begin());
  if (!cores.empty())
    remarks.push_back(formatv("{0}in {1}", subject,
                              llvm::make_range(cores.begin(), cores.end())));
  return "";
}

std::string Annotator::formatArray(const Variable &array, unsigned element) {
  ArrayRef<Whereabouts::Storage> parts =
      whereabouts.findStorage(array, element);
  const Distribution &declared = array.distributions[element];
  std::set<int64_t> ends = {*array.length};
  if (!declared.selector)
    ends.insert(declared.ends.begin(), declared.ends.end());
  if (!whereabouts.isReduced(array))
    for (const Whereabouts::Storage &part : parts)
      for (int64_t end : {part.elements.begin, part.elements.end})
        if (end > 0 && end < *array.length)
          ends.insert(end);

  SmallVector<std::string> ranges;
  int64_t begin = 0;
  for (int64_t end : ends) {
    std::string range = formatv("[{0}:{1}]", begin, end);
    Cores cores;
    bool hasBank = false;
    for (auto [elements, core, bank] : parts) {
      if (elements.end <= begin || elements.begin >= end)
        continue;
      hasBank |= bank.has_value();
      if (bank)
        remarks.push_back(
            formatv("{0} in the memory of node {1}", range, bank->str()));
      else
        cores.insert(core);
    }
    std::string place = formatPlace(cores, range + " ");
    if (hasBank && !place.empty())
      remarks.push_back(range + " in " + std::exchange(place, ""));
    if (ends.size() == 1)
      return place;
    ranges.push_back(place.empty() ? range
                                   : llvm::join_items("=", range, place));
    begin = end;
  }
  return "{" + llvm::join(ranges, ", ") + "}";
}

std::string Annotator::formatPlacement(ArrayRef<std::string> layouts) {
  auto orAny = [](StringRef layout) { return layout.empty() ? "any" : layout; };
  std::string text;
  if (!llvm::all_equal(layouts))
    text = "@(" + llvm::join(llvm::map_range(layouts, orAny), ", ") + ")";
  else if (!remarks.empty() || (!layouts.empty() && !layouts.front().empty()))
    text = "@" + orAny(layouts.front()).str();
  if (!remarks.empty())
    text += " /* " + llvm::join(std::exchange(remarks, {}), "; ") + " */";
  return text;
}

std::string Annotator::fill(const ast::Slot &slot) {
  SmallVector<std::string> layouts;
  auto getSubject = [](unsigned element, size_t width) {
    return width > 1 ? formatv("::{0} ", element).str() : "";
  };
  if (slot.kind == ast::Slot::Kind::Operator) {
    SmallVector<Cores, 1> words = whereabouts.findOperator(instance, slot.loc);
    for (auto [element, cores] : llvm::enumerate(words))
      layouts.push_back(formatPlace(cores, getSubject(element, words.size())));
  } else if (slot.kind == ast::Slot::Kind::File) {
    // The annotated source may be saved in another folder.
    SmallString<128> path;
    bool isFound = !llvm::sys::fs::real_path(
        getPathBeside(slot.loc, slot.text.trim('"')), path);
    return isFound ? formatv("\"{0}\"", path).str() : slot.text.str();
  } else if (const Variable *variable =
                 variables.lookup({qualify(instance, slot.name), slot.loc})) {
    for (unsigned element : llvm::seq(variable->type.width))
      layouts.push_back(
          variable->length
              ? formatArray(*variable, element)
              : formatPlace(whereabouts.findScalar(*variable, element),
                            getSubject(element, variable->type.width)));
  }
  std::string placement = formatPlacement(layouts);
  bool touchesNext = !llvm::isSpace(*slot.text.end()) &&
                     slot.kind != ast::Slot::Kind::Fixed &&
                     (!placement.empty() || !slot.text.empty());
  return slot.prefix + placement + (touchesNext ? " " : "");
}

/// Instances differ in their places, so each has its own copy of its module.
std::string Annotator::getModuleName(const ast::Instance &user) const {
  // A joint that is in no module's name keeps the new names apart.
  std::string joint = "_";
  auto hasJoint = [&](const ast::Module &module) {
    return module.name.text.contains(joint);
  };
  while (llvm::any_of(file.modules, hasJoint))
    joint += "_";
  return (user.module.text + joint + user.name.text).str();
}

void Annotator::printEdited(StringRef text) {
  const char *done = text.begin();
  auto replace = [&](StringRef old, StringRef replacement) {
    os << StringRef(done, old.begin() - done) << replacement;
    done = old.end();
  };
  for (const ast::Slot &slot : file.slots) {
    // One slot may lie within another.
    if (slot.text.begin() < done || slot.text.end() > text.end())
      continue;
    if (slot.kind == ast::Slot::Kind::Module) {
      replace(slot.text, "");
      printModule(file.modules[slot.index]);
    } else {
      replace(slot.text, slot.kind == ast::Slot::Kind::ModuleName
                             ? getModuleName(file.instances[slot.index])
                             : fill(slot));
    }
  }
  replace(text.take_back(0), "");
}

void Annotator::printModule(const ast::Module &module) {
  llvm::ListSeparator separator("\n\n");
  for (const ast::Instance &user : file.instances) {
    if (user.module.text != module.name.text)
      continue;
    instance = user.name.text;
    os << separator << "module " << getModuleName(user);
    printEdited(module.text);
  }
  instance = {};
}

void Annotator::print(StringRef text) {
  printEdited(text.rtrim());
  os << "\n\n";
  for (unsigned partition : named)
    os << "# " << partition << " --> " << whereabouts.cores[partition].str()
       << '\n';
}

} // namespace espalier::chlorophyll

void espalier::annotateChlorophyll(llvm::SourceMgr &sources, ModuleOp compiled,
                                   raw_ostream &os) {
  using namespace chlorophyll;
  // The import has reported the warnings, and has shown that there is no error.
  ScopedDiagnosticHandler silence(compiled.getContext(), [](Diagnostic &) {});
  const llvm::MemoryBuffer &source =
      *sources.getMemoryBuffer(sources.getMainFileID());
  ImportLimits none = {.nesting = UINT16_MAX, .staticBytes = INT64_MAX};
  ast::File file =
      *Parser(*tokenize(source, compiled.getContext()), none.nesting)
           .parseFile();
  Program program = *Checker(file, none).check();
  llvm::stable_sort(file.slots, [](const ast::Slot &lhs, const ast::Slot &rhs) {
    return lhs.text.begin() < rhs.text.begin();
  });
  Annotator(file, program, *compiled.getOps<spatial::NetworkOp>().begin(), os)
      .print(source.getBuffer());
}

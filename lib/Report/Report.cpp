//===- Report.cpp - What the compiler did, as one page --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::report;
namespace json = llvm::json;

static void keepNetwork(ModuleOp module, Snapshots &snapshots) {
  for (auto network : module.getOps<spatial::NetworkOp>()) {
    bool isPlaced =
        llvm::any_of(network.getOps<spatial::CoreOp>(),
                     [](auto core) { return core.getCoord().has_value(); });
    (isPlaced ? snapshots.cores : snapshots.processes) = module.clone();
  }
}

namespace {
struct Recorder final : PassInstrumentation {
  Recorder(ModuleOp module, Snapshots &snapshots)
      : module(module), snapshots(snapshots) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (op == module && pass->getArgument() == "espalier-superoptimize")
      snapshots.unoptimized = module.clone();
  }
  void runAfterPass(Pass *, Operation *op) override {
    if (op == module)
      keepNetwork(module, snapshots);
  }

  ModuleOp module;
  Snapshots &snapshots;
};
} // namespace

void Snapshots::record(PassManager &pm, ModuleOp module) {
  module.walk([&](Operation *op) { locations.push_back(op->getLoc()); });
  keepNetwork(module, *this);
  pm.addInstrumentation(std::make_unique<Recorder>(module, *this));
}

Report::Report(StringRef file, StringRef target, const llvm::SourceMgr &files,
               const Snapshots &snapshots)
    : snapshots(snapshots), sources(files, snapshots.locations) {
  json::Array texts;
  for (const SourceLines::File &each : sources.getFiles())
    texts.push_back(json::Object{
        {"name", toUTF8(llvm::sys::path::filename(each.name))},
        {"lines", json::Array(llvm::map_range(each.lines, toUTF8))}});
  data = json::Object{{"file", toUTF8(llvm::sys::path::filename(file))},
                      {"target", target},
                      {"sources", std::move(texts)}};
}

json::Array Report::describeLines(ArrayRef<Location> places) const {
  SmallVector<SourceLine> lines;
  for (Location loc : places)
    for (SourceLine line : sources.find(loc))
      if (!llvm::is_contained(lines, line))
        lines.push_back(line);
  json::Array pairs;
  for (SourceLine line : lines)
    pairs.push_back(json::Array{line.file, line.line});
  return pairs;
}

void Report::addSummary(json::Object figures, std::optional<StringRef> output) {
  constexpr size_t mostBytes = 1 << 14;
  data["figures"] = std::move(figures);
  if (output)
    data["output"] = toUTF8(output->take_front(mostBytes)) +
                     (output->size() > mostBytes ? "…" : "");
}

void Report::print(raw_ostream &os) const {
  constexpr const char *page =
#include "Embedded/ReportPage.inc"
      ;
  constexpr const char *style =
#include "Embedded/ReportStyle.inc"
      ;
  constexpr const char *scripts =
#include "Embedded/ReportScripts.inc"
      ;
  std::string text = llvm::formatv("{0}", json::Value(json::Object(data)));
  os << page << "<style>\n"
     << style << "</style>\n"
     << R"(<script type="application/json" id="data">)";
  // Only in a string of JSON can there be a `<`, which might end the element.
  llvm::interleave(llvm::split(text, '<'), os, "\\u003c");
  os << "</script>\n<script>\n" << scripts << "</script>\n</body>\n</html>\n";
}

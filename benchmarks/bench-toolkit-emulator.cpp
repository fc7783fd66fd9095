//===- bench-toolkit-emulator.cpp - Its speed -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Prints cycles per second of processor time for loops on eight processors.
// The baseline is the same emulator when it traces.
//
//===----------------------------------------------------------------------===//

#include "target/Toolkit/Assembly.h"
#include "target/Toolkit/Emulator.h"

#include "llvm/Support/FormatVariadic.h"

#include <ctime>

using namespace espalier;
using namespace espalier::toolkit;
using llvm::cantFail;
using llvm::formatv;

/// An endless loop in which every processor issues `fields` in every cycle. In
/// them, `{0}` is an operation that varies.
static Image makeLoop(const char *fields) {
  constexpr unsigned length = 200;
  const char *const operations[] = {"fadd", "fmul", "fsub", "fmul", "fadd"};
  Machine machine;
  std::string text, start;
  for (unsigned p = 0; p < machine.processors; ++p) {
    text += formatv(".data p{0}.l = 1.5\n", p);
    start += formatv("{0}p{1}: load.l r0, 0 | set.l a0, 0", p ? " | " : "", p);
  }
  text += start + "\nnop\nloop: ";
  for (unsigned cycle = 0; cycle < length; ++cycle) {
    for (unsigned p = 0; p < machine.processors; ++p)
      text += formatv("{0}p{1}: ", p ? " | " : "", p).str() +
              formatv(fields, operations[cycle * (p + 1) % 5]).str();
    text += cycle + 1 + delaySlots == length ? " | jump loop\n" : "\n";
  }
  std::vector<TextPosition> positions;
  return cantFail(link(cantFail(assemble(text, "loop", machine, positions))));
}

/// Millions of cycles per second.
static double measure(const Image &image, const RunOptions &options) {
  host::InputStream input;
  host::OutputStream output(llvm::nulls());
  std::clock_t start = std::clock();
  std::string end =
      toString(emulate(image, input, output, options).takeError());
  double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  if (!llvm::StringRef(end).contains("limit on steps"))
    llvm::reportFatalInternalError(end.c_str());
  return double(options.maxCycles) / seconds / 1e6;
}

int main() {
  llvm::outs() << formatv("{0,-34} {1,8} {2,8}\n", "million cycles/s", "plain",
                          "traced");
  for (auto [name, fields] :
       {std::pair("arithmetic", "{0} r1, r0, r0"),
        std::pair("arithmetic and a load", "{0} r1, r0, r0 | load.l r2, 0"),
        std::pair("all five fields",
                  "{0} r1, r0, r0 | load.l r2, a0 | store.r r0, 0 | add.l a1, "
                  "a0, 1 | set.r a0, 1")}) {
    Image image = makeLoop(fields);
    llvm::outs() << formatv("{0,-34} {1,8:F1} {2,8:F3}\n", name,
                            measure(image, {10'000'000}),
                            measure(image, {10'000, &llvm::nulls()}));
  }
}

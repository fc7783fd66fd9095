//===- Batch.h - An instance of a program for each line of input ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_BATCH_H
#define ESPALIER_TARGET_HOST_BATCH_H

#include "Program.h"

namespace espalier::host {

/// What some lines have come to.
struct BatchResult {
  /// A line for each instance before the first that has failed.
  std::string output;
  std::vector<Message> fault;
};

using RunLines = llvm::function_ref<BatchResult(llvm::ArrayRef<InputLine>)>;

/// Gives all lines of the input to `run`, some thousands at a time.
Outcome runBatch(InputStream &input, OutputStream &output, RunLines run);

/// Runs compiled code in this process.
BatchResult runLines(const Program &program, const RunSettings &settings,
                     llvm::ArrayRef<InputLine> lines);

/// Makes one line of what an instance has printed.
std::string joinOutput(llvm::StringRef printed);

/// The note that ties a fault to its instance.
Message describeInstance(const InputLine &line);

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_BATCH_H

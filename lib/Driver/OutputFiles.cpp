//===- OutputFiles.cpp - Files that appear whole or not at all ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "Options.h"
#include "llvm/ADT/SmallString.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;
namespace fs = llvm::sys::fs;

static Error flush(raw_fd_ostream &os) {
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return errorCodeToError(code);
}

static Error writeInPlace(StringRef path,
                          function_ref<void(raw_ostream &)> write) {
  std::error_code code;
  raw_fd_ostream os(path, code);
  if (code)
    return errorCodeToError(code);
  write(os);
  return flush(os);
}

OutputFiles::~OutputFiles() {
  for (Pending &entry : pending)
    consumeError(entry.file.discard());
}

void OutputFiles::report(StringRef path, Error error) {
  if (error)
    status = reportError("cannot write '" + path +
                         "': " + toString(std::move(error)));
}

void OutputFiles::add(StringRef path, function_ref<void(raw_ostream &)> write,
                      bool isExecutable) {
  if (path.empty() || failed(status))
    return;
  if (path == "-")
    return write(outs());
  // Renaming would replace a device or a symbolic link, not write to it.
  if (fs::exists(path) && !fs::is_regular_file(path))
    return report(path, writeInPlace(path, write));
  SmallString<128> target;
  if (fs::real_path(path, target))
    target = path;

  Expected<fs::TempFile> file = fs::TempFile::create(
      target + ".%%%%%%.tmp",
      isExecutable ? fs::all_all : fs::all_read | fs::all_write);
  if (!file)
    return report(path, file.takeError());
  raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  write(os);
  report(path, flush(os));
  pending.push_back({std::move(*file), std::string(target)});
}

LogicalResult OutputFiles::keep() {
  if (succeeded(status))
    status = flushStandardOutput();
  for (; !pending.empty() && succeeded(status); pending.pop_back())
    report(pending.back().path, pending.back().file.keep(pending.back().path));
  return status;
}

LogicalResult driver::flushStandardOutput() {
  if (Error error = flush(outs()))
    return reportError("cannot write to standard output: " +
                       toString(std::move(error)));
  return success();
}

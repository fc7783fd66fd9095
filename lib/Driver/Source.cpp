//===- Source.cpp - Reads the files of a command --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Source.h"

#include "Target.h"
#include "espalier/Import/Chlorophyll.h"
#include "espalier/Import/GA144.h"
#include "espalier/Import/Toolkit.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

/// MLIR parses, verifies and prints by recursion, with no limit of its own.
static constexpr unsigned maxNesting = 1000;

FailureOr<StringRef> driver::addFile(StringRef path, llvm::SourceMgr &sources) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return reportError("cannot read '" + path +
                       "': " + buffer.getError().message());
  StringRef text = (*buffer)->getBuffer();
  sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
  return text;
}

/// Returns the bracket of MLIR `text` that is nested too deeply, if any.
static const char *findDeepNesting(StringRef text) {
  unsigned depth = 0;
  for (; !text.empty(); text = text.substr(1)) {
    if (text.starts_with("//")) {
      text = text.substr(text.find_first_of("\r\n"));
    } else if (text.consume_front("\"")) {
      while (!text.empty() && !text.starts_with('"'))
        text = text.substr(text.starts_with('\\') ? 2 : 1);
    } else if (text.starts_with("->") || text.starts_with("<=") ||
               text.starts_with(">=")) {
      text = text.drop_front();
    } else if (StringRef("([{<").contains(text.front())) {
      if (++depth > maxNesting)
        return text.data();
    } else if (StringRef(")]}>").contains(text.front()) && depth > 0) {
      --depth;
    }
  }
  return nullptr;
}

static OwningOpRef<ModuleOp> importMLIR(llvm::SourceMgr &sources,
                                        MLIRContext &context) {
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  StringRef text = file.getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    emitError(FileLineColLoc::get(&context, file.getBufferIdentifier(), 1, 1),
              "the file is UTF-16; save it as UTF-8");
    return nullptr;
  }
  if (const char *bracket =
          isBytecode(file) ? nullptr : findDeepNesting(text)) {
    auto [line, column] =
        sources.getLineAndColumn(SMLoc::getFromPointer(bracket));
    emitError(
        FileLineColLoc::get(&context, file.getBufferIdentifier(), line, column))
        << "brackets are nested more than " << maxNesting << " deep";
    return nullptr;
  }
  text.consume_front("\xEF\xBB\xBF");
  return parseSourceString<ModuleOp>(text, &context,
                                     file.getBufferIdentifier());
}

OwningOpRef<ModuleOp> driver::importSource(const Options &options,
                                           llvm::SourceMgr &sources,
                                           MLIRContext &context) {
  FileKind kind = options.kind;
  if (kind == FileKind::Scheme) {
    SchemeOptions scheme = options.target->scheme;
    scheme.heapWords = int64_t(options.heapWords.value_or(scheme.heapWords));
    scheme.remarks = options.remarks;
    scheme.function = options.function;
    scheme.arguments = options.arguments;
    return importScheme(sources, &context, scheme);
  }
  if (kind == FileKind::ToolkitAssembly)
    return importToolkitAssembly(
        *sources.getMemoryBuffer(sources.getMainFileID()), options.machine,
        &context);
  if (kind == FileKind::Chlorophyll)
    return importChlorophyll(sources, &context);
  if (kind == FileKind::Assembly)
    return importAssembly(sources, &context);
  return importMLIR(sources, context);
}

//===- Source.cpp - Reads the files of a command --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Source.h"

#include "Target.h"
#include "espalier/Import/Chlorophyll.h"
#include "lib/Import/GA144.h"
#include "lib/Import/Toolkit.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "target/Host/Files.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

FailureOr<StringRef> driver::addFile(StringRef path, llvm::SourceMgr &sources,
                                     uint64_t mostBytes, StringRef option) {
  auto buffer = host::readFile(path, mostBytes, option);
  if (!buffer)
    return reportError(toString(buffer.takeError()));
  StringRef text = (*buffer)->getBuffer();
  sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
  return text;
}

/// Returns the bracket of MLIR `text` that is nested too deeply, if any. MLIR
/// parses, verifies and prints by recursion, with no limit of its own.
static const char *findDeepNesting(StringRef text, unsigned maxNesting) {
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
                                        MLIRContext &context,
                                        unsigned maxNesting) {
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  StringRef text = file.getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    emitError(FileLineColLoc::get(&context, file.getBufferIdentifier(), 1, 1),
              "the file is UTF-16; save it as UTF-8");
    return nullptr;
  }
  if (const char *bracket =
          isBytecode(file) ? nullptr : findDeepNesting(text, maxNesting)) {
    auto [line, column] =
        sources.getLineAndColumn(SMLoc::getFromPointer(bracket));
    emitError(
        FileLineColLoc::get(&context, file.getBufferIdentifier(), line, column))
        << "brackets are nested more than " << maxNesting
        << " deep; --max-nesting raises the limit";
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
    scheme.limits = options.importLimits;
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
    return importChlorophyll(sources, &context, options.importLimits);
  if (kind == FileKind::Assembly)
    return importAssembly(sources, &context);
  return importMLIR(sources, context, options.importLimits.nesting);
}

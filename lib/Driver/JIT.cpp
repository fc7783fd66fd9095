//===- JIT.cpp - Loads native code into this process ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "JIT.h"

#include "Toolchain.h"
#include "espalier/Passes/Native/Passes.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

#include <gnu/lib-names.h>

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

mlir::FailureOr<CFunctions>
driver::findCFunctions(mlir::ModuleOp module, ArrayRef<std::string> libraries) {
  std::vector<std::string> paths;
  for (StringRef library : libraries) {
    // The loader would search its own folders for a bare name.
    SmallString<128> path = library;
    (void)sys::fs::make_absolute(path);
    paths.emplace_back(path);
  }
  // Not the whole process: an executable would have no LLVM to call.
  paths.emplace_back(LIBM_SO);
  std::vector<sys::DynamicLibrary> loaded;
  for (const std::string &path : paths) {
    std::string why;
    loaded.push_back(sys::DynamicLibrary::getLibrary(path.c_str(), &why));
    if (!loaded.back().isValid())
      return mlir::emitError(module.getLoc())
             << "cannot load a library of --link: " << why;
  }

  CFunctions functions;
  for (auto symbol : module.getOps<mlir::SymbolOpInterface>()) {
    StringRef name = symbol.getName();
    if (!name.consume_front(cSymbolPrefix))
      continue;
    void *&address = functions[name];
    for (sys::DynamicLibrary library : loaded)
      address =
          address ? address : library.getAddressOfSymbol(name.str().c_str());
    if (!address)
      return mlir::emitError(symbol.getLoc())
             << "cannot find the C function '" << name
             << "'; give its shared library with --link";
  }
  return functions;
}

JIT::JIT() = default;
JIT::~JIT() = default;

Expected<void *> JIT::load(ObjectCode object, const CFunctions &functions,
                           StringRef entry) {
  if (Error error = orc::LLJITBuilder().create().moveInto(engine))
    return error;
  orc::SymbolMap symbols;
  auto define = [&](StringRef name, void *address) {
    symbols[engine->mangleAndIntern(name)] = {
        orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
  };
  for (const auto &[name, address] : functions)
    define(name, address);
  for (const auto &[symbol, bytes] : object.zeros) {
    std::error_code code;
    zeros.emplace_back(sys::Memory::allocateMappedMemory(
        bytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, code));
    if (code)
      return errorCodeToError(code);
    define(symbol, zeros.back().base());
  }

  if (Error error =
          engine->getMainJITDylib().define(orc::absoluteSymbols(symbols)))
    return error;
  // Whoever has loaded Espalier may have kept its symbols from the process's.
  auto runtime = orc::DynamicLibrarySearchGenerator::Load(
      getLibraryPath().c_str(), engine->getDataLayout().getGlobalPrefix());
  if (!runtime)
    return runtime.takeError();
  engine->getMainJITDylib().addGenerator(std::move(*runtime));
  if (Error error = engine->addObjectFile(std::move(object.file)))
    return error;
  Expected<orc::ExecutorAddr> address = engine->lookup(entry);
  if (!address)
    return address.takeError();
  return address->toPtr<void *>();
}

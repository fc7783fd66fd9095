//===- Toolchain.cpp - The tools and files that native code needs ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Toolchain.h"

#include "ToolchainConfig.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

ScratchFile::~ScratchFile() {
  if (path.empty())
    return;
  (void)sys::fs::remove(path);
  sys::DontRemoveFileOnSignal(path);
}

Error ScratchFile::create(StringRef suffix, StringRef contents) {
  int descriptor = -1;
  std::error_code code =
      sys::fs::createTemporaryFile("espalier", suffix, descriptor, path);
  if (!code) {
    sys::RemoveFileOnSignal(path);
    raw_fd_ostream os(descriptor, /*shouldClose=*/true);
    os << contents;
    os.close();
    code = os.error();
    os.clear_error();
  }
  return code ? createStringError("cannot write a temporary file: " +
                                  code.message())
              : Error::success();
}

Expected<std::string> ScratchFile::read() const {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

static bool redirect(int descriptor, const std::string &path, int flags) {
  return path.empty() ||
         dup2(open(path.c_str(), flags | O_CLOEXEC), descriptor) == descriptor;
}

// LLVM's own function would leave a job of polling ranks behind when this
// process is killed.
Expected<int> driver::runTool(ArrayRef<std::string> command, StringRef input,
                              StringRef output) {
  if (!sys::fs::can_execute(command.front()))
    return createStringError("cannot run '" + command.front() + "'");
  std::vector<char *> words;
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);
  std::string inputPath = input.str();
  std::string outputPath = output.str();

  pid_t child = fork();
  if (child == 0) {
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
        redirect(STDIN_FILENO, inputPath, O_RDONLY) &&
        redirect(STDOUT_FILENO, outputPath, O_WRONLY))
      execv(words.front(), words.data());
    _exit(127);
  }
  int status = 0;
  if (child < 0 || sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
    return errorCodeToError(errnoAsErrorCode());
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string driver::getLibraryPath() {
  Dl_info library = {};
  dladdr(reinterpret_cast<void *>(getLibraryPath), &library);
  return library.dli_fname;
}

std::string driver::getRuntimeFile(StringRef name) {
  return (sys::path::parent_path(getLibraryPath()) + "/" + name).str();
}

StringRef driver::getMpiLauncher() { return configuredMpiLauncher; }

static void appendCMakeList(std::vector<std::string> &command, StringRef list) {
  for (StringRef word : split(list, ';'))
    if (!word.empty())
      command.push_back(word.str());
}

/// The executable finds a shared library where it is now, or else beside
/// itself.
static void appendLibrary(std::vector<std::string> &command,
                          StringRef library) {
  SmallString<128> path = library;
  (void)sys::fs::make_absolute(path);
  file_magic kind;
  if (identify_magic(path, kind) || kind != file_magic::elf_shared_object)
    return command.push_back(std::string(path));
  std::string folder = sys::path::parent_path(path).str();
  command.insert(command.end(),
                 {"-L" + folder, ("-l:" + sys::path::filename(path)).str(),
                  "-Xlinker", "-rpath=" + folder + ":$ORIGIN"});
}

Expected<std::string> driver::linkObject(StringRef object,
                                         ArrayRef<std::string> libraries,
                                         Product product) {
  ScratchFile objectFile;
  ScratchFile executable;
  if (Error error = objectFile.create("o", object))
    return error;
  if (Error error = executable.create("exe", ""))
    return error;

  std::vector<std::string> command;
  appendCMakeList(command, configuredLinker);
  command.insert(command.end(), {"-o", executable.getPath().str(),
                                 objectFile.getPath().str()});
  for (StringRef library : libraries)
    appendLibrary(command, library);
  // Each library has a runtime of its own, which it shows to nobody.
  if (product == Product::Library)
    command.insert(command.end(),
                   {"-shared", "-Wl,--exclude-libs,ALL,--as-needed,-z,defs"});
  if (product == Product::MpiExecutable) {
    command.push_back(getRuntimeFile("libEspalierMPI.a"));
    appendCMakeList(command, configuredMpiLibraries);
  }
  command.push_back(getRuntimeFile("libEspalierRuntime.a"));
  appendCMakeList(command, configuredRuntimeLibraries);

  Expected<int> status = runTool(command);
  if (!status)
    return status.takeError();
  if (*status != 0)
    return createStringError("the linker has failed");
  return executable.read();
}

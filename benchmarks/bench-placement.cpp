//===- bench-placement.cpp - The placer on a QAPLIB instance --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Prints the size, the cost and the unit on each cell, as a `.sln` file does.
// The first matrix of the instance must be the distances of the given grid.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/PlacementProblem.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace espalier;
using namespace llvm;

static Expected<std::vector<int32_t>> readNumbers(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> file =
      errorOrToExpected(MemoryBuffer::getFile(path));
  if (!file)
    return file.takeError();
  SmallVector<StringRef> words;
  SplitString((*file)->getBuffer(), words);
  std::vector<int32_t> numbers;
  for (StringRef word : words)
    if (word.getAsInteger(10, numbers.emplace_back()) || numbers.back() < 0)
      return createStringError("'" + word + "' is not a count");
  return numbers;
}

static Expected<PlacementProblem> readProblem(StringRef path,
                                              const Mesh &mesh) {
  Expected<std::vector<int32_t>> numbers = readNumbers(path);
  if (!numbers)
    return numbers.takeError();
  size_t size = mesh.size();
  if (size == 0 || numbers->size() != 1 + 2 * size * size ||
      size_t(numbers->front()) != size)
    return createStringError("expected %zu and two matrices of that size",
                             size);

  PlacementProblem problem{mesh, std::vector<PlacementProblem::Item>(size), {}};
  for (unsigned from = 0; from < size; ++from) {
    ArrayRef<int32_t> rest = ArrayRef(*numbers).drop_front(1 + from * size);
    if (!equal(rest.take_front(size), mesh.measureFrom(from)))
      return createStringError("the first matrix is not this grid's distances");
    for (unsigned to = 0; to < size; ++to)
      problem.flows.push_back({from, to, rest[size * size + to]});
  }
  return problem;
}

int main(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.dat"));
  cl::opt<unsigned> rows(cl::Positional, cl::Required, cl::desc("ROWS"));
  cl::opt<unsigned> columns(cl::Positional, cl::Required, cl::desc("COLUMNS"));
  cl::opt<uint64_t> seed("seed", cl::init(1), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv);

  ExitOnError orExit(path + ": error: ");
  PlacementProblem problem = orExit(readProblem(path, {rows, columns}));
  Placement placement =
      orExit(placeByAnnealing(problem, seed, /*isThorough=*/true));
  std::vector<unsigned> units(placement.size());
  for (auto [unit, core] : enumerate(placement))
    units[core] = unit + 1;
  outs() << formatv("{0} {1}\n{2:$[ ]}\n", units.size(),
                    orExit(check(problem, placement)),
                    make_range(units.begin(), units.end()));
}

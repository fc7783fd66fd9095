//===- RankStreams.cpp - Standard input and output of an MPI job ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RankStreams.h"

#include "BackOff.h"
#include "llvm/Support/FileSystem.h"

#include <poll.h>

using namespace llvm;
using namespace espalier::host;
using namespace espalier::host::mpi;
using namespace std::chrono_literals;

namespace {
/// The tags of MPI_COMM_WORLD.
enum StreamTag : int { TextTag, AskTag, InputTag };
} // namespace

/// Text is passed on when there is so much of it, or so long after the last.
static constexpr size_t textBytes = 1 << 15;
static constexpr Clock::duration textInterval = 5ms;

static Expected<size_t> readStandardInput(MutableArrayRef<char> buffer) {
  return sys::fs::readNativeFile(sys::fs::getStdinHandle(), buffer);
}

static int getByteCount(const MPI_Status &status) {
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

void RankStreams::connect(const Program &program, const RunSettings &settings) {
  // The last core that prints is a sink, as a rule, and prints the most.
  std::vector<unsigned> printing = program.findCores(CoreInfo::Prints);
  if (!printing.empty())
    printer = int(program.cores[printing.back()].rank);
  collectsText = rank == printer && printing.size() > 1;

  std::vector<unsigned> reading = program.findCores(CoreInfo::Reads);
  int readingRank = reading.empty() ? 0 : program.cores[reading.front()].rank;
  if (rank == 0 && readingRank != 0 && settings.readsStandardInput)
    reader = readingRank;
  if (rank != readingRank) {
    settings.input.skipRest();
  } else if (settings.readsStandardInput) {
    settings.input = {std::bind_front(&RankStreams::fetchInput, this),
                      "<stdin>"};
    settings.input.forgetPastLines();
  }
  settings.input.splitIntoLimbs(program.inputBits);
}

void RankStreams::write(StringRef text) {
  pending += text;
  if (pending.size() < textBytes && Clock::now() - lastPass < textInterval)
    return;
  if (collectsText)
    collectText();
  if (pending.size() >= textBytes)
    serveUntil(textRequest);
  passText();
}

void RankStreams::synchronize() {
  if (rank == printer)
    return;
  serveUntil(textRequest);
  passText();
  serveUntil(textRequest);
}

/// Does nothing while the printer has not taken the previous text.
void RankStreams::passText() {
  if (pending.empty())
    return;
  lastPass = Clock::now();
  if (rank == printer) {
    output.writeText(pending);
    output.flush();
  } else {
    int isTaken = 0;
    MPI_Test(&textRequest, &isTaken, MPI_STATUS_IGNORE);
    if (!isTaken)
      return;
    inFlight.swap(pending);
    MPI_Issend(inFlight.data(), int(inFlight.size()), MPI_BYTE, printer,
               TextTag, MPI_COMM_WORLD, &textRequest);
  }
  pending.clear();
}

void RankStreams::collectText() {
  int hasCome = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, TextTag, MPI_COMM_WORLD, &hasCome, &status);
  if (!hasCome)
    return;
  size_t size = pending.size();
  int count = getByteCount(status);
  pending.resize(size + count);
  MPI_Recv(&pending[size], count, MPI_BYTE, status.MPI_SOURCE, TextTag,
           MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void RankStreams::relayInput() {
  int isAsked = 0;
  MPI_Iprobe(*reader, AskTag, MPI_COMM_WORLD, &isAsked, MPI_STATUS_IGNORE);
  pollfd input = {sys::fs::getStdinHandle(), POLLIN, 0};
  if (!isAsked || ::poll(&input, 1, /*timeout=*/0) <= 0)
    return;
  int room = 0;
  MPI_Recv(&room, 1, MPI_INT, *reader, AskTag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  std::vector<char> text(room);
  // Input that cannot be read has ended, as far as the launcher tells any rank.
  size_t size = expectedToOptional(readStandardInput(text)).value_or(0);
  MPI_Send(text.data(), int(size), MPI_BYTE, *reader, InputTag, MPI_COMM_WORLD);
}

Expected<size_t> RankStreams::fetchInput(MutableArrayRef<char> buffer) {
  // The input may be an answer to the text.
  serveUntil(textRequest);
  passText();
  if (rank == 0)
    return readStandardInput(buffer);

  int room = int(buffer.size());
  MPI_Request ask = MPI_REQUEST_NULL;
  MPI_Request answer = MPI_REQUEST_NULL;
  MPI_Irecv(buffer.data(), room, MPI_BYTE, 0, InputTag, MPI_COMM_WORLD,
            &answer);
  MPI_Isend(&room, 1, MPI_INT, 0, AskTag, MPI_COMM_WORLD, &ask);
  serveUntil(ask);
  MPI_Status status;
  serveUntil(answer, &status);
  return getByteCount(status);
}

void RankStreams::serve() {
  if (collectsText)
    collectText();
  if (reader)
    relayInput();
  if (pending.size() >= textBytes || Clock::now() - lastPass >= textInterval)
    passText();
}

void RankStreams::serveUntil(MPI_Request &request, MPI_Status *status) {
  for (Clock::time_point start = Clock::now();; serve()) {
    int isComplete = 0;
    MPI_Test(&request, &isComplete, status);
    if (isComplete)
      return;
    backOff(Clock::now() - start);
  }
}

void RankStreams::finish() {
  synchronize();
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  serveUntil(barrier);
  passText();
}

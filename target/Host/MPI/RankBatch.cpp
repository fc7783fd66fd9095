//===- RankBatch.cpp - A batch, shared among ranks ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RankBatch.h"

#include "target/Host/Batch.h"

#include "llvm/ADT/StringExtras.h"

#include <mpi.h>

using namespace llvm;
using namespace espalier::host;

namespace {
/// Strings and numbers for another rank, in one message.
class Parcel {
public:
  void add(StringRef text) { bytes += utostr(text.size()) + ":" + text.str(); }
  void add(unsigned number) { add(utostr(number)); }
  void send(int rank) const {
    MPI_Send(bytes.data(), int(bytes.size()), MPI_CHAR, rank, 0,
             MPI_COMM_WORLD);
  }

  static Parcel receive(int rank) {
    MPI_Status status;
    MPI_Probe(rank, 0, MPI_COMM_WORLD, &status);
    int size = 0;
    MPI_Get_count(&status, MPI_CHAR, &size);
    Parcel parcel;
    parcel.bytes.resize(size);
    MPI_Recv(parcel.bytes.data(), size, MPI_CHAR, rank, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return parcel;
  }
  bool isEmpty() const { return position == bytes.size(); }
  std::string takeText() {
    char *colon = nullptr;
    size_t size = std::strtoull(&bytes[position], &colon, 10);
    position = colon + 1 + size - bytes.data();
    return {colon + 1, size};
  }
  unsigned takeNumber() { return std::stoul(takeText()); }

private:
  std::string bytes;
  size_t position = 0;
};
} // namespace

/// Ends at an empty parcel.
static void serveLines(const Program &program, const RunSettings &settings) {
  for (Parcel request; !(request = Parcel::receive(0)).isEmpty();) {
    std::vector<InputLine> lines;
    while (!request.isEmpty())
      lines.push_back(
          {request.takeText(), request.takeNumber(), request.takeText()});
    BatchResult result = runLines(program, settings, lines);
    Parcel reply;
    reply.add(result.output);
    for (const Message &message : result.fault) {
      reply.add(message.file);
      reply.add(message.line);
      reply.add(message.column);
      reply.add(message.text);
    }
    reply.send(0);
  }
}

static BatchResult dealLines(const Program &program,
                             const RunSettings &settings,
                             ArrayRef<InputLine> lines, int numRanks) {
  size_t share = alignTo(divideCeil(lines.size(), numRanks), program.lanes);
  int numBusy = int(divideCeil(lines.size(), share));
  for (int rank = 1; rank < numBusy; ++rank) {
    Parcel request;
    for (const InputLine &line :
         lines.drop_front(rank * share).take_front(share)) {
      request.add(line.file);
      request.add(line.number);
      request.add(line.text);
    }
    request.send(rank);
  }
  BatchResult result = runLines(program, settings, lines.take_front(share));
  for (int rank = 1; rank < numBusy; ++rank) {
    Parcel reply = Parcel::receive(rank);
    if (!result.fault.empty())
      continue;
    result.output += reply.takeText();
    while (!reply.isEmpty())
      result.fault.push_back({reply.takeText(), reply.takeNumber(),
                              reply.takeNumber(), reply.takeText()});
  }
  return result;
}

Outcome mpi::runBatchOnRanks(const Program &program, RunSettings settings,
                             int rank, int numRanks) {
  // A job has a rank for each processor, unless the user says otherwise.
  settings.threads = std::max(settings.threads, 1U);
  if (rank != 0) {
    settings.input.skipRest();
    serveLines(program, settings);
    return {};
  }
  Outcome outcome =
      runBatch(settings.input, settings.output, [&](ArrayRef<InputLine> lines) {
        return dealLines(program, settings, lines, numRanks);
      });
  for (int other = 1; other < numRanks; ++other)
    Parcel().send(other);
  return outcome;
}

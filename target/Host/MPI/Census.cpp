//===- Census.cpp - Finds out that no rank can go on ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Census.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace espalier::host;
using namespace espalier::host::mpi;

static constexpr size_t fieldsPerChannel =
    sizeof(Census::Channel) / sizeof(int64_t);

void Census::answer(ArrayRef<Channel> channels, std::optional<unsigned> core,
                    End end) {
  sums.clear();
  for (const Channel &channel : channels)
    sums.insert(sums.end(), {channel.numSent, channel.numNeeded,
                             channel.numPosted, channel.isAwaited});
  for (unsigned number = 0; number < program.cores.size(); ++number)
    sums.push_back(number == core ? int64_t(end) : 0);
  MPI_Iallreduce(MPI_IN_PLACE, sums.data(), int(sums.size()), MPI_INT64_T,
                 MPI_SUM, MPI_COMM_WORLD, &request);
}

bool Census::poll() {
  if (request != MPI_REQUEST_NULL) {
    int isComplete = 0;
    MPI_Test(&request, &isComplete, MPI_STATUS_IGNORE);
    isOver = isComplete && !canAnyGoOn();
  }
  return isOver;
}

bool Census::canAnyGoOn() const {
  return any_of(seq(program.channels.size()), [&](unsigned number) {
    auto [numSent, numNeeded, numPosted, isAwaited] = getChannel(number);
    return (isAwaited && numSent >= numPosted) ||
           (numNeeded && numPosted >= numNeeded);
  });
}

Census::Channel Census::getChannel(unsigned number) const {
  const int64_t *fields = &sums[number * fieldsPerChannel];
  return {fields[0], fields[1], fields[2], fields[3]};
}

std::vector<End> Census::getEnds() const {
  std::vector<End> ends;
  for (int64_t end : ArrayRef(sums).take_back(program.cores.size()))
    ends.push_back(End(end));
  return ends;
}

std::vector<Port> Census::getAwaitedPorts(unsigned core) const {
  std::vector<Port> ports;
  for (auto [number, info] : enumerate(program.channels)) {
    Channel channel = getChannel(number);
    if (info.from == core && channel.numNeeded)
      ports.push_back({Port::encode(number, /*sends=*/true)});
    if (info.to == core && channel.isAwaited)
      ports.push_back({Port::encode(number, /*sends=*/false)});
  }
  return ports;
}

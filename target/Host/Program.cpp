//===- Program.cpp - What compiled code says of itself --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "Calls.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace espalier::host;

std::vector<unsigned> Program::findCores(CoreInfo::Trait trait) const {
  std::vector<unsigned> found;
  for (auto [number, core] : enumerate(cores))
    if (core.traits & trait)
      found.push_back(number);
  return found;
}

std::vector<unsigned> Program::findCulprits(ArrayRef<End> ends) const {
  auto findAll = [&](End wanted) {
    std::vector<unsigned> found;
    for (auto [number, end] : enumerate(ends))
      if (end == wanted)
        found.push_back(number);
    return found;
  };
  if (std::vector<unsigned> failed = findAll(End::Failed); !failed.empty())
    return {failed.front()};
  std::vector<unsigned> done = findCores(CoreInfo::IsDone);
  if (!done.empty() && ends[done.front()] == End::Finished)
    return {};
  std::vector<unsigned> starved = findAll(End::Starved);
  if (starved.empty())
    return findAll(End::Waiting);
  // A program that never returns ends with its input.
  starved.resize(done.empty() ? 0 : 1);
  return starved;
}

Message Program::describeDeadlock() const {
  return site.say("deadlock: no core can go on");
}

std::string Program::describeWait(unsigned core, ArrayRef<Port> ports) const {
  std::string text = "@" + cores[core].name + " waits ";
  raw_string_ostream os(text);
  if (ports.empty())
    os << "in a select whose guards are all false";
  auto describePort = [&](Port port) {
    const ChannelInfo &channel = channels[port.getChannel()];
    os << "for @" << cores[port.sends() ? channel.to : channel.from].name
       << (port.sends() ? " to receive on @" : " to send on @") << channel.name;
  };
  interleave(ports, os, describePort, ", or ");
  return text;
}

void espalierDeclareProgram(const char *file, unsigned line, unsigned column,
                            Program *program, unsigned inputBits,
                            unsigned outputBits, unsigned lanes) {
  program->lanes = lanes;
  program->site = {file, line, column};
  program->inputBits = inputBits;
  program->outputBits = outputBits;
}

void espalierDeclareCore(const char *file, unsigned line, unsigned column,
                         Program *program, const char *name, void (*body)(),
                         unsigned rank, unsigned traits) {
  program->cores.push_back({{file, line, column}, name, body, rank, traits});
}

void espalierDeclareChannel(Program *program, const char *name, unsigned from,
                            unsigned to, int64_t capacity, unsigned isElastic,
                            int64_t bytes) {
  program->channels.push_back(
      {name, from, to, capacity, isElastic != 0, bytes});
}

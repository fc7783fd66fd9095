//===- Combinations.cpp - Which options go together -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "Target.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

void driver::checkForCommand(const Options &options, Arguments &args) {
  using enum Command;
  struct Rule {
    OptionID id;
    /// The first is the one to suggest.
    SmallVector<Command, 6> commands;
  };
  const Rule rules[] = {{OPT_CompileOnly, {Compile}},
                        {OPT_output, {Compile, Report}},
                        {OPT_Running, {Run, Report, Debug, Load, Board}},
                        {OPT_Emulator, {Run, Report, Debug, Board}},
                        {OPT_Compiling, {Run, Compile, Report, Debug, Load}},
                        {OPT_input, {Run, Report, Debug, Load}},
                        {OPT_stats, {Run, Compile, Report, Load}},
                        {OPT_map, {Run, Compile, Report, Load}},
                        {OPT_io, {Run, Compile, Report, Debug, Load}},
                        {OPT_boot, {Run, Compile, Debug, Load}},
                        {OPT_batch, {Run, Compile}},
                        {OPT_state, {Run, Board}},
                        {OPT_vcd, {Run, Report, Board}},
                        {OPT_check, {Run}},
                        {OPT_port, {Load}},
                        {OPT_timeout, {Load}}};
  StringRef name = commandNames[unsigned(options.command)];
  for (const Rule &rule : rules)
    if (!is_contained(rule.commands, options.command))
      args.refuse(rule.id, "belongs to '" +
                               commandNames[unsigned(rule.commands.front())] +
                               "', not '" + name + "'");

  if (is_contained({Compile, Report}, options.command) &&
      options.output.empty())
    args.complain("expected -o FILE; -o - writes to standard output");
  if (options.command == Load && options.port.empty())
    args.complain("expected --port=DEVICE, such as /dev/ttyUSB0");
  if (options.command == Load && !options.pipeline.serial)
    args.refuse(OPT_io, "must be serial, since a board has no host port");
  if (options.command >= Load && options.target != &ga144Target)
    args.complain("'" + name + "' needs --target=ga144");
  if (options.command == Debug && options.target != &ga144Target &&
      options.target != &toolkitTarget)
    args.complain("'debug' needs --target=ga144 or --target=toolkit");
  if (options.command == Debug && options.input == "-")
    args.refuse(OPT_input,
                "must be a file, since commands come on standard input");
  if (options.kind != FileKind::BootStream)
    return;
  if (options.target != &ga144Target)
    args.complain("'" + options.file +
                  "' is a boot stream; use --target=ga144");
  if (options.command == Compile || options.command == Report)
    args.complain("a boot stream can only be run, debugged or loaded");
  args.refuse(OPT_map, "needs a source or an image, not a boot stream");
}

void driver::checkCombination(const Options &options, Arguments &args) {
  if (!options.makesFunction())
    args.refuse(OPT_Library, "needs --emit=shared");

  bool isImage = options.isEncoded();
  if (options.target != &ga144Target) {
    for (OptionID id : {OPT_Emulator, OPT_Board, OPT_prove})
      args.refuse(id, "needs --target=ga144");
    if (options.target != &mpiTarget)
      args.refuse(OPT_map, "needs --target=ga144 or --target=mpi");
    if (options.kind == FileKind::Assembly &&
        options.target != &interpreterTarget)
      args.complain("'" + options.file + "' is GA144 code; use --target=ga144");
  }
  if (options.target != &toolkitTarget) {
    args.refuse(OPT_Toolkit, "needs --target=toolkit");
    if (options.kind == FileKind::ToolkitAssembly &&
        options.target != &interpreterTarget)
      args.complain("'" + options.file +
                    "' is Toolkit code; use --target=toolkit");
  }
  if (options.target != &ga144Target && options.target != &toolkitTarget) {
    args.refuse(OPT_trace, "needs --target=ga144 or --target=toolkit");
    if (isImage)
      args.complain("'" + options.file +
                    "' is an image; use --target=ga144 or --target=toolkit");
  }
  if (options.target != &mpiTarget)
    args.refuse(OPT_rank_map, "needs --target=mpi");
  bool isNative =
      options.target == &nativeTarget || options.target == &mpiTarget;
  if (!isNative && options.target != &toolkitTarget)
    args.refuse(OPT_link, "needs --target=toolkit, native or mpi");
  if (!isNative)
    for (OptionID id : {OPT_cpu, OPT_threads})
      args.refuse(id, "needs --target=native or mpi");
  if (options.pipeline.batch)
    for (OptionID id : {OPT_rank_map, OPT_rank_speeds, OPT_batch_items,
                        OPT_state, OPT_vcd, OPT_map})
      args.refuse(id, "has no meaning with --batch");
  else
    args.refuse(OPT_threads, "needs --batch");
  if (options.target == &toolkitTarget || options.target == &interpreterTarget)
    for (OptionID id : {OPT_ranks, OPT_rank_speeds, OPT_batch_items})
      args.refuse(id, "needs --target=native, mpi or ga144");
  if (isImage ||
      is_contained({"dataflow", "spatial", "dot", "llvm"}, options.emit))
    args.refuse(OPT_link, "needs code that is yet to be linked");
  if (options.check)
    args.refuse(OPT_link, "adds code that --check has no source for");
  if (isNative && !options.check)
    args.refuse(OPT_max_steps, "cannot limit native code");
  if (options.maxTime) {
    args.refuse(OPT_check, "has no clock, so it cannot stop at --max-time");
    args.refuse(OPT_state,
                "needs suspended nodes, which --max-time does not wait for");
  }
  if (options.emit == "part" && options.kind != FileKind::Chlorophyll)
    args.complain("--emit=part annotates a Chlorophyll source, which '" +
                  options.file + "' is not");
  if (isImage)
    args.refuse(OPT_check, "needs a source to compare with, not an image");
  if (isImage || options.kind == FileKind::Assembly)
    args.refuse(OPT_prove, "needs a source to compare with");
  if (options.command == Command::Compile && !isNative &&
      !is_contained({"asm", "aforth", "image", "boot"}, options.emit)) {
    args.refuse(OPT_map, "needs --emit=asm, aforth, image or boot");
    if (isImage)
      args.complain(
          "an image can be emitted only as asm, aforth, image or boot");
  }
  if (options.command == Command::Compile && options.emit != "boot")
    args.refuse(OPT_boot, "needs --emit=boot");
}

//===- Options.td - The options of the espalier command -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_OPTIONS_TD
#define ESPALIER_LIB_DRIVER_OPTIONS_TD

include "llvm/Option/OptParser.td"

def General : OptionGroup<"general">, HelpText<"GENERAL">;
def Compiling : OptionGroup<"compiling">, HelpText<"HOW TO COMPILE">;
def CompileOnly : OptionGroup<"compile">, HelpText<"WITH 'compile'">;
def Running : OptionGroup<"running">, HelpText<"HOW TO RUN">;
def Emulator : OptionGroup<"emulator">, Group<Running>,
               HelpText<"ON AN EMULATED GA144">;
def Limits : OptionGroup<"limits">, HelpText<"LIMITS">;
def Board : OptionGroup<"board">, HelpText<"FOR A GA144 BOARD">;
def Toolkit : OptionGroup<"toolkit">, HelpText<"WITH --target=toolkit">;
def Library : OptionGroup<"library">, Group<CompileOnly>,
              HelpText<"WITH --emit=shared">;

class Switch<string name, OptionGroup group, string help>
    : Flag<["--"], name>, Group<group>, HelpText<help>;

// Takes its value after `=` or as the next argument.
multiclass Valued<string name, string value, OptionGroup group, string help> {
  def NAME : Joined<["--"], name # "=">, Group<group>, MetaVarName<value>,
             HelpText<help>;
  def : Separate<["--"], name>, Alias<!cast<Option>(NAME)>;
}

def help : Switch<"help", General, "Print this help">;
def : Flag<["-"], "h">, Alias<help>;
def version : Switch<"version", General, "Print the version">;
defm target : Valued<"target", "T", General,
                     "ga144, toolkit, native, mpi or interpreter">;
defm stats : Valued<"stats", "FILE", General, "Write the figures as JSON">;
def map : Switch<"map", General,
                 "Show the GA144's cores and figures, or the MPI ranks">;

def level : Joined<["-"], "O">, Group<Compiling>, MetaVarName<"N">,
            HelpText<"0: no search; 1: quick (default); 2: the best code">;
defm objective : Valued<"objective", "GOAL", Compiling,
                        "time (default), size or energy">;
defm max_cores : Valued<"max-cores", "N", Compiling,
                        "Use at most N cores, relays included">;
defm rows : Valued<"rows", "N", Compiling, "Use only N rows of a GA144 (-r)">;
def : JoinedOrSeparate<["-"], "r">, Alias<rows>;
defm columns : Valued<"columns", "N", Compiling, "Use only N columns (-c)">;
def : JoinedOrSeparate<["-"], "c">, Alias<columns>;
defm memory : Valued<"memory", "SLOTS", Compiling,
                     "Fill only so much of a core, 4 slots a word (-m)">;
def : JoinedOrSeparate<["-"], "m">, Alias<memory>;
def heu_partition : Switch<"heu-partition", Compiling,
                           "Partition by the heuristic alone, without Z3">;
def plain_placement : Switch<"plain-placement", Compiling,
    "Place as if all messages mattered alike, for comparison">;
def strict_partitions : Switch<"strict-partitions", Compiling,
    "Fail rather than split an annotated partition">;
def prove : Switch<"prove", Compiling,
                   "Prove each block of GA144 code against its source">;
defm seed : Valued<"seed", "N", Compiling, "Seed the searches (default 1)">;
def keep_computation : Switch<"keep-computation", Compiling,
    "Treat initial data as unknown and final values as live">;
def fast_math : Switch<"fast-math", Compiling,
                       "Let floating point be reassociated and fused">;
defm cache_dir : Valued<"cache-dir", "DIR", Compiling,
                        "Keep the results of searches in DIR between runs">;
def remarks : Switch<"remarks", Compiling,
                     "Say what stayed for run time, and why">;
defm heap : Valued<"heap", "WORDS", Compiling,
                   "The size of a Scheme program's run-time heap">;
defm link : Valued<"link", "FILE", Compiling,
    "Add a C library, or assembly on the Toolkit; may be repeated">;
defm cpu : Valued<"cpu", "NAME", Compiling,
    "The processor of native code: native, generic, x86-64-v3, ...">;
def batch : Switch<"batch", Compiling,
                   "Run an instance for each line of input">;
defm ranks : Valued<"ranks", "N", Compiling,
                    "Size farms and fuse stages, or share a batch, for N ranks">;
defm rank_speeds : Valued<"rank-speeds", "LIST", Compiling,
                          "The relative speeds of those, as in 1,1,2.5">;
defm batch_items : Valued<"batch-items", "N", Compiling,
                          "Send the small items of a stream N at a time">;
defm rank_map : Valued<"rank-map", "LIST", Compiling,
                       "The MPI rank of each process, as in 2,1,0">;

def output : JoinedOrSeparate<["-"], "o">, Group<General>,
             MetaVarName<"FILE">,
             HelpText<"The file to write; - is standard output">;
defm emit : Valued<"emit", "FORM", CompileOnly,
    "ga144: dataflow, spatial, dot, f18a, part, asm, aforth, image\n"
    "  (default), boot; or tradeoff, a table of cores, time and energy\n"
    "toolkit: dataflow, toolkit, asm or image (default)\n"
    "native, mpi: dataflow, spatial, dot, llvm or exe (default)\n"
    "native: also shared, a library with a header beside it">;
def locations : Flag<["-"], "g">, Group<CompileOnly>,
                HelpText<"Keep source locations in emitted IR">;

defm function : Valued<"function", "NAME", Library,
    "The function to export (default: the whole program)">;
defm arguments : Valued<"arguments", "LIST", Library,
    "Scheme: what it takes, as in real,integer,list:6x3,vector:4">;
defm symbol : Valued<"symbol", "NAME", Library,
    "Its name in C (default: the function's, or the file's)">;
defm layout : Valued<"layout", "ORDER", Library,
                     "Of its arrays: row-major (default) or column-major">;

defm threads : Valued<"threads", "N", Running,
    "The threads of a batch (default: one for each processor or rank)">;
defm input : Valued<"input", "FILE", Running,
                    "Read numbers from FILE, not standard input">;
def check : Switch<"check", Running,
                   "Fail if the source's reference semantics differ">;
def trace : Switch<"trace", Running,
                   "Print each emulated instruction to standard error">;
defm max_steps : Valued<"max-steps", "N", Running,
    "Stop an emulated or interpreted run after N steps">;
defm max_depth : Valued<"max-depth", "N", Running,
                        "Stop a run whose calls nest deeper than N">;
defm max_elements : Valued<"max-elements", "N", Running,
    "Stop an interpreted run whose arrays have more elements">;

defm max_source : Valued<"max-source", "MIB", Limits,
                         "The size of a source file (default 64)">;
defm max_nesting : Valued<"max-nesting", "N", Limits,
                          "Levels of brackets and statements (default 1000)">;
defm max_static_steps : Valued<"max-static-steps", "N", Limits,
    "Steps of evaluation while compiling (default 400000000)">;
defm max_static_memory : Valued<"max-static-memory", "MIB", Limits,
                                "The data that it makes (default 1024)">;
defm max_ops : Valued<"max-ops", "N", Limits,
                      "Operations in the program (default 2000000)">;

defm state : Valued<"state", "FILE", Emulator,
                    "Write the nodes' final states as JSON">;
defm pins : Valued<"pins", "FILE", Emulator,
                   "Drive the pins from a VCD or a list of changes">;
defm vcd : Valued<"vcd", "FILE", Emulator, "Write the pins as a VCD">;
defm max_time : Valued<"max-time", "TIME", Emulator,
                       "End the run normally at this emulated time, as 2.5ms">;
defm random_speeds : Valued<"random-speeds", "SEED", Emulator,
                            "Slow each node down by an amount of its own">;
defm rom : Valued<"rom", "FILE", Emulator, "Load the nodes' ROM">;
defm random_state : Valued<"random-state", "SEED", Emulator,
    "Start from random registers, stacks and unused RAM">;

defm io : Valued<"io", "KIND", Board,
    "host (default), the emulator's port; or serial, a driver on node 708">;
defm boot : Valued<"boot", "KIND", Board,
                   "Of a boot stream: async (default) or spi">;
defm port : Valued<"port", "DEVICE", Board, "The serial port that 'load' uses">;
defm baud : Valued<"baud", "N", Board, "The line's rate (default 460800)">;
defm quiet_time : Valued<"quiet-time", "TIME", Board,
    "The silence that ends a run after its input (default 100ms)">;
defm timeout : Valued<"timeout", "SECONDS", Board,
                      "How long 'load' waits for an answer (default 30)">;

defm processors : Valued<"processors", "N", Toolkit,
                         "Use 1 to 12 processors (default 8)">;
defm machine : Valued<"machine", "LIST", Toolkit,
    "Change latencies and buses, as in buses=4,add_latency=2">;
def no_regions : Switch<"no-regions", Toolkit,
                        "Schedule single operations, for comparison">;
def analysis : Switch<"analysis", Toolkit,
                      "Print each block's parallelism and lower bound">;

#endif // ESPALIER_LIB_DRIVER_OPTIONS_TD

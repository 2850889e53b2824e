// The flags of the command line, as given.
#ifndef KSPLIT_TOOLS_FLAGS_H
#define KSPLIT_TOOLS_FLAGS_H

#include "Subcommands.h"
#include "llvm/Support/CommandLine.h"

namespace ksplit::tool {
namespace cl = llvm::cl;

struct Flags {
  cl::OptionCategory Own{"ksplit options"};
  cl::SubCommand Report{"report",
                        "List the kernels, and the split that each would get"};
  cl::SubCommand Split{"split", "Write the split sources"};
  cl::SubCommand Validate{"validate",
                          "Compare the splits with the originals on the GPU"};
  cl::SubCommand Tune{"tune",
                      "Measure many plans on the GPU, and store the best"};
  cl::SubCommandGroup All{&Report, &Split, &Validate, &Tune};
  cl::SubCommandGroup Running{&Validate, &Tune};

  cl::list<std::string> Paths{cl::Positional,
                              cl::desc("[PATH...] [-- NVCC FLAGS]"),
                              cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> BuildFolder{
      "p", cl::desc("The folder with compile_commands.json"),
      cl::value_desc("DIR"), cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> Target{
      "target", cl::desc("Only the files and flags of this CMake target"),
      cl::value_desc("NAME"), cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> Root{
      "root",
      cl::desc("What may be rewritten (default: the current folder)"),
      cl::value_desc("DIR"),
      cl::init("."),
      cl::sub(All),
      cl::cat(Own)};
  cl::list<std::string> Kernels{
      "kernel", cl::desc("Only the kernels whose names match"),
      cl::value_desc("GLOB"), cl::sub(All), cl::cat(Own)};
  cl::list<std::string> Cuts{
      "cut", cl::desc("Cut before the first statement from this line on"),
      cl::value_desc("FILE:LINE"), cl::sub(All), cl::cat(Own)};
  cl::list<std::string> Assumed{
      "assume", cl::desc("Add a variant for these values of integer arguments"),
      cl::value_desc("'NAME == VALUE'"), cl::sub(All), cl::cat(Own)};
  cl::opt<bool> Force{
      "force", cl::desc("Split where no gain is predicted, and at any size"),
      cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> PlanFile{
      "plan", cl::desc("The plan file (default: ksplit.plan.yaml in the root)"),
      cl::value_desc("FILE"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> Budget{
      "budget", cl::desc("End after this long, with the best found so far"),
      cl::value_desc("SECONDS"), cl::sub(Tune), cl::cat(Own)};
  cl::opt<bool> Adaptive{
      "adaptive",
      cl::desc("Have each wrapper time both versions, and keep the faster"),
      cl::sub(Report), cl::sub(Split), cl::cat(Own)};
  cl::opt<unsigned> BlockSize{
      "block-size",
      cl::desc("The threads in a block, where the launches do not show it"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> MostRegisters{
      "max-registers", cl::desc("Make every stage fit this many registers"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> SliceBlocks{
      "slice-blocks", cl::desc("Launch at most this many blocks at a time"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> SliceIterations{
      "slice-iterations",
      cl::desc("End each launch after this many loop iterations"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> Jobs{
      "j",
      cl::desc("Compilations at a time (default: one for each core)"),
      cl::value_desc("N"),
      cl::Prefix,
      cl::sub(All),
      cl::cat(Own)};
  cl::opt<bool> Verbose{"verbose", cl::desc("Show commands and candidates"),
                        cl::sub(All), cl::cat(Own)};
  cl::opt<bool> Quiet{"quiet", cl::desc("Show no progress and no summary"),
                      cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> WarningsAsErrors{
      "warnings-as-errors",
      cl::desc("Fail on the warnings that match, as in '*,-launch'"),
      cl::value_desc("GLOBS"), cl::sub(All), cl::cat(Own)};
  cl::opt<bool> DumpConfiguration{
      "dump-config", cl::desc("Print the settings in force, as a .ksplit file"),
      cl::sub(All), cl::sub(cl::SubCommand::getTopLevel()), cl::cat(Own)};
  cl::opt<Format> Output{
      "format",
      cl::desc("How to print the result"),
      cl::values(clEnumValN(Format::Text, "text", "For people"),
                 clEnumValN(Format::Json, "json", "For programs"),
                 clEnumValN(Format::Html, "html", "One page, of report")),
      cl::init(Format::Text),
      cl::sub(Report),
      cl::sub(Running),
      cl::cat(Own)};
  cl::opt<std::string> Out{
      "out", cl::desc("Write a mirror of the root, with the splits, here"),
      cl::value_desc("DIR"), cl::sub(Split), cl::cat(Own)};
  cl::opt<bool> Diff{"diff", cl::desc("Print the changes as a patch"),
                     cl::sub(Split), cl::cat(Own)};
  cl::opt<bool> InPlace{"in-place", cl::desc("Change the files themselves"),
                        cl::sub(Split), cl::cat(Own)};
  cl::opt<bool> Interactive{
      "interactive",
      cl::desc("Ask about each kernel, then write in place or to --out"),
      cl::sub(Split), cl::cat(Own)};
  cl::opt<std::string> Fixes{
      "export-fixes",
      cl::desc("Write the changes for clang-apply-replacements"),
      cl::value_desc("FILE"), cl::sub(Split), cl::cat(Own)};
  cl::opt<bool> Undo{
      "undo", cl::desc("Take out of the files what ksplit wrote into them"),
      cl::sub(Split), cl::cat(Own)};
  cl::opt<std::string> BuildStep{"build-step",
                                 cl::desc("For the CMake package"), cl::Hidden,
                                 cl::sub(Split), cl::cat(Own)};
  cl::opt<std::string> LaunchStep{"launch-step", cl::desc("For `ksplit nvcc`"),
                                  cl::Hidden, cl::sub(Split), cl::cat(Own)};
  cl::opt<std::string> Args{"args", cl::desc("The program's arguments"),
                            cl::value_desc("'ARGS'"), cl::sub(Running),
                            cl::cat(Own)};
  cl::opt<std::string> Build{"build",
                             cl::desc("Builds the program in a mirror; with no "
                                      "PATH, it shows the files and flags"),
                             cl::value_desc("'CMD'"), cl::sub(All),
                             cl::cat(Own)};
  cl::opt<std::string> Run{"run", cl::desc("Runs what --build made"),
                           cl::value_desc("'CMD'"), cl::sub(Running),
                           cl::cat(Own)};
  cl::opt<std::string> Steps{
      "steps",
      cl::desc("Build here, for another machine to run; repeat to read back"),
      cl::value_desc("DIR"), cl::sub(Running), cl::cat(Own)};
  cl::opt<unsigned> Timeout{
      "timeout", cl::desc("The longest that the program may run"),
      cl::value_desc("SECONDS"), cl::sub(Running), cl::cat(Own)};
  /// What follows `--`.
  std::optional<Arguments> Nvcc;
  /// Those are from the command line, and not from the .ksplit file.
  bool HasDashes = false;
};

} // namespace ksplit::tool

#endif

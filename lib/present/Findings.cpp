#include "present/Findings.h"
#include "model/Excerpt.h"
#include "program/edits/Excerpts.h"
#include "search/mappings/MappingModel.h"
#include "search/propose/Obstacles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
using llvm::formatv;
using toolchain::WarpSize;

static std::string describeStack(const search::Decision &Verdict) {
  constexpr size_t Shown = 4;
  const toolchain::Architecture &Target = Verdict.model().target();
  std::vector<std::string> Names;
  for (model::VariableId Id : search::largeLocals(Verdict.kernel()))
    if (const model::Variable &Named = Verdict.kernel().Variables[Id];
        Names.size() < Shown)
      Names.push_back(formatv("{0} at {1} ({2} B)", Named.Name,
                              describe(Named.Where), Named.Size));
  double Reserved = 1e-9 * Verdict.Kernel->Compiled.StackBytes * WarpSize *
                    Target.Warps * Target.Multiprocessors;
  return (Names.empty() ? "" : llvm::join(Names, ", ") + ": ") +
         (Verdict.Kernel->Compiled.StackBytes > search::LargestStack
              ? std::string(
                    "no thread can have this much, so every launch fails")
              : formatv("for any launch the driver reserves {0:F1} GB, on a "
                        "GPU with {1} multiprocessors",
                        Reserved, Target.Multiprocessors)
                    .str());
}

/// Why a callee in another file is not copied in by \p Verdict.
static std::string describeCall(const search::Decision &Verdict,
                                const model::Excerpt &Callee) {
  const model::Entity &Function = Callee.function();
  std::string Text =
      formatv("'{0}' at {1} is in another source file, so it is not inlined",
              Function.Name, describe(Function.Where));
  std::optional<Diagnostic> Why =
      Callee.IsCalledFromKernelsFile
          ? program::findCopyObstacle(*Verdict.Kernel->Analysis, Function.Name)
          : Callee.Obstacle;
  if (Why)
    return Text + formatv(", and it cannot be copied: {0} ({1}){2}{3}",
                          Why->Message, describe(Why->Where),
                          Why->Remedy.empty() ? "" : "; ", Why->Remedy)
                      .str();
  if (Verdict.RejectedCopy)
    return Text + ", and nvcc rejects its copy; --verbose shows why";
  return Text + "; `ksplit tune` measures a copy";
}

/// The callees that stay in other files, but for those that only they call.
static std::vector<const model::Excerpt *>
calleesInOtherFiles(const search::Decision &Verdict) {
  std::set<unsigned> Copied;
  if (Verdict.Splits)
    Copied = Verdict.Best->Program->edits().Excerpts;
  std::set<std::string> Called;
  std::vector<const model::Excerpt *> Left;
  for (size_t Index = Verdict.kernel().Excerpts.size(); Index-- > 0;) {
    const model::Excerpt &Callee = *Verdict.kernel().Excerpts[Index];
    if (Copied.contains(Index))
      for (const model::Entity &Used : Callee.Meaning)
        Called.insert(Used.LinkName);
    else if (Callee.IsCalledFromKernelsFile || Called.contains(Callee.LinkName))
      Left.push_back(&Callee);
  }
  return Left;
}

static bool regroups(const search::Decision &Verdict) {
  return Verdict.Splits &&
         llvm::any_of(Verdict.Best->Plan.Variants, [](const auto &Planned) {
           return search::regroupingOf(Planned) != plan::NoRegrouping;
         });
}

std::vector<Finding> findingsOf(const search::Decision &Verdict) {
  constexpr unsigned LeastStackToShow = 4096;
  std::vector<Finding> All;
  toolchain::Occupancy Resident =
      Verdict.model().occupancy(Verdict.Kernel->Compiled);
  if (Resident.Warps == 0 && Resident.LimitedBy == toolchain::Limit::Registers)
    All.push_back(
        {"resources",
         formatv("a launch with {0} threads a block fails with \"too many "
                 "resources requested\": each may have {1} registers",
                 Verdict.model().blockThreads(),
                 Verdict.model().nextRegisterStep(Verdict.Kernel->Compiled))});
  if (Verdict.Unrolled)
    All.push_back({"unrolling", formatv("with '#pragma unroll 1' on the loop "
                                        "at {0}, it needs {1} registers",
                                        describe(Verdict.Unrolled->first),
                                        Verdict.Unrolled->second)});
  if (Verdict.Kernel->Compiled.StackBytes >= LeastStackToShow)
    All.push_back({"stack", describeStack(Verdict)});
  for (const model::Excerpt *Callee : calleesInOtherFiles(Verdict))
    All.push_back({"call", describeCall(Verdict, *Callee)});
  if (std::optional<Diagnostic> Obstacle = search::findKeptArm(*Verdict.Kernel))
    All.push_back(
        {"dispatch", formatv("no variant can leave out the arm at {0}: {1}",
                             describe(Obstacle->Where), Obstacle->Message)});
  if (Verdict.LongShot && !regroups(Verdict))
    All.push_back(
        {"queue", formatv("a queue at {0} may pay if few threads of a "
                          "warp get there; `ksplit tune` measures it",
                          describe(*Verdict.LongShot))});
  if (Verdict.Unshareable)
    All.push_back(
        {"team", formatv("{0}: {1}", describe(Verdict.Unshareable->Where),
                         Verdict.Unshareable->Message)});
  if (!Verdict.Shareable.empty() &&
      !(Verdict.Splits && Verdict.Best->Plan.hasTeam())) {
    std::vector<std::string> Places;
    for (const Location &Loop : Verdict.Shareable)
      Places.push_back(describe(Loop));
    All.push_back(
        {"team",
         formatv("on a small grid, lanes can share the loop{0} at {1}; "
                 "`ksplit tune` measures it",
                 Places.size() == 1 ? "" : "s", llvm::join(Places, ", "))});
  }
  unsigned Multiprocessors = Verdict.model().target().Multiprocessors;
  if (Verdict.Kernel->Launches.SmallestBlock &&
      2 * Verdict.Kernel->Launches.SmallestBlock <= WarpSize)
    All.push_back(
        {"launch",
         formatv("a block of {0} thread{1} leaves most of "
                 "its warp idle",
                 Verdict.Kernel->Launches.SmallestBlock,
                 Verdict.Kernel->Launches.SmallestBlock == 1 ? "" : "s")});
  else if (Verdict.Kernel->Launches.SmallestGrid &&
           Verdict.Kernel->Launches.SmallestGrid <
               uint64_t{WarpSize} * Multiprocessors)
    All.push_back({"launch", formatv("a grid of {0} threads leaves most of the "
                                     "GPU idle",
                                     Verdict.Kernel->Launches.SmallestGrid)});
  return All;
}

} // namespace ksplit::present

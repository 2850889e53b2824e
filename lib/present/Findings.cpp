#include "present/Findings.h"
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

/// The first of the kernel's callees whose body only the linker sees.
static const model::Call *calleeInOtherFile(const search::Subject &Kernel) {
  for (const model::Call &Site : Kernel.kernel().Calls)
    if (!Kernel.In->Linked.empty() && !Site.Body.Where.File.empty() &&
        !Kernel.In->Read.Sources.contains(Site.Body.Where.File))
      return &Site;
  return nullptr;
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
  if (const model::Call *Far = calleeInOtherFile(*Verdict.Kernel))
    All.push_back(
        {"call",
         formatv(
             "'{0}' at {1} is in another source file, so it is not inlined, "
             "and ksplit copies no code between files; try it in a header",
             Far->Callee, describe(Far->Body.Where))});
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

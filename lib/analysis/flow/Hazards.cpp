#include "analysis/flow/Hazards.h"
#include "analysis/flow/Waits.h"

namespace ksplit::analysis {
using namespace model;

namespace {

struct Forbidden {
  Trait What;
  Problem Kind;
  const char *Message;
  const char *Remedy;
};

constexpr Forbidden ForbiddenTraits[] = {
    {Cluster, Problem::Cluster, "the kernel uses thread block clusters",
     "split it yourself, between its cluster phases"},
    {GridWide, Problem::GridSync,
     "the kernel asks for its whole grid, as one does to synchronize it",
     "end the kernel at each grid.sync() and launch the parts in turn; take "
     "indices from blockIdx"},
    {DeviceLaunch, Problem::DeviceLaunch,
     "the kernel launches work from the device",
     "launch that work from the host"},
};

/// Its address would be right in no stage, and its data would not be saved.
bool hidesSharedMemory(const Effects &Code) {
  return llvm::any_of(Code.Accesses, [](const auto &Entry) {
    return (Entry.first->Source->Does & InSharedSpace) != 0 &&
           !Entry.first->IsShared;
  });
}

class Finder {
public:
  std::optional<Diagnostic> Hazard;

  explicit Finder(Facts &Analysis) : Analysis(Analysis) {}

  /// \p Where is the last line of the user's that was passed.
  void visit(const Node &Part, Location Where, bool MayGoto = false) {
    if (Hazard)
      return;
    if (!Part.Source->Where.File.empty())
      Where = Part.Source->Where;
    if ((Part.Kind == Shape::Loop || Part.Source->GoesBack) &&
        mayWait(Analysis, Part, MayGoto))
      Hazard = {Where, Problem::SpinWait,
                "this loop may wait for another thread, which a cut could keep "
                "from running",
                "move the wait into a kernel of its own"};
    for (const Node &Child : Part.Children)
      visit(Child, Where, MayGoto || Part.Source->IsUnstructured);
    if (!Part.Own)
      return;
    for (CallId Id : Part.Own->Calls)
      if (const Effects &Inner = Analysis.effectsOf(Id);
          (Inner.Does & (Observable | Polling)) != 0 || Inner.Cost.HasLoop)
        visit(Analysis.flowOf(Analysis.kernel().Calls[Id].Body), Where);
    for (const Forbidden &Rule : ForbiddenTraits)
      if (!Hazard && (Part.Own->Does & Rule.What) != 0)
        Hazard = {Where, Rule.Kind, Rule.Message, Rule.Remedy};
    if (!Hazard && hidesSharedMemory(*Part.Own))
      Hazard = {
          Where, Problem::UnknownEffects,
          "this assembly uses shared memory at an address that comes from "
          "no variable",
          "take the address from __cvta_generic_to_shared"};
  }

private:
  Facts &Analysis;
};

/// A library's callable runs in other blocks once it is split, and each thread
/// has a copy of its own.
std::optional<Diagnostic> findTieToLibrary(Facts &Analysis) {
  const Kernel &Checked = Analysis.kernel();
  const Effects &Whole = Analysis.effects();
  constexpr Traits ShowsBlock =
      Collective | Transient | ReadsThreadIndex | ReadsBlockIndex;
  if ((Whole.HiddenDoes & ShowsBlock) != 0 || Whole.usesSharedMemory())
    return Diagnostic{Checked.Where, Problem::Library,
                      "this callable uses its thread's place, its warp or "
                      "shared memory, and the stages would not run in the "
                      "library's blocks",
                      "launch it from a kernel template of your own"};
  for (PlaceId Id : Whole.Writes)
    if (Checked.Variables[Checked.Places[Id].Owner].Kind == Storage::Parameter)
      return Diagnostic{Checked.Where, Problem::Library,
                        "this callable may change what it holds, and the "
                        "library may call one copy of it several times",
                        "change a local in its place"};
  return std::nullopt;
}

} // namespace

bool allowsPlainCopy(const Facts &Analysis) {
  const Kernel &Checked = Analysis.kernel();
  return !Checked.CopyObstacle && !Checked.isOfLibrary() &&
         (!Checked.Obstacle || forbidsOnlyCuts(*Checked.Obstacle)) &&
         (Analysis.effects().Does & (Cluster | DeviceLaunch)) == 0;
}

std::optional<Diagnostic> findHazard(Facts &Analysis) {
  const Kernel &Checked = Analysis.kernel();
  Finder Search(Analysis);
  bool IsVague =
      Checked.Obstacle && Checked.Obstacle->Kind == Problem::UnknownEffects;
  if (!Checked.Obstacle || IsVague)
    Search.visit(Analysis.flowOf(Checked.Body), Checked.Where);
  if (!Search.Hazard && !Checked.Obstacle && Checked.isOfLibrary())
    return findTieToLibrary(Analysis);
  return Search.Hazard ? Search.Hazard : Checked.Obstacle;
}

} // namespace ksplit::analysis

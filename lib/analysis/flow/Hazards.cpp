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
  return llvm::any_of(Code.Accesses, [](const auto &Each) {
    return (Each.first->Source->Does & InSharedSpace) != 0 &&
           !Each.first->IsShared;
  });
}

class Finder {
public:
  std::optional<Diagnostic> Found;

  explicit Finder(Facts &Known) : Known(Known) {}

  /// \p Where is the last line of the user's that was passed.
  void visit(const Node &Next, Location Where, bool MayGoto = false) {
    if (Found)
      return;
    if (!Next.Source->Where.File.empty())
      Where = Next.Source->Where;
    if ((Next.Kind == Shape::Loop || Next.Source->GoesBack) &&
        mayWait(Known, Next, MayGoto))
      Found = {Where, Problem::SpinWait,
               "this loop may wait for another thread, which a cut could keep "
               "from running",
               "move the wait into a kernel of its own"};
    for (const Node &Child : Next.Children)
      visit(Child, Where, MayGoto || Next.Source->IsUnstructured);
    if (!Next.Own)
      return;
    for (CallId Id : Next.Own->Calls)
      if (const Effects &Inner = Known.effectsOf(Id);
          (Inner.Does & (Observable | Polling)) != 0 || Inner.Cost.HasLoop)
        visit(Known.flowOf(Known.kernel().Calls[Id].Body), Where);
    for (const Forbidden &Each : ForbiddenTraits)
      if (!Found && (Next.Own->Does & Each.What) != 0)
        Found = {Where, Each.Kind, Each.Message, Each.Remedy};
    if (!Found && hidesSharedMemory(*Next.Own))
      Found = {Where, Problem::UnknownEffects,
               "this assembly uses shared memory at an address that comes from "
               "no variable",
               "take the address from __cvta_generic_to_shared"};
  }

private:
  Facts &Known;
};

} // namespace

std::optional<Diagnostic> findHazard(Facts &Known) {
  const Kernel &Checked = Known.kernel();
  Finder Search(Known);
  bool IsVague =
      Checked.Obstacle && Checked.Obstacle->Kind == Problem::UnknownEffects;
  if (!Checked.Obstacle || IsVague)
    Search.visit(Known.flowOf(Checked.Body), Checked.Where);
  return Search.Found ? Search.Found : Checked.Obstacle;
}

} // namespace ksplit::analysis

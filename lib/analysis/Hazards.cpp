#include "analysis/Hazards.h"
#include "analysis/Slice.h"

namespace ksplit::analysis {
using namespace model;

namespace {

struct Forbidden {
  Trait What;
  const char *Name;
  const char *Message;
  const char *Remedy;
};

constexpr Forbidden ForbiddenTraits[] = {
    {Cluster, "cluster", "the kernel uses thread block clusters",
     "split it yourself, between its cluster phases"},
    {GridWide, "grid-sync", "the kernel synchronizes its whole grid",
     "end the kernel at each grid.sync() and launch the parts in turn"},
    {DeviceLaunch, "device-launch", "the kernel launches work from the device",
     "launch that work from the host"},
};

bool readsAnyOf(const Facts &Known, const Expression &Source,
                const PlaceSet &Places) {
  if (Source.Op == Operation::Load)
    for (const Target &At : Known.pointers().addressOf(Source).Targets)
      for (PlaceId Id : Known.pointers().placesAt(At, Source.Size))
        if (Places.test(Id))
          return true;
  return llvm::any_of(Source.Operands, [&](const Expression &Each) {
    return readsAnyOf(Known, Each, Places);
  });
}

/// The places whose values differ from one iteration to the next.
PlaceSet changingPlaces(const Node &Loop) {
  PlaceSet Changing;
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const Node &Part :
         llvm::drop_begin(Loop.Children, Loop.Kind == Shape::Loop))
      forEachNode(Part, [&](const Node &Code) {
        if (Code.Own && (Code.Own->Reads.intersects(Changing) ||
                         Code.Own->Reads.intersects(Code.Own->Writes) ||
                         (Code.Own->Does & Synchronizing) != 0))
          Grew |= Changing |= Code.Own->Writes;
      });
  }
  return Changing;
}

/// True if the access asks the same question each time, and so only another
/// thread can change the answer.
bool polls(const Facts &Known, const Access &Read, const PlaceSet &Changing) {
  const Expression &Source = *Read.Source;
  if (!Read.Reads || !(Source.Does & (Atomic | Volatile)))
    return false;
  if (Read.Address || !Read.AddressReads.intersects(Changing)) {
    llvm::StringRef Name = Source.Text;
    // A retry expects the value that it saw last; a lock, always the same.
    if (Name.starts_with("atomicCAS"))
      return !readsAnyOf(Known, Source.Operands[1], Changing);
    // Taking the next ticket makes progress by itself.
    return !((Name.starts_with("atomicAdd") || Name.starts_with("atomicSub") ||
              Name.starts_with("atomicInc")) &&
             Source.Operands[1].Value != 0);
  }
  return false;
}

using Expressions = llvm::DenseSet<const Expression *>;

void collectDiscarded(const Statement &Outer, Expressions &Found) {
  for (const Statement &Each : Outer.Children) {
    if (Outer.Kind == Shape::Block && Each.Kind == Shape::Code)
      Found.insert(&Each.Code);
    collectDiscarded(Each, Found);
  }
}

/// Those that are statements by themselves. Such an atomic tells nothing.
Expressions discardedIn(const Kernel &In) {
  Expressions Found;
  collectDiscarded(In.Body, Found);
  // The last statement of ({ ... }), which has no name, is its value.
  for (const Call &Each : In.Calls)
    if (!Each.Callee.empty())
      collectDiscarded(Each.Body, Found);
  return Found;
}

bool waits(const Facts &Known, const Node &Loop, const Expressions &Discarded) {
  auto Decides = [&](const Node &Each) {
    return Each.Kind == Shape::Jump || Loop.Kind != Shape::Loop ||
           &Each == &Loop.Children[1];
  };
  auto Decider = slice(Known.kernel(), Loop, {Decides});
  PlaceSet Changing = changingPlaces(Loop);
  // With a fence in the loop, a plain load can poll as well.
  bool HasFence = (traitsOf(Loop) & (Fence | Barrier)) == Fence &&
                  Loop.Kind == Shape::Loop && !Loop.Source->Span;
  bool Found = false;
  forEachNode(Loop, [&](const Node &Code) {
    if (!Code.Own || !Decider.Kept.contains(&Code))
      return;
    for (auto [Each, Times] : Code.Own->Accesses)
      Found |= !Discarded.contains(Each->Source) &&
               (polls(Known, *Each, Changing) ||
                (HasFence && Each->Reads && Each->Address.has_value()));
  });
  return Found;
}

/// The calls below \p Root that synchronize, and can be expanded.
void collectSynchronizing(Facts &Known, const Statement &Root, CallSet &Found) {
  if (Root.Indivisible)
    return;
  for (const Statement &Child : Root.Children)
    collectSynchronizing(Known, Child, Found);
  if (Root.Kind == Shape::Code)
    for (CallId Id : Known.effectsOf(Root).Calls)
      if (const Call &Made = Known.kernel().Calls[Id];
          !Made.Obstacle && (Known.effectsOf(Id).Does & Synchronizing) != 0) {
        Found.insert(Id);
        collectSynchronizing(Known, Made.Body, Found);
      }
}

/// A callee may decide whether the loop goes on, and also count something.
bool waitsWithCalleesApart(Facts &Known, const Node &Loop,
                           const Expressions &Discarded) {
  if (!waits(Known, Loop, Discarded))
    return false;
  if (Loop.Kind != Shape::Loop || Loop.Source->Indivisible)
    return true;
  CallSet Expanded;
  collectSynchronizing(Known, Loop.Source->Children[2], Expanded);
  return waits(Known, Known.flowOf(*Loop.Source, Expanded), Discarded);
}

class Finder {
public:
  std::optional<Diagnostic> Found;

  explicit Finder(Facts &Known)
      : Known(Known), Discarded(discardedIn(Known.kernel())) {}

  /// \p Where is the last line of the user's that was passed.
  void visit(const Node &Next, Location Where) {
    if (Found)
      return;
    if (!Next.Source->Where.File.empty())
      Where = Next.Source->Where;
    if ((Next.Kind == Shape::Loop || Next.Source->GoesBack) &&
        (Known.effects().Does & (Atomic | Volatile | Fence)) != 0 &&
        waitsWithCalleesApart(Known, Next, Discarded))
      Found = {Where, "spin-wait",
               "this loop may wait for another thread, which a cut could keep "
               "from running",
               "move the wait into a kernel of its own"};
    for (const Node &Child : Next.Children)
      visit(Child, Where);
    if (!Next.Own)
      return;
    for (CallId Id : Next.Own->Calls)
      if (Known.effectsOf(Id).Does & Observable)
        visit(Known.flowOf(Known.kernel().Calls[Id].Body), Where);
    for (const Forbidden &Each : ForbiddenTraits)
      if (!Found && (Next.Own->Does & Each.What) != 0)
        Found = {Where, Each.Name, Each.Message, Each.Remedy};
  }

private:
  Facts &Known;
  Expressions Discarded;
};

} // namespace

std::optional<Diagnostic> findHazard(Facts &Known) {
  const Kernel &Checked = Known.kernel();
  Finder Search(Known);
  bool IsVague =
      Checked.Obstacle && Checked.Obstacle->Name == "unknown-effects";
  if (!Checked.Obstacle || IsVague)
    Search.visit(Known.flowOf(Checked.Body), Checked.Where);
  return Search.Found ? Search.Found : Checked.Obstacle;
}

} // namespace ksplit::analysis

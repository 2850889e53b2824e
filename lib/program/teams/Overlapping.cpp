#include "program/teams/Overlapping.h"
#include "analysis/flow/Slice.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// Of a lane, in one pass through \p Part. Unset unless all of its loops are of
/// one round, or short.
static std::optional<double>
laneInstructionsOf(const Team &Lanes, const Node &Part, bool &HasRound) {
  constexpr double ShortLoop = 16;
  if (Part.Kind == Shape::Code)
    return Part.Own->Cost.HasLoop ? std::nullopt
                                  : std::optional(Part.Own->Cost.Instructions);
  auto Shared =
      std::ranges::find(Lanes.Loops, Part.Source, &SharedLoop::Source);
  if (Part.Kind == Shape::Loop && Shared != Lanes.Loops.end()) {
    HasRound = true;
    if (Shared->Count.value_or(~0U) > Lanes.Lanes)
      return std::nullopt;
    return Shared->Ahead.Instructions +
           *Shared->Count *
               (Shared->InOrder.Instructions + Shared->HandedWords);
  }
  double Times = Part.Kind == Shape::Loop ? Part.Iterations : 1;
  if (Times == 0 || Times > ShortLoop)
    return std::nullopt;
  double Sum = 0;
  for (const Node &Child : Part.Children) {
    std::optional<double> Own = laneInstructionsOf(Lanes, Child, HasRound);
    if (!Own)
      return std::nullopt;
    Sum += *Own;
  }
  return Times * Sum;
}

/// Whether it loads from an address that changes with its counter.
static bool streams(const Kernel &Owner, const Node &Loop) {
  const PlaceSet Stepped = writesOf(Loop.Children[3]);
  const Effects Iteration = summarize(Owner, Loop.Children[2]);
  return llvm::any_of(
      llvm::make_first_range(Iteration.Accesses), [&](const Access *Touch) {
        return !Touch->Writes && Touch->AddressReads.intersects(Stepped);
      });
}

void unrollAroundRounds(const Kernel &Owner, const Team &Lanes, Node &Body) {
  constexpr unsigned Copies = 8;
  // All copies then still fit the first instruction cache.
  constexpr double MostInstructions = 320;
  forEachNode(Body, [&](Node &Loop) {
    if (Loop.Kind != Shape::Loop || Loop.IsRolled ||
        Loop.Iterations < 8 * Copies ||
        llvm::StringRef(Loop.Source->Lead).contains("pragma") ||
        llvm::is_contained(
            llvm::map_range(Lanes.Loops, std::mem_fn(&SharedLoop::Source)),
            Loop.Source))
      return;
    bool HasRound = false;
    std::optional<double> Instructions =
        laneInstructionsOf(Lanes, Loop.Children[2], HasRound);
    if (HasRound && Instructions && *Instructions <= MostInstructions &&
        streams(Owner, Loop))
      Loop.Unrolling = Copies;
  });
}

} // namespace ksplit::program

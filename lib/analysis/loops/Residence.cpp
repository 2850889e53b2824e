#include "analysis/loops/Residence.h"

namespace ksplit::analysis {
using model::PlaceId;

/// The offset of the first lane's element, and the step to the next lane's.
using LaneCells = std::pair<int64_t, int64_t>;

/// Set if \p Code touches only its lane's element of the array, and only ahead.
static std::optional<LaneCells>
laneCellsOf(const TracedStage &Stage, unsigned Lanes,
            const std::map<const Node *, Sharing> &Shared, const Node &Code,
            PlaceId Array) {
  const Node *Loop = &Code;
  while (Loop && !Shared.contains(Loop))
    Loop = Stage.Tree.parentOf(*Loop);
  if (!Loop || !Stage.Tree.holds(Loop->Children[2], Code))
    return std::nullopt;
  const Sharing &Parts = Shared.at(Loop);
  for (const Node *Outer = &Code; Outer != Loop;
       Outer = Stage.Tree.parentOf(*Outer))
    if (Parts.runsInOrder(*Outer))
      return std::nullopt;
  auto Own = std::ranges::find(Parts.Owned, Array, &OwnCells::Place);
  if (Own == Parts.Owned.end() || !Own->IsElement || !Parts.Listed.empty())
    return std::nullopt;
  const std::optional<ConstantLoop> &Length = Stage.Whole.Loops.at(Loop);
  if (!Length || Length->Count > Lanes)
    return std::nullopt;
  return LaneCells(Own->Scale * Length->First + Own->First,
                   Own->Scale * Parts.Counted.Stride);
}

static bool staysInLanes(const TracedStage &Stage, unsigned Lanes,
                         const std::map<const Node *, Sharing> &Shared,
                         PlaceId Array) {
  const Node *Declarer =
      Stage.Tree.declarerOf(Stage.Analysis.kernel().Places[Array].Owner);
  std::set<std::optional<LaneCells>> Seen;
  for (const auto &[Part, Done] : Stage.Whole.Fragments)
    if (Part.Code != Declarer &&
        (Done.Reads.contains(Array) || Done.Writes.contains(Array)))
      Seen.insert(laneCellsOf(Stage, Lanes, Shared, *Part.Code, Array));
  return Seen.size() == 1 && Seen.begin()->has_value();
}

void keepElementsInLanes(const TracedStage &Stage, unsigned Lanes,
                         std::map<const Node *, Sharing> &Shared) {
  for (Sharing &Parts : llvm::make_second_range(Shared))
    for (OwnCells &Cells : Parts.Owned)
      Cells.StaysInLane =
          Cells.IsElement && staysInLanes(Stage, Lanes, Shared, Cells.Place);
}

} // namespace ksplit::analysis

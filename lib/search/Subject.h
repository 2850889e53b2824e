// A kernel that a run is about, with what ptxas, its launches and its markers
// say of it.
#ifndef KSPLIT_SEARCH_SUBJECT_H
#define KSPLIT_SEARCH_SUBJECT_H

#include "search/Source.h"
#include "search/cost/CostModel.h"
#include "search/cost/Weight.h"

namespace ksplit::search {

/// What the launches in the source show. Zero where none does.
struct LaunchShapes {
  unsigned LargestBlock = 0;
  unsigned SmallestBlock = 0;
  /// In threads.
  uint64_t SmallestGrid = 0;
  bool HasUnknownGrid = false;
  analysis::SameArguments Same;
};

struct Selected {
  const Source *In = nullptr;
  std::shared_ptr<const model::Kernel> Kernel;
  toolchain::Figures Compiled;
  LaunchShapes Launches;
  /// The cuts that markers and --cut ask for.
  std::vector<plan::Cut> Marked;
  /// The loops that markers ask a team to share. It may have no Lanes yet.
  plan::Team MarkedTeam;
  /// Why its file cannot be rewritten.
  std::optional<Diagnostic> Obstacle;
};

struct Subject : Selected {
  explicit Subject(const Selected &Choice);

  const std::unique_ptr<analysis::Facts> Analysis;
  const CostModel Model;
  const std::vector<HeavyPoint> Weight;

  const model::Kernel &kernel() const { return *Kernel; }
  const toolchain::Implied &nvcc() const { return In->Nvcc.settings(); }
  /// Why it can have no cut, variant or edit.
  std::optional<Diagnostic> hazard() const;
  /// Whether a hazard still leaves it a register cap.
  bool mayBeCapped() const;
  bool isOutOfTime() const { return hasPassed(In->Nvcc.compilation().Until); }
  /// No launch shows the block's size.
  bool blockIsAssumed() const { return Launches.LargestBlock == 0; }
  /// If the block is assumed, the least for the usual sizes.
  double worstGain(llvm::function_ref<double(const CostModel &)> Gain) const;
};

} // namespace ksplit::search

#endif

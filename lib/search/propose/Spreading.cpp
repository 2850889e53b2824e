#include "search/propose/Spreading.h"
#include "search/Candidate.h"
#include "search/cost/TeamCost.h"

namespace ksplit::search {
using toolchain::WarpSize;

std::optional<plan::Variant> findSpread(const Subject &Kernel,
                                        unsigned Threads) {
  // The wrapper's own microsecond must not show.
  constexpr double LeastSavedClocks = 20'000;
  // Up to this many warps have one each, and gain nothing apart.
  constexpr unsigned Schedulers = 4;
  unsigned Block = Kernel.Launches.SmallestBlock;
  unsigned Most = Block / 2;
  if (Block < 2 * Schedulers * WarpSize || Threads > Most)
    return std::nullopt;
  const analysis::Work &Cost = Kernel.Analysis->effects().Cost;
  double Warps = static_cast<double>(Block) / WarpSize;
  double Crowded = smallGridClocks(Kernel, Cost, Warps, Block / WarpSize);
  double Spread = smallGridClocks(Kernel, Cost, Warps / 2, Block / WarpSize);
  if (Crowded < ClearGain * Spread || Crowded - Spread < LeastSavedClocks)
    return std::nullopt;
  return plan::Variant{.Assumes = {.MostThreads = Most},
                       .Settings = {.Stages = {{.Block = WarpSize}}}};
}

} // namespace ksplit::search

#include "search/propose/TeamChoice.h"
#include "program/teams/CommonArrays.h"
#include "search/cost/TeamCost.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {
using program::SharedLoop;

/// Near the crossover, the forecast errs by this much.
constexpr double SafeGain = 1.5;
constexpr double ClearTeamGain = 2;

namespace {

struct RatedTeam {
  plan::Variant Planned;
  double Gain = 0;
};

} // namespace

/// Up to this many lanes, the work that they repeat costs nothing: each
/// scheduler has two warps, which wait for their last instructions. Where
/// double precision is slow, one warp keeps its units busy.
static unsigned freeLanesOf(const Subject &Kernel) {
  constexpr unsigned FastDoubles = 32;
  return Kernel.Analysis->effects().Cost.Doubles == 0 ||
                 Kernel.Model.target().DoubleLanes >= FastDoubles
             ? 256
             : 128;
}

unsigned listBytesOf(const Subject &Kernel) {
  constexpr unsigned Row = 4 * toolchain::WarpSize;
  unsigned Taken = llvm::divideCeil(Kernel.Compiled.SharedBytes, Row) * 4;
  return plan::MostListBytes - std::min(Taken, plan::MostListBytes);
}

/// With common arrays, and with lists, where either could help.
static std::vector<TeamLoops> otherWaysOf(const Subject &Kernel,
                                          const TeamLoops &Plain) {
  std::vector<TeamLoops> Ways;
  plan::Variant Common = baseOfTeams(Kernel);
  Common.Settings.Team.Arrays = findCommonArrays(Kernel);
  if (!Common.Settings.Team.Arrays.empty())
    Ways.emplace_back(Kernel, Common);
  if (std::optional<TeamLoops> Listing = Plain.withLists(listBytesOf(Kernel)))
    Ways.push_back(std::move(*Listing));
  return Ways;
}

/// Asks the wrapper to count the loops whose length the arguments show.
static void requireIterations(const SharedLoops &Loops, plan::Team &Planned) {
  if (llvm::any_of(Loops, [](const SharedLoop *Loop) {
        return Loop->IsGuessed && !Loop->Count && Loop->Trips;
      }))
    Planned.LeastIterations = AssumedIterations;
}

/// With loops that every launch runs, and whose lengths are known by then.
static RatedTeam rateCertain(const Subject &Kernel, const TeamLoops &Found,
                             unsigned Lanes, unsigned Threads) {

  constexpr double LeastSavedClocks = 10'000;
  constexpr unsigned UsualThreads = 16;
  SharedLoops Loops = Found.bestFor(Lanes, SafeGain, true);
  plan::Variant Planned = Found.variantOf(Loops, Lanes);
  TeamForecast Forecast(Kernel, Loops, Planned.Settings.Team);
  unsigned Most = std::min(Forecast.mostThreads(SafeGain), BusyThreads);
  if (Found.leavesOpenLoop(Loops))
    Most = std::min(Most, freeLanesOf(Kernel) / Lanes);
  double Gain = Forecast.gainAt(Threads ? Threads : UsualThreads);
  if (Gain < ClearTeamGain || Most < std::max(Threads, 1U) ||
      Forecast.savedClocks() < LeastSavedClocks)
    return {};
  Planned.Assumes.MostThreads = Most;
  requireIterations(Loops, Planned.Settings.Team);
  return {Planned, Gain};
}

/// With any loops, on a grid so small that the lanes are free and all resident.
/// A loop that is switched off, or a list that overflows, then gains nothing
/// and costs next to nothing.
static RatedTeam rateOnFreeLanes(const Subject &Kernel, const TeamLoops &Found,
                                 unsigned Lanes, unsigned Threads) {

  constexpr double LeastSavedClocks = 200'000;
  // A full list wastes one iteration of a round.
  constexpr unsigned LeastListingLanes = 16;
  SharedLoops Loops = Found.bestFor(Lanes, SafeGain, false);
  plan::Variant Planned = Found.variantOf(Loops, Lanes);
  plan::Team &Team = Planned.Settings.Team;
  TeamForecast Forecast(Kernel, Loops, Team);
  TeamForecast AtWorst(Kernel, Loops, Team, /*Unseen=*/1);
  unsigned Most =
      std::min(freeLanesOf(Kernel) / Lanes, Forecast.residentThreads());
  unsigned Sought = Threads ? Threads : freeLanesOf(Kernel) / plan::MostLanes;
  logDetail(llvm::formatv(
      "{0}: teams of {1} on {2} loops, up to {3} threads for each "
      "multiprocessor, are predicted at {4:F2}x, and at worst {5:F2}x",
      Kernel.kernel().DisplayName, Lanes, Loops.size(), Most,
      Forecast.gainAt(Most), AtWorst.gainAt(Most)));
  if (Most < Sought || Forecast.gainAt(Most) < ClearTeamGain ||
      AtWorst.gainAt(Most) < SafeGain ||
      Forecast.savedClocks() < LeastSavedClocks ||
      (Team.ListBytes != 0 && Lanes < LeastListingLanes))
    return {};
  Planned.Assumes.MostThreads = Most;
  requireIterations(Loops, Team);
  return {Planned, Forecast.gainAt(Sought)};
}

/// Shared memory is no slower than the stack, but slower than registers.
static bool sparesStack(const Subject &Kernel, const plan::Team &Planned) {
  uint64_t Bytes = 0;
  for (model::VariableId Id : program::commonArraysOf(Kernel.kernel(), Planned))
    Bytes += Kernel.kernel().Variables[Id].Size;
  return 4 * uint64_t{Kernel.Compiled.StackBytes} >= 3 * Bytes;
}

std::optional<plan::Variant>
findClearTeam(const Subject &Kernel, const TeamLoops &Plain, unsigned Threads) {
  RatedTeam Best;
  auto Consider = [&](RatedTeam Own) {
    bool IsFit = Own.Gain > 0 && sparesStack(Kernel, Own.Planned.Settings.Team);
    if (IsFit && Own.Gain > Best.Gain)
      Best = std::move(Own);
    return IsFit;
  };
  // The fewer teams a warp holds, the less they wait for each other.
  auto TryWidest = [&](const TeamLoops &Found) {
    for (std::set<unsigned> All = Found.likelyLanes();
         unsigned Lanes : llvm::reverse(All))
      if (Consider(rateOnFreeLanes(Kernel, Found, Lanes, Threads)))
        return;
  };
  if (baseOfTeams(Kernel).Cuts.empty())
    for (unsigned Lanes : Plain.likelyLanes())
      Consider(rateCertain(Kernel, Plain, Lanes, Threads));
  if (Best.Gain == 0 && Threads <= freeLanesOf(Kernel) / plan::LeastLanes) {
    TryWidest(Plain);
    for (const TeamLoops &Other : otherWaysOf(Kernel, Plain))
      TryWidest(Other);
  }
  return Best.Gain == 0 ? std::nullopt : std::optional(Best.Planned);
}

unsigned reachOf(const Subject &Kernel, const SharedLoops &Loops,
                 const plan::Team &Planned, unsigned Threads) {
  TeamForecast Forecast(Kernel, Loops, Planned);
  return std::max({Forecast.mostThreads(SafeGain), Threads + Threads / 4 + 1,
                   std::min(freeLanesOf(Kernel) / Planned.Lanes,
                            Forecast.residentThreads())});
}

static void addTeamsToTime(const Subject &Kernel, const TeamLoops &Found,
                           unsigned Threads,
                           std::vector<plan::Variant> &Timed) {
  constexpr size_t MostTimed = 4;
  constexpr double Hopeless = 0.9;
  std::vector<RatedTeam> All;
  for (unsigned Lanes : Found.likelyLanes())
    for (double LoopGain : {1.1, 2.5}) {
      SharedLoops Loops = Found.bestFor(Lanes, LoopGain, false);
      RatedTeam Own{Found.variantOf(Loops, Lanes)};
      const plan::Team &Team = Own.Planned.Settings.Team;
      Own.Gain = TeamForecast(Kernel, Loops, Team).gainAt(Threads);
      Own.Planned.Assumes.MostThreads = reachOf(Kernel, Loops, Team, Threads);
      if (!Loops.empty() && Own.Gain > Hopeless &&
          (All.empty() || All.back().Planned != Own.Planned))
        All.push_back(std::move(Own));
    }
  std::ranges::sort(All, {}, [](const RatedTeam &Own) {
    return std::pair(-Own.Gain, Own.Planned);
  });
  // The model is surer of the loops than of the lanes, so only the best number
  // of lanes is tried twice.
  std::set<unsigned> Taken;
  if (unsigned Best = All.empty() ? 0 : All.front().Planned.Settings.Team.Lanes)
    std::erase_if(All, [&](const RatedTeam &Own) {
      unsigned Lanes = Own.Planned.Settings.Team.Lanes;
      return !Taken.insert(Lanes).second && Lanes != Best;
    });
  for (const RatedTeam &Own : llvm::ArrayRef(All).take_front(MostTimed)) {
    logDetail(llvm::formatv(
        "{0}: teams of {1} on {2} loops are predicted at {3:F2}x",
        Kernel.kernel().DisplayName, Own.Planned.Settings.Team.Lanes,
        Own.Planned.Settings.Team.Loops.size(), Own.Gain));
    if (!llvm::is_contained(Timed, Own.Planned))
      Timed.push_back(Own.Planned);
  }
}

std::vector<plan::Variant> findTeamsToTime(const Subject &Kernel,
                                           const TeamLoops &Plain,
                                           unsigned Threads) {
  std::vector<plan::Variant> Timed;
  addTeamsToTime(Kernel, Plain, Threads, Timed);
  for (const TeamLoops &Other : otherWaysOf(Kernel, Plain))
    addTeamsToTime(Kernel, Other, Threads, Timed);
  return Timed;
}

} // namespace ksplit::search

// Shares a block's stores among stages, so that those which need the same
// work and the same loads stay together.
#include "analysis/flow/Slice.h"
#include "program/cuts/Safety.h"
#include "search/propose/Candidates.h"
#include "llvm/ADT/BitVector.h"
#include <cmath>
#include <numeric>

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

/// The group of each output.
using Assignment = std::vector<unsigned>;

class Grouper {
public:
  /// Indices of the block's statements.
  std::vector<unsigned> Outputs;

  Grouper(const Subject &In, const Node &Block) : In(In) {
    for (auto [Index, Child] : llvm::enumerate(Block.Children)) {
      Steps.push_back(summarize(In.kernel(), Child));
      Profiles.push_back(profileOf(*In.Analysis, Steps.back()));
      if (Child.Part == Role::Original && Steps.back().writesMemory() &&
          program::isOutput(In.kernel(), Child))
        Outputs.push_back(Index);
    }
    // Each takes a pass over the block.
    constexpr size_t MostOutputs = 1000;
    if (Outputs.size() > MostOutputs)
      Outputs.clear();
    for (unsigned Output : Outputs)
      Feeders.push_back(feedersOf(Output));
  }

  /// Starts from runs of neighbours and from groups of like size, then moves
  /// single outputs for as long as that helps.
  Assignment share(unsigned Count) {
    std::vector<unsigned> BySize(Outputs.size());
    std::iota(BySize.begin(), BySize.end(), 0);
    std::ranges::sort(BySize, {}, [&](unsigned Output) {
      return std::pair(Feeders[Output].count(), Output);
    });
    std::array<Assignment, 2> Starts = {Assignment(Outputs.size()),
                                        Assignment(Outputs.size())};
    for (auto [Rank, Output] : llvm::enumerate(BySize))
      Starts[0][Rank] = Starts[1][Output] = Rank * Count / Outputs.size();
    for (Assignment &Groups : Starts)
      improve(Groups, Count);
    return *std::ranges::min_element(Starts, {}, [&](const Assignment &Groups) {
      return clocks(Groups, Count);
    });
  }

private:
  llvm::BitVector feedersOf(unsigned Output) const {
    llvm::BitVector Needed(Steps.size());
    PlaceSet Live;
    for (unsigned Index = Output + 1; Index-- > 0;)
      if (Index == Output || Steps[Index].Writes.intersects(Live)) {
        Needed.set(Index);
        Live.intersectWithComplement(Steps[Index].Kills);
        Live |= Steps[Index].Reads;
      }
    return Needed;
  }

  double clocksOf(const llvm::BitVector &Needed) const {
    Profile Sum;
    PlaceSet Live;
    for (int Index = Needed.find_last(); Index >= 0;
         Index = Needed.find_prev(Index)) {
      const Profile &Own = Profiles[Index];
      Sum.Cost.add(Own.Cost);
      Sum.LoadedBytes += Own.LoadedBytes;
      Sum.MemoryBytes += Own.MemoryBytes;
      Sum.ReusedBytes = std::max(Sum.ReusedBytes, Own.ReusedBytes);
      Sum.LiveRegisters =
          std::max(Sum.LiveRegisters,
                   registersFor(In.kernel(), Live) + Own.LiveRegisters);
      Live.intersectWithComplement(Steps[Index].Kills);
      Live |= Steps[Index].Reads;
    }
    toolchain::Figures Guess = In.Model.guessFigures(Sum);
    // Occupancy comes in steps, and the guess may be on the wrong side of one.
    double Total = 0;
    for (double Error : {0.85, 1.0, 1.15}) {
      toolchain::Figures Near = Guess;
      Near.Registers = std::min(static_cast<unsigned>(Guess.Registers * Error),
                                toolchain::MostRegisters);
      Total += std::min(In.Model.clocks(Sum, Near), 1e12);
    }
    return Total;
  }

  double clocks(const Assignment &Groups, unsigned Count) {
    double Total = 0;
    for (unsigned Group = 0; Group < Count; ++Group) {
      std::vector<bool> Members;
      for (unsigned Member : Groups)
        Members.push_back(Member == Group);
      if (!llvm::is_contained(Members, true))
        return HUGE_VAL;
      auto [Entry, IsNew] = Predicted.try_emplace(Members);
      if (IsNew) {
        llvm::BitVector Needed(Steps.size());
        for (auto [IsMember, Own] : llvm::zip(Members, Feeders))
          if (IsMember)
            Needed |= Own;
        Entry->second = clocksOf(Needed);
        Spent += Needed.count();
      }
      Total += Entry->second;
    }
    return Total;
  }

  void improve(Assignment &Groups, unsigned Count) {
    constexpr size_t StatementBudget = 1000000;
    double Best = clocks(Groups, Count);
    for (bool Improved = true; std::exchange(Improved, false);)
      for (unsigned &Group : Groups)
        for (unsigned Other = 0; Other < Count && Spent < StatementBudget;
             ++Other) {
          unsigned Was = std::exchange(Group, Other);
          if (double Now = clocks(Groups, Count); Now < Best) {
            Best = Now;
            Improved = true;
          } else {
            Group = Was;
          }
        }
  }

  const Subject &In;
  std::vector<Effects> Steps;
  std::vector<Profile> Profiles;
  std::vector<llvm::BitVector> Feeders;
  std::map<std::vector<bool>, double> Predicted;
  size_t Spent = 0;
};

} // namespace

std::vector<std::vector<plan::Cut>>
groupOutputs(const Subject &In, const Node &Block, unsigned Count) {
  if (llvm::count_if(Block.Children, [](const Node &Part) {
        return Part.Part == Role::Original;
      }) < Count)
    return {};
  Grouper Groups(In, Block);
  if (Groups.Outputs.size() < Count)
    return {};
  Assignment Shared = Groups.share(Count);

  // The order decides which overwritten values have to be carried.
  std::vector<std::vector<plan::Cut>> Proposals;
  std::vector<unsigned> StageOf(Count);
  std::iota(StageOf.begin(), StageOf.end(), 0);
  do {
    std::vector Cuts(Count - 1,
                     plan::Cut{Block.Children[Groups.Outputs.back()].Id, true});
    for (auto [Index, Group] : llvm::zip(Groups.Outputs, Shared))
      if (StageOf[Group] > 0)
        Cuts[StageOf[Group] - 1].Outputs.insert(Block.Children[Index].Id);
    Proposals.push_back(std::move(Cuts));
  } while (std::ranges::next_permutation(StageOf).found);
  return Proposals;
}

} // namespace ksplit::search

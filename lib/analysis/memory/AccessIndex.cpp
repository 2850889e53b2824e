#include "analysis/memory/AccessIndex.h"

namespace ksplit::analysis {

void AccessIndex::add(const Effects &Does, size_t Position) {
  for (auto [Each, Times] : Does.Accesses)
    if (Wanted == Holds::All || Each->Writes) {
      std::vector<Entry> &Entries = Groups[Each->Objects].Entries;
      assert((Entries.empty() || Entries.back().first <= Position) &&
             "accesses are added in order");
      Entries.emplace_back(Position, Each);
    }
}

bool AccessIndex::misses(const Access &Asked, size_t From, bool AcrossThreads,
                         LaunchChecks *Checks) {
  // Past this many accesses to its own array, one is taken to meet them.
  constexpr size_t MostCompared = 2000;
  for (auto &[Reached, Own] : Groups) {
    llvm::ArrayRef<Entry> Later = Own.Entries;
    Later = Later.drop_front(
        std::ranges::lower_bound(Later, From, {}, &Entry::first) -
        Later.begin());
    if (Later.empty())
      continue;
    auto Misses = [&](const Entry &Other) {
      return Aliases.separate(Asked, *Other.second, AcrossThreads, Checks);
    };
    if (Reached == Asked.Objects) {
      if (Later.size() > MostCompared || !llvm::all_of(Later, Misses))
        return false;
      continue;
    }
    // The objects alone decide, but the wrapper must check each access.
    if (!Misses(Later.back()))
      return false;
    if (!Checks)
      continue;
    size_t &Checked = Own.Checked[{Asked.Objects, AcrossThreads}];
    if (Checked < Later.size())
      llvm::for_each(Later.drop_back(std::exchange(Checked, Later.size())),
                     Misses);
  }
  return true;
}

} // namespace ksplit::analysis

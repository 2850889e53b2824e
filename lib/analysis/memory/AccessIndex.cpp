#include "analysis/memory/AccessIndex.h"

namespace ksplit::analysis {

void AccessIndex::add(const Effects &Code, size_t Position) {
  for (auto [Memory, Times] : Code.Accesses)
    if (Contents == Holds::All || Memory->Writes) {
      std::vector<Entry> &Entries = Groups[Memory->Objects].Entries;
      assert((Entries.empty() || Entries.back().first <= Position) &&
             "accesses are added in order");
      Entries.emplace_back(Position, Memory);
    }
}

bool AccessIndex::misses(const Access &Query, size_t From, bool AcrossThreads,
                         LaunchChecks *Checks) {
  // Past this many accesses to its own array, one is taken to meet them.
  constexpr size_t MostCompared = 2000;
  for (auto &[Reached, Bucket] : Groups) {
    llvm::ArrayRef<Entry> Later = Bucket.Entries;
    Later = Later.drop_front(
        std::ranges::lower_bound(Later, From, {}, &Entry::first) -
        Later.begin());
    if (Later.empty())
      continue;
    auto Misses = [&](const Entry &Other) {
      return Aliases.separate(Query, *Other.second, AcrossThreads, Checks);
    };
    if (Reached == Query.Objects) {
      if (Later.size() > MostCompared || !llvm::all_of(Later, Misses))
        return false;
      continue;
    }
    // The objects alone decide, but the wrapper must check each access.
    if (!Misses(Later.back()))
      return false;
    if (!Checks)
      continue;
    size_t &Checked = Bucket.Checked[{Query.Objects, AcrossThreads}];
    if (Checked < Later.size())
      llvm::for_each(Later.drop_back(std::exchange(Checked, Later.size())),
                     Misses);
  }
  return true;
}

} // namespace ksplit::analysis

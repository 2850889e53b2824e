// Threads wait at a cut in a queue, and resume in full warps. A stage that puts
// them there without draining a queue itself is a feeding one.
#include "program/cuts/Safety.h"
#include "program/mappings/Mapping.h"

namespace ksplit::program {
namespace {

using plan::MappingKind;

llvm::Error refuseQueues(const Location &Where, const std::string &Why,
                         const char *Remedy) {
  return fail({Where, Problem::Queue,
               "this code cannot run with queues, as " + Why, Remedy});
}

llvm::Error checkAlone(const Stage &Asked, model::Traits Forbidden) {
  if (!needsNeighbours(Asked, Forbidden))
    return llvm::Error::success();
  return refuseQueues(Asked.From,
                      "it uses barriers, warp intrinsics or shared memory",
                      "keep those in a kernel of their own");
}

/// Appending takes a little static shared memory, of which a kernel has 48 KiB.
llvm::Error checkRoom(const model::Kernel &Kernel, const Stage &Asked) {
  constexpr uint64_t MostBytes = uint64_t{47} * 1024;
  uint64_t Bytes = 0;
  for (const model::Variable &Named : Kernel.Variables)
    if (Named.Kind == model::Storage::Shared && Named.SameAs == model::None)
      Bytes += Named.Size;
  if (Bytes <= MostBytes || !Asked.Does.usesSharedMemory())
    return llvm::Error::success();
  return refuseQueues(Asked.From, "it has over 47 KiB of static shared memory",
                      "");
}

class QueuedRules : public Mapping {
public:
  bool takes(const Variant &, const Stage &Asked) const override {
    return Asked.Regrouping == MappingKind::Queued;
  }

  llvm::Error check(const model::Kernel &Kernel, const Variant &Owner,
                    const Stage &Asked) const override {
    constexpr size_t MostQueues = 32;
    if (llvm::Error Refusal =
            checkAlone(Asked, model::Collective | model::Transient))
      return Refusal;
    if (needsItsBlock(Asked))
      return refuseQueues(Asked.From,
                          "a callee reads the thread's or the block's index",
                          "pass the index as an argument");
    if (!Owner.Moved.empty() ||
        llvm::any_of(Owner.Loops, std::mem_fn(&Loop::Slice)))
      return fail({Kernel.Where, Problem::Queue,
                   "sliced loops and arrays in scratch run without queues",
                   ""});
    if (Owner.RegroupedCuts.size() > MostQueues)
      return fail({Kernel.Where, Problem::Queue,
                   "a variant may have at most " + std::to_string(MostQueues) +
                       " queues",
                   ""});
    return checkRoom(Kernel, Asked);
  }

  unsigned usualBlock(const Stage &) const override { return 128; }
  bool findsItsThreads() const override { return true; }
};

class FeedingRules : public Mapping {
public:
  bool takes(const Variant &Owner, const Stage &Asked) const override {
    bool Feeds = false;
    analysis::forEachNode(Asked.Body, [&](const analysis::Node &Part) {
      auto Cut = Owner.RegroupedCuts.find(Part.Tag);
      Feeds |= Part.Part == analysis::Role::Cut &&
               Cut != Owner.RegroupedCuts.end() &&
               Cut->second == MappingKind::Queued;
    });
    return Feeds;
  }

  /// It keeps its warps, but appending takes a barrier of its own.
  llvm::Error check(const model::Kernel &Kernel, const Variant &,
                    const Stage &Asked) const override {
    // A thread that is done waits there, where the user's would miss it.
    if (!Asked.AllThreadsMeet || (Asked.Does.Does & model::Asynchronous) != 0)
      if (llvm::Error Refusal = checkAlone(Asked, model::Collective))
        return Refusal;
    return checkRoom(Kernel, Asked);
  }

  /// Each block appends with one atomic a queue, so large ones pay.
  unsigned usualBlock(const Stage &Asked) const override {
    return needsItsBlock(Asked) ? 0 : 256;
  }
};

} // namespace

const Mapping &rulesOfQueued() {
  static const QueuedRules Rules;
  return Rules;
}

const Mapping &rulesOfFeeding() {
  static const FeedingRules Rules;
  return Rules;
}

} // namespace ksplit::program

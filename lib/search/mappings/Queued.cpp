// Queues give a heavy arm full warps, and scatter its memory.
#include "analysis/flow/Slice.h"
#include "search/mappings/MappingModel.h"
#include "search/mappings/QueuedArms.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;

namespace {

/// With no data to go by, threads spread evenly over the arms that are queued,
/// and over one more where they would otherwise have no choice. A loop has one
/// more still, as its heavy events are seldom the commonest.
double shareOfAnArm(const program::Variant &Variant) {
  std::set<unsigned> Arms;
  for (const program::Stage &Stage : Variant.Stages)
    if (Stage.Arm && Stage.Mapping == plan::MappingKind::Queued)
      Arms.insert(Stage.Arm);
  size_t Others = !Variant.Loops.empty() ? 2 : Arms.size() == 1;
  return 1 / static_cast<double>(Arms.size() + Others);
}

class FeedingModel : public MappingModel {
public:
  /// In a loop, a warp runs only until its last thread has taken a queued arm.
  Profile workOf(const Facts &Analysis, const program::Variant &Variant,
                 const program::Stage &Stage) const override {
    if (Variant.Loops.empty() || !holdsCut(Stage.Body))
      return profileOf(Analysis, Stage);
    double UntilLast =
        1 + std::log(toolchain::WarpSize) / -std::log1p(-shareOfAnArm(Variant));
    program::Stage Shortened = Stage;
    forEachNode(Shortened.Body, [&](Node &Part) {
      if (Part.Kind == model::Shape::Loop && holdsCut(Part) &&
          llvm::any_of(Variant.Loops, [&](const program::Loop &Repeated) {
            return Repeated.Source == Part.Source;
          }))
        Part.Iterations = std::min(Part.likelyIterations(), UntilLast);
    });
    Shortened.Does = summarize(Analysis.kernel(), Shortened.Body);
    return profileOf(Analysis, Shortened);
  }
};

class QueuedModel : public FeedingModel {
public:
  /// Queued threads are no longer neighbours in memory. And the original moves
  /// only the bytes of the threads in an arm, so a queue saves none.
  Profile workOf(const Facts &Analysis, const program::Variant &Variant,
                 const program::Stage &Stage) const override {
    constexpr double Scattering = 3;
    Profile Work = FeedingModel::workOf(Analysis, Variant, Stage);
    // After an arm, the frames are still in the cache.
    double Carried =
        Stage.SavedBytes + (Stage.IsAfter ? 0 : Stage.RestoredBytes);
    double Own = Work.MemoryBytes - Stage.SavedBytes - Stage.RestoredBytes;
    Work.MemoryBytes = Scattering * (Carried + Own / shareOf(Variant, Stage));
    return Work;
  }

  double shareOf(const program::Variant &Variant,
                 const program::Stage &Stage) const override {
    return Stage.Arm ? shareOfAnArm(Variant) : 1;
  }

  bool gainsByData() const override { return true; }
  /// Its launches are paid also when all threads take one arm.
  unsigned sizeMargin() const override { return 8; }

  std::vector<std::vector<plan::Cut>> propose(const Facts &Analysis,
                                              const Node &Root) const override {
    return findQueues(Analysis, Root);
  }

  std::vector<std::vector<plan::Cut>>
  proposeToMeasure(const Facts &Analysis, const Node &Root) const override {
    return findLoneQueues(Analysis, Root);
  }

  bool suits(Facts &Analysis, const plan::Variant &Planned,
             const program::Variant &Built, bool IsAsked) const override {
    return llvm::any_of(
               Built.Loops,
               [](const program::Loop &Repeated) { return !Repeated.Trips; }) ||
           (IsAsked && cutsHeavyArm(Analysis, Planned));
  }

  llvm::StringRef scheduleName() const override { return "queues"; }

  std::string describe(const program::Variant &Variant,
                       const std::string &Gain) const override {
    size_t Queues = Variant.RegroupedCuts.size();
    return llvm::formatv(
        "{0} stages with {1} queue{2}, predicted {3} if threads "
        "spread evenly over the arms",
        Variant.Stages.size(), Queues, Queues == 1 ? "" : "s", Gain);
  }
};

} // namespace

const MappingModel &modelOfQueued() {
  static const QueuedModel Model;
  return Model;
}

const MappingModel &modelOfFeeding() {
  static const FeedingModel Model;
  return Model;
}

} // namespace ksplit::search

// The stages and the frame that follow from a plan.
#ifndef KSPLIT_PROGRAM_PROGRAM_H
#define KSPLIT_PROGRAM_PROGRAM_H

#include "analysis/host/HostValues.h"
#include "analysis/host/TripCount.h"
#include "analysis/memory/Overlap.h"
#include "plan/Plan.h"

namespace ksplit::program {

using plan::Cut;
using plan::Plan;

/// One value that threads carry over a cut.
struct Field {
  std::string Name;
  model::PlaceId Place = 0;
  /// If not empty, later stages write this and the frame holds nothing.
  std::string Constant;
  /// The variables that a pointer may point into.
  std::vector<model::VariableId> Bases;
  bool PointsOnlyToBase = false;
  /// Of the variable and its bases, those whose names are hidden at the carry.
  std::set<model::VariableId> Hidden;
  /// It lives in scratch anyway.
  bool IsMoved = false;

  bool isInFrame() const { return Constant.empty() && !IsMoved; }
};

/// A loop that holds cuts. The wrapper launches its stages again and again, and
/// each round takes every thread at least one iteration further.
struct Loop {
  const model::Statement *Source = nullptr;
  /// If the host can bound it. Otherwise stages follow that finish it.
  std::optional<analysis::TripCount> Trips;
  /// A guess, if there are Trips.
  unsigned Rounds = 0;
  double LikelyIterations = 0;
  /// A thread may leave it sooner.
  bool DependsOnData = false;
  /// The iterations that a stage runs at most, if the loop is sliced. Only the
  /// outermost such loop has rounds, which go on until all threads have left
  /// it.
  unsigned Slice = 0;
  /// Of a sliced loop: the one around it.
  std::optional<unsigned> Outer;
  /// The host asks the device whether another round is needed.
  bool Waits = false;
};

/// When a stage runs.
struct Turn {
  /// The cut that it resumes at, counted from one; zero for the first stage.
  unsigned Number = 0;
  /// The Program::Loops in whose rounds it runs, outermost first.
  std::vector<unsigned> Within;
  /// The loop that it runs to its end, passing that loop's cuts.
  const model::Statement *Finishes = nullptr;
  /// Tells apart the arms that hold cuts. Zero outside those, counting from the
  /// innermost loop.
  unsigned Arm = 0;
  /// It resumes after the statement that its cut names.
  bool IsAfter = false;
};

struct Stage : Turn {
  /// Trimmed to what the stage needs.
  analysis::Node Body;
  Location From;
  /// Of the outputs that waited for it.
  std::vector<unsigned> OutputLines;
  /// It asks the frame which threads are its own, as it cannot work that out.
  bool AsksFrame = false;
  analysis::Effects Does;
  unsigned SavedBytes = 0;
  unsigned RestoredBytes = 0;
  /// Zero for none.
  unsigned RegisterCap = 0;
  /// If not zero, what exceeds the cap goes to shared memory, which is laid out
  /// for blocks of up to this many threads.
  unsigned SpillThreads = 0;
  /// The shared memory that it takes from scratch first, and leaves there last.
  std::set<model::VariableId> RestoresShared;
  std::set<model::VariableId> SavesShared;
  /// Zero if it keeps the user's block.
  unsigned BlockThreads = 0;
  /// In a dispatch: when it stands for the whole kernel, and where the arms
  /// start that it lacks.
  analysis::Condition RunsIf;
  std::vector<unsigned> LeftOutLines;
};

/// How a kernel that cannot run as it is gets to run.
struct Rescue {
  /// All stages that keep the user's block, and a copy of the kernel that
  /// stands in for it, are held to these. Zero for no limit.
  unsigned BlockThreads = 0;
  unsigned Registers = 0;
  unsigned BatchBlocks = 0;
  bool HasNoFallback = false;

  bool needsCopy() const { return BlockThreads != 0 || Registers != 0; }
};

struct Program {
  /// In the order of their launches.
  std::vector<Stage> Stages;
  std::vector<Loop> Loops;
  std::vector<Field> Fields;
  /// The frame's layout. The fields of one slot are never needed at once.
  std::vector<std::vector<unsigned>> Slots;
  /// The cuts at which a thread says that it is suspended: in the frame, or by
  /// joining that cut's queue.
  std::set<unsigned> RecordedCuts;
  bool IsQueued = false;
  /// Of a dispatch: every stage is launched, and all but one leave at once.
  bool IsDecidedOnDevice = false;
  /// Host code that must be true for the stages to load what decides.
  std::set<std::string> Readable;
  analysis::LaunchChecks Checks;
  /// Static shared memory that each stage declares at its top.
  std::set<model::VariableId> Hoisted;
  /// Shared memory that outlives a stage. Of several names, the first.
  std::set<model::VariableId> KeptShared;
  /// Locals in scratch, each with the bytes a thread that come before it.
  std::map<model::VariableId, uint64_t> Moved;
  uint64_t MovedBytes = 0;
  /// The loops that are kept from being unrolled.
  std::set<Location> Rolled;
  /// The calls that are kept from being inlined.
  analysis::CallSet Outlined;
  Rescue Limits;
  analysis::CallSet Expanded;
  /// Of one thread.
  unsigned FrameBytes = 0;

  bool recordsInFrame() const { return !IsQueued && !RecordedCuts.empty(); }
  /// Of the outermost loops of unknown length.
  void setRounds(unsigned Count) {
    for (const Stage &Each : Stages)
      if (!Each.Within.empty() && !Loops[Each.Within.front()].Trips)
        Loops[Each.Within.front()].Rounds = Count;
  }
  bool reshapes() const {
    return llvm::any_of(
        Stages, [](const Stage &Each) { return Each.BlockThreads != 0; });
  }
  /// True if the grid may run in batches although nothing is carried.
  bool hasBatches() const {
    return !KeptShared.empty() || !Moved.empty() || Limits.BatchBlocks != 0 ||
           reshapes();
  }
  /// The whole kernel, with other settings.
  bool isUncut() const { return Stages.size() == 1 && !isDispatch(); }
  unsigned queueOf(unsigned Cut) const {
    return std::distance(RecordedCuts.begin(), RecordedCuts.find(Cut));
  }
  /// One stage runs. Otherwise all do, as a chain.
  bool isDispatch() const {
    return !Stages.empty() && !Stages.front().RunsIf.IfTrue.empty();
  }
};

/// What a thread's copy takes in scratch, so that each is aligned.
inline uint64_t movedBytesOf(const model::Variable &Moved) {
  constexpr uint64_t Alignment = 256;
  return llvm::alignTo(Moved.Size, Alignment);
}

/// Fails with the reason if a cut is not safe.
llvm::Expected<Program> buildProgram(analysis::Facts &Known,
                                     const analysis::Overlap &Aliases,
                                     const Plan &Wanted);

} // namespace ksplit::program

#endif

// The stages and the frame that follow from one variant of a plan.
#ifndef KSPLIT_PROGRAM_VARIANT_H
#define KSPLIT_PROGRAM_VARIANT_H

#include "analysis/host/TripCount.h"
#include "analysis/memory/Overlap.h"
#include "plan/Plan.h"
#include "program/edits/SmallEdits.h"
#include "program/teams/Team.h"

namespace ksplit::program {

using plan::Cut;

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
  /// What its cut asks for.
  plan::MappingKind Regrouping = plan::NoRegrouping;
};

struct Stage : Turn {
  /// Trimmed to what the stage needs.
  analysis::Node Body;
  Location From;
  /// That of its cut, and the places of the keys.
  plan::Order Order;
  std::vector<model::PlaceId> Keys;
  /// Of the outputs that waited for it.
  std::vector<unsigned> OutputLines;
  /// The frame or the mapping says which threads are its own, as it does not
  /// work that out.
  bool AsksFrame = false;
  analysis::Effects Does;
  unsigned SavedBytes = 0;
  unsigned RestoredBytes = 0;
  plan::MappingKind Mapping = plan::NoRegrouping;
  /// A Block of zero is the user's.
  plan::StageSettings Settings;
  /// The shared memory that it takes from scratch first, and leaves there last.
  std::set<model::VariableId> RestoresShared;
  std::set<model::VariableId> SavesShared;
  /// Those of the variant's SharedTables that it reads.
  std::set<model::VariableId> RestoresTables;
  /// Of the first stage, where threads regroup later. See cuts/Attendance.h.
  bool AllThreadsMeet = false;
  program::Team Team;
};

struct Variant {
  /// The launch has its constants, and leads to none of the arms that it lacks.
  analysis::HostExpr Holds = analysis::HostExpr::truth(true);
  /// Those arms, each as its statements.
  std::vector<std::vector<const model::Statement *>> LeftOut;
  /// The parts of Holds that each give an argument its value.
  std::vector<analysis::HostExpr> Constants;
  /// Its stages leave at once unless this is true.
  analysis::HostExpr Guard = analysis::HostExpr::truth(true);
  /// If it lacks any: what the original does in the launches that it is for.
  analysis::Effects Whole;
  /// In the order of their launches.
  std::vector<Stage> Stages;
  std::vector<Loop> Loops;
  std::vector<Field> Fields;
  /// The frame's layout. The fields of one slot are never needed at once.
  std::vector<std::vector<unsigned>> Slots;
  /// The cuts at which a thread notes in the frame that it is suspended.
  std::set<unsigned> RecordedCuts;
  /// Those at which a mapping takes it over instead.
  std::map<unsigned, plan::MappingKind> RegroupedCuts;
  analysis::LaunchChecks Checks;
  /// Static shared memory that each stage declares at its top.
  std::set<model::VariableId> Hoisted;
  /// Shared memory that outlives a stage. Of several names, the first.
  std::set<model::VariableId> KeptShared;
  /// The same, but kept once for all blocks. See frame/SharedTables.h.
  std::set<model::VariableId> SharedTables;
  /// Locals in scratch, each with the bytes a thread that come before it.
  std::map<model::VariableId, uint64_t> Moved;
  uint64_t MovedBytes = 0;
  /// The loops that are kept from being unrolled.
  std::set<Location> Rolled;
  /// The calls that are kept from being inlined.
  analysis::CallSet Outlined;
  analysis::CallSet Expanded;
  SmallEdits Edited;
  /// Of one thread.
  unsigned FrameBytes = 0;
  /// The most in one batch. Zero for no limit.
  unsigned BatchBlocks = 0;
  /// Its one stage is all of the kernel's text, which may do more than the
  /// model shows.
  bool IsPlainCopy = false;

  bool takesScratch() const {
    return FrameBytes != 0 || !RegroupedCuts.empty() || !KeptShared.empty() ||
           !SharedTables.empty() || !Moved.empty();
  }
  bool runsInBatches() const { return takesScratch() || BatchBlocks != 0; }
  /// An outermost one, whose length the host does not know.
  bool hasOpenLoop() const {
    return llvm::any_of(Stages, [&](const Stage &Stage) {
      return !Stage.Within.empty() && !Loops[Stage.Within.front()].Trips;
    });
  }
  bool waitsForLoops() const {
    return llvm::any_of(Loops, std::mem_fn(&Loop::Waits));
  }
  std::vector<unsigned> leftOutLines() const {
    std::vector<unsigned> Lines;
    for (llvm::ArrayRef<const model::Statement *> Arm : LeftOut)
      Lines.push_back(Arm.front()->Where.Line);
    return Lines;
  }
};

/// What a thread's copy takes in scratch, so that each is aligned.
inline uint64_t movedBytesOf(const model::Variable &Moved) {
  constexpr uint64_t Alignment = 256;
  return llvm::alignTo(Moved.Size, Alignment);
}

} // namespace ksplit::program

#endif

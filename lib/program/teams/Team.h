// What the lanes of a team do besides the user's statements. Each lane has all
// of the thread's variables, and outside the shared loops they all agree.
#ifndef KSPLIT_PROGRAM_TEAMS_TEAM_H
#define KSPLIT_PROGRAM_TEAMS_TEAM_H

#include "analysis/host/TripCount.h"
#include "analysis/loops/Sharing.h"

namespace ksplit::program {

/// A value that one lane hands to the others.
struct Handover {
  enum class Sort {
    Value,
    /// Says that the lane came by.
    Mark,
    /// How many entries it has listed in an inner loop.
    Entries,
  };

  Sort Kind;
  std::string Name;
  /// Of a Value.
  std::string Type;
  unsigned Bytes = 0;
  /// It has an element for each iteration of these.
  std::vector<analysis::ConstantLoop> Indices;
};

/// What a node of Role::OfMapping stands for.
struct TeamStep {
  enum class Sort {
    /// Each lane runs the first child for an iteration of its own. All run the
    /// second for each of those in turn, or a third if that lane's list has
    /// overflowed. Item is one of Team::Loops.
    Round,
    /// The first lane runs the children for all.
    Lead,
    /// They only synchronize.
    Meet,
    Mark,
    /// The children run if the lane of this turn set the mark.
    IfMarked,
    /// Adds the Listed to the lane's list, as one of its Entries.
    AddEntry,
    /// The children run for each of those, with its values.
    ForEachEntry,
    /// Item is the term of Source, as in Expression::Term.
    SaveTerm,
    /// For these three, Item is a place.
    Save,
    Restore,
    /// Declares the variable, with the value.
    Initialize,
    /// Declares the common array that is variable Item, and may clear it.
    Array,
    /// Keeps a Lead's handovers from a later `case`.
    Scope,
    /// The statement of Source, with values for its Terms.
    WithTerms,
    /// The same ahead, so that the lane does not work them out twice.
    WithOwnTerms,
  };

  Sort Kind;
  /// Of Team::Handovers. A Round or a Lead declares those that it has.
  std::vector<unsigned> Handovers;
  unsigned Item = 0;
  std::vector<unsigned> Terms;
  /// Lanes meet before and after it, as others may read what it writes.
  bool Synchronizes = false;
  /// The handovers that go through a list. A Round declares them.
  std::vector<unsigned> Listed;
};

struct SharedLoop {
  const model::Statement *Source = nullptr;
  analysis::Counter Counted;
  std::optional<unsigned> Count;
  std::vector<analysis::OwnCells> Owned;
  /// How often it starts, and its length, as the kernel's Effects count them.
  double Runs = 1;
  double Iterations = 0;
  /// Of one iteration: the original's, and its two parts.
  analysis::Work Whole;
  analysis::Work Ahead;
  analysis::Work InOrder;
  /// Shuffles of four bytes.
  unsigned HandedWords = 0;
  /// Why a part runs in order.
  std::optional<Diagnostic> Dependence;
  /// If there is no Count, and the host can work it out.
  std::optional<analysis::TripCount> Trips;
  std::set<model::PlaceId> Summed;
  bool HasList = false;
  /// The inner loops that run in order.
  std::set<const model::Statement *> OrderedLoops;
  /// The source does not show its length.
  bool IsGuessed = false;
};

struct Team {
  /// Zero for no team.
  unsigned Lanes = 0;
  /// Known before the Arrays are.
  bool HasArrays = false;
  unsigned ListBytes = 0;
  std::vector<SharedLoop> Loops;
  /// Local arrays that are in shared memory, with one copy for each team.
  std::set<model::VariableId> Arrays;
  std::vector<Handover> Handovers;
  /// By Node::Tag.
  std::vector<TeamStep> Steps;
  /// All teams of a warp come to the same exchanges, until they return.
  bool IsInStep = false;

  std::set<unsigned> lines() const {
    std::set<unsigned> Lines;
    for (const SharedLoop &Loop : Loops)
      Lines.insert(Loop.Source->Where.Line);
    return Lines;
  }
};

} // namespace ksplit::program

#endif

// What a thread has done by the time it reaches a cut, as a list of steps.
#ifndef KSPLIT_PROGRAM_FRAME_HISTORY_H
#define KSPLIT_PROGRAM_FRAME_HISTORY_H

#include "program/cuts/Placement.h"

namespace ksplit::program {

/// Between two children of the block that is Level deep on the way to the cut.
struct Gap {
  unsigned Level = 0;
  unsigned Index = 0;

  auto operator<=>(const Gap &) const = default;
};

struct Step {
  enum class Sort {
    /// A whole statement before the cut.
    Statement,
    /// The condition of an `if` around the cut.
    Guard,
    /// A switch's selector, or an earlier arm that may have fallen through.
    Selection,
    /// In an earlier arm that cannot have; only its declarations count.
    Skipped,
    /// All that a loop around the cut has done before this iteration's body.
    Iterations,
  };
  Sort Kind = Sort::Statement;
  const analysis::Node *At = nullptr;
  analysis::Effects Does;
  /// The variables that it brings into scope.
  std::vector<model::VariableId> Declares;
  Gap After;
  /// Some threads leave the way to the cut here.
  bool Diverts = false;
  bool HoldsCut = false;
  /// The cut that it waits for as an output, or zero.
  unsigned DeferredTo = 0;
};

class History {
public:
  History(const analysis::Facts &Analysis, const Placement &Placed,
          unsigned Number);

  const std::vector<Step> &steps() const { return Steps; }
  const std::vector<unsigned> &path() const { return Path; }
  unsigned number() const { return Number; }

  /// The last step before \p Before that may write \p Place.
  std::optional<size_t> writerOf(model::PlaceId Place, size_t Before) const;
  /// The step that declares \p Variable. Nothing for a parameter.
  std::optional<size_t> declarerOf(model::VariableId Variable) const;
  bool isInScopeAfter(model::VariableId Variable, size_t Index) const;
  /// True if a later declaration takes the variable's name after step \p Index.
  bool isHiddenAfter(model::VariableId Variable, size_t Index) const;
  bool isMoved(model::PlaceId Place) const {
    return Placed.Moved.contains(Kernel.Places[Place].Owner);
  }
  /// True for a jump to a statement around the cut.
  bool leavesTheWay(const analysis::Node &Jump) const;
  /// True in a switch or a loop, where no guard tells who reaches the cut.
  bool needsRecord() const { return NeedsRecord; }
  /// True if the step ran before the innermost loop around the cut.
  bool isBeforeLoop(size_t Index) const { return Index < LastLoop; }
  /// What the threads that leave the way may go on to do.
  const analysis::Effects &offTheWay() const { return OffTheWay; }

private:
  void add(Step::Sort Kind, const analysis::Node &At, Gap After);
  void narrowToHead(Step &Iterations) const;

  void summarizeOffTheWay();

  const model::Kernel &Kernel;
  const Placement &Placed;
  unsigned Number;
  std::vector<unsigned> Path;
  std::vector<Step> Steps;
  std::set<model::StatementId> Around;
  llvm::DenseMap<model::PlaceId, llvm::SmallVector<size_t, 1>> Writers;
  llvm::DenseMap<model::VariableId, size_t> Declarers;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<size_t, 1>> DeclarersOfName;
  analysis::Effects OffTheWay;
  size_t LastLoop = 0;
  bool NeedsRecord = false;
};

/// The variables that \p Statement brings into its block's scope.
std::vector<model::VariableId> declaredBy(const analysis::Node &Statement);

} // namespace ksplit::program

#endif

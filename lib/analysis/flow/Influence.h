// What a few values bear on, whatever the order of the statements. It only
// guides the search, and need not be exact.
#ifndef KSPLIT_ANALYSIS_FLOW_INFLUENCE_H
#define KSPLIT_ANALYSIS_FLOW_INFLUENCE_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

class Influence {
public:
  /// Later sources are not followed.
  static constexpr size_t MostSources = 63;

  struct Reach {
    /// The instructions that run or not by its value.
    double Steered = 0;
    /// The loads in loops whose addresses depend on it.
    double Gathers = 0;
    /// It bounds a loop over a local array, or indexes one.
    bool ShapesArray = false;
    /// These two, by a test that all threads take alike.
    bool BoundsLoop = false;
    bool SelectsArm = false;
    /// It bounds a loop that asks to be unrolled in full.
    bool BoundsUnrolling = false;
    /// It multiplies or divides an integer that differs between threads.
    bool ScalesIndex = false;
  };

  /// With \p ByControl, a value also depends on the tests that lead to it.
  Influence(Facts &Analysis, llvm::ArrayRef<model::PlaceId> Sources,
            llvm::ArrayRef<const model::Statement *> Code, bool ByControl);

  llvm::ArrayRef<Reach> reaches() const { return Reaches; }
  double instructions() const { return Instructions; }
  /// The code makes it depend on the thread's index.
  bool varies(model::PlaceId Id) const { return (Places[Id] & Thread) != 0; }

private:
  /// A bit for each source, and one for the thread's index.
  using Mask = uint64_t;
  static constexpr Mask Thread = Mask{1} << MostSources;

  struct Context {
    Mask Control = 0;
    double Times = 1;
    bool InLoop = false;
  };

  void visit(const model::Statement &Part, Context Within);
  void visitLoop(const model::Statement &Loop, Context Within);
  Mask visit(const model::Expression &Code, const Context &Within);
  Mask visitAccess(const model::Expression &Code, const Context &Within);
  void add(Mask &To, Mask More);
  void forEach(Mask Sources, llvm::function_ref<void(Reach &)> Visit);

  Facts &Analysis;
  bool ByControl;
  std::vector<Mask> Places;
  /// What decides whether a statement is left early.
  std::map<model::StatementId, Mask> Exits;
  std::vector<Reach> Reaches;
  double Instructions = 0;
  /// Accesses of local arrays at indices that are no constants.
  size_t Subscripts = 0;
  bool Grew = true;
};

} // namespace ksplit::analysis

#endif

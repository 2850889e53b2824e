// What the values in one loop depend on, by data or by control, and through
// callees and memory, whatever the order of its statements.
#ifndef KSPLIT_ANALYSIS_FLOW_DEPENDENCE_H
#define KSPLIT_ANALYSIS_FLOW_DEPENDENCE_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// The places that one iteration leaves to the next, by their ids, and after
/// them the loop's reads of memory.
using Causes = llvm::SparseBitVector<>;

class LoopDependence {
public:
  /// A Load, Store or Update in the loop.
  struct Use {
    const model::Expression *Source = nullptr;
    /// What decides whether it runs in an iteration that does not leave.
    Causes Control;
    Causes Address;
    bool AlwaysRuns = false;
    /// Other threads can reach it.
    bool IsMemory = false;
  };

  /// \p Loop may also be a block in which a goto jumps back. With \p MayGoto,
  /// a goto in the loop may leave it.
  LoopDependence(Facts &Analysis, const Node &Loop, bool MayGoto);

  /// What decides whether a thread leaves the loop.
  const Causes &ofExit() const { return Exit; }
  const Causes &of(const model::Expression &Value) const {
    assert(Values.contains(&Value) && "not an expression of this loop");
    return Values.at(&Value);
  }
  llvm::ArrayRef<Use> uses() const { return Uses; }
  /// The reads of memory among \p Inputs.
  std::vector<const Use *> readsIn(const Causes &Inputs) const;
  /// The stores that may write what \p Access touches.
  std::vector<const Use *> writersOf(const model::Expression &Access) const;
  /// True if \p Inputs holds a place that is worked out from its own old value.
  bool evolves(const Causes &Inputs) const;
  /// True if every iteration has a barrier of the whole block.
  bool meetsBlock() const { return MeetsBlock; }

  /// What is carried, and what the exit and each access of memory depend on.
  void dump(llvm::raw_ostream &Out) const;

private:
  struct Context {
    Causes Control;
    bool AlwaysRuns = true;
  };
  /// The jumps that have not landed yet: target, whether it continues, control.
  using Jumps = std::map<std::pair<model::StatementId, bool>, Causes>;

  void visit(const model::Statement &Part, Context Within, Jumps &Pending);
  void visitLoop(const model::Statement &Loop, Context Within, Jumps &Pending);
  Causes visit(const model::Expression &Code, const Context &Within);
  Causes visitAccess(const model::Expression &Code, const Context &Within);
  Causes visitCall(const model::Call &Called, const Context &Within);
  void forgetTickets(const model::Expression &Step, Causes &Left);
  void add(Causes &To, const Causes &More) { Grew |= To |= More; }

  Facts &Analysis;
  const model::Kernel &Kernel;
  const PointsTo &Pointers;
  const model::Statement &Root;
  PlaceSet Carried;
  std::set<model::StatementId> Inner;
  Causes Exit;
  std::vector<Use> Uses;
  llvm::DenseMap<const model::Expression *, unsigned> UseNumbers;
  llvm::DenseMap<const model::Expression *, Causes> Values;
  std::map<model::PlaceId, Causes> Places;
  std::map<ObjectId, Causes> Objects;
  /// What decides how often the parts of an inner loop or a goto's reach run.
  std::map<model::StatementId, Causes> Repeats;
  /// The unstructured blocks around the statement, within its function.
  std::vector<model::StatementId> GotoReaches;
  Causes LastValue;
  bool GotoLeaves;
  bool MeetsBlock = false;
  bool Grew = true;
};

} // namespace ksplit::analysis

#endif

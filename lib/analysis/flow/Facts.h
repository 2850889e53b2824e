// All that is known about one kernel, whatever its cuts. Not thread-safe.
#ifndef KSPLIT_ANALYSIS_FLOW_FACTS_H
#define KSPLIT_ANALYSIS_FLOW_FACTS_H

#include "analysis/flow/Flow.h"
#include "analysis/flow/Refills.h"

namespace ksplit::analysis {

using CallSet = std::set<model::CallId>;

class Facts {
public:
  explicit Facts(std::shared_ptr<const model::Kernel> Kernel);

  const model::Kernel &kernel() const { return *Kernel; }
  const PointsTo &pointers() const { return Pointers; }
  const Symbols &symbols() const { return Values; }
  Symbols &symbols() { return Values; }
  std::optional<Polynomial> valueOf(const model::Expression &Source) {
    return Values.valueOf(Source);
  }
  /// Null if \p Source touches only the thread's own variables, or constants.
  const Access *accessOf(const model::Expression &Source) const {
    auto Known = Accesses.find(&Source);
    return Known == Accesses.end() ? nullptr : &Known->second;
  }
  /// Of the whole kernel.
  const Effects &effects() const { return Whole; }

  /// The tree for \p Source, with the calls in \p Expanded moved before the
  /// statements that made them.
  Node flowOf(const model::Statement &Source, const CallSet &Expanded = {});
  const Effects &effectsOf(model::CallId Call);
  const Effects &effectsOf(const model::Statement &Code);
  /// What a statement does before it reaches \p Call, but for \p Expanded.
  Effects effectsBefore(const model::Statement &Code, model::CallId Call,
                        const CallSet &Expanded);
  /// The calls of \p Code, with those in a conditional in its place, and for a
  /// summary the call that has the callee's statements.
  std::vector<model::CallId> calleesOf(const Effects &Code);
  /// Zero if the source does not show it.
  double iterationsOf(const model::Statement &Loop);
  /// What forbids every cut. See Hazards.h.
  const std::optional<Diagnostic> &hazard();

  /// See Folding.h.
  const PlaceSet &exposedConstantsOf(const model::Statement &Merge);
  bool endsByConstants(const model::Statement &Loop);
  bool mayFoldConstants();

  /// The effects of each piece of code in the kernel's body, and of each call.
  void dump(llvm::raw_ostream &Out);
  /// Each access of memory, with its address if that is known.
  void dumpAddresses(llvm::raw_ostream &Out) const;

private:
  class Evaluator;
  std::shared_ptr<const Effects> sharedEffectsOf(const model::Statement &Code);
  void appendFlow(const model::Statement &Source, const CallSet &Expanded,
                  std::vector<Node> &Out);
  const Access *accessAt(const model::Expression &Source,
                         const PlaceSet &AddressReads);

  std::shared_ptr<const model::Kernel> Kernel;
  PointsTo Pointers;
  Symbols Values;
  Refills Refilled;
  std::map<const model::Expression *, Access> Accesses;
  std::map<std::pair<Polynomial, uint64_t>, unsigned> Identities;
  llvm::DenseMap<const model::Statement *, std::shared_ptr<const Effects>>
      OfCode;
  std::map<model::CallId, Effects> OfCalls;
  std::map<model::StatementId, PlaceSet> Exposed;
  std::map<model::StatementId, bool> EndsByConstants;
  std::optional<bool> MayFoldConstants;
  std::set<model::StatementId> RuledOut;
  Effects Whole;
  bool KnowsHazard = false;
  std::optional<Diagnostic> Hazard;
};

/// A node that declares a variable and gives it no value.
Node declarationOf(const model::Kernel &Kernel,
                   llvm::ArrayRef<model::VariableId> Variables);

} // namespace ksplit::analysis

#endif

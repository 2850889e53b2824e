// Runs a kernel on what the compiler may know of its values. Each question
// about folding (Folding.h) derives from this, and says which constants are
// exposed.
#ifndef KSPLIT_ANALYSIS_FLOW_CONSTANTFLOW_H
#define KSPLIT_ANALYSIS_FLOW_CONSTANTFLOW_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// What the compiler may know of a value, on the path where it knows most. An
/// exposed constant is one that the original may not show it.
enum class Knowledge { Nothing, Constant, Exposed };

class ConstantFlow {
public:
  /// An approximate call gets an exposed constant, or any constant.
  bool IsFolded = false;
  bool FoldsAny = false;
  /// The first statement that made it IsFolded.
  std::optional<Location> FoldedAt;

  explicit ConstantFlow(Facts &Analysis) : Analysis(Analysis) {}
  virtual ~ConstantFlow() = default;

  void runKernel() { run(Analysis.kernel().Body); }

protected:
  struct State {
    /// The second is a subset of the first.
    PlaceSet Constant;
    PlaceSet Exposed;

    bool join(const State &Other) {
      bool Grew = Constant |= Other.Constant;
      return (Exposed |= Other.Exposed) || Grew;
    }
  };

  virtual void run(const model::Statement &Part);
  /// Whether the compiler cannot remove \p If, and so knows only what holds in
  /// both arms.
  virtual bool staysABranch(const model::Statement & /*If*/) { return false; }
  /// From after its start.
  virtual void runLoop(const model::Statement &Loop);
  virtual void enterIteration(const model::Statement & /*Loop*/,
                              State & /*Head*/) {}
  /// Whether it runs, and so overwrites, at least once.
  virtual bool hasIteration(const model::Statement &Loop) {
    return Analysis.iterationsOf(Loop) != 0;
  }
  void runIteration(const model::Statement &Loop);
  virtual void runCall(model::CallId Id);

  Knowledge evaluate(const model::Expression &Code);
  /// Leaves the state as it is.
  Knowledge peekAt(const model::Expression &Code);
  virtual Knowledge evaluateOperands(const model::Expression &Code);
  /// Its value may come from any one operand alone.
  virtual Knowledge evaluateSummary(const model::Expression &Code);
  /// Of a Choice, from its test and its two values.
  virtual Knowledge choose(const model::Expression &Code, Knowledge Test,
                           Knowledge Least, Knowledge Most);
  virtual Knowledge readFrom(const Target &At, uint64_t Size,
                             Knowledge Address) const;
  virtual Knowledge knowledgeOf(model::PlaceId Id) const;
  virtual void writeTo(const Target &At, model::PlaceId Id, Knowledge Stored);
  void forget(model::PlaceId Id);

  static Knowledge combine(Knowledge Left, Knowledge Right);
  /// True for &&, ||, ! and what only wraps a test.
  static bool isMadeOfTests(const model::Expression &Test);

  Facts &Analysis;
  State Current;
  const model::Statement *Switch = nullptr;
  std::map<model::StatementId, State> Heads;
  std::map<model::StatementId, State> Left;
  std::map<model::StatementId, State> Continued;

private:
  void either(llvm::function_ref<void()> First,
              llvm::function_ref<void()> Second, bool StaysABranch = false);
  Knowledge read(const model::Expression &Load, Knowledge Address) const;
  Knowledge write(const model::Expression &Store);

  State AtSelector;
};

} // namespace ksplit::analysis

#endif

#include "analysis/flow/AssumedFolding.h"
#include "analysis/flow/ConstantFlow.h"
#include "analysis/flow/Slice.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// Any branch may fold and any loop unroll, so a constant is also exposed in a
/// place that has several definitions.
class AssumedFlow : public ConstantFlow {
public:
  Concealments Concealable;

  AssumedFlow(Facts &Analysis, const std::map<PlaceId, int64_t> &Arguments,
              llvm::function_ref<bool(const Statement &)> Runs,
              const Concealments &Concealed)
      : ConstantFlow(Analysis), Runs(Runs), Concealed(Concealed) {
    for (auto [Id, Value] : Arguments) {
      Current.Constant.set(Id);
      MayAbsorb |= Value >= -1 && Value <= 1;
    }
    Current.Exposed = Current.Constant;
  }

private:
  bool staysABranch(const Statement &If) override {
    return isUnknown(If.Children[0].Code) &&
           exitsOf(Analysis.flowOf(If)).empty();
  }

  bool hasIteration(const Statement &Loop) override {
    return ConstantFlow::hasIteration(Loop) || Runs(Loop);
  }

  void runLoop(const Statement &Loop) override {
    const Expression &Test = Loop.Children[1].Code;
    bool IsUnknown = isUnknown(Test) && !Loop.TestsLast;
    bool WasUnknown = readsAssumed(Test);
    // What a loop of unknown length carries around, the compiler cannot know.
    PlaceSet Carried;
    if (IsUnknown)
      for (PlaceId Id :
           summarize(Analysis.kernel(), Analysis.flowOf(Loop)).Writes)
        if (!Analysis.kernel().Places[Id].IsAggregate)
          Carried.set(Id);
    auto ForgetCarried = [&] {
      for (PlaceId Id : Carried)
        forget(Id);
    };
    PlaceSet Earlier = std::exchange(Subscripted, {});
    ForgetCarried();
    ConstantFlow::runLoop(Loop);
    if (auto Jumped = Left.extract(Loop.Id))
      Current.join(Jumped.mapped());
    ForgetCarried();
    if (WasUnknown)
      for (PlaceId Id : Subscripted &Current.Constant) {
        const Place &Held = Analysis.kernel().Places[Id];
        const Variable &Owner = Analysis.kernel().Variables[Held.Owner];
        if (Held.IsPointer || Owner.Name.empty() || Owner.IsResult)
          continue;
        Concealable.insert({Loop.Id, Id});
        if (Concealed.contains({Loop.Id, Id}))
          forget(Id);
      }
    Subscripted |= Earlier;
  }

  void writeTo(const Target &At, PlaceId Id, Knowledge Stored) override {
    if (!At.Offset)
      Subscripted.set(Id);
    bool IsMerged = Stored == Knowledge::Constant &&
                    Analysis.pointers().definitionOf(Id).Count > 1;
    ConstantFlow::writeTo(At, Id, IsMerged ? Knowledge::Exposed : Stored);
  }

  Knowledge choose(const Expression &Code, Knowledge Test, Knowledge Least,
                   Knowledge Most) override {
    if (Test == Knowledge::Nothing && Code.Text != "&&" && Code.Text != "||" &&
        Least == Knowledge::Nothing)
      return Least;
    return ConstantFlow::choose(Code, Test, Least, Most);
  }

  /// One assumed operand may be enough: `i * 0` and `i % 1` are constants, and
  /// the compiler has other ways to work out `pow(x, 2)` or a fast `x / 3`.
  Knowledge evaluateOperands(const Expression &Code) override {
    Knowledge Combined = Knowledge::Constant;
    bool IsAssumed = false;
    for (const Expression &Operand : Code.Operands) {
      Combined = combine(Combined, evaluate(Operand));
      IsAssumed |= isAssumed(Operand);
    }
    IsFolded |= IsAssumed && (Code.Does & Approximate) != 0;
    bool Absorbs = Code.Op == Operation::Multiply ||
                   (Code.IsOperator && (Code.Text == "%" || Code.Text == "&"));
    return IsAssumed && MayAbsorb && Absorbs ? Knowledge::Exposed : Combined;
  }

  /// True if it is worked out from assumed arguments and constants alone.
  bool isAssumed(const Expression &Value) const {
    bool ReadsOne = false;
    unsigned Parts = 0;
    return isFixed(Value, ReadsOne, Parts) && ReadsOne;
  }

  bool isFixed(const Expression &Value, bool &ReadsOne, unsigned &Parts) const {
    // This also ends a cycle of definitions.
    constexpr unsigned MostParts = 64;
    if (++Parts > MostParts || Value.Op == Operation::Builtin)
      return false;
    if (Value.Op != Operation::Load)
      return llvm::all_of(Value.Operands, [&](const Expression &Operand) {
        return isFixed(Operand, ReadsOne, Parts);
      });
    PlaceId Id = Analysis.pointers().exactPlace(Value).value_or(None);
    for (; Id != None && Current.Constant.test(Id) && ++Parts <= MostParts;
         Id = Analysis.pointers().definitionOf(Id).CopyOf) {
      const Definition &Defined = Analysis.pointers().definitionOf(Id);
      if (Defined.Count == 0)
        return ReadsOne = true;
      if (Defined.Count > 1)
        return false;
      if (Defined.Source)
        return isFixed(*Defined.Source, ReadsOne, Parts);
    }
    return false;
  }

  /// True if no part of the test can be worked out beforehand.
  bool isUnknown(const Expression &Test) {
    if (!isMadeOfTests(Test))
      return peekAt(Test) == Knowledge::Nothing;
    return llvm::all_of(
        llvm::ArrayRef(Test.Operands).take_front(2),
        [&](const Expression &Operand) { return isUnknown(Operand); });
  }

  bool readsAssumed(const Expression &Value) const {
    return isAssumed(Value) ||
           (Value.Op != Operation::Load &&
            llvm::any_of(Value.Operands, [&](const Expression &Operand) {
              return readsAssumed(Operand);
            }));
  }

  llvm::function_ref<bool(const Statement &)> Runs;
  const Concealments &Concealed;
  bool MayAbsorb = false;
  /// The arrays that were written at an index that is no plain constant.
  PlaceSet Subscripted;
};

} // namespace

AssumedFolding findFoldingBy(Facts &Analysis,
                             const std::map<PlaceId, int64_t> &Arguments,
                             llvm::function_ref<bool(const Statement &)> Runs) {
  AssumedFolding Result;
  if ((Analysis.effects().Does & Approximate) == 0)
    return Result;
  Concealments Possible;
  auto FoldedWith = [&](const Concealments &Concealed) {
    AssumedFlow Search(Analysis, Arguments, Runs, Concealed);
    Search.runKernel();
    Possible = std::move(Search.Concealable);
    return Search.FoldedAt;
  };
  if (!FoldedWith({}))
    return Result;
  Concealments All = Result.Needed = Possible;
  Result.Folded = FoldedWith(All);
  if (Result.Folded)
    return Result;
  for (const auto &One : llvm::reverse(All)) {
    Result.Needed.erase(One);
    if (FoldedWith(Result.Needed))
      Result.Needed.insert(One);
  }
  return Result;
}

} // namespace ksplit::analysis

#include "search/propose/Freeing.h"
#include "analysis/flow/Slice.h"
#include "program/cuts/Placement.h"
#include "program/edits/Unrolling.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

/// The loops whose unrolling makes a value a constant. Unset if none can.
using Unrollings = std::optional<std::set<StatementId>>;

void include(Unrollings &All, const Unrollings &More) {
  if (All && More)
    All->insert(More->begin(), More->end());
  else
    All.reset();
}

/// Follows the values of the scalars once through the kernel.
class IndexTracer {
public:
  /// For all indices of each array.
  std::map<PlaceId, Unrollings> Arrays;
  /// Those of constant length.
  std::map<StatementId, const Statement *> Loops;

  explicit IndexTracer(Facts &Analysis)
      : Analysis(Analysis), Pointers(Analysis.pointers()) {}

  void visit(const Statement &Part) {
    if (Part.Kind == Shape::Loop)
      return visitLoop(Part);
    evaluate(Part.Code);
    for (const Statement &Child : Part.Children)
      visit(Child);
  }

private:
  void visitLoop(const Statement &Loop) {
    visit(Loop.Children[0]);
    Unrollings Own;
    // A pragma of the user's stands, whatever it says.
    if (std::optional<llvm::StringRef> Pragma = unrollPragmaOf(Loop)) {
      if (Pragma->empty() && Analysis.iterationsOf(Loop) > 0)
        Own.emplace();
    } else if (Analysis.iterationsOf(Loop) > 0 &&
               !llvm::StringRef(Loop.Lead).contains_insensitive("pragma")) {
      Own = {{Loop.Id}};
      Loops[Loop.Id] = &Loop;
    }
    Node Flow = Analysis.flowOf(Loop);
    for (const Node &Part : llvm::drop_begin(Flow.Children))
      forEachNode(Part, [&](const Node &Code) {
        if (Code.Own)
          for (PlaceId Id : Code.Own->Writes)
            include(Scalars[Id], Own);
      });
    for (const Statement &Part : llvm::drop_begin(Loop.Children))
      visit(Part);
  }

  Unrollings access(const Expression &Access) {
    Unrollings Address = evaluate(Access.Operands[0]);
    Unrollings Stored =
        evaluateAll(llvm::ArrayRef(Access.Operands).drop_front());
    for (const Target &At : Pointers.addressOf(Access).Targets)
      if (Pointers.isPrivate(At.Object))
        for (PlaceId Id : Pointers.placesAt(At, Access.Size))
          if (Analysis.kernel().Places[Id].IsAggregate)
            include(Arrays.try_emplace(Id, std::in_place).first->second,
                    Address);
    std::optional<PlaceId> Scalar = Pointers.exactPlace(Access);
    if (!Scalar)
      return std::nullopt;
    if (Access.Op != Operation::Store)
      include(Stored, Scalars[*Scalar]);
    return Scalars[*Scalar] = Stored;
  }

  Unrollings evaluateAll(llvm::ArrayRef<Expression> Operands) {
    Unrollings All(std::in_place);
    for (const Expression &Operand : Operands)
      include(All, evaluate(Operand));
    return All;
  }

  Unrollings evaluate(const Expression &Code) {
    Unrollings Result(std::in_place);
    switch (Code.Op) {
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return access(Code);
    case Operation::Call:
      visit(Analysis.kernel().Calls[Code.Id].Body);
      return Result;
    case Operation::Sequence:
      for (const Expression &Operand : Code.Operands)
        Result = evaluate(Operand);
      return Result;
    default:
      Result = evaluateAll(Code.Operands);
      return Code.Op == Operation::Builtin || (Code.Does & Observable)
                 ? std::nullopt
                 : Result;
    }
  }

  Facts &Analysis;
  const PointsTo &Pointers;
  std::map<PlaceId, Unrollings> Scalars;
};

std::optional<Diagnostic> findObstacle(Facts &Analysis, const Statement &Loop) {
  CallSet Expanded;
  if (llvm::Error Refusal = program::expose(Analysis, Loop.Id, false, Expanded))
    return Diagnostic{Loop.Where, toDiagnostic(std::move(Refusal)).Kind,
                      "this loop indexes an array on the stack, but stands "
                      "where a stage cannot unroll it",
                      "try '#pragma unroll' before it"};
  return program::whyNotUnrolled(Analysis, Loop);
}

} // namespace

std::set<StatementId> findFreeingLoops(Facts &Analysis, unsigned StackBytes,
                                       std::optional<Diagnostic> &Refusal) {
  // nvcc takes some seconds for this many.
  constexpr double MostInstructions = 40000;
  constexpr size_t MostLoops = 64;
  // A thread has no registers for more.
  constexpr uint64_t MostBytes = 800;
  const Kernel &Owner = Analysis.kernel();
  IndexTracer Tracer(Analysis);
  Tracer.visit(Owner.Body);
  std::set<StatementId> Chosen;
  double Instructions = 0;
  for (const auto &[Array, Needed] : Tracer.Arrays) {
    if (!Needed ||
        Owner.Places[Array].Size > std::min<uint64_t>(StackBytes, MostBytes))
      continue;
    std::vector<const Statement *> Added;
    double More = 0;
    for (StatementId Id : *Needed)
      if (!Chosen.contains(Id)) {
        Added.push_back(Tracer.Loops[Id]);
        More +=
            summarize(Owner, Analysis.flowOf(*Added.back())).Cost.Instructions;
      }
    if (Instructions + More > MostInstructions ||
        Chosen.size() + Added.size() > MostLoops)
      continue;
    std::optional<Diagnostic> Obstacle;
    for (const Statement *Loop : Added)
      if (!Obstacle)
        Obstacle = findObstacle(Analysis, *Loop);
    if (Obstacle) {
      Refusal = Obstacle;
      continue;
    }
    Chosen.insert(Needed->begin(), Needed->end());
    Instructions += More;
  }
  return Chosen;
}

} // namespace ksplit::search

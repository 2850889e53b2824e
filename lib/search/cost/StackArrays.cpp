#include "search/cost/StackArrays.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

static void forEachAccess(const Expression &Code,
                          llvm::function_ref<void(const Expression &)> Visit) {
  if (Code.Op == Operation::Load || Code.Op == Operation::Store ||
      Code.Op == Operation::Update)
    Visit(Code);
  for (const Expression &Operand : Code.Operands)
    forEachAccess(Operand, Visit);
}

/// Of the loops that cannot be unrolled in full.
static PlaceSet countersOf(Facts &Analysis) {
  PlaceSet Counters;
  forEachStatement(Analysis.kernel(), [&](const Statement &Loop) {
    std::optional<Polynomial> Span =
        Loop.Span ? Analysis.valueOf(*Loop.Span) : std::nullopt;
    if (Span && !Span->asConstant() && Analysis.symbols().isUniform(*Span))
      Counters |= Analysis.effectsOf(Loop.Children[3]).Writes;
  });
  return Counters;
}

PlaceSet findStackArrays(Facts &Analysis) {
  const PointsTo &Pointers = Analysis.pointers();
  PlaceSet Counters = countersOf(Analysis);
  PlaceSet Arrays;
  auto Note = [&](const Expression &Touch) {
    if (!Pointers.isAccess(Touch))
      return;
    const Value &Address = Pointers.addressOf(Touch);
    bool Varies = (Address.Origins & (FromMemory | FromThreadIndex)) != 0;
    forEachAccess(Touch.Operands[0], [&](const Expression &Index) {
      std::optional<PlaceId> Id = Pointers.exactPlace(Index);
      Varies |= Id && Counters.test(*Id);
    });
    for (const Target &At : Address.Targets)
      for (PlaceId Id : Pointers.placesAt(At, Touch.Size))
        if (Varies && !At.Offset && Analysis.kernel().Places[Id].IsAggregate)
          Arrays.set(Id);
  };
  forEachStatement(Analysis.kernel(), [&](const Statement &Next) {
    forEachAccess(Next.Code, Note);
  });
  return Arrays;
}

} // namespace ksplit::search

#include "frontend/lower/statements/AsmStatements.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Assembly.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

/// Nothing if all of it is known.
static std::string unknownPartOf(const GCCAsmStmt *Source, const Assembly &Code,
                                 const SourceManager &Sources) {
  if (Source->isAsmGoto())
    return "goto";
  // Cooperative groups touch that memory only in loops that count as waits.
  if (Code.UsesReservedMemory &&
      !Sources.getFilename(Sources.getExpansionLoc(Source->getAsmLoc()))
           .ends_with("/cooperative_groups/details/memory.h"))
    return "%reserved_smem_offset_1";
  return Code.Unknown;
}

static model::Traits traitsOf(const GCCAsmStmt *Source, const Assembly &Code) {
  model::Traits Flags = Code.Does;
  if (Source->isVolatile() || Source->getNumOutputs() == 0)
    Flags |= model::Output;
  // With no access of its own, the clobber is there to make code load again.
  for (unsigned Index = 0; Index < Source->getNumClobbers(); ++Index)
    if (Source->getClobber(Index) == "memory" &&
        Code.Memory == MemoryUse::None && (Flags & model::Collective) == 0)
      Flags |= model::Fence;
  return Flags;
}

static model::Expression repeated(model::Expression Operand) {
  model::Expression Again = makeOf(Operation::Compute, 0, std::move(Operand));
  Again.Text = model::RepeatedOperand;
  return Again;
}

Expression lowerAssembly(Activation &Current, const GCCAsmStmt *Source) {
  Assembly Code = readAssembly(Source->getAsmString());
  if (std::string Part = unknownPartOf(Source, Code, Current.Text.sources());
      !Part.empty())
    return refuseUnknown(Current, Source->getAsmLoc(),
                         "assembly with '" + Part + "'");
  VariableId CarryFlag = Code.ReadsCarry || Code.WritesCarry
                             ? Current.Shared.Variables.needCarryFlag()
                             : model::None;
  unsigned Outputs = Source->getNumOutputs();
  std::vector<Expression> Inputs;
  for (const Expr *Operand : Source->inputs())
    Inputs.push_back(
        lowerGuarded(Current, [&] { return lowerValue(Current, Operand); }));
  Expression Result = addressOf(
      Current.Shared.Variables.addTemporary(Current.Context.LongLongTy));
  std::vector<Expression> Targets;
  for (const Expr *Operand : Source->outputs())
    Targets.push_back(lowerAddress(Current, Operand));

  Expression Run = make(Operation::Intrinsic);
  Run.Does = traitsOf(Source, Code);
  Run.Text = "asm";
  Run.Work.Instructions = static_cast<float>(Code.Instructions);
  bool Writes = Code.Memory == MemoryUse::UpdatesAny ||
                Code.Memory == MemoryUse::UpdatesHidden;
  bool UsesOperands = Code.Memory == MemoryUse::LoadsAny ||
                      Code.Memory == MemoryUse::UpdatesAny;
  // By the number of the input that is the address; None for the others.
  std::map<unsigned, model::Traits> Spaces;
  for (const Assembly::Address &Address : Code.Addresses)
    Spaces[UsesOperands && Address.Operand >= Outputs ? *Address.Operand
                                                      : model::None] |=
        Address.IsShared ? model::InSharedSpace : 0U;
  auto Access = [&](Expression Pointer, unsigned Number) {
    Expression Touch = makeAnyAccess(std::move(Pointer), Writes, Code.Does);
    Touch.Does |= Spaces[Number];
    return Touch;
  };

  for (auto [Index, Input] : llvm::enumerate(Inputs)) {
    unsigned Number = Outputs + Index;
    if (Spaces.contains(Number) && Code.Values.contains(Number))
      Run.Operands.push_back(repeated(Input));
    Run.Operands.push_back(Spaces.contains(Number)
                               ? Access(std::move(Input), Number)
                               : std::move(Input));
  }
  // A "+" operand is an input too, and may be an address or reach an output.
  for (auto [Index, Target] : llvm::enumerate(Targets))
    if (Source->isOutputPlusConstraint(Index) &&
        (Outputs > 1 || Code.Memory != MemoryUse::None))
      Run.Operands.push_back(repeated(
          makeAccess(Current.Context, Operation::Load,
                     Source->getOutputExpr(Index)->getType(), {Target})));
  // The address may also be worked out in the assembly, from any operand.
  if (Code.Memory != MemoryUse::None &&
      (Spaces.contains(model::None) || Code.Addresses.size() != 1)) {
    Expression Anywhere = make(Operation::Compute, Run.Operands);
    Anywhere.Does = model::MakesPointer;
    Run.Operands.push_back(Access(std::move(Anywhere), model::None));
    if (Code.Memory == MemoryUse::UpdatesHidden)
      Run.Operands.back().Text = "surface";
  }
  // An address among the values that it stores escapes.
  Expression Stored = make(Operation::Compute);
  llvm::copy_if(Run.Operands, std::back_inserter(Stored.Operands),
                [](const Expression &Operand) {
                  return Operand.Op != Operation::Update;
                });
  for (Expression &Operand : Run.Operands)
    if (Writes && Operand.Op == Operation::Update)
      Operand.Operands[1] = Stored;
  if (Code.ReadsCarry)
    Run.Operands.push_back(makeOf(Operation::Load, 1, addressOf(CarryFlag)));

  Expression Sequence =
      makeOf(Operation::Sequence, 0,
             makeOf(Operation::Store, 8, Result, std::move(Run)));
  Result = makeOf(Operation::Load, 8, std::move(Result));
  // A predicate may leave an output as it was.
  for (auto [Index, Target] : llvm::enumerate(Targets))
    Sequence.Operands.push_back(makeAccess(
        Current.Context,
        Code.HasPredicate || Source->isOutputPlusConstraint(Index)
            ? Operation::Update
            : Operation::Store,
        Source->getOutputExpr(Index)->getType(), {std::move(Target), Result}));
  if (Code.WritesCarry)
    Sequence.Operands.push_back(
        makeOf(Operation::Store, 1, addressOf(CarryFlag), Result));
  return Sequence;
}

} // namespace ksplit::frontend

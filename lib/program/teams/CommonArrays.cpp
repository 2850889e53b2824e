#include "program/teams/CommonArrays.h"
#include "program/cuts/Requests.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

llvm::Expected<VariableId> commonArrayOf(Facts &Analysis,
                                         StatementId Declaration) {
  const Kernel &Owner = Analysis.kernel();
  VariableId Id = None;
  forEachStatement(Owner, [&](const Statement &Next) {
    if (Next.Id == Declaration && Next.Declares.size() == 1)
      Id = Next.Declares.front();
  });
  const Variable *Named = Id == None ? nullptr : &Owner.Variables[Id];
  if (!Named || Named->Kind != Storage::Local || !Named->Type.ends_with(']') ||
      Named->IsReference || Named->HasConstructor || Named->ExtraAlignment ||
      Named->NeedsItsDeclaration || Named->EndPlace != Named->FirstPlace + 1 ||
      !isPortable(Analysis, Named->FirstPlace))
    return fail(Problem::Plan,
                "'arrays' takes declarations of one plain local array");
  if (std::optional<Diagnostic> Why = whyUnmovable(Analysis, Id))
    return fail(*Why);
  return Id;
}

std::set<VariableId> commonArraysOf(const Kernel &Owner,
                                    const plan::Team &Planned) {
  std::set<VariableId> Arrays;
  forEachStatement(Owner, [&](const Statement &Next) {
    if (Planned.Arrays.contains(Next.Id))
      Arrays.insert(Next.Declares.front());
  });
  return Arrays;
}

uint64_t commonBytesOf(const Kernel &Owner, const std::set<VariableId> &Arrays,
                       unsigned Lanes, unsigned Threads) {
  // The runtime pads each copy, so that teams use different banks.
  constexpr uint64_t MostPadding = 128;
  constexpr unsigned WarpLanes = 32;
  uint64_t Bytes = 0;
  for (VariableId Id : Arrays)
    Bytes += Owner.Variables[Id].Size + MostPadding;
  return Bytes * (Threads / WarpLanes) * (WarpLanes / Lanes);
}

llvm::Error checkCommonArrays(const TracedStage &Traced, const Stage &Target,
                              llvm::ArrayRef<const Node *> Loops) {
  constexpr uint64_t MostStaticBytes = 48 * 1024;
  const Kernel &Owner = Traced.Analysis.kernel();
  const Team &Lanes = Target.Team;

  auto Refuse = [&](VariableId Id, const char *Why) {
    const Variable &Named = Owner.Variables[Id];
    return fail(
        {Named.Where, Problem::Team,
         "its lanes cannot have '" + Named.Name + "' in common, as " + Why,
         ""});
  };
  uint64_t Bytes =
      commonBytesOf(Owner, Lanes.Arrays, Lanes.Lanes, Target.Settings.Block) +
      uint64_t{Lanes.ListBytes} * Target.Settings.Block;
  for (VariableId Id : Target.RestoresTables)
    Bytes += Owner.Variables[Id].Size;
  if (Bytes > MostStaticBytes)
    return fail({Target.From, Problem::Team,
                 "with its common arrays and lists, a block would need over 48 "
                 "KB of shared memory",
                 ""});
  if (Lanes.Arrays.empty())
    return llvm::Error::success();
  for (VariableId Id : Lanes.Arrays) {
    const Node *Declarer = Traced.Tree.declarerOf(Id);
    if (Declarer && llvm::any_of(Loops, [&](const Node *Loop) {
          return Traced.Tree.holds(*Loop, *Declarer);
        }))
      return Refuse(Id, "each iteration of a shared loop declares its own");
  }
  for (const auto &[Part, Done] : Traced.Whole.Fragments) {
    if (Part.Code->Part == Role::Carry)
      for (PlaceId Id : Done.Writes)
        if (Traced.Common.test(Id))
          return Refuse(Owner.Places[Id].Owner, "it is live at the cut");
    for (Variation Varies : llvm::make_second_range(Done.Approximated))
      if (Varies != Variation::Data && !Part.Code->Own->Reads.empty())
        return Refuse(*Lanes.Arrays.begin(),
                      "that may hide a constant from a math function");
  }
  return llvm::Error::success();
}

} // namespace ksplit::program

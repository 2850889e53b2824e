#include "program/edits/Routines.h"
#include "model/Excerpt.h"
#include "llvm/ADT/SetOperations.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// Those of the routines that hold one of the edits, or lead to it.
static std::set<std::string> namesLeadingTo(const Kernel &Owner,
                                            const SmallEdits &Edited) {
  std::set<std::string> Targets;
  for (unsigned Index : Edited.Excerpts)
    Targets.insert(Owner.Excerpts[Index]->function().Name);
  std::set<std::string> Names;
  for (const Routine &Function : Owner.Routines)
    if (llvm::any_of(Function.Text,
                     [&](const Passage &Part) {
                       return Edited.Tables.contains(Part.TableIndex);
                     }) ||
        llvm::any_of(Function.Callees, [&](const std::string &Callee) {
          return Names.contains(Callee) || Targets.contains(Callee);
        }))
      Names.insert(Function.Name);
  return Names;
}

bool exposesArguments(Facts &Analysis, const SmallEdits &Edited) {
  std::set<std::string> Copied = namesLeadingTo(Analysis.kernel(), Edited);
  for (auto [Id, Site] : llvm::enumerate(Analysis.kernel().Calls))
    if (Site.IsNeverInlined && Copied.contains(Site.Callee) &&
        (Analysis.effectsOf(static_cast<CallId>(Id)).Does & Approximate))
      return Analysis.mayFoldConstants();
  return false;
}

/// The text that makes \p Calls also holds those in its lambdas.
static void addCalledNames(Facts &Analysis, llvm::ArrayRef<CallId> Calls,
                           std::set<std::string> &Names) {
  for (CallId Id : Calls) {
    const Call &Site = Analysis.kernel().Calls[Id];
    if (Site.IsConditional || Site.Callee == "operator()")
      addCalledNames(Analysis, Analysis.effectsOf(Id).Calls, Names);
    else
      Names.insert(Site.Callee);
  }
}

std::set<std::string> namesCalledBy(Facts &Analysis, const Node &Root) {
  std::set<std::string> Called;
  forEachNode(Root, [&](const Node &Part) {
    if (Part.Own)
      addCalledNames(Analysis, Part.Own->Calls, Called);
  });
  for (const Routine &Function : llvm::reverse(Analysis.kernel().Routines))
    if (Called.contains(Function.Name))
      llvm::set_union(Called, Function.Callees);
  return Called;
}

std::set<unsigned> findCopies(Facts &Analysis, const Node &Root,
                              const SmallEdits &Edited) {
  const Kernel &Owner = Analysis.kernel();
  std::set<std::string> Names = namesLeadingTo(Owner, Edited);
  if (!Names.empty())
    llvm::set_intersect(Names, namesCalledBy(Analysis, Root));
  std::set<unsigned> Copies;
  for (auto [Index, Function] : llvm::enumerate(Owner.Routines))
    if (Names.contains(Function.Name))
      Copies.insert(Index);
  return Copies;
}

} // namespace ksplit::program

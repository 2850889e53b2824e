#include "program/edits/Excerpts.h"
#include "analysis/flow/CallFolding.h"
#include "model/Excerpt.h"
#include "program/edits/Routines.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// Those of that name, and all of their callees that can be copied.
static std::set<unsigned> excerptsFor(const Kernel &Owner,
                                      const std::string &Name) {
  std::set<unsigned> Needed;
  std::set<std::string> Called;
  for (unsigned Index = Owner.Excerpts.size(); Index-- > 0;) {
    const Excerpt &Next = *Owner.Excerpts[Index];
    if (Next.function().Name != Name &&
        (Next.Obstacle || !Called.contains(Next.LinkName)))
      continue;
    Needed.insert(Index);
    for (const Entity &Used : Next.Meaning)
      Called.insert(Used.LinkName);
  }
  return Needed;
}

std::set<std::string> importedNames(const Kernel &Owner) {
  std::set<std::string> Names;
  for (const auto &Next : Owner.Excerpts)
    if (Next->IsCalledFromKernelsFile)
      Names.insert(Next->function().Name);
  return Names;
}

std::optional<Diagnostic> findCopyObstacle(Facts &Analysis,
                                           const std::string &Name) {
  const Kernel &Owner = Analysis.kernel();
  SmallEdits Edited{.Excerpts = excerptsFor(Owner, Name)};
  std::set<CallId> Calls;
  for (unsigned Index : Edited.Excerpts) {
    const Excerpt &Next = *Owner.Excerpts[Index];
    if (Next.Obstacle)
      return Next.Obstacle;
    Calls.insert(Next.Calls.begin(), Next.Calls.end());
  }
  if (!namesCalledBy(Analysis, Analysis.flowOf(Owner.Body)).contains(Name))
    return Diagnostic{Owner.Where, Problem::Callee,
                      "the kernel reaches it only through functions that "
                      "cannot be copied, such as members",
                      "define it in a header"};
  std::optional<Location> Folded = findFoldingAcross(Analysis, Calls);
  if (Folded || exposesArguments(Analysis, Edited))
    return Diagnostic{Folded.value_or(Owner.Where), Problem::Approximate,
                      "a math function may then get a constant argument, which "
                      "could change a result",
                      ""};
  return std::nullopt;
}

llvm::Error copyIn(Facts &Analysis, llvm::ArrayRef<std::string> Names,
                   const Node &Root, SmallEdits &Edited) {
  for (const std::string &Name : Names) {
    if (!importedNames(Analysis.kernel()).contains(Name))
      return fail(Problem::Plan,
                  "'copied' takes functions of other source files that the "
                  "kernel's own file calls, and '" +
                      Name + "' is none");
    if (std::optional<Diagnostic> Why = findCopyObstacle(Analysis, Name)) {
      Why->Message = "'" + Name + "' cannot be copied: " + Why->Message;
      return fail(*Why);
    }
    if (namesCalledBy(Analysis, Root).contains(Name))
      Edited.Excerpts.merge(excerptsFor(Analysis.kernel(), Name));
  }
  return llvm::Error::success();
}

} // namespace ksplit::program

#include "program/cuts/Safety.h"
#include "analysis/flow/Slice.h"
#include "analysis/memory/AccessIndex.h"
#include "program/frame/SharedMemory.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

llvm::Error checkOutputs(const Facts &Analysis, const Overlap &Aliases,
                         const History &Past, const Cut &Planned,
                         const Location &At, LaunchChecks &Checks) {
  AccessIndex Passed(Aliases, AccessIndex::Holds::All);
  size_t LastObstacle = 0;
  for (auto [Index, Earlier] : llvm::enumerate(Past.steps())) {
    if (Earlier.Diverts || (Earlier.Does.Does & Observable) != 0)
      LastObstacle = Index;
    if (Earlier.DeferredTo < Past.number())
      Passed.add(Earlier.Does, Index);
  }
  size_t Deferred = 0;
  for (auto [Index, Output] : llvm::enumerate(Past.steps())) {
    if (Output.DeferredTo != Past.number())
      continue;
    ++Deferred;
    bool CanWait = Output.Kind == Step::Sort::Statement &&
                   LastObstacle <= Index &&
                   isOutput(Analysis.kernel(), *Output.At);
    for (auto [Moved, Times] : Output.Does.Accesses)
      CanWait = CanWait && (!Moved->Writes ||
                            Passed.misses(*Moved, Index + 1, false, &Checks));
    if (!CanWait)
      return fail({Output.At->Source->Where, Problem::Outputs,
                   "this store cannot wait for a later stage", ""});
  }
  if (Deferred != Planned.Outputs.size())
    return fail(
        {At, Problem::Outputs, "an output is not in the block of its cut", ""});
  return llvm::Error::success();
}

} // namespace

bool needsNeighbours(const Stage &Asked, Traits Forbidden) {
  auto IsOfTheBlock = [&](const Access *Touch) {
    return llvm::any_of(Touch->Objects, [&](ObjectId Object) {
      return Touch->IsShared && !Asked.RestoresTables.contains(Object);
    });
  };
  return (Asked.Does.Does & (Forbidden | Asynchronous)) != 0 ||
         llvm::any_of(llvm::make_first_range(Asked.Does.Accesses),
                      IsOfTheBlock);
}

bool needsItsBlock(const Stage &Asked) {
  return needsNeighbours(Asked, Collective | Transient) ||
         (Asked.Does.HiddenDoes & (ReadsThreadIndex | ReadsBlockIndex)) != 0;
}

llvm::Error checkRedeclarations(const Kernel &Kernel, const Variant &Built) {
  for (const Stage &Target : Built.Stages) {
    std::set<VariableId> Redeclared = Built.Hoisted;
    forEachNode(Target.Body, [&](const Node &Part) {
      if (Part.Part == Role::Declaration)
        Redeclared.insert(Part.Declares.begin(), Part.Declares.end());
    });
    for (VariableId Id : Redeclared)
      if (const Variable &Named = Kernel.Variables[Id];
          Named.NeedsItsDeclaration)
        return fail(
            {Named.Where, Problem::Object,
             "a stage must declare '" + Named.Name +
                 "' in another way, which a decltype or a lambda would see",
             "write the type out, or capture with [&]"});
  }
  return llvm::Error::success();
}

bool isOutput(const Kernel &Kernel, const Node &Statement) {
  Effects Does = summarize(Kernel, Statement);
  std::set<VariableId> Own;
  bool Leaves = !exitsOf(Statement).empty();
  forEachNode(Statement, [&](const Node &Part) {
    Own.insert(Part.Declares.begin(), Part.Declares.end());
    Leaves |= Part.Part == Role::Cut;
  });
  for (PlaceId Id : Does.Writes) {
    const Variable &Written = Kernel.Variables[Kernel.Places[Id].Owner];
    if (!Written.Name.empty() && !Written.IsResult &&
        !Own.contains(Kernel.Places[Id].Owner))
      return false;
  }
  return !Leaves && Does.writesMemory() && (Does.Does & Observable) == 0 &&
         declaredBy(Statement).empty() && !Does.usesSharedMemory();
}

llvm::Error checkCut(const Facts &Analysis, const Overlap &Aliases,
                     const Placement &Placed, const History &Past,
                     LaunchChecks &Checks) {
  const Kernel &Kernel = Analysis.kernel();
  const Location &At = Placed.Places[Past.number() - 1];
  auto [Before, After] = sidesOf(Analysis, Placed.Root, Past.number());
  if ((Before.Does & Asynchronous) != 0 &&
      ((After.Does & Asynchronous) != 0 || !After.SharedRead.empty()))
    return fail({At, Problem::Asynchronous,
                 "an asynchronous copy or barrier may be in flight at the cut",
                 "cut where all of them have been waited for and their data is "
                 "used up"});
  if (((Before.Does | After.Does) & PartialBarrier) != 0 &&
      (Before.Does & After.Does & Barrier) != 0)
    return fail({At, Problem::Asynchronous,
                 "threads may meet at a named barrier from both sides of the "
                 "cut",
                 "keep all of the kernel's barriers on one side"});
  for (auto [Id, Named] : llvm::enumerate(Kernel.Variables)) {
    if (Analysis.pointers().hasEscaped(Id) &&
        Analysis.pointers().isPrivate(Id) &&
        Past.isInScopeAfter(Id, Past.steps().size()))
      return fail({At, Problem::Escape,
                   "the address of '" + Named.Name +
                       "' is stored in memory, where "
                       "the next stage cannot correct it",
                   "keep the address in a local variable, or end its scope "
                   "before the cut"});
  }
  return checkOutputs(Analysis, Aliases, Past, Placed.Cuts[Past.number() - 1],
                      At, Checks);
}

} // namespace ksplit::program

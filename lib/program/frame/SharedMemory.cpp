#include "program/frame/SharedMemory.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

static bool hasSharedMemory(const Kernel &Kernel) {
  return llvm::is_contained(
      llvm::map_range(Kernel.Variables, std::mem_fn(&Variable::Kind)),
      Storage::Shared);
}

void Side::add(const Facts &Analysis, const Effects &More) {
  const PointsTo &Pointers = Analysis.pointers();
  Does |= More.Does;
  for (auto [Touch, Times] : More.Accesses) {
    auto Note = [&](ObjectId Object) {
      const Variable *Named = Pointers.variableOf(Object);
      if (!Named || Named->Kind != Storage::Shared)
        return;
      if (Touch->Reads)
        SharedRead.insert(Object);
      if (Touch->Writes)
        SharedWritten.insert(Object);
    };
    llvm::for_each(Touch->Objects, Note);
    if (!llvm::is_contained(Touch->Objects, Pointers.anyMemory()))
      continue;
    FollowsStoredPointer = true;
    llvm::for_each(Pointers.escaped(), Note);
  }
}

std::array<Side, 2> sidesOf(const Facts &Analysis, const Node &Root,
                            unsigned Number) {
  std::array<Side, 2> Sides;
  Side *Current = Sides.data();
  auto Add = [&](const Node &Code) {
    if (Code.Own)
      Current->add(Analysis, *Code.Own);
  };
  forEachNode(Root, [&](const Node &Code) {
    Current += Code.Part == Role::Cut && Code.Tag == Number;
    Add(Code);
  });
  // All of a loop around the cut is on both sides.
  const Node *Outer = &Root;
  for (unsigned Index : pathToCut(Root, Number))
    if (Outer->Kind != Shape::Loop)
      Outer = &Outer->Children[Index];
  for (Side &Half : Sides) {
    Current = &Half;
    forEachNode(*Outer, Add);
  }
  return Sides;
}

/// Text that declares an object which other text declares too is another
/// object once it has moved into a stage.
static void hoistTwins(const Kernel &Kernel, const Placement &Placed,
                       std::set<VariableId> &Hoisted) {
  std::set<VariableId> Twins;
  for (const Variable &Named : Kernel.Variables)
    if (Named.Kind == Storage::Shared && !Named.IsExtern &&
        Named.SameAs != None)
      Twins.insert(Named.SameAs);
  forEachNode(Placed.Root, [&](const Node &Part) {
    for (VariableId Id : Part.Declares)
      if (Twins.contains(objectOf(Kernel, Id)))
        Hoisted.insert(objectOf(Kernel, Id));
  });
  // A statement is rewritten whole.
  forEachStatement(Kernel, [&](const Statement &Child) {
    if (llvm::any_of(Child.Declares, [&](VariableId Id) {
          return Hoisted.contains(objectOf(Kernel, Id));
        }))
      for (VariableId Id : Child.Declares)
        if (Kernel.Variables[Id].Kind == Storage::Shared)
          Hoisted.insert(objectOf(Kernel, Id));
  });
}

llvm::Expected<bool> findSharedNeeds(const Facts &Analysis,
                                     const Placement &Placed,
                                     Placement &Needs) {
  const Kernel &Kernel = Analysis.kernel();
  if (!hasSharedMemory(Kernel))
    return false;
  for (auto [Index, At] : llvm::enumerate(Placed.Places)) {
    auto [Before, After] = sidesOf(Analysis, Placed.Root, Index + 1);
    for (VariableId Id : After.SharedRead) {
      const Variable &Named = Kernel.Variables[Id];
      if (!Before.SharedWritten.contains(Id))
        continue;
      if (Analysis.pointers().hasEscaped(Id) && After.FollowsStoredPointer)
        return fail({At, Problem::Escape,
                     "the address of the shared memory '" + Named.Name +
                         "' is stored in memory, where the next stage cannot "
                         "correct it",
                     "store an index in place of the address"});
      if (!Named.IsScoped && !Named.IsExtern && Named.Symbol.empty())
        return fail(
            {At, Problem::SharedMemory,
             "the shared memory '" + Named.Name +
                 "' is live over the cut, and has no name at the kernel",
             "declare it before the kernel"});
      Needs.KeepsShared = true;
      if (Named.IsScoped && !Named.IsExtern)
        Needs.Hoisted.insert(Id);
    }
  }
  hoistTwins(Kernel, Placed, Needs.Hoisted);
  return Needs.Hoisted != Placed.Hoisted ||
         Needs.KeepsShared != Placed.KeepsShared;
}

/// Only the threads that suspend can save, where lanes that had left would
/// otherwise hold up a warp intrinsic. So at least one must.
static bool mayLoseStores(const Stage &Part) {
  if (Part.Arm == 0 || (Part.Does.Does & Collective) != WarpCollective)
    return false;
  bool Returns = false;
  forEachNode(Part.Body, [&](const Node &Child) {
    Returns |= Child.Kind == Shape::Jump && Child.Source && !Child.IsReplayed &&
               Child.Target == Part.Body.Id;
  });
  return Returns;
}

llvm::Error keepSharedMemory(const Facts &Analysis, Variant &Built) {
  if (!hasSharedMemory(Analysis.kernel()))
    return llvm::Error::success();
  std::vector<Side> Uses(Built.Stages.size());
  for (auto [Part, Own] : llvm::zip(Built.Stages, Uses))
    Own.add(Analysis, Part.Does);
  auto Precedes = [&](size_t First, size_t Second) {
    llvm::ArrayRef<unsigned> Loops = Built.Stages[First].Within;
    return First < Second ||
           (!Loops.empty() &&
            Loops.take_front() ==
                llvm::ArrayRef(Built.Stages[Second].Within).take_front());
  };
  for (auto [Writer, Part] : llvm::enumerate(Built.Stages))
    for (VariableId Id : Uses[Writer].SharedWritten)
      for (size_t Reader = 0; Reader < Uses.size(); ++Reader)
        if (Precedes(Writer, Reader) && Uses[Reader].SharedRead.contains(Id)) {
          Part.SavesShared.insert(Id);
          Built.Stages[Reader].RestoresShared.insert(Id);
          Built.KeptShared.insert(Id);
        }
  // A stage saves all of an object, also if it writes only a part.
  for (auto [Index, Part] : llvm::enumerate(Built.Stages)) {
    for (VariableId Id : Part.SavesShared)
      for (size_t Earlier = 0; Earlier < Uses.size(); ++Earlier)
        if (Precedes(Earlier, Index) &&
            Uses[Earlier].SharedWritten.contains(Id))
          Part.RestoresShared.insert(Id);
    if (!Part.SavesShared.empty() && mayLoseStores(Part))
      return fail({Part.From, Problem::SharedMemory,
                   "the threads that write shared memory after this cut may "
                   "all return before others read it",
                   "cut before or after the branch"});
  }
  return llvm::Error::success();
}

} // namespace ksplit::program

// Whether and how one value can go into a frame.
#include "program/frame/Crossing.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// The variable in scope that stands for \p Object, which may be the same
/// shared memory under another declaration.
static std::optional<VariableId> nameInScope(const Kernel &Kernel,
                                             const History &Past,
                                             ObjectId Object, size_t After) {
  if (Past.isInScopeAfter(Object, After))
    return Object;
  for (const Step &Passed : llvm::ArrayRef(Past.steps()).take_front(After + 1))
    for (VariableId Id : Passed.Declares)
      if (Kernel.Variables[Id].SameAs == Object)
        return Id;
  return std::nullopt;
}

llvm::Expected<Field> describeField(const Facts &Analysis, const History &Past,
                                    PlaceId Id, size_t Writer, size_t After,
                                    const Location &Cut) {
  const Kernel &Kernel = Analysis.kernel();
  const Place &Held = Kernel.Places[Id];
  const Variable &Owner = Kernel.Variables[Held.Owner];
  const Value &Content = Analysis.pointers().contentOf(Id);
  std::string Spelled =
      Owner.Name + Held.Path.value_or(Held.IsPadding ? ".padding" : "");
  auto Refuse = [&](Problem Kind, const std::string &Why, const char *Remedy) {
    std::string What =
        Owner.Name.empty() ? "a value with no name" : "'" + Spelled + "'";
    return fail({Cut, Kind, What + " is live over the cut and " + Why, Remedy});
  };
  if (Content.Origins & FromTransient)
    return Refuse(
        Problem::Transient,
        "comes from a clock, an active mask or a multiprocessor's number",
        "keep its definition and its last use on one side of the cut");
  if (Content.Origins & FromHeap)
    return Refuse(Problem::Heap, "points to memory from device malloc",
                  "allocate and free on one side of the cut");
  if (Owner.Name.empty() || Owner.IsPolymorphic || Owner.HoldsHostLambda ||
      (Owner.Kind == Storage::Local && Owner.Declarator.empty()))
    return Refuse(
        Problem::Object, "has a type that a frame cannot hold",
        Owner.IsPolymorphic || Owner.HoldsHostLambda
            ? "keep its definition and its last use on one side of the cut"
            : "give it and its type names of their own, or keep its uses on "
              "one side of the cut");
  constexpr uint64_t LargestField = 1 << 16;
  bool IsMoved = Past.isMoved(Id);
  if (Held.Size > LargestField && !IsMoved)
    return Refuse(Problem::Object, "is larger than 64 KiB",
                  "cut where it is not live");

  Field Carried{Spelled, Id};
  if (auto Constant = Past.steps()[Writer].Does.Constants.find(Id);
      Constant != Past.steps()[Writer].Does.Constants.end())
    Carried.Constant = Constant->second;
  Carried.IsMoved = IsMoved;
  if (IsMoved)
    Carried.Constant.clear();
  bool AllInside = true;
  for (const Target &At : Content.Targets) {
    const Variable *Base = Analysis.pointers().variableOf(At.Object);
    if (!Base || (!Base->IsScoped && Base->Kind != Storage::Shared))
      continue;
    if (Base->IsExtended)
      return Refuse(Problem::Escape, "may point into a temporary",
                    "keep that object in a variable of its own");
    std::optional<VariableId> Name =
        nameInScope(Kernel, Past, At.Object, After);
    // A local that is out of scope has ended, or is yet to start.
    if (!Name && Base->Kind != Storage::Shared)
      continue;
    if (!Name || !Held.IsPointer || IsMoved || Base->Name.empty())
      return Refuse(Problem::Escape,
                    "may hold the address of '" + Base->Name +
                        "' in a form that cannot be rebuilt",
                    "keep an index in place of the address");
    Carried.Bases.push_back(*Name);
    AllInside &= At.IsInside && Base->Size != 0;
  }
  Carried.PointsOnlyToBase =
      Carried.Bases.size() == 1 && Content.Targets.size() == 1;
  if (!AllInside && !Carried.PointsOnlyToBase)
    return Refuse(Problem::Escape,
                  "may point anywhere in or past one of several objects",
                  "keep an index in place of the address");
  for (VariableId Used : llvm::concat<const VariableId>(
           Carried.Bases, llvm::ArrayRef(Held.Owner)))
    if (Past.isHiddenAfter(Used, After))
      Carried.Hidden.insert(Used);
  return Carried;
}

} // namespace ksplit::program

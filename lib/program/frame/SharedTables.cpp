#include "program/frame/SharedTables.h"
#include "analysis/flow/Slice.h"
#include "analysis/memory/AccessIndex.h"
#include "program/cuts/Attendance.h"
#include "program/frame/SharedMemory.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

Side sharedUseOf(const Facts &Analysis, const Effects &Code) {
  Side Uses;
  Uses.add(Analysis, Code);
  return Uses;
}

/// Its threads come from a regrouping, or go into one.
bool meetsRegrouping(const Variant &Owner, const Stage &Part) {
  bool Meets = Owner.RegroupedCuts.contains(Part.Number);
  forEachNode(Part.Body, [&](const Node &Code) {
    Meets |= Code.Part == Role::Cut && Owner.RegroupedCuts.contains(Code.Tag);
  });
  return Meets;
}

class SharedTableCheck {
public:
  SharedTableCheck(const Facts &Analysis, const Overlap &Aliases,
                   Variant &Built, VariableId Id)
      : Analysis(Analysis), Built(Built), Id(Id),
        Named(Analysis.kernel().Variables[Id]),
        Stores(Aliases, AccessIndex::Holds::Stores) {
    Stores.add(Analysis.effects());
  }

  llvm::Error run() {
    for (const Stage &Part : Built.Stages)
      if (Part.Number != 0 &&
          sharedUseOf(Analysis, Part.Does).SharedWritten.contains(Id))
        return refuse(Part.From, "may be written after a cut",
                      "fill it before the first cut");
    if (Named.IsExtern)
      return refuse(Named.Where, "is dynamic", "give it a fixed size");
    if (Analysis.pointers().hasEscaped(Id))
      return refuse(Named.Where, "has its address stored in memory",
                    "store an index in place of the address");
    if (!Built.Stages.front().AllThreadsMeet)
      return refuse(Named.Where,
                    "is filled by code with a barrier or a warp intrinsic that "
                    "some threads may not reach",
                    "put those before any return, and outside branches and "
                    "loops");
    for (const Node *Code : fill())
      if (llvm::Error Refusal = checkAlike(*Code))
        return Refusal;
    return llvm::Error::success();
  }

private:
  llvm::Error refuse(const Location &Where, const char *Why,
                     const char *Remedy) const {
    return fail({Where, Problem::SharedMemory,
                 "threads cannot be regrouped, as the shared memory '" +
                     Named.Name + "' " + Why,
                 Remedy});
  }

  /// All the code that the table's content depends on, also through branches,
  /// jumps and other shared memory.
  std::vector<const Node *> fill() const {
    const Node &Body = Built.Stages.front().Body;
    std::set<VariableId> Sources = {Id};
    auto WritesSource = [&](const Node &Code) {
      return Code.Own &&
             llvm::any_of(
                 sharedUseOf(Analysis, *Code.Own).SharedWritten,
                 [&](VariableId Written) { return Sources.contains(Written); });
    };
    while (true) {
      size_t Before = Sources.size();
      Slice Needed = slice(Analysis.kernel(), Body, {WritesSource});
      std::vector<const Node *> Fill;
      forEachNode(Body, [&](const Node &Code) {
        if (!Code.Own || !Needed.Kept.contains(&Code))
          return;
        Fill.push_back(&Code);
        Sources.merge(sharedUseOf(Analysis, *Code.Own).SharedRead);
      });
      if (Sources.size() == Before)
        return Fill;
    }
  }

  bool isAlike(const Access &Load) {
    const PointsTo &Pointers = Analysis.pointers();
    // What fills other shared memory is a part of this fill.
    if (llvm::all_of(Load.Objects, [&](ObjectId Object) {
          const Variable *Read = Pointers.variableOf(Object);
          return Read && Read->Kind == Storage::Shared;
        }))
      return true;
    return llvm::none_of(
               Load.Objects,
               [&](ObjectId Object) { return Pointers.isPrivate(Object); }) &&
           Stores.misses(Load, 0, /*AcrossThreads=*/true, &Built.Checks);
  }

  llvm::Error checkAlike(const Node &Code) {
    constexpr Traits Unrepeatable =
        (Observable | Uncached) & ~(Collective | Fence);
    const Location &Where = Code.Source && !Code.Source->Where.File.empty()
                                ? Code.Source->Where
                                : Named.Where;
    if (Code.Own->Does & ReadsBlockIndex)
      return refuse(Where, "may depend on blockIdx or gridDim",
                    "fill it alike in every block, in statements of its own");
    if (Code.Own->Does & Unrepeatable)
      return refuse(Where,
                    "may depend on an atomic, a volatile access, a clock or "
                    "the like",
                    "fill it with plain loads and stores");
    for (auto [Touch, Times] : Code.Own->Accesses)
      if (Touch->Reads && !isAlike(*Touch))
        return refuse(Where, "may depend on memory that the kernel writes",
                      "fill it from an array of its own, through a "
                      "__restrict__ argument");
    return llvm::Error::success();
  }

  const Facts &Analysis;
  Variant &Built;
  VariableId Id;
  const Variable &Named;
  AccessIndex Stores;
};

} // namespace

llvm::Error findSharedTables(Facts &Analysis, const Overlap &Aliases,
                             bool EndsInTeams, Variant &Built) {
  EndsInTeams &= Built.Stages.size() > 1;
  if (Built.RegroupedCuts.empty() && !EndsInTeams)
    return llvm::Error::success();
  if (Stage &First = Built.Stages.front(); First.Number == 0)
    First.AllThreadsMeet = allThreadsMeet(Analysis, First.Body);
  // A stage whose threads work together is for its mapping to refuse.
  for (const Stage &Part : Built.Stages)
    if (Part.Number != 0 && (Part.Does.Does & Collective) == 0 &&
        (meetsRegrouping(Built, Part) ||
         (EndsInTeams && &Part == &Built.Stages.back())))
      Built.SharedTables.insert(Part.RestoresShared.begin(),
                                Part.RestoresShared.end());
  for (VariableId Id : Built.SharedTables) {
    if (llvm::Error Refusal =
            SharedTableCheck(Analysis, Aliases, Built, Id).run())
      return Refusal;
    Built.KeptShared.erase(Id);
    for (Stage &Part : Built.Stages) {
      Part.SavesShared.erase(Id);
      if (Part.RestoresShared.erase(Id))
        Part.RestoresTables.insert(Id);
    }
  }
  return llvm::Error::success();
}

} // namespace ksplit::program

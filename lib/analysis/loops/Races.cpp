#include "analysis/loops/Races.h"
#include "analysis/loops/Distance.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::analysis {
using namespace model;

static bool isAtomic(const Access &Touch) {
  return (Touch.Source->Does & Atomic) != 0;
}

static bool loadsFromObjectOf(const Access &Load, const Access &Change) {
  return isAtomic(Change) && !isAtomic(Load) && Load.Reads &&
         llvm::any_of(Load.Objects, [&](ObjectId Id) {
           return llvm::is_contained(Change.Objects, Id);
         });
}

/// The offsets and sizes, within what \p Load reads, of what is put to use.
static std::vector<std::pair<uint64_t, uint64_t>>
usedPartsOf(const Kernel &Owner, const CodeTrace &Whole,
            const MemoryUse &Load) {
  const Node &Code = *Load.By.Code;
  uint64_t Size = Load.Touch->Source->Size;
  const Variable *Copy =
      Code.Declares.size() == 1 ? &Owner.Variables[Code.Declares[0]] : nullptr;
  if (!Copy || Copy->Size != Size || Copy->EndPlace - Copy->FirstPlace < 2 ||
      Size <= sizeof(uint64_t) || Code.Own->Accesses.size() != 1 ||
      !Code.Own->Calls.empty())
    return {{0, Size}};
  std::vector<std::pair<uint64_t, uint64_t>> Parts;
  for (PlaceId Id : llvm::seq(Copy->FirstPlace, Copy->EndPlace))
    if (Whole.ReadCells.contains(Id))
      Parts.emplace_back(Owner.Places[Id].Offset, Owner.Places[Id].Size);
  return Parts;
}

static bool mayMeet(const Facts &Analysis, const CodeTrace &Whole,
                    const MemoryUse &Load, const MemoryUse &Change) {
  if (!Load.Address || !Change.Address)
    return true;
  auto IsFixed = [&](const Monomial &Product) {
    return llvm::all_of(Product, [&](AtomId Id) {
      Atom::Sort Kind = Analysis.symbols().atom(Id).Kind;
      return Kind == Atom::Sort::Argument || Kind == Atom::Sort::Address;
    });
  };
  return llvm::any_of(
      usedPartsOf(Analysis.kernel(), Whole, Load), [&](const auto &Part) {
        return mayMeetAsMembers(
            *Load.Address +
                Polynomial::constant(static_cast<int64_t>(Part.first)),
            Part.second, *Change.Address, Change.Touch->Source->Size, IsFixed);
      });
}

bool mayLoadWhatAtomicsChange(Facts &Analysis) {
  auto All = llvm::make_first_range(Analysis.effects().Accesses);
  if (llvm::none_of(All, [&](const Access *Change) {
        return isAtomic(*Change) && llvm::any_of(All, [&](const Access *Load) {
                 return loadsFromObjectOf(*Load, *Change);
               });
      }))
    return false;
  const Node Root = Analysis.flowOf(Analysis.kernel().Body);
  std::optional<CodeTrace> Whole = traceAddresses(Analysis, Root);
  return !Whole || llvm::any_of(Whole->Memory, [&](const MemoryUse &Change) {
    return isAtomic(*Change.Touch) &&
           llvm::any_of(Whole->Memory, [&](const MemoryUse &Load) {
             return loadsFromObjectOf(*Load.Touch, *Change.Touch) &&
                    mayMeet(Analysis, *Whole, Load, Change);
           });
  });
}

} // namespace ksplit::analysis

#include "analysis/flow/Refills.h"
#include "analysis/memory/Symbols.h"
#include "llvm/ADT/BitVector.h"

namespace ksplit::analysis {
using namespace model;

namespace {

class RefillSearch {
public:
  Refills Found;

  RefillSearch(const Kernel &Owner, const PointsTo &Pointers)
      : Owner(Owner), Pointers(Pointers), Values(Owner, Pointers) {}

  void visit(const Statement &Part) {
    size_t Depth = Regions.size();
    // Each part of these may run or not, or run again.
    bool IsStraight = Part.Kind == Shape::Block || Part.Kind == Shape::Code;
    if (Part.IsUnstructured) {
      // A goto may leave it for anywhere.
      for (Region &Outer : Regions)
        Outer.clear();
      ++Unordered;
    }
    if (Part.Kind == Shape::Jump)
      Jumps.push_back(Part.Target);
    // A case may be entered past the first store.
    if (Part.Kind == Shape::Label)
      Regions.back().clear();
    visit(Part.Code);
    for (const Statement &Child : Part.Children) {
      if (!IsStraight)
        Regions.emplace_back();
      size_t Before = Jumps.size();
      visit(Child);
      if (!IsStraight)
        Regions.pop_back();
      // What follows a jump out of the child may not run.
      else if (Jumps.size() != Before)
        Regions.emplace_back();
    }
    Unordered -= Part.IsUnstructured;
    llvm::erase(Jumps, Part.Id);
    Regions.resize(Depth);
  }

private:
  struct Run {
    const Expression *First;
    llvm::BitVector Bytes;
  };
  /// Code that runs from its start to its end, with the runs begun in it.
  using Region = std::map<PlaceId, Run>;

  void visit(const Expression &Code) {
    if (Code.Op == Operation::Call)
      return visit(Owner.Calls[Code.Id].Body);
    for (auto [Index, Operand] : llvm::enumerate(Code.Operands)) {
      bool IsArm = Code.Op == Operation::Choice && Index > 0;
      if (IsArm)
        Regions.emplace_back();
      visit(Operand);
      if (IsArm)
        Regions.pop_back();
    }
    if (!Pointers.isAccess(Code))
      return;
    if (Code.Op == Operation::Store)
      return noteStore(Code);
    for (const Target &At : Pointers.addressOf(Code).Targets)
      for (PlaceId Id : Pointers.placesAt(At, Code.Size))
        for (Region &Open : Regions)
          Open.erase(Id);
  }

  void noteStore(const Expression &Store) {
    constexpr uint64_t LargestArray = 4096;
    const Value &Address = Pointers.addressOf(Store);
    if (Unordered != 0 || Address.Targets.size() != 1 || Store.Size == 0)
      return;
    Target At = Address.Targets.front();
    if (!Pointers.isPrivate(At.Object) || Pointers.hasEscaped(At.Object) ||
        Pointers.exactPlace(Store))
      return;
    if (!At.Offset)
      At.Offset = offsetOf(Store, At.Object);
    auto Touched = Pointers.placesAt(At, Store.Size);
    if (!At.Offset || *At.Offset < 0 || Touched.size() != 1)
      return;
    const Place &Array = Owner.Places[Touched.front()];
    uint64_t Start = *At.Offset - Array.Offset;
    if (Array.Size > LargestArray || Start >= Array.Size ||
        Store.Size > Array.Size - Start)
      return;
    auto Open = Regions.back()
                    .try_emplace(Touched.front(),
                                 Run{&Store, llvm::BitVector(Array.Size)})
                    .first;
    Open->second.Bytes.set(Start, Start + Store.Size);
    if (!Open->second.Bytes.all())
      return;
    Found[Open->second.First] = Open->first;
    Regions.back().erase(Open);
  }

  /// Also where an index is a constant that came through a call.
  std::optional<int64_t> offsetOf(const Expression &Store, VariableId Object) {
    Expression Start{Operation::Address};
    Start.Id = Object;
    std::optional<Polynomial> Sum = Values.valueOf(Store.Operands.front());
    return Sum ? (std::move(*Sum) - *Values.valueOf(Start)).asConstant()
               : std::nullopt;
  }

  const Kernel &Owner;
  const PointsTo &Pointers;
  Symbols Values;
  /// Outer ones first.
  std::vector<Region> Regions{1};
  /// The targets of earlier jumps, which have not been reached yet.
  std::vector<StatementId> Jumps;
  unsigned Unordered = 0;
};

} // namespace

Refills findRefills(const Kernel &Kernel, const PointsTo &Pointers) {
  RefillSearch Search(Kernel, Pointers);
  Search.visit(Kernel.Body);
  return std::move(Search.Found);
}

} // namespace ksplit::analysis

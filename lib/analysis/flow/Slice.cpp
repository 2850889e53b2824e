#include "analysis/flow/Slice.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// Walks the tree backwards, again and again until nothing grows.
class Slicer {
public:
  Slicer(const model::Kernel &Kernel, const SliceRequest &Request)
      : Kernel(Kernel), Request(Request) {}

  Slice run(const Node &Root) {
    auto Pass = [&] {
      Changed = false;
      Result.LiveIn = Request.LiveOut;
      visit(Root, Result.LiveIn);
    };
    do
      Pass();
    while (Changed);
    Observes = static_cast<bool>(Request.Observe);
    if (Observes)
      Pass();
    return std::move(Result);
  }

private:
  /// Where a jump lands: what is live, and how much that is kept lies beyond.
  struct Landing {
    PlaceSet Live;
    unsigned KeptBeyond = 0;
  };

  bool isKept(const Node &Part) const {
    return Forced || Result.Kept.contains(&Part);
  }

  void keep(const Node &Needed) {
    ++KeptSoFar;
    if (!Result.Kept.insert(&Needed).second)
      return;
    mention(Needed);
    // Only what was passed already can have missed this.
    Changed |= Needed.Kind == Shape::Loop || Needed.isIndivisible();
  }

  void mention(const Node &User) {
    Result.Mentioned.insert_range(User.Mentions);
  }

  /// True for a variable that only its own declaration can declare.
  bool needsItsText(VariableId Id) const {
    const Variable &Declared = Kernel.Variables[Id];
    return Result.Mentioned.contains(Id) &&
           (Declared.Kind != Storage::Local || Declared.Declarator.empty());
  }

  void visitCode(const Node &Code, PlaceSet &Live) {
    assert(Code.Own && "code has effects");
    if (Code.Source && Code.Source->IsAlwaysKept)
      mention(Code);
    if (!isKept(Code) && !Code.Own->Writes.intersects(Live) &&
        !Request.IsRequired(Code) &&
        llvm::none_of(Code.Declares,
                      [&](VariableId Id) { return needsItsText(Id); }))
      return;
    keep(Code);
    if (Observes)
      Request.Observe(Code, Live);
    if (!Unordered)
      Live.intersectWithComplement(Code.Own->Kills);
    Live |= Code.Own->Reads;
  }

  void visitHeader(const Node &Code, bool IsNeeded, PlaceSet &Live) {
    llvm::SaveAndRestore Force(Forced, Forced || IsNeeded);
    visit(Code, Live);
  }

  void visitJump(const Node &Jump, PlaceSet &Live) {
    auto &Landings = Jump.continues() ? Continues : Exits;
    auto Entry = Landings.find(Jump.Target);
    bool IsInside = Entry != Landings.end();
    if (!isKept(Jump) && (IsInside ? Entry->second.KeptBeyond == KeptSoFar
                                   : !Request.IsRequired(Jump)))
      return;
    keep(Jump);
    if (!Unordered)
      Live.clear();
    if (IsInside)
      Live |= Entry->second.Live;
  }

  void visitIf(const Node &If, PlaceSet &Live) {
    unsigned Before = KeptSoFar;
    PlaceSet Otherwise = Live;
    visit(If.Children[2], Otherwise);
    visit(If.Children[1], Live);
    Live |= Otherwise;
    visitHeader(If.Children[0], KeptSoFar != Before, Live);
  }

  void visitSwitch(const Node &Switch, PlaceSet &Live) {
    unsigned Before = KeptSoFar;
    PlaceSet Entries;
    if (llvm::none_of(Switch.Children[1].Children, [](const Node &Child) {
          return Child.Kind == Shape::Label && Child.Source->IsDefault;
        }))
      Entries = Live;
    {
      llvm::SaveAndRestore Collect(AtLabels, &Entries);
      visit(Switch.Children[1], Live);
    }
    Live = std::move(Entries);
    visitHeader(Switch.Children[0], KeptSoFar != Before, Live);
  }

  void visitLoop(const Node &Loop, PlaceSet &Live) {
    bool IsNeeded = isKept(Loop);
    bool TestsLast = Loop.testsLast();
    PlaceSet After = Live;
    Live = Heads[&Loop];
    visitHeader(Loop.Children[3], IsNeeded, Live);
    if (TestsLast) {
      Live |= After;
      visitHeader(Loop.Children[1], IsNeeded, Live);
    }
    Continues[Loop.Id] = {Live, KeptSoFar};
    visit(Loop.Children[2], Live);
    if (!TestsLast) {
      Live |= After;
      visitHeader(Loop.Children[1], IsNeeded, Live);
    }
    Changed |= Heads[&Loop] |= Live;
    visitHeader(Loop.Children[0], IsNeeded, Live);
  }

  /// In whatever order its parts run, their variables have no value before it.
  void forgetDeclared(const Node &Whole, PlaceSet &Live) const {
    forEachNode(Whole, [&](const Node &Part) {
      for (VariableId Id : Part.Declares)
        for (PlaceId Slot = Kernel.Variables[Id].FirstPlace;
             Slot < Kernel.Variables[Id].EndPlace; ++Slot)
          Live.reset(Slot);
    });
  }

  void visit(const Node &Part, PlaceSet &Live) {
    if (Part.Kind == Shape::Code)
      return visitCode(Part, Live);
    if (Part.Kind == Shape::Jump)
      return visitJump(Part, Live);
    if (Part.Kind == Shape::Label) {
      mention(Part);
      if (AtLabels)
        *AtLabels |= Live;
      return;
    }

    llvm::SaveAndRestore Force(
        Forced, Forced || (Part.isIndivisible() && isKept(Part)));
    bool WasOrdered = !Unordered;
    llvm::SaveAndRestore Order(
        Unordered, Unordered || (Part.Source && Part.Source->IsUnstructured));
    unsigned Before = KeptSoFar;
    PlaceSet After = Unordered ? Live : PlaceSet();
    if (Part.Id != None)
      Exits[Part.Id] = {Live, KeptSoFar};
    if (Part.Kind == Shape::If)
      visitIf(Part, Live);
    else if (Part.Kind == Shape::Switch)
      visitSwitch(Part, Live);
    else if (Part.Kind == Shape::Loop)
      visitLoop(Part, Live);
    else
      for (const Node &Child : llvm::reverse(Part.Children))
        visit(Child, Live);
    Live |= After;
    if (WasOrdered && Unordered)
      forgetDeclared(Part, Live);
    Exits.erase(Part.Id);
    if (KeptSoFar != Before)
      keep(Part);
  }

  const model::Kernel &Kernel;
  const SliceRequest &Request;
  Slice Result;
  std::map<StatementId, Landing> Exits;
  std::map<StatementId, Landing> Continues;
  std::map<const Node *, PlaceSet> Heads;
  PlaceSet *AtLabels = nullptr;
  unsigned KeptSoFar = 0;
  bool Changed = false;
  bool Forced = false;
  bool Unordered = false;
  bool Observes = false;
};

} // namespace

Slice slice(const model::Kernel &Kernel, const Node &Root,
            const SliceRequest &Request) {
  return Slicer(Kernel, Request).run(Root);
}

unsigned registersFor(const model::Kernel &Kernel, const PlaceSet &Live) {
  // A larger array cannot be in registers, so it is in local memory.
  constexpr uint64_t LargestInRegisters = 1000;
  unsigned Registers = 0;
  for (PlaceId Id : Live)
    if (const Place &Slot = Kernel.Places[Id];
        Slot.Size <= LargestInRegisters &&
        Kernel.Variables[Slot.Owner].Kind == Storage::Local)
      Registers += llvm::divideCeil(Slot.Size, 4);
  return Registers;
}

Effects summarize(const model::Kernel &Kernel, const Node &Root) {
  if (Root.Kind == Shape::Code)
    return *Root.Own;
  Effects Total;
  forEachRun(Root, 1, [&](const Node &Code, double Times) {
    const Effects &Part = *Code.Own;
    Total.Writes |= Part.Writes;
    Total.ApproximateReads |= Part.ApproximateReads;
    for (auto [Memory, Count] : Part.Accesses)
      Total.Accesses.emplace_back(Memory, Count * Times);
    Total.Does |= Part.Does;
    Total.HiddenDoes |= Part.HiddenDoes;
    Total.Cost.add(Part.Cost, Times);
    for (PlaceId Id : Part.Writes)
      if (Part.Constants.contains(Id))
        Total.Constants[Id] = "";
      else if (!Kernel.Places[Id].IsAggregate)
        Total.Constants.erase(Id);
  });
  forEachNode(Root, [&](const Node &Part) {
    if (Part.IsRuledOut)
      return;
    Total.Cost.HasLoop |= Part.Kind == Shape::Loop;
    Total.Cost.IsGuessed |= Part.Kind == Shape::Loop && Part.Iterations == 0;
  });
  auto Always = [](const Node &) { return true; };
  auto Measure = [&](const Node &Code, const PlaceSet &Live) {
    if (!Code.IsRuledOut)
      Total.InnerRegisters =
          std::max(Total.InnerRegisters,
                   registersFor(Kernel, Live) + Code.Own->InnerRegisters);
  };
  Total.Reads = slice(Kernel, Root, {Always, {}, Measure}).LiveIn;
  Total.Kills.intersectWithComplement(
      Total.Writes, slice(Kernel, Root, {Always, Total.Writes}).LiveIn);
  if (Total.ApproximateReads.intersects(Total.Writes))
    Total.ApproximateReads |= Total.Reads;
  return Total;
}

} // namespace ksplit::analysis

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

  bool isKept(const Node &Asked) const {
    return Forced || Result.Kept.contains(&Asked);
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
    const Variable &Named = Kernel.Variables[Id];
    return Result.Mentioned.contains(Id) &&
           (Named.Kind != Storage::Local || Named.Declarator.empty());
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
    auto Found = Landings.find(Jump.Target);
    bool IsInside = Found != Landings.end();
    if (!isKept(Jump) && (IsInside ? Found->second.KeptBeyond == KeptSoFar
                                   : !Request.IsRequired(Jump)))
      return;
    keep(Jump);
    if (!Unordered)
      Live.clear();
    if (IsInside)
      Live |= Found->second.Live;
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
    if (llvm::none_of(Switch.Children[1].Children, [](const Node &Each) {
          return Each.Kind == Shape::Label && Each.Source->IsDefault;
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
        for (PlaceId Held = Kernel.Variables[Id].FirstPlace;
             Held < Kernel.Variables[Id].EndPlace; ++Held)
          Live.reset(Held);
    });
  }

  void visit(const Node &Next, PlaceSet &Live) {
    if (Next.Kind == Shape::Code)
      return visitCode(Next, Live);
    if (Next.Kind == Shape::Jump)
      return visitJump(Next, Live);
    if (Next.Kind == Shape::Label) {
      mention(Next);
      if (AtLabels)
        *AtLabels |= Live;
      return;
    }

    llvm::SaveAndRestore Force(
        Forced, Forced || (Next.isIndivisible() && isKept(Next)));
    bool WasOrdered = !Unordered;
    llvm::SaveAndRestore Order(
        Unordered, Unordered || (Next.Source && Next.Source->IsUnstructured));
    unsigned Before = KeptSoFar;
    PlaceSet After = Unordered ? Live : PlaceSet();
    if (Next.Id != None)
      Exits[Next.Id] = {Live, KeptSoFar};
    if (Next.Kind == Shape::If)
      visitIf(Next, Live);
    else if (Next.Kind == Shape::Switch)
      visitSwitch(Next, Live);
    else if (Next.Kind == Shape::Loop)
      visitLoop(Next, Live);
    else
      for (const Node &Child : llvm::reverse(Next.Children))
        visit(Child, Live);
    Live |= After;
    if (WasOrdered && Unordered)
      forgetDeclared(Next, Live);
    Exits.erase(Next.Id);
    if (KeptSoFar != Before)
      keep(Next);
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
    if (const Place &Each = Kernel.Places[Id];
        Each.Size <= LargestInRegisters &&
        Kernel.Variables[Each.Owner].Kind == Storage::Local)
      Registers += llvm::divideCeil(Each.Size, 4);
  return Registers;
}

Effects summarize(const model::Kernel &Kernel, const Node &Root) {
  if (Root.Kind == Shape::Code)
    return *Root.Own;
  Effects All;
  forEachRun(Root, 1, [&](const Node &Code, double Times) {
    const Effects &Own = *Code.Own;
    All.Writes |= Own.Writes;
    All.ApproximateReads |= Own.ApproximateReads;
    for (auto [Each, Count] : Own.Accesses)
      All.Accesses.emplace_back(Each, Count * Times);
    All.Does |= Own.Does;
    All.HiddenDoes |= Own.HiddenDoes;
    All.Cost.add(Own.Cost, Times);
    for (PlaceId Id : Own.Writes)
      if (Own.Constants.contains(Id))
        All.Constants[Id] = "";
      else if (!Kernel.Places[Id].IsAggregate)
        All.Constants.erase(Id);
  });
  forEachNode(Root, [&](const Node &Each) {
    All.Cost.HasLoop |= Each.Kind == Shape::Loop;
    All.Cost.IsGuessed |= Each.Kind == Shape::Loop && Each.Iterations == 0;
  });
  auto Always = [](const Node &) { return true; };
  auto Measure = [&](const Node &Code, const PlaceSet &Live) {
    All.InnerRegisters =
        std::max(All.InnerRegisters,
                 registersFor(Kernel, Live) + Code.Own->InnerRegisters);
  };
  All.Reads = slice(Kernel, Root, {Always, {}, Measure}).LiveIn;
  All.Kills.intersectWithComplement(
      All.Writes, slice(Kernel, Root, {Always, All.Writes}).LiveIn);
  if (All.ApproximateReads.intersects(All.Writes))
    All.ApproximateReads |= All.Reads;
  return All;
}

} // namespace ksplit::analysis

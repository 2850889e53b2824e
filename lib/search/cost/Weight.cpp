#include "search/cost/Weight.h"
#include "analysis/flow/Slice.h"
#include "search/cost/CostModel.h"
#include "search/cost/StackArrays.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

static void listLargest(const Kernel &Kernel, const PlaceSet &Live,
                        HeavyPoint &Out) {
  constexpr size_t Shown = 3;
  std::map<VariableId, PlaceSet> ByVariable;
  for (PlaceId Id : Live)
    ByVariable[Kernel.Places[Id].Owner].set(Id);
  std::multimap<unsigned, std::string, std::greater<>> BySize;
  for (const auto &[Id, Places] : ByVariable)
    if (unsigned Registers = registersFor(Kernel, Places);
        Registers && !Kernel.Variables[Id].Name.empty())
      BySize.emplace(Registers, Kernel.Variables[Id].Name);
  Out.LiveVariables = BySize.size();
  for (const auto &[Registers, Name] : BySize)
    if (Out.Largest.size() < Shown)
      Out.Largest.emplace_back(Name, Registers);
}

/// Returns whether \p Heaviest is below \p Outer.
static bool locate(const Node &Outer, const Node &Heaviest, HeavyPoint &Out) {
  const Node *Label = nullptr;
  for (const Node &Child : Outer.Children) {
    Label = Child.Kind == Shape::Label ? &Child : Label;
    if (!locate(Child, Heaviest, Out))
      continue;
    if (Outer.Kind == Shape::Loop)
      Out.Loop = Outer.Source->Where;
    if (Outer.Kind == Shape::If && Child.Kind == Shape::Block &&
        !Outer.Children[2].Children.empty())
      Label = &Child;
    if (Label && !Out.Arm)
      Out.Arm = Label->Source->Where;
    return true;
  }
  return &Outer == &Heaviest;
}

namespace {

/// Counts registers, without what is in memory.
class Scale {
public:
  Scale(Facts &Analysis, const toolchain::Figures &Compiled)
      : Most(Compiled.Registers + Compiled.SpillStoreBytes / 4),
        Analysis(Analysis), OnStack(findStackArrays(Analysis)) {
    fillStack(Compiled.StackBytes -
              std::min(Compiled.StackBytes, Compiled.SpillStoreBytes));
  }

  /// Where the source has more live, the compiler has found a better order.
  const unsigned Most;

  PlaceSet inRegisters(PlaceSet Live) const {
    Live.intersectWithComplement(OnStack);
    return Live;
  }

  unsigned weightOf(const Node &Code, const PlaceSet &Live) {
    return liveAt(Code, Live) + loadedBy(*Code.Own);
  }

  unsigned weightOf(CallId Id) {
    const Call &Site = Analysis.kernel().Calls[Id];
    if (OnStack.empty())
      return Analysis.effectsOf(Id).InnerRegisters;
    if (Site.SummaryOf != None)
      return weightOf(Site.SummaryOf);
    if (auto Cached = OfCalls.find(Id); Cached != OfCalls.end())
      return Cached->second;
    return OfCalls[Id] = peakOf(Site.Body);
  }

private:
  unsigned peakOf(const Statement &Body) {
    unsigned Peak = 0;
    slice(Analysis.kernel(), Analysis.flowOf(Body),
          {[](const Node &) { return true; },
           {},
           [&](const Node &Code, const PlaceSet &Live) {
             Peak = std::max(Peak, liveAt(Code, Live));
           }});
    return Peak;
  }

  /// The source does not show all that ptxas has put in \p Bytes of stack. If
  /// too much is live for the registers, the largest arrays are taken for that.
  void fillStack(unsigned Bytes) {
    std::map<uint64_t, PlaceSet, std::greater<>> BySize;
    for (auto [Id, Slot] : llvm::enumerate(Analysis.kernel().Places))
      if (Slot.IsAggregate && Slot.Size <= Bytes)
        BySize[Slot.Size].set(Id);
    if (BySize.empty())
      return;
    const unsigned Whole = peakOf(Analysis.kernel().Body);
    unsigned Peak = Whole;
    for (const PlaceSet &Arrays : llvm::make_second_range(BySize)) {
      if (Peak <= Most)
        return;
      PlaceSet Before = std::exchange(OnStack, OnStack | Arrays);
      OfCalls.clear();
      Peak = peakOf(Analysis.kernel().Body);
      // Only some of these fit, and nothing shows which.
      if (4 * (Whole - Peak) > Bytes) {
        OnStack = std::move(Before);
        OfCalls.clear();
        return;
      }
    }
  }

  unsigned liveAt(const Node &Code, const PlaceSet &Live) {
    if (Code.IsRuledOut)
      return 0;
    unsigned Inner = 0;
    for (CallId Id : Code.Own->Calls)
      Inner = std::max(Inner, weightOf(Id));
    return registersFor(Analysis.kernel(), inRegisters(Live)) + Inner;
  }

  unsigned loadedBy(Effects Does) const {
    // A larger object is copied piece by piece.
    constexpr uint64_t LargestHeld = 256;
    if (Does.Cost.HasLoop)
      return 0;
    std::erase_if(Does.Accesses, [](const auto &Touch) {
      return Touch.first->Source->Size > LargestHeld;
    });
    return static_cast<unsigned>(profileOf(Analysis, Does).LoadedBytes / 4);
  }

  Facts &Analysis;
  PlaceSet OnStack;
  std::map<CallId, unsigned> OfCalls;
};

} // namespace

static void addHeaviest(Facts &Analysis, Scale &Weights, const Statement &Body,
                        const std::string &Function,
                        std::vector<HeavyPoint> &Chain) {
  const Kernel &Kernel = Analysis.kernel();
  Node Root = Analysis.flowOf(Body);
  const Node *Heaviest = nullptr;
  PlaceSet LiveThere;
  HeavyPoint Point{{}, Function};
  auto Compare = [&](const Node &Code, const PlaceSet &Live) {
    unsigned Registers = Weights.weightOf(Code, Live);
    if (Registers < Point.Registers || Code.Source->Where.File.empty() ||
        Code.Source->IsParameter)
      return;
    Point.Registers = Registers;
    Heaviest = &Code;
    LiveThere = Weights.inRegisters(Live);
  };
  slice(Kernel, Root, {[](const Node &) { return true; }, {}, Compare});
  if (!Heaviest)
    return;

  Point.Where = Heaviest->Source->Where;
  listLargest(Kernel, LiveThere, Point);
  locate(Root, *Heaviest, Point);
  Chain.push_back(Point);
  Chain.back().Registers = std::min(Point.Registers, Weights.Most);
  // Not all of them can be in registers at once, and nothing shows which are.
  if (llvm::sum_of(llvm::make_second_range(Point.Largest)) > Weights.Most) {
    Chain.back().Largest.clear();
    Chain.back().LiveVariables = 0;
  }
  std::vector<CallId> Callees = Analysis.calleesOf(*Heaviest->Own);
  auto RegistersOf = [&](CallId Id) { return Weights.weightOf(Id); };
  if (auto Fullest = std::ranges::max_element(Callees, {}, RegistersOf);
      Fullest != Callees.end() && 2 * RegistersOf(*Fullest) >= Point.Registers)
    addHeaviest(Analysis, Weights, Kernel.Calls[*Fullest].Body,
                Kernel.Calls[*Fullest].Callee, Chain);
}

std::vector<HeavyPoint> findWeight(Facts &Analysis,
                                   const toolchain::Figures &Compiled) {
  std::vector<HeavyPoint> Chain;
  Scale Weights(Analysis, Compiled);
  const Kernel &Whole = Analysis.kernel();
  // The user has never seen the stand-in for a library's kernel.
  addHeaviest(Analysis, Weights, Whole.Body,
              Whole.isOfLibrary() ? Whole.DisplayName : Whole.launched().Name,
              Chain);
  if (Whole.isOfLibrary() && Chain.size() > 1)
    Chain.erase(Chain.begin());
  return Chain;
}

std::map<unsigned, unsigned>
liveRegistersByLine(Facts &Analysis, const toolchain::Figures &Compiled,
                    const Statement &Body) {
  std::map<unsigned, unsigned> Most;
  Scale Weights(Analysis, Compiled);
  auto Note = [&](const Node &Code, const PlaceSet &Live) {
    if (const Location &At = Code.Source->Where;
        At.File == Body.Where.File && !Code.Source->IsParameter)
      Most[At.Line] =
          std::clamp(Weights.weightOf(Code, Live), Most[At.Line], Weights.Most);
  };
  slice(Analysis.kernel(), Analysis.flowOf(Body),
        {[](const Node &) { return true; }, {}, Note});
  return Most;
}

} // namespace ksplit::search

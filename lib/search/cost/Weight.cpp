#include "search/cost/Weight.h"
#include "analysis/flow/Slice.h"
#include "search/cost/CostModel.h"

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

static unsigned weightOf(Facts &Analysis, const Node &Code,
                         const PlaceSet &Live) {
  double Loaded =
      Code.Own->Cost.HasLoop ? 0 : profileOf(Analysis, *Code.Own).LoadedBytes;
  return registersFor(Analysis.kernel(), Live) + Code.Own->InnerRegisters +
         static_cast<unsigned>(Loaded / 4);
}

static void addHeaviest(Facts &Analysis, const Statement &Body,
                        const std::string &Function,
                        std::vector<HeavyPoint> &Chain) {
  const Kernel &Kernel = Analysis.kernel();
  Node Root = Analysis.flowOf(Body);
  const Node *Heaviest = nullptr;
  PlaceSet LiveThere;
  HeavyPoint Point{{}, Function};
  auto Compare = [&](const Node &Code, const PlaceSet &Live) {
    unsigned Registers = weightOf(Analysis, Code, Live);
    if (Registers < Point.Registers || Code.Source->Where.File.empty() ||
        Code.Source->IsParameter)
      return;
    Point.Registers = Registers;
    Heaviest = &Code;
    LiveThere = Live;
  };
  slice(Kernel, Root, {[](const Node &) { return true; }, {}, Compare});
  if (!Heaviest)
    return;

  Point.Where = Heaviest->Source->Where;
  listLargest(Kernel, LiveThere, Point);
  locate(Root, *Heaviest, Point);
  Chain.push_back(Point);
  std::vector<CallId> Callees = Analysis.calleesOf(*Heaviest->Own);
  auto RegistersOf = [&](CallId Id) {
    return Analysis.effectsOf(Id).InnerRegisters;
  };
  if (auto Fullest = std::ranges::max_element(Callees, {}, RegistersOf);
      Fullest != Callees.end() && 3 * RegistersOf(*Fullest) >= Point.Registers)
    addHeaviest(Analysis, Kernel.Calls[*Fullest].Body,
                Kernel.Calls[*Fullest].Callee, Chain);
}

std::vector<HeavyPoint> findWeight(Facts &Analysis) {
  std::vector<HeavyPoint> Chain;
  addHeaviest(Analysis, Analysis.kernel().Body, Analysis.kernel().Name, Chain);
  return Chain;
}

std::map<unsigned, unsigned> liveRegistersByLine(Facts &Analysis,
                                                 const Statement &Body) {
  std::map<unsigned, unsigned> Most;
  auto Note = [&](const Node &Code, const PlaceSet &Live) {
    if (const Location &At = Code.Source->Where;
        At.File == Body.Where.File && !Code.Source->IsParameter)
      Most[At.Line] = std::max(Most[At.Line], weightOf(Analysis, Code, Live));
  };
  slice(Analysis.kernel(), Analysis.flowOf(Body),
        {[](const Node &) { return true; }, {}, Note});
  return Most;
}

} // namespace ksplit::search

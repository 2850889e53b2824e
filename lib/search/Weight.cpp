#include "search/Weight.h"
#include "analysis/Slice.h"
#include "search/CostModel.h"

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

static void addHeaviest(Facts &Known, const Statement &Body,
                        const std::string &Function,
                        std::vector<HeavyPoint> &Chain) {
  const Kernel &Kernel = Known.kernel();
  Node Root = Known.flowOf(Body);
  const Node *Heaviest = nullptr;
  PlaceSet LiveThere;
  HeavyPoint Point{{}, Function};
  auto Compare = [&](const Node &Code, const PlaceSet &Live) {
    unsigned Registers =
        registersFor(Kernel, Live) + Code.Own->InnerRegisters +
        static_cast<unsigned>(profileOf(Known, *Code.Own).LoadedBytes / 4);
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
  forEachNode(Root, [&](const Node &Loop) {
    if (Loop.Kind == Shape::Loop && !Point.Loop)
      forEachNode(Loop, [&](const Node &Inner) {
        if (&Inner == Heaviest)
          Point.Loop = Loop.Source->Where;
      });
  });
  Chain.push_back(Point);
  for (CallId Id : Heaviest->Own->Calls)
    if (unsigned Inner = Known.effectsOf(Id).InnerRegisters;
        Inner == Heaviest->Own->InnerRegisters && 3 * Inner >= Point.Registers)
      return addHeaviest(Known, Kernel.Calls[Id].Body, Kernel.Calls[Id].Callee,
                         Chain);
}

std::vector<HeavyPoint> findWeight(Facts &Known) {
  std::vector<HeavyPoint> Chain;
  addHeaviest(Known, Known.kernel().Body, Known.kernel().Name, Chain);
  return Chain;
}

} // namespace ksplit::search

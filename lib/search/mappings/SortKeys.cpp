#include "search/mappings/SortKeys.h"
#include "analysis/flow/Influence.h"
#include "analysis/flow/Slice.h"
#include "program/cuts/Keys.h"
#include "search/cost/CostModel.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

struct Key {
  std::string Name;
  /// Its share of the instructions after the cut.
  double Steered = 0;
  double Gathers = 0;
  bool IsInteger = false;
};

class KeyFinder {
public:
  explicit KeyFinder(Facts &Analysis)
      : Analysis(Analysis), Kernel(Analysis.kernel()) {}

  /// Goes down into the heavy statement until there are keys before it.
  std::vector<plan::Cut> sortsIn(const Statement &Block) {
    constexpr double LeastShare = 0.2;
    if (Block.Indivisible || Block.Kind != Shape::Block)
      return {};
    llvm::ArrayRef<Statement> Rest =
        llvm::ArrayRef(Block.Children).drop_until([&](const Statement &Next) {
          return !Next.IsParameter &&
                 workOf(Next) >=
                     LeastShare * latencyOf(Analysis.effects().Cost);
        });
    if (Rest.empty())
      return {};
    llvm::ArrayRef<Statement> Passed =
        llvm::ArrayRef(Block.Children).drop_back(Rest.size());
    llvm::append_range(Before, llvm::make_pointer_range(Passed));
    std::vector<plan::Cut> Sorts;
    for (const plan::Order &Order : ordersOf(keysBefore(Rest))) {
      Sorts.push_back({firstAfter(Order, Passed, Rest.front())});
      Sorts.back().sortBy(Order);
    }
    const Statement *Inner = heaviestPartOf(Rest.front());
    return Sorts.empty() && Inner ? sortsIn(*Inner) : Sorts;
  }

private:
  Effects effectsOf(llvm::ArrayRef<Statement> Statements) {
    Node All;
    for (const Statement &Part : Statements)
      All.Children.push_back(Analysis.flowOf(Part));
    return summarize(Kernel, All);
  }

  double workOf(const Statement &Part) {
    return latencyOf(effectsOf(Part).Cost);
  }

  /// Null for a loop, in which no sort can be.
  const Statement *heaviestPartOf(const Statement &Heavy) {
    std::vector<const Statement *> Parts;
    if (Heavy.Kind == Shape::Block)
      return &Heavy;
    if (Heavy.Kind == Shape::If)
      Parts = {&Heavy.Children[1], &Heavy.Children[2]};
    if (Heavy.Kind == Shape::Code)
      for (CallId Id : Analysis.effectsOf(Heavy).Calls)
        if (!Kernel.Calls[Id].Obstacle)
          Parts.push_back(&Kernel.Calls[Id].Body);
    auto Heaviest = std::ranges::max_element(
        Parts, {}, [&](const Statement *Part) { return workOf(*Part); });
    return Heaviest == Parts.end() ? nullptr : *Heaviest;
  }

  /// The threads are in the order of such a value already.
  bool isAffine(PlaceId Id) {
    const Expression *Source = Analysis.pointers().definitionOf(Id).Source;
    std::optional<Polynomial> Value =
        Source ? Analysis.valueOf(*Source) : std::nullopt;
    return Value && Analysis.symbols().isBounded(*Value);
  }

  std::vector<Key> keysBefore(llvm::ArrayRef<Statement> Rest) {
    Influence Earlier(Analysis, {}, Before, /*ByControl=*/true);
    PlaceSet Live = effectsOf(Rest).Reads;
    std::vector<Key> Keys;
    std::vector<PlaceId> Places;
    for (const auto &[Name, Id] : program::numbersAt(Kernel, {Rest.front().Id}))
      if (Live.test(Id) && Earlier.varies(Id) && !isAffine(Id)) {
        Keys.push_back({Name, 0, 0, Kernel.Places[Id].Bits != 0});
        Places.push_back(Id);
        PlacesByName[Name] = Id;
      }
    if (Keys.empty())
      return Keys;
    Influence Later(Analysis, Places,
                    llvm::to_vector(llvm::make_pointer_range(Rest)),
                    /*ByControl=*/true);
    for (auto [Own, Reach] : llvm::zip_equal(Keys, Later.reaches())) {
      Own.Steered = Reach.Steered / std::max(Later.instructions(), 1.0);
      Own.Gathers = Reach.Gathers;
    }
    return Keys;
  }

  /// A pair may gain where neither of its keys does, so all go in at once.
  static std::vector<plan::Order> ordersOf(std::vector<Key> Keys) {
    constexpr double LeastSteered = 0.25;
    constexpr unsigned FewBins = 4096;
    std::vector<plan::Order> Orders;
    std::ranges::sort(Keys, std::greater(), [](const Key &Of) {
      return std::tuple(Of.Steered >= LeastSteered, Of.IsInteger, Of.Steered,
                        Of.Name);
    });
    std::string Steering;
    if (!Keys.empty() && Keys.front().Steered >= LeastSteered) {
      Steering = Keys.front().Name;
      Keys.erase(Keys.begin());
      Orders = {{{Steering}, FewBins}, {.Keys = {Steering}, .IsLocal = true}};
    }
    auto Gathering = std::ranges::max_element(Keys, {}, &Key::Gathers);
    if (Gathering == Keys.end() || Gathering->Gathers == 0)
      return Orders;
    Orders.push_back({{Gathering->Name}, FewBins});
    if (!Steering.empty())
      for (unsigned Bins : {FewBins, plan::Order::UsualBins})
        Orders.push_back({{Steering, Gathering->Name}, Bins});
    return Orders;
  }

  /// The sooner the cut, the less is carried.
  StatementId firstAfter(const plan::Order &Order,
                         llvm::ArrayRef<Statement> Passed,
                         const Statement &Heavy) {
    StatementId First = Heavy.Id;
    for (const Statement &Earlier : llvm::reverse(Passed)) {
      Effects Does = effectsOf(Earlier);
      // Sorted threads cannot work together, as they do to fill a table.
      if (Earlier.IsParameter || (Does.Does & Collective) != 0 ||
          llvm::any_of(Order.Keys, [&](const std::string &Name) {
            return Does.Writes.test(PlacesByName[Name]);
          }))
        break;
      First = Earlier.Id;
    }
    return First;
  }

  Facts &Analysis;
  const model::Kernel &Kernel;
  /// What has run before the block's heavy statement.
  std::vector<const Statement *> Before;
  std::map<std::string, PlaceId> PlacesByName;
};

} // namespace

std::vector<plan::Cut> findSorts(Facts &Analysis) {
  return KeyFinder(Analysis).sortsIn(Analysis.kernel().Body);
}

} // namespace ksplit::search

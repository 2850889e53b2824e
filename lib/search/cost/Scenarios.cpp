#include "search/cost/Scenarios.h"
#include "analysis/host/Simplify.h"
#include "search/cost/CostModel.h"

namespace ksplit::search {
using namespace analysis;

Work workOf(Facts &Analysis, const Arm &Taken) {
  Work Sum;
  for (const model::Statement *Part : Taken.Statements)
    forEachRun(Analysis.flowOf(*Part), 1, [&](const Node &Code, double Times) {
      Sum.add(Code.Own->Cost, Times);
    });
  return Sum;
}

bool isSizeable(Facts &Analysis, const Arm &Taken) {
  constexpr double LeastInstructions = 30;
  return workOf(Analysis, Taken).Instructions >= LeastInstructions;
}

bool isWithin(llvm::ArrayRef<Arm> Arms, const Arm &Inner, const Arm &Outer) {
  return Inner.Within && (&Arms[*Inner.Within] == &Outer ||
                          isWithin(Arms, Arms[*Inner.Within], Outer));
}

std::vector<const Arm *> sizeableOf(Facts &Analysis, llvm::ArrayRef<Arm> Arms) {
  constexpr size_t MostArms = 16;
  std::multimap<double, const Arm *, std::greater<>> ByWork;
  for (const Arm &Taken : Arms)
    if (isSizeable(Analysis, Taken) && mayHold(Taken.Runs))
      ByWork.emplace(latencyOf(workOf(Analysis, Taken)), &Taken);
  std::vector<const Arm *> Heaviest;
  for (const Arm *Taken : llvm::make_second_range(ByWork))
    if (Heaviest.size() < MostArms)
      Heaviest.push_back(Taken);
  return Heaviest;
}

std::vector<Scenario> findScenarios(Facts &Analysis,
                                    llvm::ArrayRef<const Arm *> Sizeable,
                                    llvm::ArrayRef<Arm> Arms) {
  HostExpr Usual = usualArguments(Analysis.kernel(), Arms);
  std::multimap<double, Scenario, std::greater<>> BySaving;
  // Each further arm is on or off as \p Wanted, where the tests allow that.
  auto Add = [&](HostExpr Holds, bool Wanted) {
    if (!mayHold(HostExpr::allOf({Holds, Usual})))
      return;
    std::vector<const Arm *> Off;
    for (const Arm *Next : Sizeable) {
      HostExpr Wish = Wanted ? Next->Runs : !Next->Runs;
      bool IsGranted = mayHold(HostExpr::allOf({Holds, Wish, Usual}));
      if (IsGranted)
        Holds = HostExpr::allOf({Holds, Wish});
      if (IsGranted != Wanted)
        Off.push_back(Next);
    }
    Scenario Found{{}, HostExpr::allOf({Holds, Usual})};
    double Saving = 0;
    for (const Arm *Left : Off)
      if (llvm::none_of(Off, [&](const Arm *Outer) {
            return isWithin(Arms, *Left, *Outer);
          })) {
        Found.LeftOut.push_back(Left);
        Saving += latencyOf(workOf(Analysis, *Left));
      }
    llvm::sort(Found.LeftOut);
    if (!Off.empty() && llvm::none_of(BySaving, [&](const auto &Other) {
          return Other.second.LeftOut == Found.LeftOut;
        }))
      BySaving.emplace(Saving, std::move(Found));
  };
  Add(HostExpr::truth(true), false);
  for (const Arm *Seed : Sizeable) {
    Add(Seed->Runs, false);
    Add(!Seed->Runs, true);
  }
  std::vector<Scenario> All;
  llvm::append_range(All, llvm::make_second_range(BySaving));
  return All;
}

} // namespace ksplit::search

#include "plan/Arms.h"
#include "analysis/HostValues.h"
#include "analysis/Slice.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::plan {
using namespace analysis;
using namespace model;

namespace {

class Finder {
public:
  std::vector<Arm> Arms;

  explicit Finder(Facts &Known) : Known(Known) {}

  void visit(const Statement &Next, std::optional<size_t> Within) {
    if (!Next.Indivisible.empty())
      return;
    if (Next.Kind == Shape::Code)
      for (CallId Id : Known.effectsOf(Next).Calls)
        if (!Known.kernel().Calls[Id].Obstacle)
          visit(Known.kernel().Calls[Id].Body, Within);
    std::optional<std::string> Selector;
    if (Next.Kind == Shape::If || Next.Kind == Shape::Switch)
      Selector = hostText(Known, Next.Children[0].Code);
    if (Selector && Next.Kind == Shape::If) {
      add({&Next.Children[1]}, *Selector, Within);
      add({&Next.Children[2]}, "!" + *Selector, Within);
    } else if (!Selector || !addCases(Next.Children[1], *Selector, Within)) {
      for (const Statement &Child : Next.Children)
        visit(Child, Within);
    }
  }

private:
  void add(const std::vector<const Statement *> &Statements,
           const std::string &Runs, std::optional<size_t> Within) {
    size_t Own = Arms.size();
    Arms.push_back(
        {Statements,
         Within ? "(" + Arms[*Within].Runs + " && " + Runs + ")" : Runs,
         Within});
    for (const Statement *Each : Statements)
      visit(*Each, Own);
  }

  bool addCases(const Statement &Body, const std::string &Selector,
                std::optional<size_t> Within) {
    std::map<const Statement *, std::string> Tests;
    std::vector<std::string> NoCase = {"true"};
    for (const Statement &Each : Body.Children) {
      if (Each.Kind != Shape::Label || Each.IsDefault)
        continue;
      std::optional<std::string> Value = hostText(Known, Each.Code);
      if (!Value)
        return false;
      Tests[&Each] = Selector + " == " + *Value;
      NoCase.push_back(Selector + " != " + *Value);
    }

    // The labels from which a thread falls through to here.
    std::vector<std::string> Entries;
    std::vector<const Statement *> Statements;
    auto EndArm = [&] {
      if (Statements.empty())
        return;
      if (!Entries.empty())
        add(Statements, "(" + llvm::join(Entries, " || ") + ")", Within);
      if (alwaysJumps(Known.flowOf(*Statements.back())))
        Entries.clear();
      Statements.clear();
    };
    for (const Statement &Each : Body.Children) {
      if (Each.Kind != Shape::Label) {
        Statements.push_back(&Each);
        continue;
      }
      EndArm();
      Entries.push_back(
          Each.IsDefault
              ? "(" +
                    llvm::join(llvm::drop_begin(NoCase, NoCase.size() > 1),
                               " && ") +
                    ")"
              : Tests[&Each]);
    }
    EndArm();
    return true;
  }

  Facts &Known;
};

/// Without an arm, a variable that it set may be a constant. The compiler would
/// then fold a library routine that reads it, with another last bit.
bool mayChangeFolding(Facts &Known, llvm::ArrayRef<const Arm *> LeftOut,
                      const Node &Rest) {
  PlaceSet Affected;
  for (const Arm *Each : LeftOut)
    for (const Statement *Part : Each->Statements)
      Affected |= summarize(Known.kernel(), Known.flowOf(*Part)).Writes;
  bool Folds = false;
  for (bool Grew = true; std::exchange(Grew, false);)
    forEachNode(Rest, [&](const Node &Code) {
      if (!Code.Own || !Code.Own->Reads.intersects(Affected))
        return;
      Grew |= Affected |= Code.Own->Writes;
      Folds |= (Code.Own->Does & Approximate) != 0;
    });
  return Folds;
}

} // namespace

std::vector<Arm> findArms(Facts &Known) {
  Finder Search(Known);
  Search.visit(Known.kernel().Body, std::nullopt);
  return std::move(Search.Arms);
}

llvm::Expected<Split>
buildDispatch(Facts &Known, llvm::ArrayRef<std::vector<const Arm *>> LeftOut) {
  Split Result;
  for (const std::vector<const Arm *> &Arms : LeftOut) {
    Plan Wanted;
    std::vector<std::string> Tests;
    std::vector<unsigned> Lines;
    for (const Arm *Each : Arms) {
      for (const Statement *Part : Each->Statements)
        Wanted.LeftOut.insert(Part->Id);
      if (std::string Test = "!" + Each->Runs; !llvm::is_contained(Tests, Test))
        Tests.push_back(Test);
      Lines.push_back(Each->Statements.front()->Where.Line);
    }
    auto Part = buildSplit(Known, Overlap(Known), Wanted);
    if (!Part)
      return Part.takeError();
    if (Part->Stages.empty())
      continue;
    Stage &Only = Part->Stages.front();
    if (mayChangeFolding(Known, Arms, Only.Body))
      return fail({Arms.front()->Statements.front()->Where, "approximate",
                   "without this arm, the argument of a math function could "
                   "become a constant, which could change its result",
                   "move that function's call into the arms"});
    Only.RunsIf = llvm::join(Tests, " && ");
    Only.LeftOutLines = std::move(Lines);
    Result.Stages.push_back(std::move(Only));
    Result.Expanded.insert(Part->Expanded.begin(), Part->Expanded.end());
  }
  return Result;
}

} // namespace ksplit::plan

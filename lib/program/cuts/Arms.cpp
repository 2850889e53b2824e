#include "program/cuts/Arms.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

class Finder {
public:
  std::vector<Arm> Arms;

  Finder(Facts &Analysis, const Overlap &Aliases, bool MayLoad)
      : Analysis(Analysis), Aliases(Aliases), MayLoad(MayLoad) {}

  void visit(const Statement &Next, std::optional<size_t> Within) {
    if (Next.Indivisible)
      return;
    if (Next.Kind == Shape::Code)
      for (CallId Id : Analysis.effectsOf(Next).Calls)
        if (!Analysis.kernel().Calls[Id].Obstacle)
          visit(Analysis.kernel().Calls[Id].Body, Within);
    if ((Next.Kind != Shape::If || !addBranches(Next, Within)) &&
        (Next.Kind != Shape::Switch || !addCases(Next, Within)))
      for (const Statement &Child : Next.Children)
        visit(Child, Within);
  }

private:
  bool areSteady(llvm::ArrayRef<UniformLoad> Loads) const {
    return llvm::all_of(Loads, [&](const UniformLoad &Load) {
      return MayLoad && staysTheSame(Analysis, Aliases, Load, nullptr);
    });
  }

  void add(Arm Inner) {
    if (Inner.Within) {
      Inner.Runs = HostExpr::allOf({Arms[*Inner.Within].Runs, Inner.Runs});
      llvm::append_range(Inner.Loads, Arms[*Inner.Within].Loads);
    }
    size_t Own = Arms.size();
    Arms.push_back(Inner);
    for (const Statement *Child : Inner.Statements)
      visit(*Child, Own);
  }

  bool addBranches(const Statement &If, std::optional<size_t> Within) {
    std::vector<UniformLoad> Loads;
    std::optional<HostExpr> Test =
        hostCondition(Analysis, If.Children[0].Code, &Loads);
    if (!Test || !areSteady(Loads))
      return false;
    for (const Statement &Block : llvm::drop_begin(If.Children))
      add({{&Block},
           &Block == &If.Children[1] ? *Test : !*Test,
           Loads,
           Within,
           Block.Children.empty() ? None : Block.Children.front().Id});
    return true;
  }

  bool addCases(const Statement &Switch, std::optional<size_t> Within) {
    std::vector<UniformLoad> Loads;
    std::optional<HostExpr> Selector =
        hostValue(Analysis, Switch.Children[0].Code, &Loads);
    if (!Selector || !areSteady(Loads))
      return false;
    const Statement &Body = Switch.Children[1];
    std::map<const Statement *, HostExpr> Tests;
    std::vector<HostExpr> Cases;
    for (const Statement &Child : Body.Children) {
      if (Child.Kind != Shape::Label || Child.IsDefault)
        continue;
      std::optional<HostExpr> Value = hostValue(Analysis, Child.Code);
      if (!Value)
        return false;
      Cases.push_back(HostExpr::apply("==", {*Selector, *Value}));
      Tests[&Child] = Cases.back();
    }

    // The labels from which a thread falls through to here.
    std::vector<HostExpr> Entries;
    std::vector<const Statement *> Statements;
    auto EndArm = [&] {
      if (Statements.empty())
        return;
      if (!Entries.empty())
        add({Statements, HostExpr::anyOf(Entries), Loads, Within,
             Statements.front()->Id});
      if (alwaysJumps(Analysis.flowOf(*Statements.back())))
        Entries.clear();
      Statements.clear();
    };
    for (const Statement &Child : Body.Children) {
      if (Child.Kind != Shape::Label) {
        Statements.push_back(&Child);
        continue;
      }
      EndArm();
      Entries.push_back(Child.IsDefault ? !HostExpr::anyOf(Cases)
                                        : Tests[&Child]);
    }
    EndArm();
    return true;
  }

  Facts &Analysis;
  const Overlap &Aliases;
  bool MayLoad;
};

} // namespace

std::vector<Arm> findArms(Facts &Analysis, const Overlap &Aliases,
                          bool MayLoad) {
  Finder Search(Analysis, Aliases, MayLoad);
  Search.visit(Analysis.kernel().Body, std::nullopt);
  return std::move(Search.Arms);
}

bool staysTheSame(const Facts &Analysis, const Overlap &Aliases,
                  const UniformLoad &Load, LaunchChecks *Checks) {
  for (auto [Read, Times] : Analysis.effects().Accesses)
    if (Read->Source == Load.Source)
      return llvm::all_of(Analysis.effects().Accesses, [&](const auto &Other) {
        return !Other.first->Writes ||
               Aliases.separate(*Read, *Other.first, true, Checks);
      });
  return true;
}

llvm::Expected<std::vector<const Arm *>>
armsAt(llvm::ArrayRef<Arm> Arms, const plan::StatementIds &Firsts) {
  std::vector<const Arm *> Named;
  for (const Arm &Candidate : Arms)
    if (Firsts.contains(Candidate.First))
      Named.push_back(&Candidate);
  if (Named.size() != Firsts.size())
    return fail(Problem::Plan, "'without' takes the first statements of arms "
                               "that all threads of a launch take alike");
  return Named;
}

HostExpr noneRuns(llvm::ArrayRef<const Arm *> Arms) {
  std::vector<HostExpr> Tests;
  for (const Arm *Left : Arms)
    Tests.push_back(Left->Runs);
  return !HostExpr::anyOf(Tests);
}

plan::StatementIds statementsOf(llvm::ArrayRef<const Arm *> Arms) {
  plan::StatementIds All;
  for (const Arm *Left : Arms)
    for (const Statement *Part : Left->Statements)
      All.insert(Part->Id);
  return All;
}

} // namespace ksplit::program

#include "program/cuts/Arms.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// True if the kernel cannot change what \p Load reads.
bool staysTheSame(const Facts &Known, const Overlap &Aliases,
                  const UniformLoad &Load, LaunchChecks *Checks) {
  for (auto [Read, Times] : Known.effects().Accesses)
    if (Read->Source == Load.Source)
      return llvm::all_of(Known.effects().Accesses, [&](const auto &Each) {
        return !Each.first->Writes ||
               Aliases.separate(*Read, *Each.first, true, Checks);
      });
  return true;
}

class Finder {
public:
  std::vector<Arm> Arms;

  Finder(Facts &Known, const Overlap &Aliases, bool MayLoad)
      : Known(Known), Aliases(Aliases), MayLoad(MayLoad) {}

  void visit(const Statement &Next, std::optional<size_t> Within) {
    if (Next.Indivisible)
      return;
    if (Next.Kind == Shape::Code)
      for (CallId Id : Known.effectsOf(Next).Calls)
        if (!Known.kernel().Calls[Id].Obstacle)
          visit(Known.kernel().Calls[Id].Body, Within);
    if ((Next.Kind != Shape::If || !addBranches(Next, Within)) &&
        (Next.Kind != Shape::Switch || !addCases(Next, Within)))
      for (const Statement &Child : Next.Children)
        visit(Child, Within);
  }

private:
  bool areSteady(llvm::ArrayRef<UniformLoad> Loads) const {
    return llvm::all_of(Loads, [&](const UniformLoad &Each) {
      return MayLoad && staysTheSame(Known, Aliases, Each, nullptr);
    });
  }

  void add(Arm Made) {
    if (Made.Within) {
      Made.Runs = Condition::allOf({Arms[*Made.Within].Runs, Made.Runs});
      llvm::append_range(Made.Loads, Arms[*Made.Within].Loads);
    }
    size_t Own = Arms.size();
    Arms.push_back(Made);
    for (const Statement *Each : Made.Statements)
      visit(*Each, Own);
  }

  bool addBranches(const Statement &If, std::optional<size_t> Within) {
    std::vector<UniformLoad> Loads;
    std::optional<Condition> Test =
        hostCondition(Known, If.Children[0].Code, &Loads);
    if (!Test || !areSteady(Loads))
      return false;
    add({{&If.Children[1]}, *Test, Loads, Within});
    add({{&If.Children[2]}, !*Test, Loads, Within});
    return true;
  }

  bool addCases(const Statement &Switch, std::optional<size_t> Within) {
    std::vector<UniformLoad> Loads;
    std::optional<std::string> Selector =
        hostText(Known, Switch.Children[0].Code, &Loads);
    if (!Selector || !areSteady(Loads))
      return false;
    const Statement &Body = Switch.Children[1];
    std::map<const Statement *, Condition> Tests;
    std::vector<Condition> Cases;
    for (const Statement &Each : Body.Children) {
      if (Each.Kind != Shape::Label || Each.IsDefault)
        continue;
      std::optional<std::string> Value = hostText(Known, Each.Code);
      if (!Value)
        return false;
      Cases.push_back(
          {*Selector + " == " + *Value, *Selector + " != " + *Value});
      Tests[&Each] = Cases.back();
    }

    // The labels from which a thread falls through to here.
    std::vector<Condition> Entries;
    std::vector<const Statement *> Statements;
    auto EndArm = [&] {
      if (Statements.empty())
        return;
      if (!Entries.empty())
        add({Statements, Condition::anyOf(Entries), Loads, Within});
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
      Entries.push_back(Each.IsDefault ? !Condition::anyOf(Cases)
                                       : Tests[&Each]);
    }
    EndArm();
    return true;
  }

  Facts &Known;
  const Overlap &Aliases;
  bool MayLoad;
};

} // namespace

std::vector<Arm> findArms(Facts &Known, const Overlap &Aliases, bool MayLoad) {
  Finder Search(Known, Aliases, MayLoad);
  Search.visit(Known.kernel().Body, std::nullopt);
  return std::move(Search.Arms);
}

llvm::Expected<Program>
buildDispatch(Facts &Known, const Overlap &Aliases,
              llvm::ArrayRef<std::vector<const Arm *>> LeftOut) {
  Program Result;
  auto AddStage = [&](llvm::ArrayRef<const Arm *> Arms) -> llvm::Error {
    Plan Wanted;
    std::vector<Condition> Tests;
    std::vector<unsigned> Lines;
    for (const Arm *Each : Arms) {
      for (const Statement *Part : Each->Statements)
        Wanted.LeftOut.insert(Part->Id);
      if (!llvm::is_contained(Tests, Each->Runs))
        Tests.push_back(Each->Runs);
      Lines.push_back(Each->Statements.front()->Where.Line);
      for (const UniformLoad &Load : Each->Loads) {
        Result.IsDecidedOnDevice = true;
        staysTheSame(Known, Aliases, Load, &Result.Checks);
        if (!Load.IsReadable.empty())
          Result.Readable.insert(Load.IsReadable);
      }
    }
    auto Part = buildProgram(Known, Aliases, Wanted);
    if (!Part || Part->Stages.empty())
      return Part.takeError();
    Stage &Only = Result.Stages.emplace_back(std::move(Part->Stages.front()));
    Only.RunsIf = !Condition::anyOf(Tests);
    Only.LeftOutLines = std::move(Lines);
    Result.Hoisted.merge(Part->Hoisted);
    Result.Expanded.insert(Part->Expanded.begin(), Part->Expanded.end());
    return llvm::Error::success();
  };
  for (const std::vector<const Arm *> &Arms : LeftOut)
    if (llvm::Error Refusal = AddStage(Arms))
      return Refusal;
  // The original could not be kept from running.
  if (Result.IsDecidedOnDevice && !Result.Stages.empty())
    if (llvm::Error Refusal = AddStage({}))
      return Refusal;
  return Result;
}

} // namespace ksplit::program

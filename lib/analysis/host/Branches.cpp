#include "analysis/host/Branches.h"
#include "analysis/host/Weakening.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

namespace ksplit::analysis {
using namespace model;

namespace {

/// What must hold for a thread to get somewhere.
struct Way {
  HostExpr Test = HostExpr::truth(true);
  Trace Met;

  bool isOpen() const { return Test.isTrue() && Met.Obstacle.empty(); }
  Way &also(const Way &Next) {
    Test = HostExpr::allOf({Test, Next.Test});
    Met.add(Next.Met);
    return *this;
  }
};

using Statements = llvm::ArrayRef<Statement>;
using ArmIndex = std::optional<size_t>;

class BranchFinder {
public:
  std::vector<Arm> Arms;

  BranchFinder(const Facts &Analysis, LoadFilter IsSteady, bool WithObstacles)
      : Analysis(Analysis), IsSteady(IsSteady), WithObstacles(WithObstacles) {}

  /// Returns the way to the end of \p Next.
  Way visit(const Statement &Next, ArmIndex Within) {
    if (Next.Kind == Shape::Jump) {
      Targets.insert(Next.Target);
      return {HostExpr::truth(false)};
    }
    // Its arms cannot be left out, but what follows an exit in it can.
    llvm::SaveAndRestore Enter(Hidden, Hidden.empty() && Next.Indivisible
                                           ? std::string("it is within ") +
                                                 describe(*Next.Indivisible)
                                           : Hidden);
    visitCalls(Next.Code, Within);
    Way Past;
    if (Next.Kind == Shape::If)
      Past = visitIf(Next, Within);
    else if (Next.Kind == Shape::Block && !Next.IsUnstructured)
      Past = visitAll(Next.Children, Within);
    else if (Next.Kind == Shape::Switch)
      visitSwitch(Next, Within);
    else
      for (const Statement &Child : Next.Children)
        visit(Child, Within);
    bool HasOtherWays = Targets.contains(Next.Id) || Next.IsUnstructured ||
                        Next.Indivisible.value_or(Bond::Macro) != Bond::Macro;
    return HasOtherWays ? Way() : Past;
  }

private:
  void visitCalls(const Expression &Code, ArmIndex Within) {
    for (const Expression &Operand : Code.Operands)
      visitCalls(Operand, Within);
    if (Code.Op != Operation::Call)
      return;
    const Call &Site = Analysis.kernel().Calls[Code.Id];
    if (Site.Obstacle && !WithObstacles)
      return;
    llvm::SaveAndRestore Enter(Hidden);
    if (Hidden.empty() && Site.Obstacle)
      Hidden = Site.Obstacle->Where.File.empty()
                   ? "it is in code that a library calls"
                   : Site.Obstacle->Message;
    visit(Site.Body, Within);
  }

  /// Returns the innermost arm that \p Parts are in.
  ArmIndex add(std::vector<const Statement *> Parts, Statements Inside,
               const Way &Entry, ArmIndex Within) {
    bool IsKnown = !Entry.Test.isTrue();
    if (Entry.isOpen() || (!WithObstacles && (!IsKnown || !Hidden.empty())))
      return Within;
    Arm Inner{std::move(Parts), Entry.Test, Entry.Met, Within,
              Inside.empty() ? None : Inside.front().Id};
    if (Within) {
      Inner.Runs = HostExpr::allOf({Arms[*Within].Runs, Inner.Runs});
      Inner.Met.add(Arms[*Within].Met);
    }
    Inner.Met.Obstacle =
        IsKnown || !Hidden.empty()
            ? Hidden
            : "the host cannot decide its test, as " + Entry.Met.Obstacle;
    Arms.push_back(std::move(Inner));
    return IsKnown ? Arms.size() - 1 : Within;
  }

  ArmIndex add(Statements Parts, const Way &Entry, ArmIndex Within) {
    auto Pointers = llvm::make_pointer_range(Parts);
    return add({Pointers.begin(), Pointers.end()}, Parts, Entry, Within);
  }

  Way visitAll(Statements Rest, ArmIndex Within) {
    // The tests of each such arm hold those of all before it.
    constexpr unsigned MostExits = 16;
    Way Through;
    for (unsigned Exits = 0; !Rest.empty();) {
      Way Past = visit(Rest.consume_front(), Within);
      if (Past.isOpen() || (++Exits > MostExits && !Past.Test.isFalse()))
        continue;
      Through.also(Past);
      if (!Rest.empty())
        Within = add(Rest, Past, Within);
    }
    return Through;
  }

  /// Where \p Code may get its value from.
  unsigned originsOf(const Expression &Code) const {
    const PointsTo &Pointers = Analysis.pointers();
    unsigned Origins = 0;
    if (Code.Op == Operation::Builtin || (Code.Does & Observable) != 0)
      Origins = FromThreadIndex;
    if (Code.Op == Operation::Load)
      for (const Target &At : Pointers.addressOf(Code).Targets) {
        Origins |= Pointers.isPrivate(At.Object) ? 0U : FromMemory;
        for (PlaceId Id : Pointers.placesAt(At, Code.Size))
          Origins |= Pointers.contentOf(Id).Origins;
      }
    for (const Expression &Operand : Code.Operands)
      Origins |= originsOf(Operand);
    return Origins;
  }

  /// A test that may differ between threads needs no excuse.
  void dropIdleObstacle(const Expression &Test, Trace &Met) const {
    unsigned Origins = Met.Obstacle.empty() ? 0 : originsOf(Test);
    if (Origins != 0 && (Origins != FromMemory || !Met.IsInMemory))
      Met.Obstacle.clear();
  }

  Way visitIf(const Statement &If, ArmIndex Within) {
    const Expression &Test = If.Children[0].Code;
    visitCalls(Test, Within);
    std::array<Way, 2> Entries;
    std::array<Way, 2> Ends;
    for (auto [Block, Entry, End] :
         llvm::zip(llvm::drop_begin(If.Children), Entries, Ends)) {
      Entry.Test = neededFor(Analysis, Test, &Block == &If.Children[1],
                             IsSteady, Entry.Met);
      dropIdleObstacle(Test, Entry.Met);
      End = visit(Block, add({&Block}, Block.Children, Entry, Within));
    }
    if (Ends[0].isOpen() && Ends[1].isOpen())
      return {};
    Way Past{HostExpr::truth(false)};
    for (auto [Entry, End] : llvm::zip(Entries, Ends))
      if (!End.Test.isFalse()) {
        Past.Test = HostExpr::anyOf({Past.Test, Entry.also(End).Test});
        Past.Met.add(Entry.Met);
      }
    return Past;
  }

  /// For each label of \p Switch, what leads to it.
  std::map<const Statement *, Way> entriesOf(const Statement &Switch) const {
    Way Unknown;
    std::optional<HostExpr> Selector =
        hostSelector(Analysis, Switch.Children[0].Code, IsSteady, Unknown.Met);
    dropIdleObstacle(Switch.Children[0].Code, Unknown.Met);
    std::map<const Statement *, Way> Entries;
    std::vector<HostExpr> Cases;
    for (const Statement &Label : Switch.Children[1].Children) {
      if (Label.Kind != Shape::Label)
        continue;
      Way &Entry = Entries[&Label] = Unknown;
      if (Label.IsDefault)
        continue;
      std::optional<HostExpr> Value = hostValue(Analysis, Label.Code);
      if (!Value)
        Selector.reset();
      if (Selector)
        Entry.Test =
            Cases.emplace_back(HostExpr::compare("==", *Selector, *Value));
    }
    for (auto &[Label, Entry] : Entries)
      Entry.Test =
          !Selector
              ? Unknown.Test
              : HostExpr::anyOf(
                    {isInDoubt(*Selector),
                     Label->IsDefault ? !HostExpr::anyOf(Cases) : Entry.Test});
    return Entries;
  }

  void visitSwitch(const Statement &Switch, ArmIndex Within) {
    visitCalls(Switch.Children[0].Code, Within);
    std::map<const Statement *, Way> Entries = entriesOf(Switch);
    auto IsLabel = [](const Statement &Part) {
      return Part.Kind == Shape::Label;
    };
    // By a label, or by falling through.
    Way Entry{HostExpr::truth(false)};
    for (Statements Rest =
             Statements(Switch.Children[1].Children).drop_until(IsLabel);
         !Rest.empty();) {
      const Way &Own = Entries.at(&Rest.consume_front());
      Entry.Test = HostExpr::anyOf({Entry.Test, Own.Test});
      Entry.Met = Own.Met;
      Statements Parts = Rest.take_until(IsLabel);
      Rest = Rest.drop_front(Parts.size());
      if (!Parts.empty() &&
          visitAll(Parts, add(Parts, Entry, Within)).Test.isFalse())
        Entry.Test = HostExpr::truth(false);
    }
  }

  const Facts &Analysis;
  LoadFilter IsSteady;
  bool WithObstacles;
  /// Why no stage can change the text that is being visited.
  std::string Hidden;
  std::set<StatementId> Targets;
};

void addWithParts(const Statement &Whole, std::set<StatementId> &All) {
  if (All.insert(Whole.Id).second)
    for (const Statement &Child : Whole.Children)
      addWithParts(Child, All);
}

const HostExpr &withoutConversions(const HostExpr &Value) {
  const HostExpr *Inner = &Value;
  while (Inner->Kind == HostExpr::Sort::Convert)
    Inner = &Inner->Operands.front();
  return *Inner;
}

/// Whether `x > 2` is \p Narrow and `x > 1` is \p Wide, or the like.
bool implies(const HostExpr &Narrow, const HostExpr &Wide) {
  auto BoundOf = [](const HostExpr &Test) {
    double Bound = NAN;
    if (Test.Operands[1].Kind == HostExpr::Sort::Real)
      llvm::StringRef(Test.Operands[1].Name).rtrim('f').getAsDouble(Bound);
    return Bound;
  };
  char Side = Narrow.Name.front();
  return Narrow.Operands[0] == Wide.Operands[0] && Side == Wide.Name.front() &&
         (Side == '>' ? BoundOf(Narrow) > BoundOf(Wide)
                      : Side == '<' && BoundOf(Narrow) < BoundOf(Wide));
}

} // namespace

std::vector<Arm> findBranches(const Facts &Analysis, LoadFilter IsSteady,
                              bool WithObstacles) {
  BranchFinder Search(Analysis, IsSteady, WithObstacles);
  Search.visit(Analysis.kernel().Body, std::nullopt);
  return std::move(Search.Arms);
}

std::set<StatementId> findRuledOut(const Facts &Analysis) {
  std::set<StatementId> All;
  for (const Arm &Found : findBranches(Analysis, nullptr, true))
    if (Found.Runs.isFalse())
      for (const Statement *Part : Found.Statements)
        addWithParts(*Part, All);
  return All;
}

HostExpr usualArguments(const Kernel &Kernel, llvm::ArrayRef<Arm> Arms) {
  std::map<HostExpr, unsigned> Enumerations;
  std::set<HostExpr> Compared;
  std::set<HostExpr> Masks;
  std::set<HostExpr> Reals;
  for (const Arm &Selected : Arms) {
    for (const auto &[Value, Key] : Selected.Met.Enumerations)
      Enumerations.emplace(withoutConversions(Value), Key);
    Selected.Runs.forEachPart([&](const HostExpr &Part) {
      if (Part.Kind == HostExpr::Sort::RealComparison)
        Reals.insert(Part);
      for (const HostExpr &Operand : Part.Operands)
        if (Part.isComparison())
          Compared.insert(Operand);
        else if (Part.is("&") || Part.is("|") || Part.is("^"))
          Masks.insert(withoutConversions(Operand));
    });
  }
  std::vector<HostExpr> All;
  for (const HostExpr &Narrow : Reals) {
    All.push_back(!isInDoubt(Narrow));
    for (const HostExpr &Wide : Reals)
      if (implies(Narrow, Wide))
        All.push_back(HostExpr::anyOf({!Narrow, Wide}));
  }
  for (const HostExpr &Subject : Compared) {
    auto Entry = Enumerations.find(withoutConversions(Subject));
    // A set of flags has other values too.
    if (Entry == Enumerations.end() || Masks.contains(Entry->first))
      continue;
    std::vector<HostExpr> Choices;
    for (int64_t Value : Kernel.Enumerators.at(Entry->second))
      Choices.push_back(
          HostExpr::apply("==", {Subject, HostExpr::integer(Value)}));
    All.push_back(HostExpr::anyOf(Choices));
  }
  return HostExpr::allOf(All);
}

} // namespace ksplit::analysis

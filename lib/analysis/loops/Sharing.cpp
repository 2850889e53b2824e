#include "analysis/loops/Sharing.h"
#include "analysis/loops/Partition.h"
#include "llvm/Support/Regex.h"

namespace ksplit::analysis {
using namespace model;

bool isFreeDeclaration(const Node &Part) {
  return Part.Kind == Shape::Code &&
         (!Part.Declares.empty() ||
          (Part.Source && Part.Source->IsAlwaysKept)) &&
         Part.Own->Reads.empty() && Part.Own->Accesses.empty() &&
         !Part.Own->isObservable() && Part.Own->Cost.Stall == 0 &&
         !Part.Own->Cost.HasLoop;
}

bool isRedeclarable(const Variable &Named) {
  return Named.Kind == Storage::Local && !Named.IsReference &&
         !Named.Declarator.empty() && !Named.NeedsItsDeclaration &&
         !Named.IsPolymorphic && !Named.IsVolatile;
}

namespace {

/// An atomic whose result is unused, and that needs no answer to be of use.
bool isLoneAtomic(const Node &Code) {
  if (!Code.Source || (Code.Own->Does & Observable) != Atomic)
    return false;
  const Expression &Only = onlyPartOf(Code.Source->Code);
  return Only.Op == Operation::Update && (Only.Does & Atomic) != 0 &&
         llvm::count_if(Code.Own->Accesses, [](const auto &Entry) {
           return (Entry.first->Source->Does & Atomic) != 0;
         }) == 1;
}

/// True if the name of \p Named stands in the \p Taken terms of \p Source, and
/// in neither the rest of its text nor a macro.
bool isOnlyInTerms(const Kernel &Owner, const Statement &Source,
                   const std::set<unsigned> &Taken, const Variable &Named) {
  std::string Rest = Source.Text;
  for (unsigned Number : Taken) {
    const Term &Part = Source.Terms[Number - 1];
    Rest.replace(Part.TextOffset, Part.TextLength, Part.TextLength, ' ');
  }
  const llvm::Regex Word("(^|[^[:alnum:]_])" + llvm::Regex::escape(Named.Name) +
                         "($|[^[:alnum:]_])");
  return Word.match(Source.Text) && !Word.match(Rest) &&
         llvm::none_of(Owner.Macros, [&](const MacroUse &Macro) {
           return !Macro.Definition.empty() &&
                  llvm::StringRef(Rest).contains(Macro.Name);
         });
}

class Sharer {
public:
  Sharer(const TracedStage &Stage, const Node &Loop, Dependences &Ties)
      : Stage(Stage), Kernel(Stage.Analysis.kernel()), Loop(Loop),
        Body(Loop.Children[2]), Ties(Ties), Parts(Stage, Loop, Ties) {
    llvm::append_range(Fragments,
                       llvm::make_pointer_range(Ties.Iteration.Fragments));
    // In the order of the text, so that the first cause is always the same.
    std::ranges::sort(Fragments, [&](const auto *One, const auto *Other) {
      return One->first.Code == Other->first.Code
                 ? One->first.Term < Other->first.Term
                 : Stage.Tree.precedes(*One->first.Code, *Other->first.Code);
    });
  }

  llvm::Expected<Sharing> run(llvm::ArrayRef<const Node *> Inner,
                              LaunchChecks &Checks) {
    orderEffects();
    for (const Node *Shared : Inner)
      Parts.order(*Shared, because(*Shared, "the team shares this loop too"));
    size_t Apart = 0;
    do {
      Apart = Ties.Owned.size() + Ties.Summed.size();
      Result = {Ties.Counted, Ties.Count};
      orderLasting();
      followMemory();
      for (const auto *Entry : Fragments)
        followPlaces(Entry->first, Entry->second);
      forEachNode(Body, [&](const Node &Part) { followNames(Part); });
      if (!Parts.hasGrown())
        Result.Listed = Parts.settleLists();
      if (!Parts.hasGrown() && !Result.Listed.empty())
        keepRepeatable();
    } while (Parts.takeGrowth() ||
             Apart != Ties.Owned.size() + Ties.Summed.size());
    if (llvm::Error Refusal = checkFolding())
      return Refusal;
    Ties.addChecks(
        Stage, Loop, [&](Fragment Part) { return isOnlyInOrder(Part); },
        Checks);
    finish();
    return std::move(Result);
  }

private:
  Location whereIs(const Node &Part) const {
    return Part.Source && Part.Source->Where.Line ? Part.Source->Where
                                                  : Loop.Source->Where;
  }

  Diagnostic because(const Node &Part, const llvm::Twine &Why) const {
    return {whereIs(Part), Problem::Team, Why.str(), ""};
  }

  std::string nameOf(PlaceId Id) const {
    const Place &Slot = Kernel.Places[Id];
    const std::string &Name = Kernel.Variables[Slot.Owner].Name;
    return Name.empty() ? "a temporary"
                        : "'" + Name + Slot.Path.value_or("") + "'";
  }

  bool isOnlyInOrder(Fragment Part) const {
    return !Parts.runsAhead(*Part.Code) && Parts.runsInOrder(Part);
  }

  void order(Fragment Part, const Diagnostic &Why) {
    Parts.pin(Part);
    Parts.order(*Part.Code, Why);
  }

  void orderEffects() {
    for (const auto *Entry : Fragments)
      if (const auto &[Part, Done] = *Entry; Done.Does & Observable) {
        Parts.pin(Part);
        if (!isLoneAtomic(*Part.Code))
          order(Part, because(*Part.Code,
                              Done.Does & Atomic
                                  ? "an atomic here may return a result"
                                  : "this prints, asserts or runs volatile "
                                    "assembly"));
      }
    for (const MemoryUse &Use : Ties.Iteration.Memory)
      if (Use.Touch->Writes)
        Parts.pin(Use.By);
    // It changes a variable in a way that no trace sees.
    forEachNode(Body, [&](const Node &Part) {
      if (Part.Part == Role::ConstantBarrier)
        Parts.order(Body, because(Loop, "a constant is hidden in it"));
    });
  }

  Diagnostic whyLasting(PlaceId Id) const {
    const Node &Reader = *Ties.Lasting.at(Id);
    return because(Reader,
                   Stage.Tree.holds(Body, Reader)
                       ? "this may read " + nameOf(Id) +
                             " as an earlier iteration left it"
                       : "this reads " + nameOf(Id) + " as the loop left it");
  }

  /// Each iteration has a part of it to itself.
  bool isApart(PlaceId Id) const {
    return Ties.Owned.contains(Id) || Ties.Summed.contains(Id);
  }

  void orderLasting() {
    for (const auto *Entry : Fragments)
      for (PlaceId Id : Entry->second.Writes)
        if (Ties.Lasting.contains(Id) && !isApart(Id))
          order(Entry->first, whyLasting(Id));
  }

  void followMemory() {
    for (const auto &[Writer, Other, MeetWithin, MeetAcross] : Ties.Pairs) {
      bool IsWriterLate = Parts.runsInOrder(Writer->By);
      if (!MeetAcross && !IsWriterLate && !Parts.runsInOrder(Other->By))
        continue;
      Diagnostic Why =
          MeetAcross ? because(*Other->By.Code,
                               "this may touch memory that line " +
                                   llvm::Twine(whereIs(*Writer->By.Code).Line) +
                                   " writes in another iteration")
                     : Parts.causeOf(*(IsWriterLate ? Writer : Other)->By.Code);
      order(Writer->By, Why);
      order(Other->By, Why);
    }
  }

  void followPlaces(Fragment Part, const CodeTrace::Evaluation &Done) {
    if (Parts.runsInOrder(Part))
      for (PlaceId Id : llvm::concat<const PlaceId>(
               Done.Writes, llvm::make_first_range(Done.Reads))) {
        Ties.Owned.erase(Id);
        Ties.Summed.erase(Id);
      }
    for (const auto &[Id, Read] : Done.Reads) {
      if (!Ties.Writers.contains(Id) || isApart(Id))
        continue;
      if (Read.IsExposed)
        order(Part, whyLasting(Id));
      for (const Node *Writer : Read.Writers)
        if (!Parts.runsAhead(*Writer))
          order(Part, Parts.causeOf(*Writer));
      if (Parts.runsInOrder(Part))
        supply(*Part.Code, Id, Read);
    }
  }

  bool isData(const Node *Writer) const {
    auto Done = Stage.Whole.Fragments.find({Writer});
    return Done != Stage.Whole.Fragments.end() &&
           Done->second.Varies == Variation::Data;
  }

  /// Whether the iteration's lane has the value that \p Unit starts with.
  bool canRestore(const Node &Unit, PlaceId Id,
                  const CodeTrace::Read &Read) const {
    constexpr uint64_t MostBytes = 64;
    const Place &Slot = Kernel.Places[Id];
    bool RunsOnce =
        !Parts.listedAround(Unit) &&
        llvm::none_of(llvm::make_first_range(Parts.Mirrored),
                      [&](const Node *Inner) {
                        return Inner != &Unit && Stage.Tree.holds(*Inner, Unit);
                      });
    // Branches choose among its constants, and no math function can fold them.
    bool IsTally = Slot.IsInteger && Read.Writers.size() > 1 &&
                   (Stage.Analysis.effects().Does & Approximate) == 0 &&
                   llvm::all_of(Read.Writers, [&](const Node *Writer) {
                     return Stage.Tree.isStatement(*Writer);
                   });
    auto IsAtHand = [&](const Node *Writer) {
      return Parts.runsAhead(*Writer)
                 ? !storesProduct(*Writer) || Parts.runsInOrder(*Writer)
                 : RunsOnce && Stage.Tree.holds(Unit, *Writer);
    };
    return &Unit != &Body && !Stage.Common.test(Id) && Slot.Size <= MostBytes &&
           isPortable(Stage.Analysis, Id) &&
           Stage.Tree.isVisible(Slot.Owner, Unit) &&
           llvm::all_of(Read.Writers, IsAtHand) &&
           llvm::any_of(Read.Writers,
                        [&](const Node *Writer) {
                          return Parts.runsAhead(*Writer) &&
                                 (isData(Writer) || IsTally);
                        }) &&
           (!Slot.IsAggregate ||
            llvm::all_of(Ties.Writers.at(Id), [&](const Node *Writer) {
              return Parts.runsAhead(*Writer);
            }));
  }

  /// Sees to it that \p Reader, which runs in order, finds its value.
  void supply(const Node &Reader, PlaceId Id, const CodeTrace::Read &Read) {
    if (Kernel.Places[Id].IsPadding ||
        llvm::all_of(Read.Writers, [&](const Node *Writer) {
          return Parts.runsInOrder(*Writer);
        }))
      return;
    if (const Node *Unit = Parts.unitOf(Reader);
        Unit && canRestore(*Unit, Id, Read)) {
      Result.Restored[Unit].insert(Id);
      return;
    }
    for (const Node *Writer : Read.Writers)
      Parts.repeat(*Writer, Parts.causeOf(Reader));
  }

  std::set<unsigned> takenTermsOf(const Node &Code) const {
    std::set<unsigned> Taken;
    const auto &All = Ties.Iteration.Fragments;
    for (const auto &Entry : llvm::make_range(All.lower_bound({&Code}),
                                              All.upper_bound({&Code, None})))
      Taken.insert(Parts.takenTermOf(Entry.first));
    Taken.erase(0);
    return Taken;
  }

  void redeclare(VariableId Id, const Diagnostic &Why) {
    const Node *Declarer = Stage.Tree.declarerOf(Id);
    if (!Declarer || !Stage.Tree.holds(Body, *Declarer) ||
        Parts.runsInOrder(*Declarer))
      return;
    if (isRedeclarable(Kernel.Variables[Id]) &&
        (Parts.listedAround(*Declarer) ||
         (!isFreeDeclaration(*Declarer) && Stage.Tree.isStatement(*Declarer))))
      Result.Redeclared.insert(Id);
    else
      Parts.repeat(*Declarer, Why);
  }

  /// Each part needs the declarations of what it names.
  void followNames(const Node &Part) {
    for (VariableId Id : Part.Mentions)
      if (const Node *Declarer = Stage.Tree.declarerOf(Id);
          Declarer && Stage.Tree.holds(Body, *Declarer) &&
          !Parts.runsAhead(*Declarer))
        Parts.order(Part, Parts.causeOf(*Declarer));
    if (Part.Source && Part.Source->IsAlwaysKept)
      Parts.repeat(Part, because(Part, "this declares a name"));
    if (!Parts.runsInOrder(Part))
      return;
    std::set<unsigned> Taken = takenTermsOf(Part);
    for (VariableId Id : Part.Mentions)
      if (Taken.empty() ||
          !isOnlyInTerms(Kernel, *Part.Source, Taken, Kernel.Variables[Id]))
        redeclare(Id, Parts.causeOf(Part));
    if (!Taken.empty())
      Result.Terms[&Part] = std::move(Taken);
    if (auto Own = Result.Restored.find(&Part); Own != Result.Restored.end())
      for (PlaceId Id : Own->second)
        redeclare(Kernel.Places[Id].Owner, Parts.causeOf(Part));
  }

  /// True for a statement with an effect and no result.
  bool canBeLeftOut(const Node &Code) const {
    const auto &All = Ties.Iteration.Fragments;
    for (const Node *Outer = &Code; Outer != &Body;
         Outer = Stage.Tree.parentOf(*Outer))
      if (isSolid(*Outer))
        return false;
    return Stage.Tree.isStatement(Code) && Code.Declares.empty() &&
           std::all_of(
               All.lower_bound({&Code}), All.upper_bound({&Code, None}),
               [](const auto &Entry) { return Entry.second.Writes.empty(); });
  }

  /// Sees to it that an iteration can run again once it has run ahead.
  void keepRepeatable() {
    Ties.Owned.clear();
    Ties.Summed.clear();
    auto Why = [&](const Node &Code) {
      return because(Code, "the iteration reads what this changes, and runs "
                           "again if its list is full");
    };
    forEachNode(Body, [&](const Node &Code) {
      if (!Stage.hasEffect(Code) || !Parts.runsAhead(Code))
        return;
      if (canBeLeftOut(Code))
        Result.DoneAhead.insert(&Code);
      else
        Parts.order(Code, Why(Code));
    });
    for (const MemoryPair &Both : Ties.Pairs)
      if (!Result.DoneAhead.contains(Both.Other->By.Code))
        order(Both.Writer->By, Why(*Both.Writer->By.Code));
  }

  llvm::Error checkFolding() const {
    if (!Ties.Count)
      return llvm::Error::success();
    for (const auto *Entry : Fragments)
      if (auto Done = Stage.Whole.Fragments.find(Entry->first);
          Done != Stage.Whole.Fragments.end() &&
          llvm::is_contained(llvm::make_second_range(Done->second.Approximated),
                             Variation::Stepped))
        return fail({whereIs(*Entry->first.Code), Problem::Approximate,
                     "the compiler may work out a math function here from the "
                     "loop's constants, to another last bit than a lane would",
                     "take the loop's bound from an argument"});
    return llvm::Error::success();
  }

  Work costOf(const Expression &Code) const {
    Work Sum{Code.Work.Instructions, Code.Work.Doubles, Code.Work.Stall};
    if (Code.Op == Operation::Call)
      Sum.add(Stage.Analysis.effectsOf(Code.Id).Cost);
    for (const Expression &Operand : Code.Operands)
      Sum.add(costOf(Operand));
    return Sum;
  }

  void weigh(const Node &Code, double Times, double &Heaviest) {
    // A load from shared memory and its address, in the model's terms.
    constexpr Work CommonAccess{2, 0, 2};
    Work Own = Code.Own->Cost;
    Own.add(CommonAccess,
            ((Code.Own->Reads | Code.Own->Writes) & Stage.Common).count());
    Result.Whole.add(Own, Times);
    if (Parts.runsAhead(Code))
      Result.Ahead.add(Own, Times);
    if (!Parts.runsInOrder(Code))
      return;
    if (auto Taken = Result.Terms.find(&Code); Taken != Result.Terms.end()) {
      Work OfTerms;
      for (unsigned Term : Taken->second)
        OfTerms.add(costOf(*Stage.Whole.Fragments.at({&Code, Term}).Source));
      OfTerms.DependentLoads = Own.DependentLoads;
      Result.Ahead.add(OfTerms, Parts.runsAhead(Code) ? 0 : Times);
      Own = {std::max(1.0, Own.Instructions - OfTerms.Instructions),
             std::max(0.0, Own.Doubles - OfTerms.Doubles),
             std::max(0.0, Own.Stall - OfTerms.Stall)};
    }
    Result.InOrder.add(Own, Times);
    if (double Weight = Times * (Own.Instructions + Own.Stall);
        Weight > Heaviest) {
      Heaviest = Weight;
      Result.Dependence = Parts.causeOf(Code);
    }
  }

  /// Those that are restored need no more than their first value.
  void findInitialized() {
    for (VariableId Id : Result.Redeclared) {
      const Variable &Named = Kernel.Variables[Id];
      PlaceId Only = Named.FirstPlace;
      if (Named.EndPlace != Only + 1 || Kernel.Places[Only].IsAggregate ||
          Kernel.Places[Only].Path != "" || !Ties.Writers.contains(Only) ||
          Ties.Writers.at(Only).size() != 1 ||
          !Stage.Tree.isStatement(*Stage.Tree.declarerOf(Id)))
        continue;
      for (std::set<PlaceId> &Places : llvm::make_second_range(Result.Restored))
        if (Places.erase(Only))
          Result.Initialized.insert(Id);
    }
  }

  void finish() {
    forEachNode(Body, [&](const Node &Part) {
      if (Parts.unitOf(Part) == &Part)
        (Parts.runsAhead(Part) ? Result.Repeated : Result.Ordered)
            .insert(&Part);
    });
    Result.Mirrored = Parts.Mirrored;
    for (const auto &[Id, Cells] : Ties.Owned)
      if (Stage.Common.test(Id))
        Result.StoresAhead = true;
      else
        Result.Owned.push_back(Cells);
    llvm::append_range(Result.Owned, Ties.ReadElements);
    Result.Summed = Ties.Summed;
    Result.StoresAhead |=
        llvm::any_of(Ties.Iteration.Memory, [&](const MemoryUse &Use) {
          return Use.Touch->Writes && Parts.runsAhead(*Use.By.Code);
        });
    Result.IsParallel = Ties.Count && *Ties.Count <= LongestRound &&
                        Result.Ordered.empty() && Result.Repeated.empty();
    findInitialized();
    double Heaviest = 0;
    forEachRun(Body, 1, [&](const Node &Code, double Times) {
      weigh(Code, Times, Heaviest);
    });
  }

  const TracedStage &Stage;
  const model::Kernel &Kernel;
  const Node &Loop;
  const Node &Body;
  Dependences &Ties;
  Partition Parts;
  std::vector<const std::pair<const Fragment, CodeTrace::Evaluation> *>
      Fragments;
  Sharing Result;
};

} // namespace

llvm::Expected<Sharing> share(const TracedStage &Stage, const Node &Loop,
                              llvm::ArrayRef<const Node *> Inner,
                              LaunchChecks &Checks) {
  llvm::Expected<Dependences> Ties = Dependences::find(Stage, Loop);
  if (!Ties)
    return Ties.takeError();
  // A lane has one list, which an inner loop may need.
  TracedStage Own = Stage;
  Own.HasLists &= Inner.empty();
  return Sharer(Own, Loop, *Ties).run(Inner, Checks);
}

} // namespace ksplit::analysis

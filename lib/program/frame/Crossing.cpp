#include "program/frame/Crossing.h"
#include "program/frame/MinimumCut.h"
#include "program/frame/Reloading.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

// Prices are in single-precision instructions per thread.
constexpr double PricePerByte = 10;
constexpr double PriceOfRecording = 6 * PricePerByte;
constexpr double PriceOfPinned = 1e7;
constexpr double PriceOfUncarriable = 1e11;
constexpr double PriceOfUnreplayable = 1e14;
/// Work that the earlier stages do not need is moved, not repeated. Some of its
/// price stays, or all pure work would slide into the last stage.
constexpr double MovedShare = 0.3;
constexpr double MovedShareForOutputs = 0.02;
/// A carried product cannot fuse with its sum, which may change the last bit.
constexpr double ProductSurcharge = 1.5;

int64_t capacity(double Price) { return static_cast<int64_t>(Price * 16); }

/// One way to run a step again.
struct Replay {
  bool IsPossible = true;
  bool ReadsHiddenIndex = false;
  double Price = 0;
  PlaceSet Reads;
  std::vector<VariableId> Mentions;
  std::vector<const Access *> Loads;
};

bool holdsCutInLoop(const Step &Passed) {
  return Passed.HoldsCut && Passed.Does.Cost.HasLoop;
}

enum class Purpose { Values, Diversion };

/// The steps of one history, priced.
class Prices {
public:
  Prices(const Facts &Analysis, const Overlap &Aliases, const History &Past,
         bool ReplaysGuards)
      : Analysis(Analysis), Past(Past), Steps(Past.steps()),
        Reloads(Analysis, Aliases, Past, ReplaysGuards) {
    findConstants();
    pinLastWork();
    findNeededEarlier();
  }

  const Replay &replayOf(size_t Index, Purpose Why) {
    auto [Entry, IsNew] = Replays.try_emplace({Index, Why});
    if (IsNew)
      Entry->second = price(Index, Why);
    return Entry->second;
  }

  bool isUnchanged(const Access &Load, size_t Index, LaunchChecks *Checks) {
    return Reloads.isUnchanged(Load, Index, Checks);
  }

private:
  bool runsEarlier(const Step &Passed) const {
    return Passed.DeferredTo < Past.number() &&
           (Passed.Does.isObservable() || Passed.At->Part == Role::Carry);
  }

  /// The compiler folds these, and must go on seeing them as constants.
  void findConstants() {
    for (auto [Index, Passed] : llvm::enumerate(Steps)) {
      bool Folds = Passed.Does.Accesses.empty() &&
                   (Passed.Does.Does & ~(Approximate | Summarized)) == 0 &&
                   !holdsCutInLoop(Passed);
      for (PlaceId Id : Passed.Does.Reads) {
        std::optional<size_t> Writer = Past.writerOf(Id, Index);
        Folds = Folds && Writer && IsConstant[*Writer];
      }
      IsConstant.push_back(Folds);
    }
  }

  /// A stage that leaves nothing behind keeps its last piece of real work.
  void pinLastWork() {
    constexpr double LeastWork = 8;
    for (size_t Index = Steps.size(); Index-- > 0;) {
      const Step &Passed = Steps[Index];
      if (Passed.HoldsCut || Passed.DeferredTo || Passed.Does.isObservable())
        return;
      if (!Passed.Diverts && !IsConstant[Index] &&
          (Passed.Does.Cost.Instructions >= LeastWork ||
           Passed.Does.Cost.Stall > 0)) {
        Pinned = Index;
        return;
      }
    }
  }

  void findNeededEarlier() {
    IsNeededEarlier.resize(Steps.size());
    PlaceSet Live;
    for (size_t Index = Steps.size(); Index-- > 0;) {
      const Step &Passed = Steps[Index];
      HasOutputs |= Passed.DeferredTo != 0;
      if (Index != Pinned && !Passed.Diverts && !runsEarlier(Passed) &&
          !Passed.Does.Writes.intersects(Live))
        continue;
      IsNeededEarlier[Index] = true;
      Live.intersectWithComplement(Passed.Does.Kills);
      Live |= Passed.Does.Reads;
    }
  }

  Replay price(size_t Index, Purpose Why) {
    const Step &Again = Steps[Index];
    bool IsOutput = Again.DeferredTo == Past.number();
    if (Again.Kind == Step::Sort::Selection ||
        Again.Kind == Step::Sort::Iterations ||
        (Again.Kind == Step::Sort::Skipped && Again.Declares.empty()) ||
        (Again.Kind == Step::Sort::Guard && Why == Purpose::Values) ||
        (Again.DeferredTo && !IsOutput))
      return {false};
    PlaceSet Visible;
    for (PlaceId Id : Again.Does.Writes)
      if (Why == Purpose::Values &&
          Past.isInScopeAfter(Analysis.kernel().Places[Id].Owner, Index))
        Visible.set(Id);
    auto IsRequired = [&](const Node &Part) {
      if (Part.Kind == Shape::Jump)
        return Why == Purpose::Diversion;
      return &Part == Again.At || (IsOutput && Part.Own->isObservable()) ||
             (Why == Purpose::Values && !Part.Declares.empty() &&
              Again.At->isIndivisible());
    };
    Slice Part = slice(Analysis.kernel(), *Again.At, {IsRequired, Visible});

    Replay Result;
    // What only passes through the step is asked for value by value.
    Result.Reads = Part.LiveIn & Again.Does.Reads;
    Result.Mentions.assign(Part.Mentioned.begin(), Part.Mentioned.end());
    llvm::sort(Result.Mentions);
    std::set<unsigned> Loaded;
    forEachRun(*Again.At, 1, [&](const Node &Code, double Times) {
      if (!Part.Kept.contains(&Code))
        return;
      const Work &Cost = Code.Own->Cost;
      // Scratch holds only a moved variable's latest value.
      for (PlaceId Id : Code.Own->Reads | Code.Own->Writes)
        Result.IsPossible &= !Past.isMoved(Id);
      Result.IsPossible &= IsOutput || !Code.Own->isObservable();
      Result.ReadsHiddenIndex |=
          (Code.Own->HiddenDoes & (ReadsThreadIndex | ReadsBlockIndex)) != 0;
      Result.Price += (1 + Cost.Instructions + Cost.Doubles) * Times;
      for (auto [Touch, Count] : Code.Own->Accesses) {
        if (!Touch->Reads || !Loaded.insert(Touch->Identity).second)
          continue;
        Result.Loads.push_back(Touch);
        Result.Price +=
            PricePerByte *
            static_cast<double>(std::max<uint64_t>(Touch->Source->Size, 4)) *
            (Touch->Address ? 1 : Count * Times);
      }
    });
    for (const Access *Load : Result.Loads)
      Result.IsPossible =
          Result.IsPossible && isUnchanged(*Load, Index, nullptr);
    if (IsConstant[Index] || IsOutput)
      Result.Price = 0;
    else if (Index == Pinned || holdsCutInLoop(Again))
      Result.Price = PriceOfPinned;
    else if (!IsNeededEarlier[Index] && !Past.isBeforeLoop(Index))
      Result.Price *= HasOutputs ? MovedShareForOutputs : MovedShare;
    return Result;
  }

  const Facts &Analysis;
  const History &Past;
  const std::vector<Step> &Steps;
  Reloading Reloads;
  std::vector<bool> IsConstant;
  std::vector<bool> IsNeededEarlier;
  std::optional<size_t> Pinned;
  bool HasOutputs = false;
  std::map<std::pair<size_t, Purpose>, Replay> Replays;
};

/// The network for one choice of how the stage finds its threads. What is on
/// the source's side of the cut is needed or replayed.
class Network {
public:
  using Vertex = MinimumCut::Vertex;
  int64_t Price = 0;

  Network(const Facts &Analysis, const Overlap &Aliases, const History &Past,
          const Demand &Needs, const Location &Cut, bool ReplaysGuards)
      : Analysis(Analysis), Past(Past),
        Priced(Analysis, Aliases, Past, ReplaysGuards), Needs(Needs), Cut(Cut),
        ReplaysGuards(ReplaysGuards) {
    size_t End = Past.steps().size();
    std::vector<VariableId> Mentions(Needs.Rest.Mentioned.begin(),
                                     Needs.Rest.Mentioned.end());
    llvm::sort(Mentions);
    need(MinimumCut::Source, Needs.Rest.LiveIn, Mentions, End);
    for (auto [Index, Passed] : llvm::enumerate(Past.steps())) {
      if (Passed.DeferredTo == Past.number())
        Graph.addEdge(MinimumCut::Source, replay(Index, Purpose::Values));
      if (Passed.Diverts && ReplaysGuards)
        Graph.addEdge(MinimumCut::Source, replay(Index, Purpose::Diversion));
    }
    while (!Pending.empty())
      Pending.pop_back_val()();
    Price = Graph.solve() + (ReplaysGuards ? 0 : capacity(PriceOfRecording));
  }

  llvm::Expected<Crossing> result(LaunchChecks &Checks) {
    Crossing Result;
    Result.ReplaysGuards = ReplaysGuards;
    std::map<size_t, PlaceSet> ReadsOfReplayed;
    for (auto [Key, At] : Replays) {
      if (!Graph.isWithSource(At))
        continue;
      const Replay &Again = Priced.replayOf(Key.first, Key.second);
      if (!Again.IsPossible)
        return cannotReplay(Past.steps()[Key.first]);
      Result.Replayed.insert(Key.first);
      ReadsOfReplayed[Key.first] |= Again.Reads;
      for (const Access *Load : Again.Loads)
        Priced.isUnchanged(*Load, Key.first, &Checks);
    }
    for (auto [Key, At] : Values) {
      if (!Graph.isWithSource(At) || Graph.isWithSource(At + 1))
        continue;
      auto [Writer, Id] = Key;
      size_t After = lastPointToSave(Id, Writer, ReadsOfReplayed);
      auto Carried = fieldFor(Id, Writer, After);
      if (!Carried)
        return Carried.takeError();
      Result.Carries.push_back({std::move(*Carried), Writer, After});
    }
    return Result;
  }

private:
  llvm::Error cannotReplay(const Step &Needed) const {
    const Location &Where = Needed.At->Source ? Needed.At->Source->Where : Cut;
    return fail({Cut, Problem::Object,
                 "the next stage needs the statement at " + describe(Where) +
                     ", which cannot run again",
                 "give what it declares a named type, or move the cut"});
  }

  llvm::Expected<Field> fieldFor(PlaceId Id, size_t Writer,
                                 size_t After) const {
    auto Carried = describeField(Analysis, Past, Id, Writer, After, Cut);
    const Effects &Wrote = Past.steps()[Writer].Does;
    bool MayOverwrite = Wrote.Kills.test(Id) || (Wrote.Does & Summarized) != 0;
    if (Carried && Carried->Constant.empty() && Wrote.Constants.contains(Id) &&
        MayOverwrite && Needs.Approximated.test(Id))
      return fail({Cut, Problem::Approximate,
                   "'" + Carried->Name +
                       "' holds a constant that a math function reads after "
                       "the cut, which could change its result",
                   "declare the constant after the cut"});
    return Carried;
  }

  /// Past the guards, so that only threads that reach the cut save.
  size_t
  lastPointToSave(PlaceId Id, size_t Writer,
                  const std::map<size_t, PlaceSet> &ReadsOfReplayed) const {
    const Variable &Owner =
        Analysis.kernel().Variables[Analysis.kernel().Places[Id].Owner];
    size_t After = Writer;
    if (Owner.IsConst || Owner.IsReference)
      return After;
    for (size_t Index = Writer + 1; Index < Past.steps().size(); ++Index) {
      const Step &Passed = Past.steps()[Index];
      auto Reads = ReadsOfReplayed.find(Index);
      if ((Passed.HoldsCut && Passed.Kind != Step::Sort::Skipped) ||
          Passed.Does.Writes.test(Id) ||
          (Reads != ReadsOfReplayed.end() && Reads->second.test(Id)))
        break;
      // Within a switch, the first point on the way is after the arm's label.
      if (Passed.Diverts && (Passed.Kind <= Step::Sort::Guard ||
                             Index + 1 == Past.steps().size() ||
                             Past.steps()[Index + 1].After != Passed.After))
        After = Index;
    }
    return After;
  }

  void need(Vertex User, const PlaceSet &Reads,
            llvm::ArrayRef<VariableId> Mentions, size_t Before) {
    for (PlaceId Id : Reads)
      if (std::optional<size_t> Writer = Past.writerOf(Id, Before))
        Graph.addEdge(User, value(Id, *Writer));
    for (VariableId Id : Mentions) {
      const Variable &Named = Analysis.kernel().Variables[Id];
      std::optional<size_t> Declarer = Past.declarerOf(Id);
      if (Declarer && *Declarer < Before &&
          (Named.Kind != Storage::Local || Named.Declarator.empty()))
        Graph.addEdge(User, replay(*Declarer, Purpose::Values));
    }
  }

  /// Two vertices: the value is needed, and it is made by replaying.
  Vertex value(PlaceId Id, size_t Writer) {
    auto [Entry, IsNew] = Values.try_emplace({Writer, Id});
    if (!IsNew)
      return Entry->second;
    Vertex Needed = Entry->second = Graph.addVertex();
    Vertex Remade = Graph.addVertex();
    double Carry = PriceOfUncarriable;
    if (std::optional<Field> Carried =
            llvm::expectedToOptional(fieldFor(Id, Writer, Writer)))
      Carry = !Carried->isInFrame()
                  ? 1
                  : 2 * PricePerByte *
                            static_cast<double>(std::max<uint64_t>(
                                Analysis.kernel().Places[Id].Size, 2)) +
                        (Carried->Bases.empty() ? 0 : PriceOfPinned / 2);
    if (const Expression *Source = Analysis.pointers().definitionOf(Id).Source;
        Source && Source->IsProduct)
      Carry *= ProductSurcharge;
    Graph.addEdge(Needed, Remade, capacity(Carry));
    Pending.push_back([=, this] {
      Graph.addEdge(Remade, replay(Writer, Purpose::Values));
      if (!Past.steps()[Writer].Does.Kills.test(Id))
        if (std::optional<size_t> Earlier = Past.writerOf(Id, Writer))
          Graph.addEdge(Remade, value(Id, *Earlier));
    });
    return Needed;
  }

  Vertex replay(size_t Index, Purpose Why) {
    auto [Entry, IsNew] = Replays.try_emplace({Index, Why});
    if (!IsNew)
      return Entry->second;
    Vertex Again = Entry->second = Graph.addVertex();
    const Replay &How = Priced.replayOf(Index, Why);
    // A callee would see a queued thread under another index.
    Graph.addEdge(Again, MinimumCut::Sink,
                  capacity(!How.IsPossible ? PriceOfUnreplayable
                           : How.ReadsHiddenIndex && Needs.KnowsItsThreads
                               ? PriceOfUncarriable / 2
                               : How.Price));
    if (How.IsPossible)
      Pending.push_back(
          [=, this, &How] { need(Again, How.Reads, How.Mentions, Index); });
    return Again;
  }

  const Facts &Analysis;
  const History &Past;
  Prices Priced;
  const Demand &Needs;
  const Location &Cut;
  bool ReplaysGuards;
  MinimumCut Graph;
  std::map<std::pair<size_t, PlaceId>, Vertex> Values;
  std::map<std::pair<size_t, Purpose>, Vertex> Replays;
  /// In place of recursion, which a long kernel would take too deep.
  llvm::SmallVector<std::function<void()>> Pending;
};

} // namespace

llvm::Expected<Crossing>
chooseCrossing(const Facts &Analysis, const Overlap &Aliases,
               const History &Past, const Demand &Needs, const Location &Cut,
               LaunchChecks &Checks) {
  Network Recording(Analysis, Aliases, Past, Needs, Cut, false);
  if (Past.needsRecord() || Needs.KnowsItsThreads)
    return Recording.result(Checks);
  Network Guarded(Analysis, Aliases, Past, Needs, Cut, true);
  return (Guarded.Price <= Recording.Price ? Guarded : Recording)
      .result(Checks);
}

} // namespace ksplit::program

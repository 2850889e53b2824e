#include "analysis/loops/Dependences.h"

namespace ksplit::analysis {
using namespace model;

bool isPortable(const Facts &Analysis, PlaceId Id) {
  const Place &Slot = Analysis.kernel().Places[Id];
  const Variable &Named = Analysis.kernel().Variables[Slot.Owner];
  return Slot.Path && !Slot.Type.empty() && !Named.IsReference &&
         !Named.IsVolatile &&
         llvm::none_of(Analysis.pointers().contentOf(Id).Targets,
                       [&](const Target &At) {
                         return Analysis.pointers().isPrivate(At.Object);
                       });
}

/// Keeps the earlier in the text, so that messages do not vary.
static void noteReader(const Nesting &Tree, const Node *&Known,
                       const Node &Reader) {
  if (!Known || Tree.precedes(Reader, *Known))
    Known = &Reader;
}

std::map<PlaceId, const Node *> resultsOf(const TracedStage &Stage,
                                          const Node &Part) {
  std::map<PlaceId, const Node *> Results;
  const PlaceSet Written = writesOf(Part);
  if (Written.empty())
    return Results;
  for (const auto &[Reader, Done] : Stage.Whole.Fragments)
    for (const auto &[Id, Read] : Done.Reads)
      if (Written.test(Id) && !Stage.Tree.holds(Part, *Reader.Code) &&
          llvm::any_of(Read.Writers, [&](const Node *Writer) {
            return Stage.Tree.holds(Part, *Writer);
          }))
        noteReader(Stage.Tree, Results[Id], *Reader.Code);
  return Results;
}

static llvm::Error refuse(const Location &Where, const llvm::Twine &Why,
                          const char *Remedy = "") {
  return fail({Where, Problem::Team, Why.str(), Remedy});
}

/// Returns whether no store of the loop can change its bound.
static bool keepsBound(const TracedStage &Stage, const Node &Loop,
                       const CodeTrace &Iteration, LaunchChecks *Checks) {
  for (const Access *Bound :
       llvm::make_first_range(Loop.Children[1].Own->Accesses))
    for (const MemoryUse &Use : Iteration.Memory)
      if (Use.Touch->Writes &&
          !Stage.Aliases.separate(*Use.Touch, *Bound, false, Checks))
        return false;
  return true;
}

llvm::Expected<Dependences> Dependences::find(const TracedStage &Stage,
                                              const Node &Loop) {
  constexpr size_t MostUses = 2000;
  const Location &Where = Loop.Source->Where;
  const Node &Body = Loop.Children[2];
  std::optional<Counter> Counted = counterOf(Stage.Analysis, Loop);
  if (!Counted ||
      !Stage.Tree.isVisible(
          Stage.Analysis.kernel().Places[Counted->Place].Owner, Body))
    return refuse(Where,
                  "it has no integer counter that only its header changes, by "
                  "a constant",
                  "write it as 'for (int k = first; k < bound; ++k)'");
  auto RefuseTest = [&] {
    return refuse(Where,
                  "its test is not one comparison of its counter with a bound "
                  "that stays the same",
                  "keep the bound in a variable");
  };
  if (!hasFixedBound(Stage.Analysis, Loop, *Counted))
    return RefuseTest();
  for (const Node *Exit : exitsOf(Body))
    if (Exit->Target != Loop.Id || !Exit->continues())
      return refuse(Exit->Source ? Exit->Source->Where : Where,
                    "a thread may leave it early");
  std::optional<CodeTrace> Iteration = traceIteration(Stage.Analysis, Loop);
  if (!Iteration || Iteration->Memory.size() > MostUses)
    return refuse(Where, "its body is too long to analyse");
  if (!keepsBound(Stage, Loop, *Iteration, nullptr))
    return RefuseTest();
  Dependences Found;
  Found.Counted = *Counted;
  Found.Iteration = std::move(*Iteration);
  if (auto Length = Stage.Whole.Loops.find(&Loop);
      Length != Stage.Whole.Loops.end() && Length->second)
    Found.Count = Length->second->Count;
  Found.findLasting(Stage, Body);
  Found.findReadElements(Stage, Body);
  Found.findPairs(Stage);
  return Found;
}

IterationDistance Dependences::distances(Facts &Analysis) const {

  return {Analysis, Counted,
          std::min(LongestRound, Count.value_or(LongestRound))};
}

void Dependences::findLasting(const TracedStage &Stage, const Node &Body) {
  for (const auto &[Writer, Done] : Iteration.Fragments)
    for (PlaceId Id : Done.Writes)
      Writers[Id].insert(Writer.Code);
  for (const auto &[Reader, Done] : Iteration.Fragments)
    for (const auto &[Id, Read] : Done.Reads)
      if (Read.IsExposed && Writers.contains(Id))
        noteReader(Stage.Tree, Lasting[Id], *Reader.Code);
  Lasting.merge(resultsOf(Stage, Body));
  for (const auto &[Id, Own] : Writers)
    if (Stage.Common.test(Id) && !Lasting.contains(Id))
      for (const Node *Writer : Own)
        noteReader(Stage.Tree, Lasting[Id], *Writer);
  for (PlaceId Id : llvm::make_first_range(Lasting)) {
    if (isSum(Stage, Body, Id))
      Summed.insert(Id);
    if (!staysApart(Stage, Id))
      continue;
    if (Stage.Common.test(Id))
      Owned[Id] = {Id};
    else if (std::optional<OwnCells> Cells = cellsOf(Stage, Body, Id))
      Owned[Id] = *Cells;
  }
}

/// Whether no iteration touches a cell that another of its round writes.
bool Dependences::staysApart(const TracedStage &Stage, PlaceId Id) const {
  auto Written = Iteration.WrittenCells.find(Id);
  if (Written == Iteration.WrittenCells.end())
    return false;
  unsigned Base = Written->second.begin()->Base;
  IterationDistance Distances = distances(Stage.Analysis);
  std::optional<Polynomial> Growth =
      Base == Cell::Anywhere ? std::nullopt
                             : Distances.stepOf(Iteration.Bases[Base]);
  std::optional<int64_t> Step = Growth ? Growth->asConstant() : std::nullopt;
  std::set<Cell> Touched = Written->second;
  if (auto Read = Iteration.ReadCells.find(Id);
      Read != Iteration.ReadCells.end())
    Touched.insert(Read->second.begin(), Read->second.end());
  return Step && llvm::all_of(Touched, [&](const Cell &Other) {
           return Other.Base == Base &&
                  llvm::none_of(Written->second, [&](const Cell &Stored) {
                    return Distances.collide(Stored.Offset - Other.Offset,
                                             *Step, Stored.Size, Other.Size);
                  });
         });
}

std::optional<OwnCells> Dependences::cellsOf(const TracedStage &Stage,
                                             const Node &Body,
                                             PlaceId Id) const {
  constexpr size_t MostBytes = 128;
  if (!isPortable(Stage.Analysis, Id) ||
      !Stage.Tree.isVisible(Stage.Analysis.kernel().Places[Id].Owner, Body))
    return std::nullopt;
  auto Cells = llvm::to_vector(Iteration.WrittenCells.at(Id));
  const Cell First = Cells.front();
  std::optional<int64_t> Scale =
      distances(Stage.Analysis).scaleOf(Iteration.Bases[First.Base]);
  if (!Scale || Cells.size() * First.Size > MostBytes)
    return std::nullopt;
  OwnCells Own{Id,
               First.Size,
               *Scale,
               First.Offset - static_cast<int64_t>(
                                  Stage.Analysis.kernel().Places[Id].Offset),
               static_cast<unsigned>(Cells.size()),
               Cells.size() > 1 ? Cells[1].Offset - First.Offset : 0};
  for (Cell Expected = First; const Cell &Next : Cells) {
    if (Next != Expected)
      return std::nullopt;
    Expected.Offset += Own.Step;
  }
  // A constant that went through a lane would be one no longer.
  if (llvm::none_of(Writers.at(Id), [&](const Node *Writer) {
        auto Done = Stage.Whole.Fragments.find({Writer});
        return Done != Stage.Whole.Fragments.end() &&
               Done->second.Varies == Variation::Data;
      }))
    return std::nullopt;
  Own.IsElement = isElement(Stage, Body, Id);
  return Own;
}

bool Dependences::isElement(const TracedStage &Stage, const Node &Body,
                            PlaceId Id) const {
  // A longer array is in local memory anyway, as is one in a longer loop.
  constexpr unsigned LongestInRegisters = 32;
  const model::Kernel &Kernel = Stage.Analysis.kernel();
  const Variable &Named = Kernel.Variables[Kernel.Places[Id].Owner];
  std::set<Cell> Touched;
  for (const auto *All : {&Iteration.ReadCells, &Iteration.WrittenCells})
    if (auto Own = All->find(Id); Own != All->end())
      Touched.insert(Own->second.begin(), Own->second.end());
  bool IsHidden = false;
  forEachNode(Body, [&](const Node &Part) {
    for (VariableId Other : Part.Declares)
      IsHidden |= Kernel.Variables[Other].Name == Named.Name;
  });
  return Count && *Count <= LongestInRegisters && Touched.size() == 1 &&
         Named.IsOnlySubscripted && !Named.NeedsItsDeclaration && !IsHidden &&
         !Stage.Common.test(Id) && llvm::count(Named.Type, '[') == 1 &&
         Named.Size <=
             LongestInRegisters * static_cast<uint64_t>(Touched.begin()->Size);
}

void Dependences::findReadElements(const TracedStage &Stage, const Node &Body) {
  for (const auto &[Id, Cells] : Iteration.ReadCells) {
    const Cell &Only = *Cells.begin();
    if (Iteration.WrittenCells.contains(Id) || Only.Base == Cell::Anywhere ||
        !isPortable(Stage.Analysis, Id) ||
        !Stage.Tree.isVisible(Stage.Analysis.kernel().Places[Id].Owner, Body))
      continue;
    if (std::optional<int64_t> Scale =
            distances(Stage.Analysis).scaleOf(Iteration.Bases[Only.Base]);
        Scale && isElement(Stage, Body, Id))
      ReadElements.push_back({Id, Only.Size, *Scale, Only.Offset, 1, 0,
                              /*IsElement=*/true, /*IsWritten=*/false});
  }
}

static bool touches(const Facts &Analysis, const Expression &Code, PlaceId Id) {
  const PointsTo &Pointers = Analysis.pointers();
  return (Pointers.isAccess(Code) &&
          llvm::any_of(Pointers.addressOf(Code).Targets,
                       [&](const Target &At) {
                         return llvm::is_contained(
                             Pointers.placesAt(At, Code.Size), Id);
                       })) ||
         llvm::any_of(Code.Operands, [&](const Expression &Operand) {
           return touches(Analysis, Operand, Id);
         });
}

/// A real number would be rounded with each sum.
static bool addsInteger(const Expression &Update) {
  const Expression *Added = &Update.Operands[1];
  while (Added->Op == Operation::Sequence && !Added->Operands.empty())
    Added = &Added->Operands.back();
  return Update.Bits != 0 && (Added->Bits != 0 || Added->Value);
}

bool Dependences::isSum(const TracedStage &Stage, const Node &Body,
                        PlaceId Id) const {
  const Place &Slot = Stage.Analysis.kernel().Places[Id];
  bool IsSum = Slot.IsInteger && Slot.IsArithmetic && Slot.Size >= 4 &&
               Slot.Size <= 8 && isPortable(Stage.Analysis, Id) &&
               Stage.Tree.isVisible(Slot.Owner, Body);
  forEachNode(Body, [&](const Node &Code) {
    if (!IsSum || !Code.Own ||
        !(Code.Own->Reads.test(Id) || Code.Own->Writes.test(Id)))
      return;
    const Expression *Update = Code.Source && Stage.Tree.isStatement(Code)
                                   ? &onlyPartOf(Code.Source->Code)
                                   : nullptr;
    IsSum = Update && Update->Op == Operation::Update && Update->Does == 0 &&
            (Update->Text == "+=" || Update->Text == "-=") &&
            Stage.Analysis.pointers().exactPlace(*Update) == Id &&
            addsInteger(*Update) && Code.Source->PrefixLength == 0 &&
            !touches(Stage.Analysis, Update->Operands[1], Id) &&
            llvm::none_of(Code.Own->Calls, [&](CallId Call) {
              const Effects &Inner = Stage.Analysis.effectsOf(Call);
              return Inner.Reads.test(Id) || Inner.Writes.test(Id);
            });
  });
  return IsSum;
}

void Dependences::findPairs(const TracedStage &Stage) {
  IterationDistance Distances = distances(Stage.Analysis);
  for (const MemoryUse &Writer : Iteration.Memory) {
    if (!Writer.Touch->Writes)
      continue;
    for (const MemoryUse &Other : Iteration.Memory) {
      MemoryPair Both{&Writer, &Other, Distances.mayMeetWithin(Writer, Other),
                      Distances.mayMeetAcross(Writer, Other, nullptr)};
      if ((Both.MeetWithin || Both.MeetAcross) &&
          !Stage.Aliases.separate(*Writer.Touch, *Other.Touch, false, nullptr))
        Pairs.push_back(Both);
    }
  }
}

void Dependences::addChecks(const TracedStage &Stage, const Node &Loop,
                            llvm::function_ref<bool(Fragment)> InOrder,
                            LaunchChecks &Checks) const {
  keepsBound(Stage, Loop, Iteration, &Checks);
  IterationDistance Distances = distances(Stage.Analysis);
  for (const MemoryUse &Writer : Iteration.Memory)
    for (const MemoryUse &Other : Iteration.Memory) {
      if (!Writer.Touch->Writes || (InOrder(Writer.By) && InOrder(Other.By)))
        continue;
      bool MayMeet = Distances.mayMeetAcross(Writer, Other, &Checks) ||
                     Distances.mayMeetWithin(Writer, Other);
      if (MayMeet &&
          Stage.Aliases.separate(*Writer.Touch, *Other.Touch, false, nullptr))
        Stage.Aliases.separate(*Writer.Touch, *Other.Touch, false, &Checks);
    }
}

} // namespace ksplit::analysis

#include "analysis/loops/CodeTrace.h"
#include "analysis/loops/Arithmetic.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

namespace {

constexpr size_t MostSteps = 2'000'000;
constexpr unsigned LongestUnrolled = 64;
/// Of the loops around a statement together.
constexpr double MostCopies = 1024;

bool changesState(const Expression &Code) {
  return llvm::is_contained({Operation::Store, Operation::Update,
                             Operation::Declare, Operation::Call},
                            Code.Op) ||
         llvm::any_of(Code.Operands, changesState);
}

class Follower {
public:
  CodeTrace Result;

  /// \p Changing is null unless the code is one iteration.
  Follower(Facts &Analysis, const PlaceSet *Changing)
      : Analysis(Analysis), Kernel(Analysis.kernel()),
        Pointers(Analysis.pointers()), Changing(Changing),
        NextUnknown(Kernel.Places.size()) {
    forEachStatement(Kernel, [&](const Statement &Next) {
      Declared.insert_range(Next.Declares);
    });
    for (const Call &Site : Kernel.Calls)
      if (Site.Result != None)
        Declared.insert(Site.Result);
  }

  /// Returns whether it stayed within its steps.
  bool follow(const Node &Root, StatementId Loop) {
    visit(Root);
    land({Loop, true});
    Result.AtEnd = std::move(State);
    return Steps <= MostSteps;
  }

private:
  /// A statement, and whether the jump goes to its next iteration.
  using Landing = std::pair<StatementId, bool>;

  void land(Landing At) {
    if (auto Arrived = Pending.extract(At))
      State.join(Arrived.mapped());
  }

  void leaveFor(Landing At) {
    if (auto [Entry, IsNew] = Pending.try_emplace(At, State); !IsNew)
      Entry->second.join(State);
  }

  void visit(const Node &Part) {
    if (Part.Kind == Shape::Label)
      State.join(*AtSelector);
    if (Steps > MostSteps || (!State.IsReached && Part.Kind != Shape::Block))
      return;
    if (Part.Kind == Shape::Code) {
      visitCode(Part);
    } else if (Part.Kind == Shape::Jump) {
      leaveFor({Part.Target, Part.continues()});
      State.IsReached = IsUnordered;
    } else if (Part.Source && Part.Source->IsUnstructured && !IsUnordered) {
      llvm::SaveAndRestore Enter(IsUnordered, true);
      forget(writesOf(Part));
      visitStructure(Part);
      visitStructure(Part);
    } else {
      visitStructure(Part);
    }
  }

  void visitStructure(const Node &Part) {
    if (Part.Kind == Shape::If) {
      visitCode(Part.Children[0]);
      Locals Other = State;
      visit(Part.Children[1]);
      std::swap(State, Other);
      visit(Part.Children[2]);
      State.join(Other);
    } else if (Part.Kind == Shape::Switch) {
      visitCode(Part.Children[0]);
      const Locals Selected = State;
      llvm::SaveAndRestore Enter(AtSelector, &Selected);
      visit(Part.Children[1]);
      if (llvm::none_of(Part.Children[1].Children, [](const Node &Child) {
            return Child.Kind == Shape::Label && Child.Source->IsDefault;
          }))
        State.join(Selected);
    } else if (Part.Kind == Shape::Loop) {
      visitLoop(Part);
    } else {
      for (const Node &Child : Part.Children)
        visit(Child);
    }
    land({Part.Id, false});
  }

  void forget(const PlaceSet &Places) {
    std::erase_if(State.Values,
                  [&](const auto &Known) { return Places.test(Known.first); });
  }

  void iterate(const Node &Loop) {
    visit(Loop.Children[2]);
    land({Loop.Id, true});
    visit(Loop.Children[3]);
  }

  /// Returns the count, if constants alone end the loop.
  std::optional<unsigned> unroll(const Node &Loop) {
    if (Loop.testsLast() || IsUnordered || Loop.Iterations == 0 ||
        Loop.Iterations > LongestUnrolled ||
        Copies * Loop.Iterations > MostCopies)
      return std::nullopt;
    llvm::SaveAndRestore Enter(Copies, Copies * Loop.Iterations);
    for (unsigned Count = 0; Count <= LongestUnrolled && State.IsReached;
         ++Count) {
      std::optional<int64_t> GoesOn = visitCode(Loop.Children[1]).asConstant();
      if (!GoesOn)
        break;
      if (*GoesOn == 0)
        return Count;
      iterate(Loop);
    }
    return std::nullopt;
  }

  void noteLength(const Node &Loop, std::optional<ConstantLoop> Seen) {
    std::optional<ConstantLoop> &Known =
        Result.Loops.try_emplace(&Loop, Seen).first->second;
    if (Known &&
        (!Seen || Seen->First != Known->First || Seen->Count != Known->Count))
      Known.reset();
  }

  void visitLoop(const Node &Loop) {
    visit(Loop.Children[0]);
    std::optional<Counter> Counted = counterOf(Analysis, Loop);
    std::optional<int64_t> First;
    if (Counted && State.Values.contains(Counted->Place))
      First = State.Values[Counted->Place].asConstant();
    std::optional<unsigned> Count = unroll(Loop);
    noteLength(Loop, Counted && First && Count
                         ? std::optional(ConstantLoop{*Counted, *First, *Count})
                         : std::nullopt);
    if (Count)
      return;
    llvm::SaveAndRestore Enter(Stepping, Loop.Iterations == 0 ? Variation::Data
                                                              : Stepping);
    const PlaceSet Written = writesOf(Loop);
    // The second pass sees what the first has left.
    for (int Pass = 0; Pass < 2 && State.IsReached; ++Pass) {
      forget(Written);
      const Locals Head = State;
      if (Loop.testsLast())
        iterate(Loop);
      visit(Loop.Children[1]);
      leaveFor({Loop.Id, false});
      if (!Loop.testsLast())
        iterate(Loop);
      State.join(Head);
    }
    State.IsReached = false;
  }

  Outcome visitCode(const Node &Code) {
    llvm::SaveAndRestore Enter(Current, Depth ? Current : Fragment{&Code});
    llvm::SaveAndRestore Within(Running, &Code);
    if (Depth == 0) {
      Result.Fragments.try_emplace(Current);
      Passing.clear();
    }
    if (Code.Part == Role::Declaration)
      for (VariableId Id : Code.Declares)
        declare(Id);
    if (Code.Part == Role::Carry)
      for (PlaceId Id : Code.Own->Writes)
        write(Id, wholeOf(Id), Variation::Data, true);
    return Code.Source && Code.Part == Role::Original ? visit(Code.Source->Code)
                                                      : Outcome();
  }

  CodeTrace::Evaluation &evaluation() { return Result.Fragments[Current]; }

  /// It lives only within the statement that is being followed.
  bool isPassing(PlaceId Id) const {
    VariableId Owner = Kernel.Places[Id].Owner;
    const Variable &Named = Kernel.Variables[Owner];
    return Passing.contains(Owner) ||
           (Named.Name.empty() && Named.Kind == Storage::Local &&
            !Named.IsExtended && !Declared.contains(Owner));
  }

  Cell wholeOf(PlaceId Id) const {
    return {0, static_cast<int64_t>(Kernel.Places[Id].Offset),
            static_cast<int64_t>(Kernel.Places[Id].Size)};
  }

  void write(PlaceId Id, const Cell &At, Variation Varies, bool IsCertain) {
    State.Values.erase(Id);
    State.write(Id, wholeOf(Id), {At, Current.Code, Varies},
                IsCertain && !IsUnordered);
    if (isPassing(Id))
      return;
    evaluation().Writes.insert(Id);
    Result.WrittenCells[Id].insert(At);
    Variation &Stored = Result.Fragments[{Current.Code}].Varies;
    Stored = std::max(Stored, Varies);
  }

  Variation read(PlaceId Id, const Cell &At) {
    bool IsExposed = !State.isWritten(Id, wholeOf(Id), At);
    Variation Varies = IsExposed ? Variation::Data : Variation::Constant;
    CodeTrace::Read Unnoted;
    CodeTrace::Read &Noted = isPassing(Id) ? Unnoted : evaluation().Reads[Id];
    Noted.IsExposed |= IsExposed;
    for (const Locals::Write &Seen : State.writesOf(Id, At)) {
      Noted.Writers.insert(Seen.Writer);
      Varies = std::max(Varies, Seen.Varies);
    }
    Result.ReadCells[Id].insert(At);
    return Varies;
  }

  void declare(VariableId Id) {
    const Variable &Named = Kernel.Variables[Id];
    if (Pointers.isPrivate(Id))
      for (PlaceId Slot : llvm::seq(Named.FirstPlace, Named.EndPlace))
        write(Slot, wholeOf(Slot), Variation::Constant, true);
  }

  Polynomial addressOf(VariableId Id) {
    return *Analysis.valueOf({.Op = Operation::Address, .Id = Id});
  }

  Cell cellOf(const Target &At, const std::optional<Polynomial> &Address,
              uint64_t Size) {
    if (Size != 0 && At.Offset && *At.Offset >= 0)
      return {0, *At.Offset, static_cast<int64_t>(Size)};
    if (Size == 0 || !Address)
      return {};
    Polynomial Base = *Address - addressOf(At.Object);
    int64_t Offset = Base.Terms.contains({}) ? Base.Terms[{}] : 0;
    Base.Terms.erase(Monomial());
    auto [Entry, IsNew] = BaseNumbers.try_emplace(Base, Result.Bases.size());
    if (IsNew)
      Result.Bases.push_back(Base);
    return {Entry->second, Offset, static_cast<int64_t>(Size)};
  }

  Polynomial loadedValue(const Expression &Load, PlaceId Id) {
    if (auto Known = State.Values.find(Id); Known != State.Values.end())
      return Known->second;
    if (Load.Op == Operation::Load)
      if (std::optional<Polynomial> Always = Analysis.valueOf(Load))
        return *Always;
    if (Changing && !Changing->test(Id) && !isPassing(Id))
      return Analysis.symbols().unknown(Id);
    Polynomial Fresh = Analysis.symbols().unknown(NextUnknown++);
    return IsUnordered ? Fresh : State.Values[Id] = Fresh;
  }

  /// Of an integer in a local array that the iteration does not write.
  std::optional<Polynomial> elementValue(const Expression &Load,
                                         const Outcome &Address) {
    llvm::ArrayRef<Target> Targets = Pointers.addressOf(Load).Targets;
    if (!Changing || !Address.Value || Load.Bits == 0 || Load.IsBitField ||
        Targets.size() != 1)
      return std::nullopt;
    auto Touched = Pointers.placesAt(Targets.front(), Load.Size);
    if (Touched.size() != 1 || Changing->test(Touched[0]) ||
        isPassing(Touched[0]))
      return std::nullopt;
    // The same bytes give another value as another type.
    Polynomial Type = Polynomial::constant(2 * Load.Bits + Load.Signed);
    return Analysis.symbols().unknown(
        Touched[0], *Address.Value * Polynomial::constant(256) + Type);
  }

  /// Returns what is known of the value that it reads.
  Variation touch(const Expression &Code, const Outcome &Address,
                  Variation Stored) {
    llvm::ArrayRef<Target> Targets = Pointers.addressOf(Code).Targets;
    Variation Varies = Address.Varies;
    for (const Target &At : Targets) {
      Cell Touched = Targets.size() == 1 && Pointers.isPrivate(At.Object)
                         ? cellOf(At, Address.Value, Code.Size)
                         : Cell();
      for (PlaceId Id : Pointers.placesAt(At, Code.Size)) {
        Cell Whole = wholeOf(Id);
        if (Touched.Base == 0 && !Touched.mayMeet(Whole))
          continue;
        Cell Own = Touched.contains(Whole) ? Whole : Touched;
        if (Code.Op != Operation::Store)
          Varies = std::max(Varies, read(Id, Own));
        if (Code.Op != Operation::Load)
          write(Id, Own,
                Code.Op == Operation::Update
                    ? std::max({Stored, Varies, Stepping})
                    : Stored,
                true);
      }
    }
    return Varies;
  }

  Outcome visitAccess(const Expression &Code) {
    // An assignment starts from the right, and a function from the left.
    bool IsFunction = (Code.Does & Atomic) != 0;
    Outcome Address = IsFunction ? visit(Code.Operands[0]) : Outcome();
    Outcome Given;
    for (const Expression &Operand : llvm::drop_begin(Code.Operands))
      Given = visit(Operand);
    if (!IsFunction)
      Address = visit(Code.Operands[0]);

    std::optional<PlaceId> Scalar = scalarOf(Analysis, Code);
    Outcome Loaded;
    std::optional<Polynomial> Stored;
    if (Code.Op == Operation::Load && Scalar)
      Loaded.Value = loadedValue(Code, *Scalar);
    else if (Code.Op == Operation::Load)
      Loaded.Value = elementValue(Code, Address);
    else if (Scalar)
      Stored = storedValue(Analysis, Code, Given,
                           [&] { return loadedValue(Code, *Scalar); });
    Loaded.Varies = std::max(Given.Varies, touch(Code, Address, Given.Varies));
    if (Scalar && Stored && !IsUnordered)
      State.Values[*Scalar] = *Stored;
    if (const Access *Touch = Analysis.accessOf(Code)) {
      Result.Memory.insert(
          {Current, Touch,
           Changing && Code.Size ? Address.Value : std::nullopt});
      evaluation().IsCostly = true;
      Loaded.Varies = Variation::Data;
    }
    return Loaded;
  }

  void visitCall(CallId Id) {
    if (Depth == 0 && llvm::is_contained(Running->Expanded, Id))
      return;
    const Call &Site = Kernel.Calls[Id];
    Passing.insert_range(llvm::seq(Site.FirstLocal, Site.EndLocal));
    if (Site.Result != None) {
      Passing.insert(Site.Result);
      declare(Site.Result);
    }
    evaluation().IsCostly = true;
    auto [Body, IsNew] = Callees.try_emplace(Id);
    if (IsNew)
      Body->second = Analysis.flowOf(Site.Body);
    llvm::SaveAndRestore Enter(Depth, Depth + 1);
    visit(Body->second);
    // It may never return.
    State.IsReached = true;
  }

  Outcome visitChoice(const Expression &Code) {
    Outcome Chosen{std::nullopt, visit(Code.Operands[0]).Varies};
    for (const Expression &Arm : llvm::drop_begin(Code.Operands)) {
      std::optional<Locals> Skipped;
      if (changesState(Arm))
        Skipped = State;
      Chosen.Varies = std::max(Chosen.Varies, visit(Arm).Varies);
      if (Skipped)
        State.join(*Skipped);
    }
    return Chosen;
  }

  Outcome visitOperation(const Expression &Code) {
    switch (Code.Op) {
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return visitAccess(Code);
    case Operation::Declare:
      declare(Code.Id);
      return {};
    case Operation::Call:
      visitCall(Code.Id);
      return {};
    case Operation::Choice:
      return visitChoice(Code);
    default:
      break;
    }
    llvm::SmallVector<Outcome, 2> Operands;
    Variation Varies =
        Code.Op == Operation::Builtin ? Variation::Data : Variation::Constant;
    for (const Expression &Operand : Code.Operands)
      Varies = std::max(Varies, Operands.emplace_back(visit(Operand)).Varies);
    if (Code.Op == Operation::Intrinsic || Code.Work.Stall > 0)
      evaluation().IsCostly = true;
    if (Code.Does & Approximate) {
      Variation &Most = evaluation().Approximated[&Code];
      Most = std::max(Most, Varies);
    }
    return {combine(Analysis, Code, Operands), Varies};
  }

  Outcome visit(const Expression &Code) {
    ++Steps;
    bool IsTerm = Depth == 0 && Code.Term != 0 && Running->Expanded.empty() &&
                  Code.Term <= Running->Source->Terms.size();
    llvm::SaveAndRestore Enter(Current.Term, IsTerm ? Code.Term : Current.Term);
    Outcome Own = visitOperation(Code);
    if (Code.Does != 0)
      evaluation().Does |= Code.Does;
    if (IsTerm) {
      evaluation().Source = &Code;
      evaluation().Varies = std::max(evaluation().Varies, Own.Varies);
    }
    // An index that is loaded still scales a known element.
    if (Changing && !Own.Value && Code.Bits != 0)
      Own.Value = Analysis.symbols().unknown(NextUnknown++);
    return Own;
  }

  Facts &Analysis;
  const model::Kernel &Kernel;
  const PointsTo &Pointers;
  const PlaceSet *Changing;
  Locals State;
  std::map<Landing, Locals> Pending;
  const Locals *AtSelector = nullptr;
  std::map<Polynomial, unsigned> BaseNumbers = {{Polynomial(), 0}};
  std::map<CallId, Node> Callees;
  llvm::DenseSet<VariableId> Declared;
  llvm::DenseSet<VariableId> Passing;
  Fragment Current;
  /// Current.Code, or a statement of its callees.
  const Node *Running = nullptr;
  /// Of calls below Current.
  unsigned Depth = 0;
  unsigned NextUnknown;
  size_t Steps = 0;
  double Copies = 1;
  /// Of a variable that is updated here.
  Variation Stepping = Variation::Stepped;
  /// Within a goto's reach, nothing is certain.
  bool IsUnordered = false;
};

std::optional<CodeTrace> follow(Facts &Analysis, const PlaceSet *Changing,
                                const Node &Root, StatementId Loop) {
  Follower Thread(Analysis, Changing);
  if (!Thread.follow(Root, Loop))
    return std::nullopt;
  return std::move(Thread.Result);
}

} // namespace

std::optional<CodeTrace> traceKernel(Facts &Analysis, const Node &Root) {
  return follow(Analysis, nullptr, Root, None);
}

std::optional<CodeTrace> traceAddresses(Facts &Analysis, const Node &Root) {
  PlaceSet Changing = writesOf(Root);
  return follow(Analysis, &Changing, Root, None);
}

std::optional<CodeTrace> traceIteration(Facts &Analysis, const Node &Loop) {
  PlaceSet Changing = writesOf(Loop.Children[2]);
  return follow(Analysis, &Changing, Loop.Children[2], Loop.Id);
}

} // namespace ksplit::analysis

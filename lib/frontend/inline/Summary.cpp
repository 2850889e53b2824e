#include "frontend/inline/Summary.h"
#include "frontend/lower/expressions/Builders.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {

/// Follows addresses through the callee as analysis::PointsTo would, but takes
/// each variable as a whole, and knows nothing of the caller.
class CallSummary::Builder {
  using Operation = model::Operation;

public:
  Builder(const model::Kernel &Kernel, CallSummary &Summary,
          model::VariableId CarryFlag)
      : Kernel(Kernel), Copy(Kernel.Calls[Summary.Copy]), Summary(Summary),
        CarryFlag(CarryFlag) {}

  /// False if the callee has no summary.
  bool build() {
    for (bool Settled : {false, true}) {
      IsSettled = Settled;
      do {
        Grew = false;
        visit(Copy.Body);
      } while (Grew && IsSimple);
    }
    std::erase_if(Summary.Writes, [&](const auto &Entry) {
      return isOwn(Entry.first) && Entry.first.Root != Copy.Result;
    });
    // A summary has none of the callee's variables to point to.
    for (const auto &[Target, Stored] : Summary.Writes)
      for (Region Pointee : Stored.Pointees)
        IsSimple &= !isOwn(Pointee);
    constexpr model::Traits Harmless =
        model::Output | model::Approximate | model::ReadsThreadIndex |
        model::ReadsBlockIndex | model::Summarized;
    Summary.Does &= ~(model::MakesPointer | model::KeepsBits);
    return IsSimple && (Summary.Does & ~Harmless) == 0;
  }

private:
  /// True for a variable that holds nothing before the call.
  bool isOwn(Region Memory) const {
    model::VariableId Id = Memory.Root;
    return Id != model::None && Id != CarryFlag &&
           Kernel.Variables[Id].Kind == model::Storage::Local &&
           (Id == Copy.Result || (Copy.FirstLocal <= Id && Id < Copy.EndLocal));
  }

  /// True if another thread may be able to write it.
  bool isPublic(Region Memory) const {
    if (Memory.Root == model::None || Memory.Depth > 0)
      return true;
    model::Storage Kind = Kernel.Variables[Memory.Root].Kind;
    return Kind == model::Storage::Global || Kind == model::Storage::Shared;
  }

  /// False for a static or shared local, of which each copy has a declaration.
  bool isSameInEachCall(model::VariableId Id) const {
    const model::Variable &Variable = Kernel.Variables[Id];
    return Variable.Kind == model::Storage::Constant || !Variable.IsScoped ||
           Id == CarryFlag;
  }

  void visit(const model::Statement &Statement) {
    llvm::SaveAndRestore Enter(
        InOpenLoop,
        InOpenLoop || Statement.GoesBack ||
            (Statement.Kind == model::Shape::Loop && !Statement.Span));
    visit(Statement.Code);
    for (const model::Statement &Child : Statement.Children)
      visit(Child);
  }

  /// Returns where the value may point.
  Regions visit(const Expression &Code) {
    Summary.Does |= Code.Does;
    Regions Pointees;
    switch (Code.Op) {
    case Operation::Address:
      IsSimple &= isOwn({Code.Id}) || isSameInEachCall(Code.Id) ||
                  llvm::is_contained(Summary.Interface, Code.Id);
      return {{Code.Id}};
    case Operation::Builtin:
      Summary.Builtins.insert(Code.Id);
      return {};
    case Operation::Load:
      return read(targetsOf(Code), Code);
    case Operation::Store:
    case Operation::Update:
      return write(Code);
    case Operation::Offset:
      visit(Code.Operands[1]);
      return visit(Code.Operands[0]);
    case Operation::Sequence:
      for (const Expression &Operand : Code.Operands)
        Pointees = visit(Operand);
      return Pointees;
    case Operation::Call:
      visit(Kernel.Calls[Code.Id].Body);
      return {};
    default:
      break;
    }
    for (auto [Index, Operand] : llvm::enumerate(Code.Operands))
      if (Regions More = visit(Operand);
          Code.Op != Operation::Reduce &&
          (Code.Op != Operation::Choice || Index > 0))
        Pointees.merge(More);
    if (Code.Does & model::MakesPointer)
      Pointees.emplace();
    return Pointees;
  }

  Regions targetsOf(const Expression &Access) {
    Regions Targets = visit(Access.Operands[0]);
    if (Targets.empty() && IsSettled)
      Targets.emplace();
    return Targets;
  }

  Regions read(const Regions &Targets, const Expression &Access) {
    Regions Pointees;
    for (Region Target : Targets) {
      if (!isOwn(Target)) {
        // Whether such a loop is a wait depends on what the caller passes.
        IsSimple &= !InOpenLoop || !isPublic(Target);
        Summary.Reads[Target] |= Access.Does & model::MakesPointer;
        Pointees.insert(Target.deeper());
      } else if (auto Entry = Summary.Writes.find(Target);
                 Entry != Summary.Writes.end()) {
        Pointees.insert(Entry->second.Pointees.begin(),
                        Entry->second.Pointees.end());
      }
    }
    return Pointees;
  }

  Regions write(const Expression &Access) {
    Regions Pointees;
    for (const Expression &Operand : llvm::drop_begin(Access.Operands))
      Pointees.merge(visit(Operand));
    Regions Targets = targetsOf(Access);
    if (Access.Op == Operation::Update)
      Pointees.merge(read(Targets, Access));
    for (Region Target : Targets) {
      Write &Stored = Summary.Writes[Target];
      for (Region Pointee : Pointees)
        Grew |= Stored.Pointees.insert(Pointee).second;
      Stored.StoresConstant |= Access.Op == Operation::Store &&
                               Access.Operands[1].Op == Operation::Constant;
    }
    return Pointees;
  }

  const model::Kernel &Kernel;
  const model::Call &Copy;
  CallSummary &Summary;
  model::VariableId CarryFlag;
  bool IsSimple = true;
  bool Grew = false;
  /// An address with no target yet may gain one; in the end it is unknown.
  bool IsSettled = false;
  /// In a loop with no counter.
  bool InOpenLoop = false;
};

std::optional<CallSummary>
CallSummary::of(const model::Kernel &Kernel, model::CallId Copy,
                llvm::ArrayRef<model::VariableId> Parameters,
                model::VariableId CarryFlag) {
  CallSummary Summary;
  Summary.Copy = Copy;
  Summary.Interface = Parameters;
  Summary.Interface.push_back(Kernel.Calls[Copy].Result);
  if (!Builder(Kernel, Summary, CarryFlag).build())
    return std::nullopt;
  return Summary;
}

model::Expression CallSummary::codeFor(
    llvm::ArrayRef<model::VariableId> Parameters, model::VariableId Result,
    llvm::function_ref<model::VariableId()> AddTemporary) const {
  using model::Operation;
  assert(Parameters.size() + 1 == Interface.size() && "another callee");
  std::map<model::VariableId, model::VariableId> Renamed;
  for (auto [Old, New] : llvm::zip(Interface, Parameters))
    Renamed[Old] = New;
  Renamed[Interface.back()] = Result;

  // Each holds the addresses that lead into its region.
  std::map<Region, model::VariableId> Holders;
  // A Compute loses the offset, and so stands for any byte of the region.
  auto AddressIn = [&](Region Memory) {
    Expression Address = make(Operation::Compute);
    if (Memory.Depth > 0)
      Address.Operands.push_back(
          makeOf(Operation::Load, PointerSize, addressOf(Holders.at(Memory))));
    else if (Memory.Root == model::None)
      Address.Does = model::MakesPointer;
    else
      Address.Operands.push_back(addressOf(
          Renamed.try_emplace(Memory.Root, Memory.Root).first->second));
    return Address;
  };

  Expression Arithmetic = make(Operation::Reduce);
  Arithmetic.Does = Does | model::Summarized;
  for (unsigned Id : Builtins)
    Arithmetic.Operands.emplace_back(make(Operation::Builtin)).Id = Id;
  for (auto [Source, Traits] : Reads) {
    Expression Load = makeOf(Operation::Load, 0, AddressIn(Source));
    Load.Does = Traits;
    auto [Holder, IsNew] = Holders.try_emplace(Source.deeper());
    if (IsNew)
      Holder->second = AddTemporary();
    Arithmetic.Operands.push_back(makeOf(Operation::Store, PointerSize,
                                         addressOf(Holder->second),
                                         std::move(Load)));
  }
  Expression Outcome = addressOf(AddTemporary());
  Expression Code = makeOf(
      Operation::Sequence, 0,
      makeOf(Operation::Store, PointerSize, Outcome, std::move(Arithmetic)));
  for (const auto &[Target, Stored] : Writes) {
    Expression Value = makeOf(Operation::Compute, 0,
                              makeOf(Operation::Load, PointerSize, Outcome));
    Value.Does = model::Summarized;
    for (Region Pointee : Stored.Pointees)
      Value.Operands.push_back(AddressIn(Pointee));
    Code.Operands.push_back(
        makeOf(Operation::Store, 0, AddressIn(Target), std::move(Value)));
    if (Stored.StoresConstant)
      Code.Operands.push_back(makeOf(Operation::Store, 0, AddressIn(Target),
                                     make(Operation::Constant)));
  }
  return Code;
}

} // namespace ksplit::frontend

#include "analysis/memory/PointsTo.h"
#include "model/Dump.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::analysis {
using namespace model;

static void loseOffsets(Value &Moved) {
  for (Target &Pointee : Moved.Targets) {
    Pointee.Offset.reset();
    Pointee.IsInside = false;
  }
}

static const Expression *resultOf(const Expression *Whole) {
  while (Whole->Op == Operation::Sequence && !Whole->Operands.empty())
    Whole = &Whole->Operands.back();
  return Whole;
}

bool Value::join(const Value &Other) {
  assert(std::ranges::is_sorted(Targets, {}, &Target::Object));
  bool Grew = (Other.Origins & ~Origins) != 0;
  Origins |= Other.Origins;
  for (const Target &Added : Other.Targets) {
    auto *Existing =
        std::ranges::lower_bound(Targets, Added.Object, {}, &Target::Object);
    if (Existing == Targets.end() || Existing->Object != Added.Object) {
      Targets.insert(Existing, Added);
      Grew = true;
      continue;
    }
    Target Joined{Added.Object, std::min(Existing->Low, Added.Low),
                  std::max(Existing->High, Added.High),
                  Existing->Offset == Added.Offset ? Added.Offset
                                                   : std::nullopt,
                  Existing->IsInside && Added.IsInside};
    Grew |= std::exchange(*Existing, Joined) != Joined;
  }
  return Grew;
}

PointsTo::PointsTo(const model::Kernel &Kernel)
    : Kernel(Kernel), AnyMemory(Kernel.Variables.size() + Kernel.Places.size()),
      Contents(Kernel.Places.size()) {
  for (auto [Id, Slot] : llvm::enumerate(Kernel.Places)) {
    if (Kernel.Variables[Slot.Owner].Kind != Storage::Parameter)
      continue;
    if (Slot.IsPointer)
      Contents[Id].Targets = {
          {static_cast<ObjectId>(Kernel.Variables.size() + Id)}};
    else if (Slot.IsAggregate)
      Contents[Id].Targets = {{AnyMemory}};
  }
  for (bool Settled : {false, true}) {
    IsSettled = Settled;
    do {
      Changed = false;
      Definitions.assign(Kernel.Places.size(), {});
      visit(Kernel.Body);
    } while (Changed);
  }
}

const Variable *PointsTo::variableOf(ObjectId Object) const {
  return Object < Kernel.Variables.size() ? &Kernel.Variables[Object] : nullptr;
}

std::optional<PlaceId> PointsTo::argumentOf(ObjectId Object) const {
  if (Object < Kernel.Variables.size() || Object == AnyMemory)
    return std::nullopt;
  return Object - Kernel.Variables.size();
}

bool PointsTo::isPrivate(ObjectId Object) const {
  const Variable *Declared = variableOf(Object);
  return Declared && (Declared->Kind == Storage::Local ||
                      Declared->Kind == Storage::Parameter);
}

llvm::SmallVector<PlaceId> PointsTo::placesAt(const Target &At,
                                              uint64_t Size) const {
  llvm::SmallVector<PlaceId> Touched;
  if (!isPrivate(At.Object))
    return Touched;
  bool IsExact = At.Offset && *At.Offset >= 0 && Size != 0;
  uint64_t Low = IsExact ? *At.Offset : At.Low;
  uint64_t High = IsExact ? Low + Size : At.High;
  const Variable &Owner = Kernel.Variables[At.Object];
  for (PlaceId Id = Owner.FirstPlace; Id < Owner.EndPlace; ++Id)
    if (const Place &Slot = Kernel.Places[Id];
        Slot.Offset < High && Low < Slot.Offset + Slot.Size)
      Touched.push_back(Id);
  return Touched;
}

bool PointsTo::covers(const Value &Address, uint64_t Size, PlaceId Id) const {
  if (Address.Targets.size() != 1)
    return false;
  const Target &At = Address.Targets.front();
  const Place &Whole = Kernel.Places[Id];
  return At.Offset && *At.Offset >= 0 &&
         static_cast<uint64_t>(*At.Offset) <= Whole.Offset &&
         Whole.Offset + Whole.Size <= *At.Offset + Size;
}

std::optional<PlaceId> PointsTo::exactPlace(const Expression &Access) const {
  auto Entry = Addresses.find(&Access);
  if (Entry == Addresses.end() || Entry->second.Targets.size() != 1)
    return std::nullopt;
  auto Touched = placesAt(Entry->second.Targets.front(), Access.Size);
  if (Touched.size() != 1 || Kernel.Places[Touched[0]].Size != Access.Size ||
      !covers(Entry->second, Access.Size, Touched[0]))
    return std::nullopt;
  return Touched[0];
}

void PointsTo::visit(const Statement &Part) {
  llvm::SaveAndRestore Enter(InLoop, InLoop || Part.Kind == Shape::Loop ||
                                         Part.IsUnstructured);
  visit(Part.Code);
  if (Part.Span)
    visit(*Part.Span);
  for (const Statement &Child : Part.Children)
    visit(Child);
}

Value PointsTo::resolve(const Expression &Access) {
  assert(Access.Operands.size() >= (Access.Op == Operation::Load ? 1 : 2) &&
         "an access has an address, and a write a value");
  Value Address = visit(Access.Operands[0]);
  if (Address.Targets.empty() && IsSettled)
    Address.Targets = {{AnyMemory}};
  return Addresses[&Access] = Address;
}

Value PointsTo::read(const Value &Address, const Expression &Access) const {
  Value Result;
  for (const Target &At : Address.Targets) {
    for (PlaceId Id : placesAt(At, Access.Size))
      Result.join(Contents[Id]);
    if (isPrivate(At.Object) && !hasEscaped(At.Object))
      continue;
    Result.Origins |= FromMemory;
    if (Access.Does & MakesPointer)
      Result.join({{{AnyMemory}}});
  }
  return Result;
}

/// A copy of a struct keeps its members apart.
bool PointsTo::copyByPlace(const Expression &Write, const Value &Address) {
  const Expression &From = *resultOf(&Write.Operands[1]);
  if (Write.Op != Operation::Store || From.Op != Operation::Load ||
      Address.Targets.size() != 1 || Addresses[&From].Targets.size() != 1)
    return false;
  Target Destination = Address.Targets.front();
  Target Source = Addresses[&From].Targets.front();
  auto Written = placesAt(Destination, Write.Size);
  auto Read = placesAt(Source, From.Size);
  if (!Destination.Offset || !Source.Offset || Written.size() < 2 ||
      Written.size() != Read.size() || hasEscaped(Source.Object) ||
      hasEscaped(Destination.Object))
    return false;
  for (auto [To, FromPlace] : llvm::zip(Written, Read))
    if (Kernel.Places[To].Offset - *Destination.Offset !=
            Kernel.Places[FromPlace].Offset - *Source.Offset ||
        Kernel.Places[To].Size != Kernel.Places[FromPlace].Size)
      return false;
  for (auto [To, FromPlace] : llvm::zip(Written, Read)) {
    Changed |= Contents[To].join(Value(Contents[FromPlace]));
    Definitions[To] = {Definitions[To].Count + 1, nullptr, FromPlace, InLoop};
  }
  return true;
}

Value PointsTo::visitWrite(const Expression &Write) {
  Value Stored;
  for (const Expression &Operand : llvm::drop_begin(Write.Operands))
    Stored.join(visit(Operand));
  Value Address = resolve(Write);
  if (copyByPlace(Write, Address))
    return Stored;
  if (Write.Op == Operation::Update) {
    Stored.join(read(Address, Write));
    loseOffsets(Stored);
  }
  bool IsWhole = Write.Op == Operation::Store && exactPlace(Write);
  for (const Target &At : Address.Targets) {
    for (PlaceId Id : placesAt(At, Write.Size)) {
      Changed |= Contents[Id].join(Stored);
      Definitions[Id] = {Definitions[Id].Count + 1,
                         IsWhole ? &Write.Operands[1] : nullptr, None, InLoop};
    }
    if (isPrivate(At.Object) && !hasEscaped(At.Object))
      continue;
    for (const Target &Published : Stored.Targets)
      if (Published.Object != AnyMemory)
        Changed |= Escaped.insert(Published.Object).second;
  }
  return Stored;
}

Value PointsTo::visitOffset(const Expression &Code) {
  Value Moved = visit(Code.Operands[0]);
  Moved.Origins |= visit(Code.Operands[1]).Origins;
  const std::optional<int64_t> &Bytes = Code.Operands[1].Value;
  for (Target &Pointee : Moved.Targets) {
    if (!variableOf(Pointee.Object))
      continue;
    if (Pointee.Offset && Bytes)
      *Pointee.Offset += *Bytes;
    else
      Pointee.Offset.reset();
    Pointee.IsInside = Pointee.Offset && *Pointee.Offset >= 0 &&
                       static_cast<uint64_t>(*Pointee.Offset) <
                           Kernel.Variables[Pointee.Object].Size;
  }
  return Moved;
}

Value PointsTo::visit(const Expression &Code) {
  Value Result;
  switch (Code.Op) {
  case Operation::Address: {
    const Variable &Object = Kernel.Variables[Code.Id];
    return {
        {{Object.SameAs == None ? Code.Id : Object.SameAs, 0, Object.Size, 0}}};
  }
  case Operation::Load:
    return read(resolve(Code), Code);
  case Operation::Store:
  case Operation::Update:
    return visitWrite(Code);
  case Operation::Offset:
    return visitOffset(Code);
  case Operation::Narrow:
    Result = visit(Code.Operands[0]);
    for (Target &Pointee : Result.Targets)
      if (Pointee.Offset && *Pointee.Offset >= 0) {
        Pointee.Low = *Pointee.Offset;
        Pointee.High = Pointee.Low + Code.Size;
      }
    return Result;
  case Operation::Choice:
    Result.Origins = visit(Code.Operands[0]).Origins;
    Result.join(visit(Code.Operands[1]));
    Result.join(visit(Code.Operands[2]));
    return Result;
  case Operation::Sequence:
    for (const Expression &Operand : Code.Operands)
      Result = visit(Operand);
    return Result;
  case Operation::Call:
    visit(Kernel.Calls[Code.Id].Body);
    return Result;
  default:
    break;
  }

  for (const Expression &Operand : Code.Operands)
    Result.join(visit(Operand));
  loseOffsets(Result);
  for (Target &Pointee : Result.Targets)
    if (const Variable *Object = variableOf(Pointee.Object))
      Pointee = {Pointee.Object, 0, Object->Size, std::nullopt, false};
  if (Code.Op == Operation::Reduce)
    Result = {{}, Result.Origins & ~FromHeap};
  // A mask only says who takes part.
  if (Code.Does & WarpCollective)
    Result.Origins &= ~FromTransient;
  if (Code.Does & Transient)
    Result.Origins |= FromTransient;
  if (Code.Op == Operation::Builtin && Code.Id < 6)
    Result.Origins |= FromThreadIndex;
  if (Code.Does & Heap)
    Result.Origins |= FromHeap;
  if ((Code.Does & (MakesPointer | Heap)) != 0)
    Result.join({{{AnyMemory}}});
  return Result;
}

std::string PointsTo::dumpObject(ObjectId Object) const {
  if (std::optional<PlaceId> Argument = argumentOf(Object))
    return "*" + dumpPlace(Kernel, *Argument);
  return Object == AnyMemory ? "any" : dumpVariable(Kernel, Object);
}

void PointsTo::dump(llvm::raw_ostream &Out) const {
  for (auto [Id, Content] : llvm::enumerate(Contents)) {
    if (Content.Targets.empty())
      continue;
    Out << dumpPlace(Kernel, Id) << " ->";
    for (const Target &At : Content.Targets) {
      Out << " " << dumpObject(At.Object);
      if (At.Offset)
        Out << "@" << *At.Offset;
      else if (variableOf(At.Object))
        Out << "@[" << At.Low << "," << At.High << ")";
    }
    Out << "\n";
  }
  for (ObjectId Object : Escaped)
    Out << dumpObject(Object) << " escapes\n";
}

} // namespace ksplit::analysis

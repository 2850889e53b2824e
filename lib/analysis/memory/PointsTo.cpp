#include "analysis/memory/PointsTo.h"
#include "model/Dump.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::analysis {
using namespace model;

static void loseOffsets(Value &Moved) {
  for (Target &Each : Moved.Targets) {
    Each.Offset.reset();
    Each.IsInside = false;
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
    auto *Known =
        std::ranges::lower_bound(Targets, Added.Object, {}, &Target::Object);
    if (Known == Targets.end() || Known->Object != Added.Object) {
      Targets.insert(Known, Added);
      Grew = true;
      continue;
    }
    Target Joined{Added.Object, std::min(Known->Low, Added.Low),
                  std::max(Known->High, Added.High),
                  Known->Offset == Added.Offset ? Added.Offset : std::nullopt,
                  Known->IsInside && Added.IsInside};
    Grew |= std::exchange(*Known, Joined) != Joined;
  }
  return Grew;
}

PointsTo::PointsTo(const model::Kernel &Kernel)
    : Kernel(Kernel), AnyMemory(Kernel.Variables.size() + Kernel.Places.size()),
      Contents(Kernel.Places.size()) {
  for (auto [Id, Each] : llvm::enumerate(Kernel.Places)) {
    if (Kernel.Variables[Each.Owner].Kind != Storage::Parameter)
      continue;
    if (Each.IsPointer)
      Contents[Id].Targets = {
          {static_cast<ObjectId>(Kernel.Variables.size() + Id)}};
    else if (Each.IsAggregate)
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
  const Variable *Named = variableOf(Object);
  return Named &&
         (Named->Kind == Storage::Local || Named->Kind == Storage::Parameter);
}

llvm::SmallVector<PlaceId> PointsTo::placesAt(const Target &At,
                                              uint64_t Size) const {
  llvm::SmallVector<PlaceId> Found;
  if (!isPrivate(At.Object))
    return Found;
  bool IsExact = At.Offset && *At.Offset >= 0 && Size != 0;
  uint64_t Low = IsExact ? *At.Offset : At.Low;
  uint64_t High = IsExact ? Low + Size : At.High;
  const Variable &Owner = Kernel.Variables[At.Object];
  for (PlaceId Id = Owner.FirstPlace; Id < Owner.EndPlace; ++Id)
    if (const Place &Each = Kernel.Places[Id];
        Each.Offset < High && Low < Each.Offset + Each.Size)
      Found.push_back(Id);
  return Found;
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
  auto Known = Addresses.find(&Access);
  if (Known == Addresses.end() || Known->second.Targets.size() != 1)
    return std::nullopt;
  auto Touched = placesAt(Known->second.Targets.front(), Access.Size);
  if (Touched.size() != 1 || Kernel.Places[Touched[0]].Size != Access.Size ||
      !covers(Known->second, Access.Size, Touched[0]))
    return std::nullopt;
  return Touched[0];
}

void PointsTo::visit(const Statement &Next) {
  llvm::SaveAndRestore Enter(InLoop, InLoop || Next.Kind == Shape::Loop ||
                                         Next.IsUnstructured);
  visit(Next.Code);
  if (Next.Span)
    visit(*Next.Span);
  for (const Statement &Child : Next.Children)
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
  for (auto [To, Of] : llvm::zip(Written, Read))
    if (Kernel.Places[To].Offset - *Destination.Offset !=
            Kernel.Places[Of].Offset - *Source.Offset ||
        Kernel.Places[To].Size != Kernel.Places[Of].Size)
      return false;
  for (auto [To, Of] : llvm::zip(Written, Read)) {
    Changed |= Contents[To].join(Value(Contents[Of]));
    Definitions[To] = {Definitions[To].Count + 1, nullptr, Of, InLoop};
  }
  return true;
}

Value PointsTo::visitWrite(const Expression &Write) {
  Value Stored;
  for (const Expression &Each : llvm::drop_begin(Write.Operands))
    Stored.join(visit(Each));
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

Value PointsTo::visitOffset(const Expression &Next) {
  Value Moved = visit(Next.Operands[0]);
  Moved.Origins |= visit(Next.Operands[1]).Origins;
  const std::optional<int64_t> &Bytes = Next.Operands[1].Value;
  for (Target &Each : Moved.Targets) {
    if (!variableOf(Each.Object))
      continue;
    if (Each.Offset && Bytes)
      *Each.Offset += *Bytes;
    else
      Each.Offset.reset();
    Each.IsInside = Each.Offset && *Each.Offset >= 0 &&
                    static_cast<uint64_t>(*Each.Offset) <
                        Kernel.Variables[Each.Object].Size;
  }
  return Moved;
}

Value PointsTo::visit(const Expression &Next) {
  Value Result;
  switch (Next.Op) {
  case Operation::Address: {
    const Variable &Named = Kernel.Variables[Next.Id];
    return {
        {{Named.SameAs == None ? Next.Id : Named.SameAs, 0, Named.Size, 0}}};
  }
  case Operation::Load:
    return read(resolve(Next), Next);
  case Operation::Store:
  case Operation::Update:
    return visitWrite(Next);
  case Operation::Offset:
    return visitOffset(Next);
  case Operation::Narrow:
    Result = visit(Next.Operands[0]);
    for (Target &Each : Result.Targets)
      if (Each.Offset && *Each.Offset >= 0) {
        Each.Low = *Each.Offset;
        Each.High = Each.Low + Next.Size;
      }
    return Result;
  case Operation::Choice:
    Result.Origins = visit(Next.Operands[0]).Origins;
    Result.join(visit(Next.Operands[1]));
    Result.join(visit(Next.Operands[2]));
    return Result;
  case Operation::Sequence:
    for (const Expression &Each : Next.Operands)
      Result = visit(Each);
    return Result;
  case Operation::Call:
    visit(Kernel.Calls[Next.Id].Body);
    return Result;
  default:
    break;
  }

  for (const Expression &Each : Next.Operands)
    Result.join(visit(Each));
  loseOffsets(Result);
  for (Target &Each : Result.Targets)
    if (const Variable *Named = variableOf(Each.Object))
      Each = {Each.Object, 0, Named->Size, std::nullopt, false};
  if (Next.Op == Operation::Reduce)
    Result = {{}, Result.Origins & ~FromHeap};
  // A mask only says who takes part.
  if (Next.Does & WarpCollective)
    Result.Origins &= ~FromTransient;
  if (Next.Does & Transient)
    Result.Origins |= FromTransient;
  if (Next.Op == Operation::Builtin && Next.Id < 6)
    Result.Origins |= FromThreadIndex;
  if (Next.Does & Heap)
    Result.Origins |= FromHeap;
  if ((Next.Does & (MakesPointer | Heap)) != 0)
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

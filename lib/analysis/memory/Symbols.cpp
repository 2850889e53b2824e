#include "analysis/memory/Symbols.h"
#include "llvm/Support/MathExtras.h"

namespace ksplit::analysis {
using namespace model;
using Sort = Atom::Sort;

Polynomial Symbols::intern(Atom Value) {
  auto [Entry, IsNew] = Ids.try_emplace(Value, Atoms.size());
  if (IsNew)
    Atoms.push_back(std::move(Value));
  return Polynomial::atom(Entry->second);
}

Polynomial Symbols::wrap(const Polynomial &Sum, unsigned Bits, bool Signed) {
  if (Bits == 0 || Bits >= 64)
    return Sum;
  // Wrapping a part first changes nothing in the low bits of the whole.
  Polynomial Flat;
  for (const auto &[Product, Coefficient] : Sum.Terms) {
    Polynomial Term = Polynomial::constant(Coefficient);
    for (AtomId Id : Product)
      Term = Term * (Atoms[Id].Kind == Sort::Wrapped && Atoms[Id].Id >= Bits
                         ? Atoms[Id].Inner
                         : Polynomial::atom(Id));
    Flat = std::move(Flat) + Term;
  }
  if (std::optional<int64_t> Number = Flat.asConstant())
    return Polynomial::constant(
        Signed ? llvm::SignExtend64(*Number, Bits)
               : static_cast<int64_t>(*Number & llvm::maxUIntN(Bits)));
  return intern({Sort::Wrapped, Bits, Signed, std::move(Flat)});
}

std::optional<Polynomial> Symbols::valueOf(PlaceId Id) {
  // The empty entry ends a cycle of definitions.
  if (auto [Entry, IsNew] = ByPlace.try_emplace(Id); !IsNew)
    return Entry->second;
  const Place &Held = Kernel.Places[Id];
  const Definition &Defined = Pointers.definitionOf(Id);
  bool IsArgument = Kernel.Variables[Held.Owner].Kind == Storage::Parameter;
  if ((!Held.IsInteger && !Held.IsPointer) || Pointers.hasEscaped(Held.Owner) ||
      Defined.Count != (IsArgument ? 0 : 1))
    return std::nullopt;
  std::optional<Polynomial> Result;
  if (IsArgument && Held.Path)
    Result = intern({Sort::Argument, Id});
  else if (Defined.CopyOf != None)
    Result = valueOf(Defined.CopyOf);
  else if (Defined.Source)
    Result = valueOf(*Defined.Source);
  if (!Result && !Defined.Repeats)
    Result = intern({Sort::Opaque, Id});
  return ByPlace[Id] = Result;
}

std::optional<Polynomial> Symbols::valueOf(const Expression &Source) {
  switch (Source.Op) {
  case Operation::Constant:
    if (!Source.Value)
      return std::nullopt;
    return Polynomial::constant(*Source.Value);
  case Operation::Address: {
    VariableId Same = Kernel.Variables[Source.Id].SameAs;
    return intern({Sort::Address, Same == None ? Source.Id : Same});
  }
  case Operation::Builtin:
    return intern({Sort::Builtin, Source.Id});
  case Operation::Load: {
    std::optional<PlaceId> Id = Pointers.exactPlace(Source);
    return Id ? valueOf(*Id) : std::nullopt;
  }
  case Operation::Narrow:
  case Operation::Sequence:
    return Source.Operands.empty() ? std::nullopt
                                   : valueOf(Source.Operands.back());
  case Operation::Convert: {
    std::optional<Polynomial> Inner = valueOf(Source.Operands[0]);
    if (!Inner)
      return std::nullopt;
    return wrap(*Inner, Source.Bits, Source.Signed);
  }
  case Operation::Offset:
  case Operation::Add:
  case Operation::Subtract:
  case Operation::Multiply:
    break;
  default:
    return std::nullopt;
  }

  constexpr size_t MostTerms = 256;
  std::optional<Polynomial> Left = valueOf(Source.Operands[0]);
  std::optional<Polynomial> Right = Left ? valueOf(Source.Operands[1]) : Left;
  if (!Left || !Right || Left->Terms.size() + Right->Terms.size() > MostTerms)
    return std::nullopt;
  Polynomial Result = Source.Op == Operation::Multiply ? *Left * *Right
                      : Source.Op == Operation::Subtract
                          ? std::move(*Left) - *Right
                          : std::move(*Left) + *Right;
  // Signed arithmetic does not overflow in a valid program.
  return Source.Signed ? Result : wrap(Result, Source.Bits, false);
}

bool Symbols::isPointer(AtomId Id) const {
  const Atom &Asked = Atoms[Id];
  return Asked.Kind == Sort::Address ||
         ((Asked.Kind == Sort::Argument || Asked.Kind == Sort::Opaque) &&
          Kernel.Places[Asked.Id].IsPointer);
}

bool Symbols::isUniform(AtomId Id) const {
  const Atom &Asked = Atoms[Id];
  if (Asked.Kind == Sort::Wrapped)
    return isUniform(Asked.Inner);
  if (Asked.Kind == Sort::Builtin)
    return static_cast<Builtin>(Asked.Id / 3) >= Builtin::BlockDim;
  return Asked.Kind == Sort::Argument && !isPointer(Id);
}

bool Symbols::isUniform(const Polynomial &Sum) const {
  return varyingPart(Sum).Terms.empty();
}

bool Symbols::isBounded(const Polynomial &Sum) const {
  for (const auto &[Product, Coefficient] : Sum.Terms)
    for (AtomId Id : Product)
      if (Atoms[Id].Kind == Sort::Wrapped
              ? !isBounded(Atoms[Id].Inner)
              : Atoms[Id].Kind != Sort::Builtin && !isUniform(Id))
        return false;
  return true;
}

Polynomial Symbols::varyingPart(const Polynomial &Sum) const {
  Polynomial Part;
  for (const auto &[Product, Coefficient] : Sum.Terms)
    if (!llvm::all_of(Product, [&](AtomId Id) { return isUniform(Id); }))
      Part.add(Product, Coefficient);
  return Part;
}

} // namespace ksplit::analysis

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Activation::Activation(Lowering &Shared, SourceLocation Point)
    : Shared(Shared), Function(Shared.Root),
      Names(Shared.Root, Shared.Hidden, Point), Scopes(1) {}

Activation::Activation(Activation &Caller, const FunctionDecl *Function,
                       SourceLocation CalledAt, SourceLocation Point)
    : Shared(Caller.Shared), Function(Function),
      Names(Shared.Root, Shared.Hidden, Point), Caller(&Caller),
      CalledAt(CalledAt), Depth(Caller.Depth + 1), Scopes(1) {}

VariableId Activation::addVariable(QualType Type, StringRef Name,
                                   model::Storage Kind, SourceLocation At) {
  return Shared.Variables.add(Type, Name, Kind, At, HasText ? &Names : nullptr);
}

VariableId Activation::addResult(QualType Type, StringRef Name,
                                 SourceLocation At) {
  if (Type->isVoidType())
    return model::None;
  VariableId Id =
      addVariable(Type->isReferenceType()
                      ? Context.getPointerType(Type.getNonReferenceType())
                      : Type.getUnqualifiedType(),
                  Name, model::Storage::Local, At);
  Model.Variables[Id].IsResult = true;
  return Id;
}

VariableId Activation::addName(StringRef Name) {
  VariableId Id = addVariable(Context.CharTy, Name, model::Storage::Name, {});
  Scopes.back()[Name.str()] = Id;
  return Id;
}

Expression Activation::storedAddress(VariableId Variable) {
  Mentions.push_back(Variable);
  if (!Model.Variables[Variable].IsReference)
    return addressOf(Variable);
  return makeOf(Operation::Load, PointerSize, addressOf(Variable));
}

bool Activation::isUnchanging(const VarDecl *Variable) const {
  return Shared.Syntax.isOnlyRead(Variable, Function);
}

bool Activation::isNamedByDecltype(const Decl *Variable) const {
  return HasText && Shared.Syntax.isNamedByDecltype(Variable, Function);
}

void Activation::noteDecltype(const VarDecl *Declared, VariableId Id) {
  model::Variable &Record = Model.Variables[Id];
  if (!isNamedByDecltype(Declared))
    return;
  Record.IsOnlySubscripted = false;
  Record.NeedsItsDeclaration |=
      Record.IsReference != Declared->getType()->isReferenceType() ||
      Record.Kind == model::Storage::Shared ||
      (!Record.IsReference && (Record.IsConst || Record.HasConstructor));
}

bool Activation::callerDeclares(StringRef Name) const {
  for (const Activation *Outer = Caller; Outer; Outer = Outer->Caller)
    for (const auto &Scope : Outer->Scopes)
      if (Scope.contains(Name))
        return true;
  return llvm::any_of(Model.TemplateParameters, [&](const auto &Parameter) {
    return Parameter.Name == Name;
  });
}

bool Activation::isWithin(const FunctionDecl *Outer) const {
  return Function == Outer || (Caller && Caller->isWithin(Outer));
}

void Activation::refuseText(Diagnostic Cause) {
  if (!Obstacle)
    Obstacle = std::move(Cause);
}

} // namespace ksplit::frontend

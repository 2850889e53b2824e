#include "frontend/inline/Parameters.h"
#include "frontend/inline/Relocation.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/statements/StatementText.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

/// `f(n)` into a parameter `n` that neither side changes needs no declaration.
static bool shareVariable(Activation &Current, const Binding &Bound,
                          Activation &Callee) {
  const auto *Name =
      dyn_cast<DeclRefExpr>(Bound.Argument->IgnoreParenImpCasts());
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Bound.Parameter || !Variable || Variable->getName() != Bound.Name ||
      !Current.Locals.contains(Variable) ||
      Callee.isNamedByDecltype(Bound.Parameter))
    return false;
  VariableId Id = Current.Locals[Variable];
  QualType Given = Variable->getType().getNonReferenceType();
  bool IsSame =
      Bound.Type->isReferenceType()
          ? Current.Context.hasSameType(Bound.Type.getNonReferenceType(), Given)
          : Bound.Type->isScalarType() &&
                !Variable->getType()->isReferenceType() &&
                !Given.isVolatileQualified() &&
                Current.Model.Variables[Id].Kind <= model::Storage::Local &&
                Current.Context.hasSameUnqualifiedType(Bound.Type, Given) &&
                Callee.isUnchanging(Bound.Parameter) &&
                Current.isUnchanging(Variable);
  if (!IsSame)
    return false;
  Callee.Locals[Bound.Parameter] = Id;
  Callee.Scopes.back()[Bound.Name] = Id;
  return true;
}

std::string omittedText(Activation &Current, const Expr *Argument) {
  QualType Type = Argument->getType().getUnqualifiedType();
  std::string Name = Current.Names.declare(Type);
  Expr::EvalResult Folded;
  if (Name.empty() || Argument->isValueDependent() ||
      !Argument->EvaluateAsRValue(Folded, Current.Context) ||
      Folded.HasSideEffects)
    return "";
  Expression Value = constantOf(Argument, Current.Context);
  if (Type->isEnumeralType() && Value.Value)
    return "(" + Name + ")" + std::to_string(*Value.Value);
  if (Type->isPointerType() && Folded.Val.isLValue() &&
      Folded.Val.isNullPointer())
    return "nullptr";
  if (!Type->isRecordType())
    return Value.Text;
  Span List = Current.Text.exactSpan(unwrap(Argument)->getSourceRange());
  return List && Current.Text.names(List).empty() ? Current.Text.text(List)
                                                  : "";
}

Statement bindParameter(Activation &Current, const Binding &Bound,
                        const std::string &Name, Activation &Callee) {
  QualType Type = Bound.Type;
  const Expr *Argument = Bound.Argument;
  bool ThroughPointer =
      !Bound.Parameter && Argument && Argument->getType()->isPointerType();
  // A body in another file takes the reference that it declares.
  if (const Expr *Temporary = boundTemporary(Type, Argument);
      Temporary && Callee.Function->hasBody()) {
    Type = Type.getNonReferenceType();
    Argument = Temporary;
  }
  SourceLocation At = Callee.CalledAt;
  VariableId Id = Callee.addVariable(Type, Name, model::Storage::Local, At);
  auto Lower = [&] {
    if (!Bound.Address && !ThroughPointer)
      return lowerDefinition(Current, Id, Type, Argument);
    return makeOf(Operation::Store, PointerSize, addressOf(Id),
                  Bound.Address ? *Bound.Address
                                : lowerValue(Current, Argument));
  };
  Statement Made;
  if (!Callee.HasText) {
    Made.Code = Lower();
  } else {
    std::string Prefix = Current.Model.Variables[Id].Declarator;
    if (Prefix.empty())
      Prefix = (Type->isReferenceType() ? "auto &&" : "auto ") + Name;
    Prefix += " = ";
    if (isImplicitThis(Bound.Argument)) {
      Made = lowerCode(Current, At, {}, Lower);
      Made.Text = Prefix + Current.Model.Variables[Current.Self].Name + ";";
    } else if (isOmitted(Bound.Argument)) {
      Made = lowerCode(Current, At, {}, Lower);
      Made.Text = Prefix + omittedText(Current, Bound.Argument) + ";";
    } else {
      const Expr *Written = Bound.Argument;
      std::string Suffix = ";";
      for (; operandOfArrow(Written); Written = operandOfArrow(Written))
        Suffix.insert(0, ".operator->()");
      if (Written != Bound.Argument || ThroughPointer) {
        Prefix += ThroughPointer ? "*(" : "(";
        Suffix.insert(0, ")");
      }
      Made = lowerCode(Current, At,
                       Current.Text.exactSpan(Written->getSourceRange()), Lower,
                       Prefix, Suffix);
    }
    // The names in the arguments are also those of the unexpanded call.
    llvm::append_range(Current.Mentions, Made.Mentions);
  }
  Made.Declares = {Id};
  return Made;
}

void bindParameters(Activation &Current, std::vector<Binding> &Bindings,
                    Activation &Callee, Statement &Body) {
  std::vector<Statement> Aliases;
  if (Callee.HasText) {
    llvm::erase_if(Bindings, [&](const Binding &Each) {
      return shareVariable(Current, Each, Callee);
    });
    for (Binding &Each : Bindings)
      if (Each.Name.empty())
        Each.Name =
            Current.Shared.freshName(Each.Parameter ? "unnamed" : "self");
    for (const Binding &Each : Bindings)
      if (!Each.Parameter)
        Callee.SelfName = Each.Name;
    Aliases = relocateText(Callee);
  }

  // An argument must not see a parameter that hides one of the caller's names.
  std::set<std::string, std::less<>> Declared;
  for (const auto &[Name, Id] : Callee.Scopes.back())
    if (Current.Model.Variables[Id].Kind == model::Storage::Name)
      Declared.insert(Name);
  bool KeepsOrder = llvm::any_of(Bindings, [&](const Binding &Each) {
    return Each.Argument && Each.Argument->HasSideEffects(Current.Context);
  });
  std::vector<bool> IsEarly;
  for (const Binding &Each : Bindings) {
    Declared.insert(Each.Name);
    Span Written = Callee.HasText
                       ? Current.Text.exactSpan(Each.Argument->getSourceRange())
                       : Span();
    IsEarly.push_back(Written &&
                      llvm::any_of(Current.Text.names(Written),
                                   [&](const IdentifierInfo *Name) {
                                     return Declared.contains(Name->getName());
                                   }));
  }
  if (KeepsOrder && llvm::is_contained(IsEarly, true))
    IsEarly.assign(IsEarly.size(), true);

  std::vector<Statement> Parameters;
  for (auto [Each, Early] : llvm::zip(Bindings, IsEarly)) {
    Statement Made = bindParameter(
        Current, Each,
        Early ? Current.Shared.freshName(Each.Name + "_argument") : Each.Name,
        Callee);
    if (Early) {
      VariableId Held = Made.Declares.front();
      Body.Children.push_back(std::move(Made));
      // Binding a reference copies nothing, and so runs no constructor.
      QualType Type = Each.Type.getNonReferenceType();
      bool Copies = Type->isScalarType() && !Each.Type->isReferenceType();
      VariableId Id = Callee.addVariable(
          Copies ? Type : Current.Context.getLValueReferenceType(Type),
          Each.Name, model::Storage::Local, Callee.CalledAt);
      uint64_t Size = Current.Model.Variables[Id].Size;
      Made = lowerCode(Current, Callee.CalledAt, {}, [&] {
        Expression From = Current.storedAddress(Held);
        return makeOf(Operation::Store, Size, addressOf(Id),
                      Copies ? makeOf(Operation::Load, Size, std::move(From))
                             : std::move(From));
      });
      const std::string &Declarator = Current.Model.Variables[Id].Declarator;
      Made.Text = (Declarator.empty() ? "auto &" + Each.Name : Declarator) +
                  " = " + Current.Model.Variables[Held].Name + ";";
      Made.Declares = {Id};
    }
    VariableId Id = Made.Declares.front();
    if (Each.Parameter && Callee.isNamedByDecltype(Each.Parameter)) {
      Callee.noteDecltype(Each.Parameter, Id);
      if (Current.Model.Variables[Id].IsReference !=
              Each.Type->isReferenceType() ||
          (Early && Each.Type->isRValueReferenceType()))
        Callee.Obstacle = problemAt(Current.Text, Each.Parameter->getLocation(),
                                    Problem::Callee,
                                    "'" + Callee.Function->getNameAsString() +
                                        "' cannot be expanded here: decltype(" +
                                        Each.Name + ") would be another type",
                                    "write that type out");
    }
    (Each.Parameter ? Callee.Locals[Each.Parameter] : Callee.Self) = Id;
    Callee.Scopes.back()[Each.Name] = Id;
    Parameters.push_back(std::move(Made));
  }
  for (std::vector<Statement> *Part : {&Aliases, &Parameters})
    std::ranges::move(*Part, std::back_inserter(Body.Children));
  for (Statement &Each : Body.Children)
    Each.IsParameter = true;
}

} // namespace ksplit::frontend

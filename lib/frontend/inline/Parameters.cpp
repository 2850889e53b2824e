#include "frontend/inline/Parameters.h"
#include "frontend/inline/Relocation.h"
#include "frontend/inline/TemplateAliases.h"
#include "frontend/lower/Packs.h"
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
  if (Current.Packs.contains(Bound.Name))
    return false;
  QualType ArgumentType = Variable->getType().getNonReferenceType();
  bool IsSame =
      Bound.Type->isReferenceType()
          ? Current.Context.hasSameType(Bound.Type.getNonReferenceType(),
                                        ArgumentType)
          : Bound.Type->isScalarType() &&
                !Variable->getType()->isReferenceType() &&
                !ArgumentType.isVolatileQualified() &&
                Current.Model.Variables[Id].Kind <= model::Storage::Local &&
                Current.Context.hasSameUnqualifiedType(Bound.Type,
                                                       ArgumentType) &&
                Callee.isUnchanging(Bound.Parameter) &&
                Current.isUnchanging(Variable);
  if (!IsSame)
    return false;
  Callee.Locals[Bound.Parameter] = Id;
  Callee.Scopes.back()[Bound.Name] = Id;
  return true;
}

void bindArguments(const FunctionDecl *Callee, ArrayRef<const Expr *> Arguments,
                   std::vector<Binding> &Bindings) {
  const FunctionDecl *Definition = Callee->getDefinition();
  for (auto [Parameter, Argument] :
       llvm::zip((Definition ? Definition : Callee)->parameters(), Arguments))
    Bindings.push_back({Parameter, Parameter->getNameAsString(),
                        Parameter->getType(), Argument});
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
  Statement Definition;
  if (!Callee.HasText) {
    Definition.Code = Lower();
  } else {
    std::string Prefix = Current.Model.Variables[Id].Declarator;
    if (Prefix.empty())
      Prefix = (Type->isReferenceType() ? "auto &&" : "auto ") + Name;
    Prefix += " = ";
    if (isImplicitThis(Bound.Argument)) {
      Definition = lowerCode(Current, At, {}, Lower);
      Definition.Text =
          Prefix + Current.Model.Variables[Current.Self].Name + ";";
    } else if (isOmitted(Bound.Argument)) {
      Definition = lowerCode(Current, At, {}, Lower);
      Definition.Text = Prefix + omittedText(Current, Bound.Argument) + ";";
    } else {
      const Expr *Written = Bound.Argument;
      std::string Suffix = ";";
      for (; operandOfArrow(Written); Written = operandOfArrow(Written))
        Suffix.insert(0, ".operator->()");
      if (Written != Bound.Argument || ThroughPointer) {
        Prefix += ThroughPointer ? "*(" : "(";
        Suffix.insert(0, ")");
      }
      Span Source = Current.Text.exactSpan(Written->getSourceRange());
      std::optional<WithinElement> Enter;
      if (PackExpansion *List = listRepeating(Current, Source))
        Enter.emplace(Current, *List, Bound.Element);
      Definition = lowerCode(Current, At, withExpansions(Current, Source),
                             Lower, Prefix, Suffix);
    }
    // The names in the arguments are also those of the unexpanded call.
    llvm::append_range(Current.Mentions, Definition.Mentions);
  }
  Definition.Declares = {Id};
  return Definition;
}

static void bindPacks(Activation &Callee, MutableArrayRef<Binding> Bindings) {
  nameParameterPacks(Callee);
  std::map<SourceLocation, unsigned> Repeats;
  for (Binding &Bound : Bindings) {
    if (!Bound.Parameter)
      continue;
    Bound.Element = Repeats[Bound.Argument->getBeginLoc()]++;
    if (std::string Name = nameInPack(Callee, Bound.Parameter); !Name.empty())
      Bound.Name = Name;
  }
}

void bindParameters(Activation &Current, std::vector<Binding> &Bindings,
                    Activation &Callee, Statement &Body) {
  std::vector<Statement> Aliases;
  if (Callee.HasText) {
    bindPacks(Callee, Bindings);
    llvm::erase_if(Bindings, [&](const Binding &Bound) {
      return shareVariable(Current, Bound, Callee);
    });
    for (Binding &Bound : Bindings)
      if (Bound.Name.empty())
        Bound.Name =
            Current.Shared.freshName(Bound.Parameter ? "unnamed" : "self");
    for (const Binding &Bound : Bindings)
      if (!Bound.Parameter)
        Callee.SelfName = Bound.Name;
    Aliases = relocateText(Callee);
  }

  // An argument must not see a parameter that hides one of the caller's names.
  std::set<std::string, std::less<>> Declared;
  for (const auto &[Name, Id] : Callee.Scopes.back())
    if (Current.Model.Variables[Id].Kind == model::Storage::Name)
      Declared.insert(Name);
  bool KeepsOrder = llvm::any_of(Bindings, [&](const Binding &Bound) {
    return Bound.Argument && Bound.Argument->HasSideEffects(Current.Context);
  });
  std::vector<bool> IsEarly;
  for (const Binding &Bound : Bindings) {
    Declared.insert(Bound.Name);
    Span Written =
        Callee.HasText
            ? Current.Text.exactSpan(Bound.Argument->getSourceRange())
            : Span();
    IsEarly.push_back(
        Written &&
        llvm::any_of(Current.Text.names(Written),
                     [&](const IdentifierInfo *Name) {
                       return Declared.contains(Name->getName()) ||
                              (Current.Packs.contains(Name->getName()) &&
                               Callee.Packs.contains(Name->getName()));
                     }));
  }
  if (KeepsOrder && llvm::is_contained(IsEarly, true))
    IsEarly.assign(IsEarly.size(), true);

  std::vector<Statement> Parameters;
  for (auto [Bound, Early] : llvm::zip(Bindings, IsEarly)) {
    Statement Definition = bindParameter(
        Current, Bound,
        Early ? Current.Shared.freshName(Bound.Name + "_argument") : Bound.Name,
        Callee);
    if (Early) {
      VariableId Temporary = Definition.Declares.front();
      Body.Children.push_back(std::move(Definition));
      // Binding a reference copies nothing, and so runs no constructor.
      QualType Type = Bound.Type.getNonReferenceType();
      bool Copies = Type->isScalarType() && !Bound.Type->isReferenceType();
      VariableId Id = Callee.addVariable(
          Copies ? Type : Current.Context.getLValueReferenceType(Type),
          Bound.Name, model::Storage::Local, Callee.CalledAt);
      uint64_t Size = Current.Model.Variables[Id].Size;
      Definition = lowerCode(Current, Callee.CalledAt, {}, [&] {
        Expression From = Current.storedAddress(Temporary);
        return makeOf(Operation::Store, Size, addressOf(Id),
                      Copies ? makeOf(Operation::Load, Size, std::move(From))
                             : std::move(From));
      });
      const std::string &Declarator = Current.Model.Variables[Id].Declarator;
      Definition.Text =
          (Declarator.empty() ? "auto &" + Bound.Name : Declarator) + " = " +
          Current.Model.Variables[Temporary].Name + ";";
      Definition.Declares = {Id};
    }
    VariableId Id = Definition.Declares.front();
    if (Bound.Parameter && Callee.isNamedByDecltype(Bound.Parameter)) {
      Callee.noteDecltype(Bound.Parameter, Id);
      if (Current.Model.Variables[Id].IsReference !=
              Bound.Type->isReferenceType() ||
          (Early && Bound.Type->isRValueReferenceType()))
        Callee.Obstacle = problemAt(
            Current.Text, Bound.Parameter->getLocation(), Problem::Callee,
            "'" + Callee.Function->getNameAsString() +
                "' cannot be expanded here: decltype(" + Bound.Name +
                ") would be another type",
            "write that type out");
    }
    (Bound.Parameter ? Callee.Locals[Bound.Parameter] : Callee.Self) = Id;
    Callee.Scopes.back()[Bound.Name] = Id;
    Parameters.push_back(std::move(Definition));
  }

  for (std::vector<Statement> *Part : {&Aliases, &Parameters})
    std::ranges::move(*Part, std::back_inserter(Body.Children));
  if (Callee.HasText)
    std::ranges::move(aliasUnnamedTypes(Callee),
                      std::back_inserter(Body.Children));
  for (Statement &Part : Body.Children)
    Part.IsParameter = true;
}

} // namespace ksplit::frontend

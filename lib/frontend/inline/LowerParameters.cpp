// Binds a call's arguments, as declarations that can stand in an expansion.
#include "frontend/lower/Lowering.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

/// True if a function does nothing with a variable but read its value.
static bool isOnlyRead(const VarDecl *Variable, const FunctionDecl *In) {
  struct Counter : DynamicRecursiveASTVisitor {
    const VarDecl *Variable = nullptr;
    int OtherUses = 0;
    bool VisitDeclRefExpr(DeclRefExpr *Name) override {
      OtherUses += Name->getDecl() == Variable;
      return true;
    }
    bool VisitImplicitCastExpr(ImplicitCastExpr *Cast) override {
      const auto *Name =
          dyn_cast<DeclRefExpr>(Cast->getSubExpr()->IgnoreParens());
      OtherUses -= Cast->getCastKind() == CK_LValueToRValue && Name &&
                   Name->getDecl() == Variable;
      return true;
    }
  } Uses;
  Uses.Variable = Variable;
  Uses.TraverseStmt(In->getBody());
  return Uses.OtherUses == 0;
}

/// `f(n)` into a parameter `n` that neither side changes needs no declaration.
bool Lowering::shareVariable(const Binding &Bound, Activation &Callee) {
  const auto *Name =
      dyn_cast<DeclRefExpr>(Bound.Argument->IgnoreParenImpCasts());
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Bound.Parameter || !Variable || Variable->getName() != Bound.Name ||
      !Current->Variables.contains(Variable) ||
      isNamedByDecltype(Bound.Parameter, Callee))
    return false;
  VariableId Id = Current->Variables[Variable];
  QualType Given = Variable->getType().getNonReferenceType();
  bool IsSame =
      Bound.Type->isReferenceType()
          ? Context.hasSameType(Bound.Type.getNonReferenceType(), Given)
          : Bound.Type->isScalarType() &&
                !Variable->getType()->isReferenceType() &&
                !Given.isVolatileQualified() &&
                Out->Variables[Id].Kind <= model::Storage::Local &&
                Context.hasSameUnqualifiedType(Bound.Type, Given) &&
                isOnlyRead(Bound.Parameter, Callee.Function) &&
                isUnchanging(Variable);
  if (!IsSame)
    return false;
  Callee.Variables[Bound.Parameter] = Id;
  Callee.Scopes.back()[Bound.Name] = Id;
  return true;
}

bool Lowering::isUnchanging(const VarDecl *Variable) {
  auto [Known, IsNew] = Unchanging.try_emplace(Variable);
  if (IsNew)
    Known->second = isOnlyRead(Variable, Current->Function);
  return Known->second;
}

std::string Lowering::omittedText(const Expr *Argument) {
  QualType Type = Argument->getType().getUnqualifiedType();
  std::string Name = Current->Names.declare(Type);
  Expr::EvalResult Folded;
  if (Name.empty() || Argument->isValueDependent() ||
      !Argument->EvaluateAsRValue(Folded, Context) || Folded.HasSideEffects)
    return "";
  Expression Value = constant(Argument);
  if (Type->isEnumeralType() && Value.Value)
    return "(" + Name + ")" + std::to_string(*Value.Value);
  if (Type->isPointerType() && Folded.Val.isLValue() &&
      Folded.Val.isNullPointer())
    return "nullptr";
  if (!Type->isRecordType())
    return Value.Text;
  Span List = Text.exactSpan(unwrap(Argument)->getSourceRange());
  return List && Text.names(List).empty() ? Text.text(List) : "";
}

model::Statement Lowering::bindParameter(const Binding &Bound,
                                         const std::string &Name,
                                         Activation &Callee) {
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
  VariableId Id = addVariable(Type, Name, model::Storage::Local, At, Callee);
  auto Lower = [&] {
    if (!Bound.Address && !ThroughPointer)
      return define(Id, Type, Argument);
    return makeOf(Operation::Store, PointerSize, addressOf(Id),
                  Bound.Address ? *Bound.Address : value(Argument));
  };
  Statement Made;
  if (!Callee.HasText) {
    Made.Code = Lower();
  } else {
    std::string Prefix = Out->Variables[Id].Declarator;
    if (Prefix.empty())
      Prefix = (Type->isReferenceType() ? "auto &&" : "auto ") + Name;
    Prefix += " = ";
    if (isImplicitThis(Bound.Argument)) {
      Made = lowerCode(At, {}, Lower);
      Made.Text = Prefix + Out->Variables[Current->Self].Name + ";";
    } else if (isOmitted(Bound.Argument)) {
      Made = lowerCode(At, {}, Lower);
      Made.Text = Prefix + omittedText(Bound.Argument) + ";";
    } else {
      const Expr *Written = Bound.Argument;
      std::string Suffix = ";";
      for (; operandOfArrow(Written); Written = operandOfArrow(Written))
        Suffix.insert(0, ".operator->()");
      if (Written != Bound.Argument || ThroughPointer) {
        Prefix += ThroughPointer ? "*(" : "(";
        Suffix.insert(0, ")");
      }
      Made = lowerCode(At, Text.exactSpan(Written->getSourceRange()), Lower,
                       Prefix, Suffix);
    }
    // The names in the arguments are also those of the unexpanded call.
    llvm::append_range(Current->Mentions, Made.Mentions);
  }
  Made.Declares = {Id};
  return Made;
}

void Lowering::bindParameters(std::vector<Binding> &Bindings,
                              Activation &Callee, Statement &Body) {
  std::vector<Statement> Aliases;
  if (Callee.HasText) {
    llvm::erase_if(Bindings, [&](const Binding &Each) {
      return shareVariable(Each, Callee);
    });
    for (Binding &Each : Bindings)
      if (Each.Name.empty())
        Each.Name = model::freshName(*Out, Each.Parameter ? "unnamed" : "self",
                                     TakenNames);
    for (const Binding &Each : Bindings)
      if (!Each.Parameter)
        Callee.SelfName = Each.Name;
    Aliases = relocate(Callee);
  }

  // An argument must not see a parameter that hides one of the caller's names.
  std::set<std::string, std::less<>> Declared;
  for (const auto &[Name, Id] : Callee.Scopes.back())
    if (Out->Variables[Id].Kind == model::Storage::Name)
      Declared.insert(Name);
  bool KeepsOrder = llvm::any_of(Bindings, [&](const Binding &Each) {
    return Each.Argument && Each.Argument->HasSideEffects(Context);
  });
  std::vector<bool> IsEarly;
  for (const Binding &Each : Bindings) {
    Declared.insert(Each.Name);
    Span Written = Callee.HasText
                       ? Text.exactSpan(Each.Argument->getSourceRange())
                       : Span();
    IsEarly.push_back(
        Written &&
        llvm::any_of(Text.names(Written), [&](const IdentifierInfo *Name) {
          return Declared.contains(Name->getName());
        }));
  }
  if (KeepsOrder && llvm::is_contained(IsEarly, true))
    IsEarly.assign(IsEarly.size(), true);

  std::vector<Statement> Parameters;
  for (auto [Each, Early] : llvm::zip(Bindings, IsEarly)) {
    Statement Made = bindParameter(
        Each,
        Early ? model::freshName(*Out, Each.Name + "_argument", TakenNames)
              : Each.Name,
        Callee);
    if (Early) {
      VariableId Held = Made.Declares.front();
      Body.Children.push_back(std::move(Made));
      // Binding a reference copies nothing, and so runs no constructor.
      QualType Type = Each.Type.getNonReferenceType();
      bool Copies = Type->isScalarType() && !Each.Type->isReferenceType();
      VariableId Id = addVariable(
          Copies ? Type : Context.getLValueReferenceType(Type), Each.Name,
          model::Storage::Local, Callee.CalledAt, Callee);
      uint64_t Size = Out->Variables[Id].Size;
      Made = lowerCode(Callee.CalledAt, {}, [&] {
        Expression From = storedAddress(Held);
        return makeOf(Operation::Store, Size, addressOf(Id),
                      Copies ? makeOf(Operation::Load, Size, std::move(From))
                             : std::move(From));
      });
      const std::string &Declarator = Out->Variables[Id].Declarator;
      Made.Text = (Declarator.empty() ? "auto &" + Each.Name : Declarator) +
                  " = " + Out->Variables[Held].Name + ";";
      Made.Declares = {Id};
    }
    VariableId Id = Made.Declares.front();
    if (Each.Parameter && isNamedByDecltype(Each.Parameter, Callee)) {
      noteDecltype(Each.Parameter, Id, Callee);
      if (Out->Variables[Id].IsReference != Each.Type->isReferenceType() ||
          (Early && Each.Type->isRValueReferenceType()))
        Callee.Obstacle =
            problem(Each.Parameter->getLocation(), Problem::Callee,
                    "'" + Callee.Function->getNameAsString() +
                        "' cannot be expanded here: decltype(" + Each.Name +
                        ") would be another type",
                    "write that type out");
    }
    (Each.Parameter ? Callee.Variables[Each.Parameter] : Callee.Self) = Id;
    Callee.Scopes.back()[Each.Name] = Id;
    Parameters.push_back(std::move(Made));
  }
  for (std::vector<Statement> *Part : {&Aliases, &Parameters})
    std::ranges::move(*Part, std::back_inserter(Body.Children));
  for (Statement &Each : Body.Children)
    Each.IsParameter = true;
}

} // namespace ksplit::frontend

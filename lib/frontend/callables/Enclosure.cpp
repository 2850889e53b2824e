#include "frontend/callables/Enclosure.h"
#include "frontend/callables/Captures.h"
#include "frontend/inline/Copying.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

namespace {

/// True if \p Argument only names a closure, or makes a plain copy of it.
bool onlyNames(const Expr *Argument) {
  Argument = Argument->IgnoreParenCasts();
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(Argument))
    return onlyNames(Bound->getSubExpr());
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Argument))
    return Copy->getNumArgs() == 1 && copiesPlainly(Copy->getType()) &&
           !destructionMatters(Copy->getType()) && onlyNames(Copy->getArg(0));
  if (const auto *Call = dyn_cast<CallExpr>(Argument))
    return llvm::is_contained({Builtin::BImove, Builtin::BIforward},
                              Call->getBuiltinCallee()) &&
           onlyNames(Call->getArg(0));
  return isa<DeclRefExpr>(Argument);
}

/// Those whose scope reaches \p Lambda, in order. False if it is not below
/// \p Node.
bool collectDeclarations(const Stmt *Node, const LambdaExpr *Lambda,
                         std::vector<const Decl *> &Out) {
  if (Node == Lambda)
    return true;
  size_t Outer = Out.size();
  for (const Stmt *Child : Node->children()) {
    if (!Child)
      continue;
    if (const auto *List = dyn_cast<DeclStmt>(Child))
      llvm::append_range(Out, List->decls());
    if (collectDeclarations(Child, Lambda, Out))
      return true;
  }
  Out.resize(Outer);
  return false;
}

class Declarer {
public:
  std::vector<Statement> Statements;

  Declarer(Activation &Callee, const Closure &Flat)
      : Callee(Callee), Flat(Flat) {}

  void declareCaptures() {
    for (auto [Captured, Parameter] : Flat.Captures) {
      std::string Name = Captured->getNameAsString();
      if (isFolded(Captured)) {
        if (Flat.loads(Captured))
          Callee.Locals[Captured] = Callee.HeldConstants[Name] = Parameter;
        continue;
      }
      VariableId Id = Parameter;
      if (Callee.HasText && Callee.Model.Variables[Parameter].Name != Name) {
        QualType Type = Captured->getType().getNonReferenceType();
        Type = Type.getCanonicalType().withConst();
        Type.removeLocalRestrict();
        Id = define(Type->isScalarType()
                        ? Type
                        : Callee.Context.getLValueReferenceType(Type),
                    Name, Parameter, "", /*Loads=*/Type->isScalarType());
      }
      Callee.Locals[Captured] = Callee.Scopes.back()[Name] = Id;
    }
    Callee.Self = Flat.This;
    if (!Flat.Object.isNull())
      Callee.Self = define(Callee.Context.getLValueReferenceType(Flat.Object),
                           Callee.SelfName, Flat.This, "*", /*Loads=*/true);
  }

  void declareNames() {
    const DeclContext *Outermost = Callee.Function->getParent()->getParent();
    for (const DeclContext *Scope = Outermost; Scope;
         Scope = Scope->getParent())
      if (Scope->isFunctionOrMethod())
        Outermost = Scope;
    std::vector<const Decl *> Around;
    collectDeclarations(cast<Decl>(Outermost)->getBody(), Flat.Written, Around);
    auto Named = Callee.Text.names(
        Callee.Text.outerSpan(Callee.Function->getBody()->getSourceRange()));
    // An inner declaration hides an outer one.
    for (const Decl *Item : llvm::reverse(Around)) {
      const auto *Declared = dyn_cast<NamedDecl>(Item);
      if (const auto *Using = dyn_cast<UsingDirectiveDecl>(Item)) {
        add("using namespace " +
            Callee.Names.qualifiedName(Using->getNominatedNamespace()) + ";")
            .IsAlwaysKept = true;
      } else if (const auto *Enumeration = dyn_cast<EnumDecl>(Item)) {
        declare(Enumeration, Named);
      } else if (Declared && Declared->getIdentifier() &&
                 Named.remove(Declared->getIdentifier()) &&
                 !Callee.Scopes.back().contains(Declared->getName())) {
        if (std::string Text = declarationOf(Declared); !Text.empty())
          add(Text).Declares = {Callee.addName(Declared->getName())};
      }
    }
  }

private:
  Statement &add(const std::string &Text) {
    Statement &Added = Statements.emplace_back(
        startStatement(Callee, model::Shape::Code, Callee.CalledAt, {}));
    Added.Text = Text;
    return Added;
  }

  /// Takes its names out of \p Named.
  void declare(const EnumDecl *Enumeration, auto &Named) {
    std::vector<const NamedDecl *> Visible;
    if (Enumeration->getIdentifier())
      Visible.push_back(Enumeration);
    std::vector<std::string> Values;
    for (const EnumConstantDecl *Value : Enumeration->enumerators()) {
      Values.push_back(Value->getNameAsString() + " = " +
                       llvm::toString(Value->getInitVal(), 10));
      if (!Enumeration->isScoped())
        Visible.push_back(Value);
    }
    if (!llvm::count_if(Visible, [&](const NamedDecl *Declared) {
          return Named.remove(Declared->getIdentifier());
        }))
      return;
    std::string Head = Enumeration->isScoped() ? "enum class " : "enum ";
    if (Enumeration->getIdentifier())
      Head += Enumeration->getNameAsString() + " ";
    if (Enumeration->isFixed())
      Head += ": " + Callee.Names.print(Enumeration->getIntegerType()) + " ";
    Statement &Added = add(Head + "{ " + llvm::join(Values, ", ") + " };");
    for (const NamedDecl *Declared : Visible)
      if (!Callee.Scopes.back().contains(Declared->getName()))
        Added.Declares.push_back(Callee.addName(Declared->getName()));
  }

  /// `Type Name = Prefix Parameter;`
  VariableId define(QualType Type, const std::string &Name,
                    VariableId Parameter, StringRef Prefix, bool Loads) {
    VariableId Id =
        Callee.addVariable(Type, Name, model::Storage::Local, Callee.CalledAt);
    const model::Variable &Defined = Callee.Model.Variables[Id];
    Statement &Added =
        add(llvm::formatv("{0} = {1}{2};", Defined.Declarator, Prefix,
                          Callee.Model.Variables[Parameter].Name));
    Expression Value = addressOf(Parameter);
    if (Loads)
      Value =
          makeAccess(Callee.Context, Operation::Load,
                     Type->isReferenceType() ? Callee.Context.VoidPtrTy : Type,
                     {std::move(Value)});
    Added.Code =
        makeOf(Operation::Store, Defined.Size, addressOf(Id), std::move(Value));
    Added.Declares = {Id};
    Added.Mentions = {Parameter};
    return Id;
  }

  /// Empty if it has none. Verification then finds any use of it.
  std::string declarationOf(const NamedDecl *Declared) const {
    const TypeNames &Names = Callee.Names;
    std::string Name = Declared->getNameAsString();
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(Declared)) {
      std::string Type = Names.atNamespaceScope(Alias->getUnderlyingType());
      return Type.empty() ? "" : "using " + Name + " = " + Type + ";";
    }
    if (const auto *Alias = dyn_cast<NamespaceAliasDecl>(Declared))
      return "namespace " + Name + " = " +
             Names.qualifiedName(Alias->getNamespace()) + ";";
    if (const auto *Using = dyn_cast<UsingDecl>(Declared)) {
      auto [Space, Prefix] =
          Using->getQualifier().getKind() ==
                  NestedNameSpecifier::Kind::Namespace
              ? Using->getQualifier().getAsNamespaceAndPrefix()
              : NamespaceAndPrefix{};
      return "using " +
             (Space ? Names.qualifiedName(Space->getNamespace()) : "") +
             "::" + Name + ";";
    }
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    if (!Variable || !isFolded(Variable))
      return "";
    std::string Type =
        Names.atNamespaceScope(Variable->getType().getUnqualifiedType());
    Expression Value = constantOf(Variable->getInit(), Callee.Context);
    if (Value.Text.empty() && Value.Value)
      Value.Text = "(" + Type + ")" + std::to_string(*Value.Value);
    if (const APValue *Number = Variable->evaluateValue();
        Number->isFloat() && Number->getFloat().isInfinity())
      Value.Text = Number->getFloat().isNegative() ? "-__builtin_huge_val()"
                                                   : "__builtin_huge_val()";
    if (Type.empty() || Value.Text.empty() ||
        sizeOf(Callee.Context, Variable->getType()) > sizeof(double))
      return "";
    return llvm::formatv("{0} {1} {2} = {3};",
                         Variable->isConstexpr() ? "constexpr" : "const", Type,
                         Name, Value.Text);
  }

  Activation &Callee;
  const Closure &Flat;
};

} // namespace

bool dropClosures(Activation &Current, std::vector<Binding> &Bindings) {
  return std::erase_if(Bindings, [&](const Binding &Bound) {
           if (!Current.Shared.closureOf(Bound.Type))
             return false;
           if (!Bound.Argument || !onlyNames(Bound.Argument))
             refuseKernel(
                 Current.Model,
                 problemAt(Current.Text,
                           Bound.Argument ? Bound.Argument->getExprLoc()
                                          : Current.Function->getLocation(),
                           Problem::Callee,
                           "this computes a lambda of host code, or copies "
                           "captures that do not copy plainly",
                           "pass the lambda by its name, to a reference"));
           return true;
         }) != 0;
}

void nameSelf(Activation &Callee) {
  const Closure *Flat = Callee.Shared.closureOf(Callee.Function);
  if (!Flat || Flat->This == model::None)
    return;
  Callee.SelfName = Flat->Object.isNull()
                        ? Callee.Model.Variables[Flat->This].Name
                        : Callee.Shared.freshName("self");
}

std::vector<Statement> declareEnclosure(Activation &Callee) {
  const Closure *Flat = Callee.Shared.closureOf(Callee.Function);
  if (!Flat)
    return {};
  Declarer Around(Callee, *Flat);
  Around.declareCaptures();
  if (Callee.HasText && Flat->Written)
    Around.declareNames();
  return std::move(Around.Statements);
}

} // namespace ksplit::frontend

#include "frontend/callables/Captures.h"
#include "frontend/callables/Sites.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "support/RuntimeNames.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Null unless \p Type is a lambda of host code.
const CXXRecordDecl *hostLambdaOf(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && Class->isLambda() &&
                 holdsHostLambda(Type.getNonReferenceType())
             ? Class
             : nullptr;
}

const LambdaExpr *findWritten(const CXXRecordDecl *Class) {
  const LambdaExpr *Written = nullptr;
  if (const auto *Function = dyn_cast<FunctionDecl>(Class->getDeclContext()))
    anyBelow(Function->getBody(), [&](const Stmt *Node) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(Node);
          Lambda && Lambda->getLambdaClass() == Class)
        Written = Lambda;
      return Written != nullptr;
    });
  return Written;
}

bool isInPack(const VarDecl *Variable) {
  const auto *Owner = dyn_cast<FunctionDecl>(Variable->getDeclContext());
  const FunctionDecl *Pattern =
      Owner ? Owner->getTemplateInstantiationPattern() : nullptr;
  return Pattern &&
         llvm::any_of(Pattern->parameters(), [&](const ParmVarDecl *Written) {
           return Written->isParameterPack() &&
                  Written->getIdentifier() == Variable->getIdentifier();
         });
}

/// The constants of its function that a lambda evaluates. nvcc captures them
/// all, and Clang only those whose address is needed.
struct ConstantUses {
  /// Each at its first use.
  llvm::MapVector<const VarDecl *, SourceLocation> First;
  /// nvcc reads these from the closure: all but the plain reads of a number.
  std::vector<const DeclRefExpr *> Loads;

  explicit ConstantUses(const CXXRecordDecl *Lambda) : Lambda(Lambda) {
    visit(Lambda->getLambdaCallOperator()->getBody(), false);
  }

private:
  void visit(const Stmt *Code, bool Folds) {
    if (!Code || isa<ConstantExpr, UnaryExprOrTypeTraitExpr>(Code))
      return;
    if (const auto *List = dyn_cast<DeclStmt>(Code))
      if (const auto *Declared = dyn_cast<VarDecl>(*List->decl_begin())) {
        if (Declared->isConstexpr())
          return;
        Folds |= List->isSingleDecl() && isFolded(Declared);
      }
    if (const auto *Read = dyn_cast<ImplicitCastExpr>(Code))
      Folds |= Read->getCastKind() == CK_LValueToRValue &&
               isa<DeclRefExpr>(Read->getSubExpr()->IgnoreParens());
    if (const auto *Name = dyn_cast<DeclRefExpr>(Code))
      note(Name, Folds);
    for (const Stmt *Child : Code->children())
      visit(Child, Folds);
  }

  void note(const DeclRefExpr *Name, bool Folds) {
    const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->isInitCapture() || !isConstant(Variable) ||
        Name->isNonOdrUse() == NOUR_Unevaluated ||
        Lambda->Encloses(Variable->getDeclContext()))
      return;
    QualType Type = Variable->getType();
    bool IsAggregate = Type->isArrayType() || Type->isRecordType();
    if ((!IsAggregate && !isFolded(Variable)) || holdsHostLambda(Type) ||
        (Name->isNonOdrUse() &&
         Variable->getDeclContext() != Lambda->getDeclContext()))
      return;
    First.try_emplace(Variable, Name->getLocation());
    if (IsAggregate || !Folds)
      Loads.push_back(Name);
  }

  const CXXRecordDecl *Lambda;
};

class Flattening {
public:
  explicit Flattening(Activation &Root) : Root(Root) {
    // Whatever hands a lambda on is expanded around it.
    for (const FunctionDecl *Function : reachableFrom(Root.Function))
      if (Function->hasBody() &&
          (Function == Root.Function ||
           llvm::any_of(Function->parameters(),
                        [](const ParmVarDecl *Parameter) {
                          return hostLambdaOf(Parameter->getType());
                        }) ||
           (isLambdaCallOperator(Function) &&
            holdsHostLambda(Root.Context.getCanonicalTagType(
                cast<CXXMethodDecl>(Function)->getParent())))))
        noteNames(Function);
  }

  void run() {
    nameParameterPacks(Root);
    for (const ParmVarDecl *Parameter : Root.Function->parameters()) {
      if (const CXXRecordDecl *Lambda = hostLambdaOf(Parameter->getType())) {
        flatten(Lambda);
        continue;
      }
      std::string Name = nameInPack(Root, Parameter);
      if (Name.empty())
        Name = Parameter->getName();
      Root.Locals[Parameter] =
          add(Parameter->getType(),
              Name.empty() ? Root.Shared.freshName("unnamed") : Name,
              Parameter->getLocation());
    }
  }

private:
  void noteNames(const FunctionDecl *Function) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    const Decl *User = Function;
    if (Method && isLambdaCallOperator(Method))
      User = Method->getParent();
    if (Span Body = Root.Text.outerSpan(Function->getBody()->getSourceRange()))
      for (const IdentifierInfo *Name : Root.Text.names(Body))
        Users[Name->getName()].insert(User);
    for (const ParmVarDecl *Parameter : Function->parameters())
      Users[Parameter->getName()].insert(User);
  }

  void refuse(SourceLocation At, const Twine &Why, const Twine &Remedy,
              Problem Kind = Problem::Signature) {
    refuseKernel(Root.Model, problemAt(Root.Text, At, Kind, Why, Remedy));
  }

  VariableId add(QualType Type, const std::string &Name, SourceLocation At) {
    model::Parameter &Described = Root.Model.Parameters.emplace_back();
    Described.Id = Root.addVariable(Type, Name, model::Storage::Parameter, At);
    Root.Scopes.back()[Name] = Described.Id;
    Root.Model.LocalIdentifiers.insert(Name);
    Described.Text = Root.Names.declare(Type, Name);
    Described.HostText = Root.Names.declare(
        Root.Context.getLValueReferenceType(withoutRestrict(Type).withConst()),
        Name);
    if (holdsHostLambda(Type))
      refuse(At, "'" + Name + "' holds a lambda in a class or an array",
             "pass or capture the lambda by itself");
    else if (Described.Text.empty())
      refuse(At,
             "the type of '" + Name + "' has no name at the end of the file",
             "declare that type in a namespace, or make it public");
    else if (llvm::is_contained(model::BuiltinNames, Name))
      refuse(At, "this hides the " + Name + " that a stage needs", "rename it");

    // Never __grid_constant__: nvcc 13.0 may read such a parameter in place of
    // a local copy that has changed.
    if (Type->isArrayType()) {
      Qualifiers Dropped;
      std::string Holder = Root.Shared.freshName(Name + "_held");
      Described.Text = "const " + inRuntime("Held<") +
                       Root.Names.declare(Root.Context.getUnqualifiedArrayType(
                           Type, Dropped)) +
                       "> " + Holder;
      Described.Unwrapping = "auto &" + Name + " = " + Holder + ".value;";
    }
    return Described.Id;
  }

  static QualType withoutRestrict(QualType Type) {
    if (Type.isRestrictQualified()) {
      Type = Type.getCanonicalType();
      Type.removeLocalRestrict();
    }
    return Type;
  }

  /// Its own name, if no other text on the way to the lambda has that.
  std::string nameFor(StringRef Wish, const CXXRecordDecl *Lambda) {
    bool IsFree = llvm::all_of(
        Users[Wish], [&](const Decl *User) { return User == Lambda; });
    return IsFree && !Root.Scopes.back().contains(Wish)
               ? Wish.str()
               : Root.Shared.freshName(Wish.str());
  }

  void flatten(const CXXRecordDecl *Class) {
    auto [Entry, IsNew] = Root.Shared.Closures.try_emplace(Class);
    SourceLocation At = Class->getLocation();
    if (!IsNew)
      return refuse(At, "this lambda reaches the kernel twice",
                    "pass or capture it once");
    Closure &Flat = Entry->second;
    Flat.Written = findWritten(Class);
    if (!Class->getLambdaCallOperator()->isConst())
      refuse(At, "this lambda is mutable", "copy what it changes to a local");
    std::vector<std::string> Listed;
    std::vector<std::string> Implicit;
    ConstantUses Constants(Class);
    Flat.ConstantLoads = Constants.Loads;
    if (Class->getLambdaCaptureDefault() != LCD_ByCopy)
      Constants.First.clear();
    auto Waiting = Constants.First;
    auto ListConstantsBefore = [&](SourceLocation End) {
      Waiting.remove_if([&](const auto &Use) {
        auto [Constant, Where] = Use;
        if (End.isValid() &&
            !Root.Text.sources().isBeforeInTranslationUnit(Where, End))
          return false;
        Implicit.push_back(Constant->getNameAsString());
        Listed.push_back(
            Flat.loads(Constant)
                ? addValue(Constant, Constant->getType(), Where, Class, Flat)
                : inRuntime("folded(") + Implicit.back() + ")");
        return true;
      });
    };
    for (auto [Capture, Field] :
         llvm::zip(Class->captures(), Class->fields())) {
      if (Capture.capturesVariable() && Capture.isImplicit() &&
          Constants.First.contains(dyn_cast<VarDecl>(Capture.getCapturedVar())))
        continue;
      if (Capture.isImplicit())
        ListConstantsBefore(Capture.getLocation());
      Listed.push_back(addCapture(Capture, Field, Flat));
      if (Capture.isImplicit())
        Implicit.push_back(Listed.back());
    }
    ListConstantsBefore({});
    tag(Class, Flat.Written, Listed, Implicit);
  }

  /// Returns it as it is written beside the lambda.
  std::string addCapture(const LambdaCapture &Capture, const FieldDecl *Field,
                         Closure &Flat) {
    QualType Type = withoutRestrict(Field->getType()).withConst();
    const auto *Class = cast<CXXRecordDecl>(Field->getParent());
    if (Capture.capturesThis()) {
      Flat.This = add(
          Type, Root.Shared.freshName(Type->isPointerType() ? "this_" : "self"),
          Capture.getLocation());
      Flat.Object = Type->getPointeeType();
      return Type->isPointerType() ? "this" : "*this";
    }
    const auto *Variable = Capture.capturesVariable()
                               ? dyn_cast<VarDecl>(Capture.getCapturedVar())
                               : nullptr;
    if (!Variable || Variable->isInitCapture() || Type->isReferenceType() ||
        !Variable->getIdentifier() || isInPack(Variable)) {
      refuse(
          Capture.getLocation(),
          "this lambda captures a reference, a pack, a structured binding or "
          "a variable of its own",
          "declare that value before the lambda, and capture a copy");
      if (!Capture.capturesVariable())
        return "";
    }
    return addValue(Capture.getCapturedVar(), Type, Capture.getLocation(),
                    Class, Flat);
  }

  std::string addValue(const ValueDecl *Captured, QualType Type,
                       SourceLocation At, const CXXRecordDecl *Class,
                       Closure &Flat) {
    std::string Name = Captured->getNameAsString();
    if (const CXXRecordDecl *Inner = hostLambdaOf(Type))
      flatten(Inner);
    else
      // A folded constant keeps its name for the uses of its value.
      Flat.Captures.emplace_back(
          Captured,
          add(Type,
              isFolded(Captured) ? Root.Shared.freshName(heldName(Captured))
                                 : nameFor(Name, Class),
              At));
    return Name;
  }

  void tag(const CXXRecordDecl *Class, const LambdaExpr *Written,
           ArrayRef<std::string> Listed, ArrayRef<std::string> Implicit) {
    SourceLocation At = Class->getLocation();
    Span Whole =
        Written ? Root.Text.exactSpan(Written->getSourceRange()) : Span();
    if (!Whole || !Written->getBody()->getBeginLoc().isFileID())
      return refuse(At, "this lambda is in a macro, or outside a function",
                    "write it out in a function", Problem::Macro);
    for (const DeclContext *Scope = Class; Scope; Scope = Scope->getParent())
      if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
        if (const Attr *Side = Function->getAttr<CUDADeviceAttr>();
            Side && !Side->isImplicit())
          return refuse(At, "this lambda is in a function of the device too",
                        "move it into a function of the host alone");
    std::string Site = siteWithin(Class->getLambdaCallOperator(), Root.Text);
    if (Site.empty())
      return refuse(At,
                    "a template around this lambda has a parameter that is a "
                    "template, is 'auto' or has no name",
                    "name each type and value", Problem::Template);
    std::string File = locate(Root.Text.sources(), At).File;
    std::vector<model::Insertion> &Tags = Root.Model.Runs->Tags;
    Tags.push_back({File, Whole.Begin,
                    "(" + runtimeMacro("LAMBDA((") + Site + "), " +
                        llvm::join(Listed, ", ") + ") "});
    if (!Implicit.empty())
      Tags.push_back(
          {File, Root.Text.exactSpan(Written->getBody()->getBeginLoc()).End,
           " " + runtimeMacro("CAPTURES(") + llvm::join(Implicit, ", ") +
               ");"});
    Tags.push_back({File, Whole.End, ")"});
  }

  Activation &Root;
  /// By name: the functions, and the lambdas, whose text has it.
  llvm::StringMap<llvm::SmallPtrSet<const Decl *, 2>> Users;
};

} // namespace

bool isFolded(const ValueDecl *Captured) {
  const auto *Variable = dyn_cast<VarDecl>(Captured);
  return Variable && !Variable->isInitCapture() &&
         (Variable->getType()->isArithmeticType() ||
          Variable->getType()->isEnumeralType()) &&
         Variable->hasInit() && isConstant(Variable) &&
         Variable->evaluateValue();
}

std::string heldName(const ValueDecl *Constant) {
  return Constant->getNameAsString() + "_held";
}

void describeCaptures(Activation &Root) { Flattening(Root).run(); }

} // namespace ksplit::frontend

#include "frontend/lower/state/TargetTable.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"

namespace ksplit::frontend {
using namespace clang;

/// A lambda's operator is const, so the whole types would differ.
static bool hasType(const FunctionDecl *Function, QualType Type) {
  const auto *Own = Function->getType()->castAs<FunctionProtoType>();
  const auto *Wanted = Type->castAs<FunctionProtoType>();
  return ASTContext::hasSameType(Own->getReturnType(),
                                 Wanted->getReturnType()) &&
         llvm::equal(Own->getParamTypes(), Wanted->getParamTypes(),
                     [](QualType Left, QualType Right) {
                       return ASTContext::hasSameUnqualifiedType(Left, Right);
                     });
}

class TargetTable::Collector : public DynamicRecursiveASTVisitor {
public:
  explicit Collector(TargetTable &Out) : Out(Out) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool VisitCXXMethodDecl(CXXMethodDecl *Method) override {
    // No object exists of a class whose virtual members were not instantiated.
    bool IsUnused =
        !Method->isDefined() &&
        (Method->isTemplateInstantiation() || !Method->isUserProvided());
    // One that the compiler writes runs wherever its members' destructors can.
    bool MayRun = isa<CXXDestructorDecl>(Method)
                      ? runsOnDevice(Method) || (!Method->isUserProvided() &&
                                                 !Method->isTemplated())
                      : runsOnDevice(Method) && !Method->isPureVirtual();
    if (Method->isVirtual() && !IsUnused && MayRun)
      Out.Virtual.insert(Method->getCanonicalDecl());
    return true;
  }

  bool VisitExplicitCastExpr(ExplicitCastExpr *Cast) override {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(
        Cast->getSubExpr()->IgnoreParenCasts()->getReferencedDeclOfCallee());
    if (Function && runsOnDevice(Function) &&
        Cast->getType()->isFunctionPointerType() &&
        !hasType(Function, Cast->getType()->getPointeeType()))
      Out.Forced.push_back(Cast->getType()->getPointeeType());
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    Called.insert(Call->getCallee()->IgnoreParenImpCasts());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return add(Name, Name->getDecl());
  }
  bool VisitMemberExpr(MemberExpr *Name) override {
    return add(Name, Name->getMemberDecl());
  }

private:
  static bool runsOnDevice(const FunctionDecl *Function) {
    return !Function->isTemplated() &&
           Function->getMostRecentDecl()->hasAttr<CUDADeviceAttr>();
  }

  /// For one that becomes a pointer.
  void addLambda(const CXXRecordDecl *Lambda) {
    SmallVector<const FunctionDecl *> Operators = {
        Lambda->getLambdaCallOperator()};
    if (const FunctionTemplateDecl *Generic =
            Lambda->getDependentLambdaCallOperator())
      llvm::append_range(Operators, Generic->specializations());
    Out.Addressed.insert_range(
        llvm::make_filter_range(Operators, runsOnDevice));
  }

  bool add(const Expr *Name, const Decl *Named) {
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    const auto *Method = dyn_cast<CXXMethodDecl>(Named);
    if (const auto *Conversion = dyn_cast<CXXConversionDecl>(Named);
        Conversion && Conversion->getParent()->isLambda())
      addLambda(Conversion->getParent());
    else if (Function && !Called.contains(Name) &&
             (!Method ||
              (Method->isStatic() && !Method->isLambdaStaticInvoker())) &&
             runsOnDevice(Function))
      Out.Addressed.insert(Function->getCanonicalDecl());
    return true;
  }

  TargetTable &Out;
  llvm::DenseSet<const Expr *> Called;
};

TargetTable::TargetTable(ASTContext &Context) {
  Collector(*this).TraverseAST(Context);
}

static bool isOrOverrides(const CXXMethodDecl *Method,
                          const CXXMethodDecl *Base) {
  return declaresSameEntity(Method, Base) ||
         llvm::any_of(Method->overridden_methods(),
                      [&](const CXXMethodDecl *Next) {
                        return isOrOverrides(Next, Base);
                      });
}

TargetTable::Functions
TargetTable::overridersOf(const CXXMethodDecl *Method) const {
  Functions Found;
  llvm::copy_if(
      Virtual, std::back_inserter(Found),
      [&](const CXXMethodDecl *Other) { return isOrOverrides(Other, Method); });
  return Found;
}

TargetTable::Functions TargetTable::pointeesOf(QualType Function) const {
  Functions Found;
  llvm::copy_if(
      Addressed, std::back_inserter(Found),
      [&](const FunctionDecl *Other) { return hasType(Other, Function); });
  return Found;
}

bool TargetTable::isForcedOnOthers(QualType Function) const {
  return llvm::any_of(Forced, [&](QualType Other) {
    return ASTContext::hasSameType(Other, Function);
  });
}

} // namespace ksplit::frontend

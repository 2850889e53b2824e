#include "frontend/verify/TypeNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/TypeLoc.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

bool meanTheSame(const NamedDecl *First, const NamedDecl *Second) {
  const ASTContext &Context = First->getASTContext();
  First = First->getUnderlyingDecl();
  Second = Second->getUnderlyingDecl();
  if (isa<TypeDecl>(First) && isa<TypeDecl>(Second))
    return Context.getCanonicalTypeDeclType(cast<TypeDecl>(First)) ==
           Context.getCanonicalTypeDeclType(cast<TypeDecl>(Second));
  return declaresSameEntity(First, Second);
}

class TypeFinder : public ConstDynamicRecursiveASTVisitor {
public:
  std::vector<std::pair<SourceLocation, const NamedDecl *>> Hidden;

  explicit TypeFinder(llvm::function_ref<bool(SourceLocation)> IsUserText)
      : IsUserText(IsUserText) {}

  /// A stage's parameters are the user's text.
  bool TraverseFunctionDecl(const FunctionDecl *Stage) override {
    return TraverseStmt(Stage->getBody());
  }
  bool
  TraverseFunctionTemplateDecl(const FunctionTemplateDecl *Stage) override {
    return TraverseStmt(Stage->getTemplatedDecl()->getBody());
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return check(Type.getDecl(), Type.getQualifierLoc(), Type.getNameLoc());
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return check(Type.getDecl(), Type.getQualifierLoc(), Type.getNameLoc());
  }
  bool VisitUsingTypeLoc(UsingTypeLoc Type) override {
    return check(Type.getDecl(), Type.getQualifierLoc(), Type.getNameLoc());
  }
  bool VisitTemplateSpecializationTypeLoc(
      TemplateSpecializationTypeLoc Type) override {
    return check(Type.getTypePtr()->getTemplateName().getAsTemplateDecl(),
                 Type.getQualifierLoc(), Type.getTemplateNameLoc());
  }

private:
  bool check(const NamedDecl *Declaration, NestedNameSpecifierLoc Qualifier,
             SourceLocation At) {
    if (auto [Space, Prefix] = Qualifier.getAsNamespaceAndPrefix(); Space)
      return check(Space, Prefix, At);
    // A local name may be meant, and its uses show whether it is.
    if (Qualifier || !Declaration || !Declaration->getIdentifier() ||
        Declaration->getParentFunctionOrMethod() || IsUserText(At))
      return true;
    DeclContextLookupResult Global =
        Declaration->getTranslationUnitDecl()->lookup(
            Declaration->getDeclName());
    if (!Global.empty() &&
        llvm::none_of(Global, [&](const NamedDecl *Namesake) {
          return meanTheSame(Namesake, Declaration);
        }))
      Hidden.emplace_back(At, Declaration);
    return true;
  }

  llvm::function_ref<bool(SourceLocation)> IsUserText;
};

} // namespace

std::vector<std::pair<SourceLocation, const NamedDecl *>>
findHiddenTypes(const NamespaceDecl *Draft,
                llvm::function_ref<bool(SourceLocation)> IsUserText) {
  TypeFinder Search(IsUserText);
  Search.TraverseDecl(Draft);
  return std::move(Search.Hidden);
}

} // namespace ksplit::frontend

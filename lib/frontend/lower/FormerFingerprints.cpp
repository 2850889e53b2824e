#include "frontend/lower/FormerFingerprints.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"

namespace ksplit::frontend {
using namespace clang;

static bool expandsPack(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  return Pattern &&
         (llvm::any_of(Pattern->parameters(),
                       std::mem_fn(&ParmVarDecl::isParameterPack)) ||
          anyBelow(
              Pattern->getBody(),
              llvm::IsaPred<CXXFoldExpr, PackExpansionExpr, SizeOfPackExpr>));
}

static bool takesLambda(const FunctionDecl *Function) {
  return llvm::any_of(Function->parameters(), [](const ParmVarDecl *Parameter) {
    const CXXRecordDecl *Class =
        Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    return Class && Class->isLambda();
  });
}

static bool makesObjectWithHiddenCode(const Stmt *Node) {
  const auto *Construction = dyn_cast<CXXConstructExpr>(Node);
  return !destroyedObjects(Node).empty() || isa<CXXBindTemporaryExpr>(Node) ||
         (Construction &&
          Construction->getConstructor()->getParent()->isPolymorphic());
}

bool hadOtherFingerprint(const FunctionDecl *Root, const model::Kernel &Model) {
  return llvm::any_of(Model.Calls,
                      [](const model::Call &Site) {
                        return Site.SummaryOf != model::None;
                      }) ||
         llvm::any_of(reachableFrom(Root), [](const FunctionDecl *Function) {
           return expandsPack(Function) || takesLambda(Function) ||
                  anyBelow(Function->getBody(), makesObjectWithHiddenCode);
         });
}

} // namespace ksplit::frontend

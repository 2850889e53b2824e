#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"
#include "llvm/ADT/SetVector.h"

namespace ksplit::frontend {
using namespace clang;

const FunctionDecl *calleeOf(const CallExpr *Source,
                             const ASTContext &Context) {
  if (const FunctionDecl *Direct = Source->getDirectCallee())
    return Direct;
  Expr::EvalResult Found;
  const Expr *Pointer = Source->getCallee();
  if (Pointer->isValueDependent() ||
      !Pointer->getType()->isFunctionPointerType() ||
      !Pointer->EvaluateAsRValue(Found, Context) || Found.HasSideEffects ||
      !Found.Val.isLValue())
    return nullptr;
  return dyn_cast_or_null<FunctionDecl>(
      Found.Val.getLValueBase().dyn_cast<const ValueDecl *>());
}

const FunctionDecl *calledBy(const Stmt *Node, const ASTContext &Context) {
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    return calleeOf(Call, Context);
  const auto *Construction = dyn_cast<CXXConstructExpr>(Node);
  return Construction ? Construction->getConstructor() : nullptr;
}

std::vector<const FunctionDecl *> reachableFrom(const FunctionDecl *Root) {
  llvm::SetVector<const FunctionDecl *, std::vector<const FunctionDecl *>> All;
  auto Add = [&](const FunctionDecl *Function) {
    if (!Function || Function->isTrivial())
      return;
    const FunctionDecl *Defined = Function->getDefinition();
    All.insert(Defined ? Defined : Function);
  };
  Add(Root);
  for (size_t Done = 0; Done != All.size();)
    anyBelow(All[Done++]->getBody(), [&](const Stmt *Each) {
      Add(calledBy(Each, Root->getASTContext()));
      return false;
    });
  return All.takeVector();
}

} // namespace ksplit::frontend

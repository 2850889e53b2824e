#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"
#include "llvm/ADT/SetVector.h"

namespace ksplit::frontend {
using namespace clang;

const FunctionDecl *calleeOf(const CallExpr *Source,
                             const ASTContext &Context) {
  if (const FunctionDecl *Direct = Source->getDirectCallee())
    return Direct;
  Expr::EvalResult Folded;
  const Expr *Pointer = Source->getCallee();
  if (Pointer->isValueDependent() ||
      !Pointer->getType()->isFunctionPointerType() ||
      !Pointer->EvaluateAsRValue(Folded, Context) || Folded.HasSideEffects ||
      !Folded.Val.isLValue())
    return nullptr;
  return dyn_cast_or_null<FunctionDecl>(
      Folded.Val.getLValueBase().dyn_cast<const ValueDecl *>());
}

const FunctionDecl *calledBy(const Stmt *Node, const ASTContext &Context) {
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    return calleeOf(Call, Context);
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(Node))
    return Inherited->getConstructor();
  const auto *Construction = dyn_cast<CXXConstructExpr>(Node);
  return Construction ? Construction->getConstructor() : nullptr;
}

std::vector<const FunctionDecl *> reachableFrom(const FunctionDecl *Root) {
  llvm::SetVector<const FunctionDecl *, std::vector<const FunctionDecl *>>
      Reached;
  auto Add = [&](const FunctionDecl *Function) {
    if (!Function || Function->isTrivial())
      return;
    const FunctionDecl *Defined = Function->getDefinition();
    Reached.insert(Defined ? Defined : Function);
  };
  Add(Root);
  for (size_t Done = 0; Done != Reached.size();)
    anyBelow(Reached[Done++]->getBody(), [&](const Stmt *Node) {
      Add(calledBy(Node, Root->getASTContext()));
      return false;
    });
  return Reached.takeVector();
}

} // namespace ksplit::frontend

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
      if (const auto *Call = dyn_cast<CallExpr>(Each))
        Add(calleeOf(Call, Root->getASTContext()));
      if (const auto *Made = dyn_cast<CXXConstructExpr>(Each))
        Add(Made->getConstructor());
      return false;
    });
  return All.takeVector();
}

} // namespace ksplit::frontend

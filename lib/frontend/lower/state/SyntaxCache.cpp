#include "frontend/lower/state/SyntaxCache.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

namespace ksplit::frontend {
using namespace clang;

static bool hasOnlyReads(const VarDecl *Variable,
                         const FunctionDecl *Function) {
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
  Uses.TraverseStmt(Function->getBody());
  return Uses.OtherUses == 0;
}

bool SyntaxCache::isOnlyRead(const VarDecl *Variable,
                             const FunctionDecl *Function) {
  auto [Entry, IsNew] = OnlyRead.try_emplace({Variable, Function});
  if (IsNew)
    Entry->second = hasOnlyReads(Variable, Function);
  return Entry->second;
}

bool SyntaxCache::isNamedByDecltype(const Decl *Variable,
                                    const FunctionDecl *Function) {
  auto [Entry, IsNew] = Decltypes.try_emplace(Function);
  if (IsNew)
    Entry->second = namedByDecltype(Function->getBody());
  return Entry->second.contains(Variable);
}

bool SyntaxCache::callsStatements(const Stmt *Source) {
  return anyBelow(Source, [&](const Stmt *Node) {
    const auto *Called = dyn_cast<CallExpr>(Node);
    const FunctionDecl *Callee = Called ? Called->getDirectCallee() : nullptr;
    const auto *Body =
        dyn_cast_or_null<CompoundStmt>(Callee ? Callee->getBody() : nullptr);
    if (!Body || Body->body_empty() ||
        Callee->getASTContext().getSourceManager().isInSystemHeader(
            Callee->getLocation()))
      return false;
    // False while it is open, which ends a recursion.
    if (HasStatements.try_emplace(Callee).second) {
      bool Has = Body->size() > 1 ||
                 !isa<ReturnStmt, Expr, AsmStmt>(Body->body_front()) ||
                 callsStatements(Body);
      HasStatements[Callee] = Has;
    }
    return HasStatements[Callee];
  });
}

} // namespace ksplit::frontend

#include "frontend/verify/Conversions.h"
#include "frontend/verify/Equivalence.h"
#include "clang/AST/ASTContext.h"

namespace ksplit::frontend {
using namespace clang;

const FunctionDecl *converterOf(const Stmt *Step) {
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Step))
    return Construction->getConstructor()->isCopyOrMoveConstructor()
               ? nullptr
               : Construction->getConstructor();
  const auto *Call = dyn_cast<CXXMemberCallExpr>(Step);
  return Call ? dyn_cast_or_null<CXXConversionDecl>(Call->getMethodDecl())
              : nullptr;
}

/// The call in `ksplit2::outOfLine([&] { return call; })`, or null.
static const Expr *outlinedBy(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || Callee->getName() != "outOfLine" ||
      !isInRuntime(Callee))
    return nullptr;
  const auto *Lambda = cast<LambdaExpr>(takeApart(Call->getArg(0)).Written);
  return cast<ReturnStmt>(Lambda->getCompoundStmtBody()->body_front())
      ->getRetValue();
}

static const Expr *belowCast(const CastExpr *Cast, Converted &Out) {
  if (isa<ExplicitCastExpr>(Cast))
    // T(value) is a copy, or nothing at all, by the category of the value.
    return Cast->isPRValue() && Cast->getType()->isRecordType() &&
                   ASTContext::hasSameUnqualifiedType(
                       Cast->getType(), Cast->getSubExpr()->getType())
               ? Cast->getSubExpr()
               : nullptr;
  if (!llvm::is_contained(
          {CK_LValueToRValue, CK_NoOp, CK_ConstructorConversion},
          Cast->getCastKind()))
    Out.Casts.push_back(Cast);
  return Cast->getSubExpr();
}

static const Expr *belowConstructor(const CXXConstructExpr *Construction,
                                    Converted &Out) {
  const CXXConstructorDecl *Constructor = Construction->getConstructor();
  if (Constructor->isCopyOrMoveConstructor())
    Out.Copies.push_back(Constructor);
  else if (Construction->getNumArgs() == 0 ||
           Construction->getParenOrBraceRange().isValid() ||
           isa<CXXTemporaryObjectExpr>(Construction))
    return nullptr;
  else
    Out.Functions.push_back(Constructor);
  return Construction->getArg(0);
}

/// Null if \p Step is what is written.
static const Expr *below(const Expr *Step, Converted &Out) {
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(
          Step))
    return cast<Expr>(*Step->child_begin());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Step))
    return Unary->getOpcode() == UO_Extension ? Unary->getSubExpr() : nullptr;
  if (const auto *List = dyn_cast<InitListExpr>(Step))
    return List->isSemanticForm() && List->isTransparent() ? List->getInit(0)
                                                           : nullptr;
  if (const auto *Cast = dyn_cast<CastExpr>(Step))
    return belowCast(Cast, Out);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Step))
    return belowConstructor(Construction, Out);
  if (const FunctionDecl *Converter = converterOf(Step)) {
    Out.Functions.push_back(Converter);
    Out.Object = cast<CXXMemberCallExpr>(Step)->getImplicitObjectArgument();
    return Out.Object;
  }
  const auto *Call = dyn_cast<CallExpr>(Step);
  return Call ? outlinedBy(Call) : nullptr;
}

Converted takeApart(const Expr *Whole, size_t MostFunctions) {
  Converted Parts;
  for (const Expr *Step = Whole; Step; Step = below(Step, Parts)) {
    Parts.Written = Step;
    if (Parts.Functions.size() >= MostFunctions && isa<CallExpr>(Step))
      break;
  }
  return Parts;
}

} // namespace ksplit::frontend

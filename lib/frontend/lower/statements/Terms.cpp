#include "frontend/lower/statements/Terms.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/statements/StatementText.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

bool isPlainNumber(QualType Type) {
  const auto *Builtin = Type->getAs<BuiltinType>();
  return Builtin && !Type.isVolatileQualified() &&
         (Builtin->getKind() == BuiltinType::Float ||
          Builtin->getKind() == BuiltinType::Double ||
          (Builtin->isInteger() && Builtin->getKind() != BuiltinType::Bool &&
           Builtin->getKind() != BuiltinType::Int128 &&
           Builtin->getKind() != BuiltinType::UInt128));
}

/// With any sign or idle cast, as those fuse with an addition too.
bool isProduct(const Expr *Source) {
  Source = unwrap(Source);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Source))
    return Unary->isArithmeticOp() && isProduct(Unary->getSubExpr());
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return Cast->getCastKind() == CK_NoOp && isProduct(Cast->getSubExpr());
  const auto *Binary = dyn_cast<BinaryOperator>(Source);
  return Binary && Binary->getOpcode() == BO_Mul &&
         Binary->getType()->isRealFloatingType();
}

class TermFinder {
public:
  std::vector<model::Term> Found;

  TermFinder(Activation &Current, Span Whole)
      : Current(Current), Whole(Whole) {}

  /// \p MayFuse if what takes the value could be an addition.
  void visit(const Expr *Source, unsigned Outer, bool MayFuse) {
    constexpr size_t MostTerms = 24;
    Source = unwrap(Source);
    if (Found.size() == MostTerms || !Source->isPRValue() ||
        !isPlainNumber(Source->getType()))
      return;
    if (!(MayFuse && isProduct(Source)) && add(Source, Outer))
      Outer = Found.size();
    visitOperands(Source, Outer);
  }

  void visitOperands(const Expr *Source, unsigned Outer) {
    constexpr unsigned MostDepth = 24;
    llvm::SaveAndRestore Descend(Depth, Depth + 1);
    if (Depth > MostDepth)
      return;
    if (const auto *Binary = dyn_cast<BinaryOperator>(Source)) {
      if (Binary->isLogicalOp() || Binary->isCommaOp())
        return;
      bool MayFuse = !Binary->isMultiplicativeOp();
      if (!Binary->isAssignmentOp())
        visit(Binary->getLHS(), Outer, MayFuse);
      visit(Binary->getRHS(), Outer, MayFuse);
    } else if (isa<UnaryOperator, CastExpr>(Source)) {
      visit(cast<Expr>(*Source->child_begin()), Outer, true);
    } else if (const auto *Call = dyn_cast<CallExpr>(Source);
               Call && !Call->isUnevaluatedBuiltinCall(Current.Context)) {
      for (const Expr *Argument : Call->arguments())
        visit(Argument, Outer, true);
    }
  }

private:
  bool add(const Expr *Source, unsigned Outer) {
    const Expr *Written = Source;
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Source)) {
      if (Cast->getCastKind() != CK_LValueToRValue)
        return false;
      Written = Cast->getSubExpr()->IgnoreParens();
    }
    if (!isa<ArraySubscriptExpr, MemberExpr, CallExpr, BinaryOperator,
             UnaryOperator, ConditionalOperator, ExplicitCastExpr>(Written) ||
        !isPlainNumber(Written->getType()) ||
        Written->getBeginLoc().isMacroID() || Written->getEndLoc().isMacroID())
      return false;
    Span Own = Current.Text.exactSpan(Written->getSourceRange());
    if (!Own || !Whole.contains(Own))
      return false;
    auto LengthOf = [&](Span Part) {
      return static_cast<unsigned>(
          Current.Text.text(Part, Current.Changes).size());
    };
    Found.push_back(
        {LengthOf({Own.File, Whole.Begin, Own.Begin}), LengthOf(Own),
         originOf(Current, Own),
         Source->getType().getCanonicalType().getUnqualifiedType().getAsString(
             Current.Context.getPrintingPolicy()),
         Outer});
    Current.Terms[Source] = Found.size();
    return true;
  }

  Activation &Current;
  Span Whole;
  unsigned Depth = 0;
};

} // namespace

std::vector<model::Term> findTerms(Activation &Current, const Stmt *Source,
                                   Span Whole) {
  if (!Whole || Current.Continues.empty())
    return {};
  TermFinder Finder(Current, Whole);
  if (const auto *Value = dyn_cast<Expr>(Source))
    Finder.visitOperands(unwrap(Value), 0);
  const auto *Declarations = dyn_cast<DeclStmt>(Source);
  if (const auto *Declared =
          Declarations && Declarations->isSingleDecl()
              ? dyn_cast<VarDecl>(Declarations->getSingleDecl())
              : nullptr;
      Declared && Declared->hasInit() && Declared->hasLocalStorage())
    Finder.visit(Declared->getInit(), 0, true);
  return std::move(Finder.Found);
}

} // namespace ksplit::frontend

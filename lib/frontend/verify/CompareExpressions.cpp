#include "frontend/callables/Captures.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Positions.h"
#include "frontend/lower/Syntax.h"
#include "frontend/verify/Comparison.h"
#include "model/Expression.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/Basic/SourceManager.h"

namespace ksplit::frontend {
using namespace clang;

bool Comparison::differ(SourceLocation InSource, SourceLocation InStage,
                        const Twine &What, const NamedDecl *Meant) {
  Differences.push_back({InSource, InStage, What.str(), Meant});
  return false;
}

bool Comparison::differ(const Expr *Source, const Expr *Printed,
                        const Twine &What) {
  return differ(Source->getExprLoc(), Printed->getExprLoc(), What);
}

bool Comparison::compareTypes(const Expr *Source, const Expr *Printed,
                              QualType Original, QualType Reparsed) {
  const PrintingPolicy &Policy = Context.getPrintingPolicy();
  return Copies.sameUnqualified(Original, Reparsed) ||
         differ(Source, Printed,
                "this would have the type '" +
                    Reparsed.getCanonicalType().getAsString(Policy) +
                    "' in place of '" +
                    Original.getCanonicalType().getAsString(Policy) + "'");
}

bool Comparison::compareFunctions(const Expr *Source, const Expr *Printed,
                                  ArrayRef<const FunctionDecl *> Original,
                                  ArrayRef<const FunctionDecl *> Reparsed) {
  return std::ranges::equal(Original, Reparsed,
                            [&](const Decl *Left, const Decl *Right) {
                              return Copies.same(Left, Right);
                            }) ||
         differ(Source, Printed,
                "this would go through another constructor or conversion");
}

bool Comparison::compareAlone(const Expr *Source,
                              const Outline::Part &Printed) {
  const auto *Copy = dyn_cast_or_null<Expr>(Printed.Code);
  if (!Source || !Copy)
    return differ(Source ? Source->getExprLoc() : SourceLocation(), {});
  Converted Reparsed = takeApart(Copy);
  const Outline::Part *Outer = Printed.Parent;
  for (; Outer && isa_and_nonnull<Expr>(Outer->Code); Outer = Outer->Parent)
    if (const FunctionDecl *Converter = converterOf(Outer->Code))
      Reparsed.Functions.insert(Reparsed.Functions.begin(), Converter);
  const auto *Parameter =
      Outer ? dyn_cast_or_null<VarDecl>(Outer->Declared) : nullptr;
  // The object of an expanded conversion function has the text of its call.
  if (const Expr *Object = takeApart(Source).Object;
      Object && Parameter &&
      Copies.sameUnqualified(Object->getType(),
                             Parameter->getType().getNonReferenceType()))
    Source = Object;
  Converted Original = takeApartLike(Source, Reparsed);
  if (!compareWritten(Original.Written, Reparsed.Written) ||
      !compareFunctions(Source, Copy, Original.Functions, Reparsed.Functions))
    return false;
  if (!Parameter)
    return true;
  Callers[Parameter] = Writer;
  return Outer != Printed.Parent ||
         compareTypes(Source, Copy, Source->getType(),
                      Parameter->getType().getNonReferenceType());
}

/// What assert() says of its own place, which may differ, and the user's
/// __LINE__, which the drafts have moved.
static bool tellsPlace(const Expr *Source, const SourceManager &Sources) {
  if (!isa<IntegerLiteral, StringLiteral>(Source))
    return isa<PredefinedExpr>(Source);
  SourceLocation At = Source->getExprLoc();
  return At.isMacroID() &&
         Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(At));
}

bool Comparison::compareOperand(const Expr *Source, const Expr *Printed,
                                bool IsValue) {
  Converted Reparsed = takeApart(Printed);
  Converted Original = takeApartLike(Source, Reparsed);
  if (!compareWritten(Original.Written, Reparsed.Written) ||
      !compareFunctions(Source, Printed, Original.Functions,
                        Reparsed.Functions))
    return false;
  if (!isTableMadeConst(Original, Reparsed) &&
      !std::ranges::equal(
          Original.Casts, Reparsed.Casts,
          [&](const CastExpr *Left, const CastExpr *Right) {
            return Left->getCastKind() == Right->getCastKind() &&
                   Copies.sameUnqualified(Left->getType(), Right->getType());
          }))
    return differ(Source, Printed, "this would be converted in another way");
  if (IsValue || isStandIn(Original.Written, Reparsed.Written))
    return true;
  if (Source->getValueKind() != Printed->getValueKind())
    return differ(Source, Printed, "this would have another value category");
  return compareFunctions(Source, Printed, Original.Copies, Reparsed.Copies);
}

/// The index in an array that was moved to scratch, or null.
static const Expr *indexInScratch(const Expr *Printed) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Printed);
  return Call && Call->getOperator() == OO_Subscript &&
                 isInRuntime(Call->getCalleeDecl())
             ? Call->getArg(1)
             : nullptr;
}

bool Comparison::isStandIn(const Expr *Source, const Expr *Printed) const {
  if (isa<SubstNonTypeTemplateParmExpr, SizeOfPackExpr, CXXThisExpr>(Source))
    return true;
  // A member that is not public is reached by its offset, or by its value.
  if (isa<MemberExpr, DeclRefExpr>(Source))
    return isa<CallExpr, CStyleCastExpr>(Printed);
  return isa<CallExpr, ConditionalOperator, BinaryOperator, UnaryOperator,
             ArraySubscriptExpr, ExplicitCastExpr>(Source) &&
         isResult(Printed);
}

Converted Comparison::takeApartLike(const Expr *Source,
                                    const Converted &Printed) const {
  return isResult(Printed.Written) ? takeApart(Source, Printed.Functions.size())
                                   : takeApart(Source);
}

bool Comparison::isResult(const Expr *Printed) const {
  // The ends of a long chain of operators are slow to find.
  if (Results.empty() || isa<BinaryOperator>(Printed))
    return false;
  model::Position First = positionIn(Stage, Printed->getBeginLoc());
  model::Position Last = positionIn(Stage, Printed->getEndLoc());
  if (First.empty() || Last.empty())
    return false;
  const model::Mark *Following =
      llvm::partition_point(Results, [&](const model::Mark &Marked) {
        return Marked.End <= First.front();
      });
  return Following != Results.end() && Following->Begin <= First.front() &&
         Last.front() < Following->End;
}

bool Comparison::compareConstants(const Expr *Source, const Expr *Printed) {
  Expr::EvalResult Original;
  Expr::EvalResult Reparsed;
  if (!Source->EvaluateAsRValue(Original, Context) ||
      !(Original.Val.isInt() || Original.Val.isFloat()))
    return true;
  bool IsSame =
      Printed->EvaluateAsRValue(Reparsed, Context) &&
      Original.Val.getKind() == Reparsed.Val.getKind() &&
      (Original.Val.isInt()
           ? llvm::APSInt::isSameValue(Original.Val.getInt(),
                                       Reparsed.Val.getInt())
           : Original.Val.getFloat().bitwiseIsEqual(Reparsed.Val.getFloat()));
  return IsSame || differ(Source, Printed, "this would have another value");
}

/// True if \p Reparsed is a variable that ksplit declared in place of \p
/// Original.
bool Comparison::standsFor(const NamedDecl *Original,
                           const NamedDecl *Reparsed) const {
  if (!isa<VarDecl, BindingDecl>(Reparsed) ||
      !Reparsed->getParentFunctionOrMethod())
    return false;
  // The position and the end of a loop over a range.
  if (Original->isImplicit() && isa<VarDecl>(Original))
    return !Copies.originalOf(Reparsed);
  if (const auto *Constant = dyn_cast<VarDecl>(Original);
      Constant && isa<ParmVarDecl>(Reparsed) && isFolded(Constant) &&
      Reparsed->getName().starts_with(heldName(Constant)))
    return Constant->hasLocalStorage();
  const auto *Parameter = dyn_cast<ParmVarDecl>(Original);
  if ((Original->getIdentifier() != Reparsed->getIdentifier() &&
       !(Parameter && Reparsed->getName() == elementName(Parameter))) ||
      Callers.lookup(Reparsed) == Writer)
    return false;
  // A callee's parameter may share the caller's variable.
  if (const Decl *CopiedFrom = Copies.originalOf(Reparsed))
    return isa<ParmVarDecl>(Original) &&
           CopiedFrom->getDeclContext() != Original->getDeclContext();
  return Original->getParentFunctionOrMethod() ||
         (!Callers.contains(Reparsed) &&
          Original->getDeclContext()->isTranslationUnit() &&
          llvm::is_contained(model::BuiltinNames,
                             std::string_view(Original->getName())));
}

bool Comparison::compareBinding(const Expr *Source, const Expr *Printed,
                                const NamedDecl *Original,
                                const NamedDecl *Reparsed) {
  if (Copies.same(Original, Reparsed) ||
      (Original && Reparsed && standsFor(Original, Reparsed)))
    return true;
  if (isa_and_nonnull<FunctionDecl>(Original) && isBesideStage(Reparsed) &&
      !Copies.originalOf(Reparsed))
    return compareCopy(cast<FunctionDecl>(Original),
                       cast<FunctionDecl>(Reparsed));
  const NamedDecl *Declaration = Original ? Original : Reparsed;
  return differ(
      Source->getExprLoc(), Printed->getExprLoc(),
      "'" + Declaration->getNameAsString() + "' would mean another " +
          (isa<FunctionDecl>(Declaration) ? "function" : "declaration"),
      Original);
}

/// The declaration that \p Written names or calls by itself, or null.
static const NamedDecl *bindingOf(const Expr *Written) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(Written))
    return Name->getDecl();
  if (const auto *Member = dyn_cast<MemberExpr>(Written))
    return Member->getMemberDecl();
  if (const auto *Call = dyn_cast<CallExpr>(Written))
    return isa_and_nonnull<FunctionDecl>(Call->getCalleeDecl())
               ? Call->getDirectCallee()
               : nullptr;
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Written))
    return Construction->getConstructor();
  if (const auto *New = dyn_cast<CXXNewExpr>(Written))
    return New->getOperatorNew();
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(Written))
    return Delete->getOperatorDelete();
  return nullptr;
}

static int operationOf(const Expr *Written) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Written))
    return Binary->getOpcode();
  if (const auto *Unary = dyn_cast<UnaryOperator>(Written))
    return Unary->getOpcode();
  const auto *Cast = dyn_cast<CastExpr>(Written);
  return Cast ? Cast->getCastKind() : 0;
}

/// A lambda's type is a part of what takes or calls it, so it is met first.
bool Comparison::compareLambdasIn(const Expr *Source, const Expr *Printed) {
  if (Source->getStmtClass() != Printed->getStmtClass())
    return true;
  SmallVector<std::pair<const Stmt *, const Stmt *>> Parts;
  for (auto [Original, Reparsed] :
       llvm::zip(Source->children(), Printed->children()))
    if (anyBelow(Original, llvm::IsaPred<LambdaExpr>))
      Parts.emplace_back(Original, Reparsed);
  // The callee comes before its arguments.
  return llvm::all_of(llvm::reverse(Parts), [&](const auto &Part) {
    return compare(Part.first, Part.second);
  });
}

bool Comparison::compareWritten(const Expr *Source, const Expr *Printed) {
  const SourceManager &Sources = Context.getSourceManager();
  if (Source != Printed && isa<IntegerLiteral>(Printed) &&
      isValueOf("__LINE__", Printed->getExprLoc(), Sources))
    return differ(Source, Printed, "this __LINE__ would have another value");
  if (Source == Printed || tellsPlace(Source, Sources))
    return true;
  if (isStandIn(Source, Printed))
    return compareTypes(Source, Printed, Source->getType(),
                        Printed->getType()) &&
           (!isa<SubstNonTypeTemplateParmExpr, SizeOfPackExpr, DeclRefExpr>(
                Source) ||
            compareConstants(Source, Printed));
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Source))
    if (const Expr *Index = indexInScratch(Printed)) {
      const Expr *Row = takeApart(Element->getBase()).Written;
      return compareWritten(takeApart(Element->getIdx()).Written,
                            takeApart(Index).Written) &&
             (!isa<ArraySubscriptExpr>(Row) ||
              compareWritten(
                  Row,
                  takeApart(cast<CallExpr>(Printed)->getArg(0)).Written)) &&
             (Source->getType()->isArrayType() ||
              compareTypes(Source, Printed, Source->getType(),
                           Printed->getType()));
    }
  if (!Copies.same(bindingOf(Source), bindingOf(Printed)) &&
      !compareLambdasIn(Source, Printed))
    return false;
  if (!compareBinding(Source, Printed, bindingOf(Source), bindingOf(Printed)))
    return false;
  if (Source->getStmtClass() != Printed->getStmtClass())
    return differ(Source->getExprLoc(), Printed->getExprLoc());
  if (!compareOperands(Source, Printed) ||
      !compareTypes(Source, Printed, Source->getType(), Printed->getType()))
    return false;
  return (operationOf(Source) == operationOf(Printed) &&
          Source->getType().isVolatileQualified() ==
              Printed->getType().isVolatileQualified()) ||
         differ(Source, Printed, "this would be another operation");
}

bool Comparison::compareOperands(const Expr *Source, const Expr *Printed) {
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          UnaryExprOrTypeTraitExpr, TypeTraitExpr, OffsetOfExpr,
          CXXNoexceptExpr, SizeOfPackExpr, ConceptSpecializationExpr,
          RequiresExpr>(Source))
    return compareConstants(Source, Printed);
  if (const auto *Letters = dyn_cast<StringLiteral>(Source))
    return Letters->getBytes() == cast<StringLiteral>(Printed)->getBytes() ||
           differ(Source, Printed, "this would have another value");
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Source))
    return compareLambda(Lambda, cast<LambdaExpr>(Printed));
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Source))
    return compareOperand(Default->getExpr(),
                          cast<CXXDefaultArgExpr>(Printed)->getExpr());
  // `member` becomes `self.member`.
  if (const auto *Member = dyn_cast<MemberExpr>(Source);
      Member && Member->isArrow() && !cast<MemberExpr>(Printed)->isArrow())
    return Member->isImplicitAccess() ||
           differ(Source->getExprLoc(), Printed->getExprLoc());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Source)) {
    const auto *Copy = cast<ConditionalOperator>(Printed);
    return compareOperand(Choice->getCond(), Copy->getCond()) &&
           compareOperand(Choice->getLHS(), Copy->getLHS(), true) &&
           compareOperand(Choice->getRHS(), Copy->getRHS(), true);
  }
  if (const auto *List = dyn_cast<InitListExpr>(Source);
      List && !compare(List->getArrayFiller(),
                       cast<InitListExpr>(Printed)->getArrayFiller()))
    return false;
  return compareChildren(Source, Printed);
}

} // namespace ksplit::frontend

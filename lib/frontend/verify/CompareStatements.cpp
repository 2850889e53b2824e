#include "frontend/verify/Comparison.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include <set>

namespace ksplit::frontend {
using namespace clang;

bool Comparison::comparePart(const Outline::Part &Source,
                             const Outline::Part &Printed) {
  if (const auto *Value = dyn_cast_or_null<Expr>(Source.Code))
    return compareAlone(Value, Printed);
  // `if (int x = f())` becomes `int x = f(); if (x)`.
  if (Source.Declared && Printed.Code && Source.Parent && Source.Parent->Code)
    return compareAlone(implicitTestOf(Source.Parent->Code), Printed);
  return compare(Source.Code, Printed.Code) &&
         compare(Source.Declared, Printed.Declared);
}

static SmallVector<const Stmt *, 8> headerOf(const Stmt *Loop) {
  SmallVector<const Stmt *, 8> Parts(Loop->children());
  Parts.erase(isa<DoStmt>(Loop) ? Parts.begin() : Parts.end() - 1);
  return Parts;
}

bool Comparison::compareHeader(const Stmt *Source, const Stmt *Printed) {
  const auto *Range = dyn_cast<CXXForRangeStmt>(Source);
  if (const auto *Plain = dyn_cast<ForStmt>(Printed); Range && Plain)
    return compare(Range->getCond(), Plain->getCond()) &&
           compare(Range->getInc(), Plain->getInc());
  if (Source->getStmtClass() != Printed->getStmtClass())
    return differ(Source->getBeginLoc(), Printed->getBeginLoc());
  // A condition with calls has moved into the body.
  return llvm::all_of(llvm::zip(headerOf(Source), headerOf(Printed)),
                      [&](const auto &Pair) {
                        auto [Original, Reparsed] = Pair;
                        return isa_and_nonnull<CXXBoolLiteralExpr>(Reparsed) ||
                               compare(Original, Reparsed);
                      });
}

bool Comparison::compareChildren(const Stmt *Source, const Stmt *Printed) {
  if (llvm::range_size(Source->children()) !=
      llvm::range_size(Printed->children()))
    return differ(Source->getBeginLoc(), Printed->getBeginLoc());
  // All are compared, so that one retry can mend them all.
  bool IsSame = true;
  for (auto [Original, Reparsed] :
       llvm::zip(Source->children(), Printed->children()))
    IsSame &= compare(Original, Reparsed);
  return IsSame;
}

bool Comparison::compare(const Stmt *Source, const Stmt *Printed) {
  if (Source == Printed)
    return true;
  if (!Source || !Printed)
    return differ(Source ? Source->getBeginLoc() : SourceLocation(),
                  Printed ? Printed->getBeginLoc() : SourceLocation());
  if (isa<Expr>(Source) && isa<Expr>(Printed))
    return compareOperand(cast<Expr>(Source), cast<Expr>(Printed));
  if (Source->getStmtClass() != Printed->getStmtClass())
    return differ(Source->getBeginLoc(), Printed->getBeginLoc());
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    return compareBlocks(Block, cast<CompoundStmt>(Printed));
  if (const auto *List = dyn_cast<DeclStmt>(Source)) {
    bool IsSame = true;
    for (auto [Original, Reparsed] :
         llvm::zip_longest(List->decls(), cast<DeclStmt>(Printed)->decls()))
      IsSame &= compare(Original.value_or(nullptr), Reparsed.value_or(nullptr));
    return IsSame;
  }
  // Only a template's instance lacks the other branch.
  if (const auto *If = dyn_cast<IfStmt>(Source); If && If->isConstexpr()) {
    const auto *Copy = cast<IfStmt>(Printed);
    return compare(If->getInit(), Copy->getInit()) &&
           compare(If->getConditionVariable(), Copy->getConditionVariable()) &&
           compare(If->getCond(), Copy->getCond()) &&
           compare(If->getNondiscardedCase(Context).value_or(nullptr),
                   Copy->getNondiscardedCase(Context).value_or(nullptr));
  }
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Source);
      Assembly &&
      Assembly->getAsmString() != cast<GCCAsmStmt>(Printed)->getAsmString())
    return differ(Source->getBeginLoc(), Printed->getBeginLoc());
  return compareChildren(Source, Printed);
}

bool Comparison::differ(const Decl *Source, const Decl *Printed,
                        const Twine &How) {
  const auto *Declaration = dyn_cast<NamedDecl>(Source);
  return differ(Source->getLocation(), Printed->getLocation(),
                (Declaration && Declaration->getIdentifier()
                     ? "'" + Declaration->getNameAsString() + "'"
                     : "this") +
                    " would have another " + How);
}

bool Comparison::compare(const Decl *Source, const Decl *Printed) {
  if (Source == Printed)
    return true;
  if (!Source || !Printed || Source->getKind() != Printed->getKind())
    return differ(Source ? Source->getLocation() : SourceLocation(),
                  Printed ? Printed->getLocation() : SourceLocation());
  Copies.addCopy(Source, Printed);
  if (const auto *Variable = dyn_cast<VarDecl>(Source))
    return compareVariable(Variable, cast<VarDecl>(Printed));
  if (const auto *Function = dyn_cast<FunctionDecl>(Source))
    return compareFunction(Function, cast<FunctionDecl>(Printed));
  if (const auto *Tag = dyn_cast<TagDecl>(Source))
    return compareMembers(Tag, cast<TagDecl>(Printed));
  if (const auto *Constant = dyn_cast<EnumConstantDecl>(Source))
    return llvm::APSInt::isSameValue(
               Constant->getInitVal(),
               cast<EnumConstantDecl>(Printed)->getInitVal()) ||
           differ(Source, Printed, "value");
  const auto *Field = dyn_cast<FieldDecl>(Source);
  if (!Field)
    return true;
  const auto *Copy = cast<FieldDecl>(Printed);
  if (!Copies.same(Field->getType(), Copy->getType()))
    return differ(Source, Printed, "type");
  if (Context.getFieldOffset(Field) != Context.getFieldOffset(Copy))
    return differ(Source, Printed, "offset");
  // A template's instance has only the initializers that it uses.
  return compare(Field->getBitWidth(), Copy->getBitWidth()) &&
         (!Field->getInClassInitializer() || !Copy->getInClassInitializer() ||
          compare(Field->getInClassInitializer(),
                  Copy->getInClassInitializer()));
}

bool Comparison::compareVariable(const VarDecl *Source,
                                 const VarDecl *Printed) {
  if (Source->hasLocalStorage() && Printed->isStaticLocal())
    return compareTable(Source, Printed);
  const auto *Parts = dyn_cast<DecompositionDecl>(Source);
  ArrayRef<BindingDecl *> Original;
  ArrayRef<BindingDecl *> Reparsed;
  if (Parts) {
    Original = Parts->bindings();
    Reparsed = cast<DecompositionDecl>(Printed)->bindings();
  }
  for (auto [Name, Copy] : llvm::zip(Original, Reparsed))
    Copies.addCopy(Name, Copy);
  // The initializer comes first, as it may define the type.
  if (!isa<ParmVarDecl>(Source) &&
      !compare(Source->getInit(), Printed->getInit()))
    return false;
  // `auto &&` takes an expanded call's result as the variable that it is.
  if (!Copies.same(Source->getType().getNonReferenceType(),
                   Printed->getType().getNonReferenceType()) ||
      Source->getType()->isReferenceType() !=
          Printed->getType()->isReferenceType())
    return differ(Source, Printed, "type");
  if (Source->getMaxAlignment() != Printed->getMaxAlignment())
    return differ(Source, Printed, "alignment");
  return llvm::all_of(llvm::zip(Original, Reparsed), [&](const auto &Pair) {
    auto [Name, Copy] = Pair;
    return compare(Name->getHoldingVar(), Copy->getHoldingVar());
  });
}

bool Comparison::compareFunction(const FunctionDecl *Source,
                                 const FunctionDecl *Printed) {
  for (auto [Original, Reparsed] :
       llvm::zip(Source->parameters(), Printed->parameters()))
    if (!compare(Original, Reparsed))
      return false;
  // A template's instance has only the bodies that it uses.
  if (!Source->doesThisDeclarationHaveABody() ||
      !Printed->doesThisDeclarationHaveABody())
    return true;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Source))
    for (auto [Original, Reparsed] : llvm::zip(
             Constructor->inits(), cast<CXXConstructorDecl>(Printed)->inits()))
      if (!compare(Original->getInit(), Reparsed->getInit()))
        return false;
  return compare(Source->getBody(), Printed->getBody()) &&
         (Copies.same(Source->getReturnType(), Printed->getReturnType()) ||
          differ(Source, Printed, "type"));
}

bool Comparison::compareMembers(const TagDecl *Source, const TagDecl *Printed) {
  if (!Source->isCompleteDefinition() || !Printed->isCompleteDefinition())
    return true;
  auto Written = [](const TagDecl *Tag) {
    return llvm::make_filter_range(Tag->decls(), [](const Decl *Member) {
      return isa<FieldDecl>(Member) ||
             (!Member->isImplicit() && isa<ValueDecl, TagDecl>(Member));
    });
  };
  // A member's body may name a later member.
  auto Members = llvm::zip(Written(Source), Written(Printed));
  for (auto [Original, Reparsed] : Members)
    Copies.addCopy(Original, Reparsed);
  for (auto [Original, Reparsed] : Members)
    if (!compare(Original, Reparsed))
      return false;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Source))
    for (auto [Original, Reparsed] :
         llvm::zip(Class->bases(), cast<CXXRecordDecl>(Printed)->bases()))
      if (!Copies.same(Original.getType(), Reparsed.getType()))
        return differ(Source, Printed, "base");
  TypeInfo Original = Context.getTypeInfo(Context.getCanonicalTagType(Source));
  TypeInfo Reparsed = Context.getTypeInfo(Context.getCanonicalTagType(Printed));
  return (Original.Width == Reparsed.Width &&
          Original.Align == Reparsed.Align) ||
         differ(Source, Printed, "layout");
}

/// The variables that a lambda copies, but for constants, which it need not.
static std::set<const IdentifierInfo *> copiedBy(const LambdaExpr *Lambda) {
  std::set<const IdentifierInfo *> Names;
  for (const LambdaCapture &Capture : Lambda->captures())
    if (Capture.capturesVariable() && Capture.getCaptureKind() == LCK_ByCopy &&
        !Capture.getCapturedVar()
             ->getType()
             .getNonReferenceType()
             .isConstQualified())
      Names.insert(Capture.getCapturedVar()->getIdentifier());
  return Names;
}

bool Comparison::compareLambda(const LambdaExpr *Source,
                               const LambdaExpr *Printed) {
  Copies.addCopy(Source->getLambdaClass(), Printed->getLambdaClass());
  if (!std::ranges::includes(copiedBy(Printed), copiedBy(Source)))
    return differ(Source, Printed, "this lambda would copy other variables");
  for (const LambdaCapture &Original : Source->explicit_captures())
    for (const LambdaCapture &Reparsed : Printed->explicit_captures())
      if (Source->isInitCapture(&Original) &&
          Printed->isInitCapture(&Reparsed) &&
          Original.getCapturedVar()->getIdentifier() ==
              Reparsed.getCapturedVar()->getIdentifier() &&
          !compare(Original.getCapturedVar(), Reparsed.getCapturedVar()))
        return false;
  if (!Source->isGenericLambda())
    return compare(Source->getCallOperator(), Printed->getCallOperator());
  for (const FunctionDecl *Original :
       Source->getDependentCallOperator()->specializations())
    for (const FunctionDecl *Reparsed :
         Printed->getDependentCallOperator()->specializations())
      if (Copies.same(Original->getTemplateSpecializationArgs()->asArray(),
                      Reparsed->getTemplateSpecializationArgs()->asArray()) &&
          !compare(Original, Reparsed))
        return false;
  return true;
}

} // namespace ksplit::frontend

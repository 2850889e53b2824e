// The part of Comparison for static tables, and for the copies of functions
// that lead to them.
#include "frontend/tables/LocalTables.h"
#include "frontend/verify/Comparison.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace ksplit::frontend {
using namespace clang;

bool Comparison::isBesideStage(const NamedDecl *Printed) const {
  const auto *Function = dyn_cast_or_null<FunctionDecl>(Printed);
  return Function && Function->getDeclContext()->isFileContext() &&
         Stage->getDeclContext()->Encloses(Function->getDeclContext());
}

bool Comparison::compareCopy(const FunctionDecl *Source,
                             const FunctionDecl *Printed) {
  Copies.addCopy(Source, Printed);
  const FunctionDecl *Original = Source->getDefinition();
  const FunctionDecl *Copy = Printed->getDefinition();
  if (!Original && Copy) {
    Imported.emplace_back(Source, Copy);
    return true;
  }
  if (!Copy || Original->getNumParams() != Copy->getNumParams() ||
      Original->hasAttr<NoInlineAttr>() != Copy->hasAttr<NoInlineAttr>())
    return differ(Source, Printed, "definition");
  return compareFunction(Original, Copy);
}

bool Comparison::isTableMadeConst(const Converted &Source,
                                  const Converted &Printed) const {
  auto OnlyDecays = [](const Converted &Operand) {
    return Operand.Casts.size() == 1 &&
           Operand.Casts.front()->getCastKind() == CK_ArrayToPointerDecay;
  };
  if (!OnlyDecays(Source) || !OnlyDecays(Printed))
    return false;
  const Expr *Array = Source.Written;
  while (const auto *Row = dyn_cast<ArraySubscriptExpr>(Array))
    Array = Row->getBase()->IgnoreParenImpCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Array);
  return Name && Tables.contains(Name->getDecl());
}

bool Comparison::compareTable(const VarDecl *Source, const VarDecl *Printed) {
  const auto *Owner =
      dyn_cast_or_null<FunctionDecl>(Source->getParentFunctionOrMethod());
  if (!Owner || !Copies.sameUnqualified(Source->getType(), Printed->getType()))
    return differ(Source, Printed, "type");
  for (const LocalTable &Table : findTables(Owner))
    if (Table.Array == Source) {
      Tables.insert(Source);
      Fills.insert_range(Table.Fills);
      return Table.Values == initialValuesOf(Printed) ||
             differ(Source, Printed, "value");
    }
  return differ(Source, Printed, "lifetime");
}

bool Comparison::compareBlocks(const CompoundStmt *Source,
                               const CompoundStmt *Printed) {
  auto Copied = llvm::make_filter_range(Printed->body(),
                                        std::not_fn(llvm::IsaPred<NullStmt>));
  auto Next = Copied.begin();
  // All are compared, so that one retry can mend them all.
  bool IsSame = true;
  for (const Stmt *Original : Source->body()) {
    if (isa<NullStmt>(Original) || Fills.erase(Original))
      continue;
    if (Next == Copied.end())
      return differ(Source->getBeginLoc(), Printed->getBeginLoc());
    IsSame &= compare(Original, *Next++);
  }
  return Next == Copied.end()
             ? IsSame
             : differ(Source->getBeginLoc(), Printed->getBeginLoc());
}

} // namespace ksplit::frontend

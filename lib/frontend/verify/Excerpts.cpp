#include "frontend/verify/Excerpts.h"
#include "frontend/excerpts/Meaning.h"
#include "clang/AST/Expr.h"

namespace ksplit::frontend {
using namespace clang;

/// \p Argument less the casts that only read it or take away a `const`.
static const Expr *withoutConstCasts(const Expr *Argument) {
  for (const CastExpr *Cast = nullptr;
       (Cast = dyn_cast<CastExpr>(Argument)) &&
       llvm::is_contained({CK_NoOp, CK_LValueToRValue}, Cast->getCastKind());)
    Argument = Cast->getSubExpr();
  return Argument;
}

/// The copy that \p Function hands its arguments to, if it is what ksplit
/// writes for Excerpt::OtherParameters. Otherwise \p Function.
static const FunctionDecl *behindAdapter(const FunctionDecl *Function) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Function->getBody());
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_front())
                           : nullptr;
  const auto *Call =
      Return ? dyn_cast_or_null<CallExpr>(Return->getRetValue()) : nullptr;
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getDeclName() == Function->getDeclName() &&
                 !Callee->getDeclContext()->Equals(
                     Function->getDeclContext()) &&
                 Function->getDeclContext()->Encloses(
                     Callee->getDeclContext()) &&
                 std::ranges::equal(
                     Call->arguments(), Function->parameters(),
                     [](const Expr *Argument, const Decl *Parameter) {
                       const auto *Name =
                           dyn_cast<DeclRefExpr>(withoutConstCasts(Argument));
                       return Name && Name->getDecl() == Parameter;
                     })
             ? Callee
             : Function;
}

static Diagnostic differs(const model::Entity &Original) {
  return {Original.Where, Problem::Meaning,
          "'" + Original.Name +
              "' would mean something else in the kernel's file",
          "give both files the same headers and macros"};
}

std::optional<Diagnostic> compareExcerpt(const model::Kernel &Kernel,
                                         const std::string &LinkName,
                                         const FunctionDecl *Copy) {
  auto Entry = llvm::find_if(Kernel.Excerpts, [&](const auto &Original) {
    return Original->LinkName == LinkName;
  });
  if (Entry == Kernel.Excerpts.end())
    return differs({Copy->getNameAsString(), Kernel.Where});
  ArrayRef<model::Entity> Originals = (*Entry)->Meaning;
  Meaning Reparsed = meaningOf(behindAdapter(Copy), [&](size_t Index) {
    return Index < Originals.size() && !Originals[Index].LinkName.empty();
  });
  // Where the lists have other lengths, an entity in both names one too many.
  for (auto [Original, Copied, Declared] :
       llvm::zip(Originals, Reparsed.Found.Meaning, Reparsed.Declarations)) {
    if (Original.Hash != Copied.Hash)
      return differs(Original);
    if (Original.LinkName == Copied.LinkName)
      continue;
    const auto *Callee = dyn_cast<FunctionDecl>(Declared);
    if (!Callee || !Callee->hasBody())
      return differs(Original);
    if (auto Fault = compareExcerpt(Kernel, Original.LinkName, Callee))
      return Fault;
  }
  if (Reparsed.Found.Obstacle)
    return differs(Originals.front());
  return std::nullopt;
}

} // namespace ksplit::frontend

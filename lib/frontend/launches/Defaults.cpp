#include "frontend/launches/Defaults.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"

namespace ksplit::frontend {
using namespace clang;

std::string portableText(const Expr *Default, const ASTContext &Context,
                         SourceText &Text) {
  if (anyBelow(Default, llvm::IsaPred<SourceLocExpr>))
    return "";
  if (!Default->isInstantiationDependent()) {
    model::Expression Folded = constantOf(Default, Context);
    if (!Folded.Text.empty() && !Default->HasSideEffects(Context, false) &&
        Default->isEvaluatable(Context))
      return Folded.Text;
    if (Default->getType()->isPointerType() &&
        Default->IgnoreImpCasts()->isNullPointerConstant(
            const_cast<ASTContext &>(Context), Expr::NPC_NeverValueDependent))
      return "nullptr";
  }
  Span Written = Text.exactSpan(Default->getSourceRange());
  bool MayChange = anyBelow(Default, [](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    return isa<OverloadExpr>(Node) ||
           (Name &&
            !isa<EnumConstantDecl, NonTypeTemplateParmDecl>(Name->getDecl()));
  });
  if (!Written || MayChange ||
      llvm::any_of(Text.names(Written),
                   std::mem_fn(&IdentifierInfo::hadMacroDefinition)))
    return "";
  return Text.text(Written);
}

std::vector<std::string> defaultsOf(const FunctionDecl *Kernel,
                                    SourceText &Text) {
  // One wrapper template serves all instances.
  const FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern(false);
  const FunctionDecl *Last = (Pattern ? Pattern : Kernel)->getMostRecentDecl();
  std::vector<std::string> Texts(Kernel->getNumParams());
  for (auto [Parameter, Out] :
       llvm::zip(llvm::reverse(Last->parameters()), llvm::reverse(Texts))) {
    if (const Expr *Default = Parameter->getInit())
      Out = portableText(Default, Kernel->getASTContext(), Text);
    if (Out.empty())
      break;
  }
  return Texts;
}

} // namespace ksplit::frontend

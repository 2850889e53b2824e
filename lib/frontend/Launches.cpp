#include "frontend/Launches.h"
#include "frontend/Lowering.h"
#include "clang/AST/Attr.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// The product of a dim3 or an integer, if the source shows it; else zero.
/// It only informs predictions, so later assignments are not looked for.
uint64_t threadsOf(const Expr *Size, const ASTContext &Context) {
  Size = Size->IgnoreParenCasts();
  Expr::EvalResult Folded;
  if (Size->getType()->isIntegerType() && Size->EvaluateAsInt(Folded, Context))
    return Folded.Val.getInt().getLimitedValue(1U << 16);
  if (const auto *Name = dyn_cast<DeclRefExpr>(Size)) {
    const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
    if (!Variable || isa<ParmVarDecl>(Variable) || !Variable->hasInit() ||
        Variable->getInit()->containsErrors() ||
        Variable->getEndLoc() >= Name->getLocation())
      return 0;
    return threadsOf(Variable->getInit(), Context);
  }
  const auto *Made = dyn_cast<CXXConstructExpr>(Size);
  if (!Made || Made->getNumArgs() == 0 || Made->getArg(0)->isDefaultArgument())
    return 0;
  uint64_t Product = 1;
  for (const Expr *Each : Made->arguments())
    Product *= threadsOf(Each, Context);
  return Product;
}

/// True if evaluating \p Source may change what another expression reads.
bool acts(const Stmt *Source) {
  const FunctionDecl *Callee = nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Source)) {
    Callee = Call->getDirectCallee();
    if (!Callee)
      return true;
  } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Source)) {
    Callee = Made->getConstructor();
  }
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const auto *Unary = dyn_cast<UnaryOperator>(Source);
  const auto *Binary = dyn_cast<BinaryOperator>(Source);
  bool IsHarmless = !Callee || Callee->isTrivial() ||
                    (Method && Method->isConst() &&
                     Method->getParent()->isInStdNamespace()) ||
                    (isa<CXXConstructorDecl>(Callee) && Callee->isConstexpr());
  return !IsHarmless || (Unary && Unary->isIncrementDecrementOp()) ||
         (Binary && Binary->isAssignmentOp()) ||
         llvm::any_of(Source->children(),
                      [](const Stmt *Child) { return Child && acts(Child); });
}

/// Finds `<<<`, `>>>` and `(`, which may be written with spaces in them.
bool findPunctuation(const KernelUse &Use, SourceText &Text,
                     model::LaunchSite &Site) {
  Span Whole = Text.exactSpan(Use.Launch->getSourceRange());
  Span Callee = Text.exactSpan(Use.Launch->getCallee()->getSourceRange());
  Span Name = Text.exactSpan(cast<DeclRefExpr>(Use.Name)->getLocation());
  Span Close = Text.exactSpan(Use.Launch->getConfig()->getRParenLoc());
  if (!Whole || !Callee || !Name || !Close || !Whole.contains(Callee) ||
      !Whole.contains(Close) || !Callee.contains(Name) ||
      Text.text(Name) != Use.Kernel->getName() ||
      isa<ParenExpr>(Use.Launch->getCallee()->IgnoreImpCasts()))
    return false;
  ArrayRef<SourceText::Token> Open =
      Text.tokens({Whole.File, Callee.End, Whole.End});
  ArrayRef<SourceText::Token> After =
      Text.tokens({Whole.File, Close.End, Whole.End});
  if (Open.empty() || Open.front().Kind != tok::lesslessless || After.empty() ||
      After.front().Kind != tok::l_paren)
    return false;
  Site.Begin = Whole.Begin;
  Site.NameEnd = Name.End;
  Site.ConfigurationOpen = Open.front().Begin;
  Site.ConfigurationBegin = Open.front().End;
  Site.ConfigurationEnd = Close.Begin;
  Site.ArgumentsBegin = After.front().End;
  Site.End = Whole.End;
  Site.HasArguments = After.size() > 2;
  return true;
}

model::LaunchSite describeLaunch(const KernelUse &Use, SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  const ASTContext &Context = Use.Kernel->getASTContext();
  model::LaunchSite Site;
  Site.Where = locate(Sources, Use.Name->getBeginLoc());
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    Site.Obstacle = {Site.Where, "launch", Why.str(), Remedy.str()};
    return Site;
  };
  const char *Directly = "launch it by name, with <<<...>>>";
  if (!Use.Launch)
    return Refuse("a launch through this address runs the original", Directly);
  Site.GridBlocks = threadsOf(Use.Launch->getConfig()->getArg(0), Context);
  Site.BlockThreads = std::min<uint64_t>(
      threadsOf(Use.Launch->getConfig()->getArg(1), Context), 1024);
  if (Use.Caller && (Use.Caller->hasAttr<CUDAGlobalAttr>() ||
                     Use.Caller->hasAttr<CUDADeviceAttr>()))
    return Refuse("a launch from device code runs the original",
                  "launch it from the host");
  if (!isa<DeclRefExpr>(Use.Name) || !findPunctuation(Use, Text, Site))
    return Refuse("a launch that a macro writes runs the original", Directly);

  for (const Expr *Each : Use.Launch->arguments()) {
    Span Written = Text.exactSpan(Each->getSourceRange());
    Site.Arguments.push_back(Written ? Text.text(Written) : "");
  }
  Site.NeedsOrder = llvm::any_of(Use.Launch->arguments(), acts) ||
                    llvm::any_of(Use.Launch->getConfig()->arguments(), acts);
  const auto *Name = cast<DeclRefExpr>(Use.Name);
  const DeclContext *Home = Use.Kernel->getDeclContext()->getRedeclContext();
  Site.SeesKernel = !isa<UsingShadowDecl>(Name->getFoundDecl()) &&
                    (Name->hasQualifier() || Home->isTranslationUnit() ||
                     (Use.Caller && Home->Encloses(Use.Caller)));

  const FunctionDecl *Pattern =
      Use.Kernel->getTemplateInstantiationPattern(false);
  const FunctionDecl *First = (Pattern ? Pattern : Use.Kernel)->getFirstDecl();
  const FunctionDecl *Definition = First->getDefinition();
  if (!Definition || !Sources.isBeforeInTranslationUnit(
                         Sources.getExpansionLoc(Definition->getEndLoc()),
                         Sources.getExpansionLoc(Use.Name->getBeginLoc()))) {
    if (!First->getLexicalDeclContext()->getRedeclContext()->Equals(Home) ||
        First->getEndLoc().isMacroID() ||
        Sources.isInSystemHeader(First->getLocation()))
      return Refuse("this launch sees only a declaration that ksplit cannot "
                    "add to, so it runs the original",
                    "declare the kernel plainly at namespace scope");
    Site.Declaration =
        Text.anchorAfter(Text.outerSpan(First->getSourceRange()));
  }
  return Site;
}

} // namespace

std::vector<model::LaunchSite> describeLaunches(ArrayRef<KernelUse> Uses,
                                                SourceText &Text) {
  std::vector<model::LaunchSite> Sites;
  std::map<SourceLocation, size_t> ByName;
  for (const KernelUse &Use : Uses) {
    auto [Known, IsNew] = ByName.try_emplace(
        Text.sources().getFileLoc(Use.Name->getBeginLoc()), Sites.size());
    if (IsNew)
      Sites.push_back(describeLaunch(Use, Text));
    Sites[Known->second].Kernels.insert(mangledName(Use.Kernel));
  }
  return Sites;
}

} // namespace ksplit::frontend

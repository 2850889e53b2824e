#include "frontend/launches/Launches.h"
#include "frontend/launches/Defaults.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/Attr.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

constexpr const char *Directly = "launch it by name, with <<<...>>>";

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
  const auto *Construction = dyn_cast<CXXConstructExpr>(Size);
  if (!Construction || Construction->getNumArgs() == 0 ||
      Construction->getArg(0)->isDefaultArgument())
    return 0;
  uint64_t Product = 1;
  for (const Expr *Argument : Construction->arguments())
    Product *= threadsOf(Argument, Context);
  return Product;
}

/// Of a cudaLaunchConfig_t, if the caller names \p Member only to assign it
/// once.
uint64_t configuredSize(const KernelUse &Use, StringRef Member) {
  const auto *Address =
      dyn_cast<UnaryOperator>(Use.Launch->getArg(0)->IgnoreParenImpCasts());
  const Decl *Configuration =
      Address ? Address->getSubExpr()->getReferencedDeclOfCallee() : nullptr;
  auto IsMember = [&](const Stmt *Node) {
    const auto *Access = dyn_cast<MemberExpr>(Node);
    return Access && Access->getMemberDecl()->getNameAsString() == Member &&
           Access->getBase()->getReferencedDeclOfCallee() == Configuration;
  };
  unsigned Uses = 0;
  uint64_t Size = 0;
  if (Configuration && Use.Caller)
    anyBelow(Use.Caller->getBody(), [&](const Stmt *Node) {
      Uses += IsMember(Node);
      if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
          Call && Call->getOperator() == OO_Equal && IsMember(Call->getArg(0)))
        Size = threadsOf(Call->getArg(1)->IgnoreImplicit(),
                         Use.Kernel->getASTContext());
      return false;
    });
  return Uses == 1 ? Size : 0;
}

/// True if evaluating \p Source may change what another expression reads.
bool acts(const Stmt *Source) {
  const FunctionDecl *Callee = nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Source)) {
    Callee = Call->getDirectCallee();
    if (!Callee)
      return true;
  } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Source)) {
    Callee = Construction->getConstructor();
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

/// Finds `<<<`, `>>>` and `(`.
bool findPunctuation(const KernelUse &Use, const CallExpr *Configuration,
                     SourceText &Text, model::LaunchSite &Site) {
  Span Whole = Text.exactSpan(Use.Launch->getSourceRange());
  Span Callee = Text.exactSpan(Use.Launch->getCallee()->getSourceRange());
  Span Name = Text.exactSpan(cast<DeclRefExpr>(Use.Name)->getLocation());
  Span Close = Text.exactSpan(Configuration->getRParenLoc());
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

/// Finds `kernel<T>` where it is written, in a macro's definition or argument.
bool findName(const DeclRefExpr *Name, SourceText &Text,
              model::LaunchSite &Site) {
  const SourceManager &Sources = Text.sources();
  auto Spelled = [&](SourceLocation At) {
    At = Sources.getSpellingLoc(At);
    return Sources.isWrittenInScratchSpace(At) || Sources.isInSystemHeader(At)
               ? Span()
               : Text.exactSpan(At);
  };
  Span First = Spelled(Name->getBeginLoc());
  Span NameSpan = Spelled(Name->getLocation());
  Span Last = Spelled(Name->getEndLoc());
  Span Whole{First.File, First.Begin, Last.End};
  if (!First || !Whole.contains(NameSpan) || !Whole.contains(Last) ||
      Sources.getBufferData(Whole.File)
          .slice(Whole.Begin, Whole.End)
          .contains('\n'))
    return false;
  Site.Where = locate(Sources, Text.locationOf(Whole.File, Whole.Begin));
  Site.Begin = Whole.Begin;
  Site.NameEnd = NameSpan.End;
  Site.End = Whole.End;
  return true;
}

bool findLaunchKernel(const CallExpr *Call, SourceText &Text,
                      model::LaunchSite &Site) {
  Span Callee = Text.exactSpan(Call->getCallee()->getSourceRange());
  if (!Callee || !llvm::is_contained(LaunchFunctions, Text.text(Callee)) ||
      locate(Text.sources(), Text.locationOf(Callee.File, 0)).File !=
          Site.Where.File)
    return false;
  ArrayRef<SourceText::Token> After =
      Text.tokens({Callee.File, Callee.End, ~0U});
  if (After.empty() || After.front().Kind != tok::l_paren)
    return false;
  Site.ConfigurationOpen = Callee.Begin;
  Site.ArgumentsBegin = After.front().End;
  return true;
}

/// The wrapper's address has no overloads, no deduction and no defaults.
bool namesOneFunction(const KernelUse &Use) {
  const FunctionTemplateDecl *Template = Use.Kernel->getPrimaryTemplate();
  const auto *Name = cast<DeclRefExpr>(Use.Name);
  // A pack may have been deduced to be longer than is written.
  if (Template && Template->getTemplateParameters()->hasParameterPack()) {
    size_t Count = 0;
    for (const TemplateArgument &Argument :
         Use.Kernel->getTemplateSpecializationArgs()->asArray())
      Count += Argument.getKind() == TemplateArgument::Pack
                   ? Argument.pack_size()
                   : 1;
    if (!Name->hasExplicitTemplateArgs() || Name->getNumTemplateArgs() != Count)
      return false;
  }
  return Use.Kernel->getDeclContext()
             ->getRedeclContext()
             ->lookup(Use.Kernel->getDeclName())
             .isSingleResult() &&
         (!Template ||
          Name->getNumTemplateArgs() >=
              Template->getTemplateParameters()->getMinRequiredArguments()) &&
         (!isa<CUDAKernelCallExpr>(Use.Launch) ||
          llvm::none_of(Use.Launch->arguments(), [](const Expr *Argument) {
            return Argument->isDefaultArgument();
          }));
}

/// A parameter with no name cannot reach the kernel's body.
bool takesTemplateDefault(const KernelUse &Use) {
  const FunctionTemplateDecl *Template = Use.Kernel->getPrimaryTemplate();
  if (!Template)
    return false;
  const TemplateParameterList &Parameters =
      *Template->getMostRecentDecl()->getTemplateParameters();
  size_t Written = cast<DeclRefExpr>(Use.Name)->getNumTemplateArgs();
  for (size_t Index = Written; Index < Parameters.size(); ++Index) {
    const NamedDecl *Parameter = Parameters.getParam(Index);
    const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter);
    const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
    if (Parameter->getIdentifier() && ((Type && Type->hasDefaultArgument()) ||
                                       (Value && Value->hasDefaultArgument())))
      return true;
  }
  return false;
}

model::LaunchSite describeLaunch(const KernelUse &Use, SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  const ASTContext &Context = Use.Kernel->getASTContext();
  model::LaunchSite Site;
  Site.Where = locate(Sources, Use.Name->getBeginLoc());
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    Site.Obstacle = {Site.Where, Problem::Launch, Why.str(), Remedy.str()};
    return Site;
  };
  if (Use.LoadsAlone)
    return Refuse(
        "if this call is the first to use the kernel, it loads it "
        "without its stages, and all launches run the original",
        "call cudaFuncGetAttributes on the kernel first, with no cast");
  if (!Use.Launch || !isa<DeclRefExpr>(Use.Name))
    return Refuse("a launch through this address runs the original", Directly);
  const auto *Direct = dyn_cast<CUDAKernelCallExpr>(Use.Launch);
  const CallExpr *Configuration = Direct ? Direct->getConfig() : Use.Launch;
  auto SizeOf = [&](unsigned Index, StringRef Member) {
    if (Direct || !Use.Launch->getDirectCallee()->getName().starts_with(
                      LaunchFunctions[1]))
      return threadsOf(Configuration->getArg(Index + !Direct), Context);
    return configuredSize(Use, Member);
  };
  Site.GridBlocks = SizeOf(0, "gridDim");
  Site.BlockThreads = std::min<uint64_t>(SizeOf(1, "blockDim"), 1024);
  if (Use.Caller && (Use.Caller->hasAttr<CUDAGlobalAttr>() ||
                     Use.Caller->hasAttr<CUDADeviceAttr>()))
    return Refuse("a launch from device code runs the original",
                  "launch it from the host");

  if (Direct && findPunctuation(Use, Configuration, Text, Site)) {
    for (const Expr *Argument : Use.Launch->arguments()) {
      Span Written = Text.exactSpan(Argument->getSourceRange());
      Site.Arguments.push_back(Written ? Text.text(Written) : "");
    }
    for (auto [Argument, Default] :
         llvm::zip(Use.Launch->arguments(), defaultsOf(Use.Kernel, Text)))
      if (Argument->isDefaultArgument())
        Site.Defaults.push_back(Default);
    Site.NeedsOrder = llvm::any_of(Use.Launch->arguments(), acts) ||
                      llvm::any_of(Configuration->arguments(), acts);
  } else if (!findName(cast<DeclRefExpr>(Use.Name), Text, Site) ||
             (!Direct && !findLaunchKernel(Use.Launch, Text, Site))) {
    return Refuse(
        "a macro pieces this launch together, so it runs the original",
        Directly);
  } else if (!namesOneFunction(Use)) {
    return Refuse("this launch needs an overload, a deduced template argument "
                  "or a default, so it runs the original",
                  Twine("write all the arguments out, or ") + Directly);
  } else {
    Site.Form =
        Direct ? model::LaunchForm::InMacro : model::LaunchForm::ByAddress;
  }
  for (const DeclContext *Scope = Use.Caller; Scope; Scope = Scope->getParent())
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
      Site.IsInTemplate |= Function->isTemplateInstantiation();
  Site.IsInTemplate |= !Use.Caller;
  Site.TakesDefault = !Site.Defaults.empty() || takesTemplateDefault(Use);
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
        Use.Kernel->getTemplateSpecializationKind() ==
            TSK_ExplicitSpecialization ||
        Sources.isInSystemHeader(First->getLocation()))
      return Refuse("this launch sees only a declaration that ksplit cannot "
                    "add to, so it runs the original",
                    "declare the kernel plainly at namespace scope");
    Site.Declaration =
        Text.anchorAfter(Text.outerSpan(First->getSourceRange()));
  }
  return Site;
}

bool isQuoted(const KernelUse &Use, ArrayRef<const StringLiteral *> Quoted,
              const SourceManager &Sources) {
  return llvm::any_of(Quoted, [&](const StringLiteral *Literal) {
    return Sources.getExpansionLoc(Literal->getBeginLoc()) ==
               Sources.getExpansionLoc(Use.Name->getBeginLoc()) &&
           Literal->getBytes().contains(Use.Kernel->getName());
  });
}

} // namespace

bool isLaunchedAlone(const FunctionDecl *Kernel,
                     ArrayRef<model::LaunchSite> Sites) {
  std::string Name = mangledName(Kernel);
  auto Own = llvm::make_filter_range(Sites, [&](const model::LaunchSite &Site) {
    return Site.Kernels.contains(Name);
  });
  return !Own.empty() && llvm::all_of(Own, [](const model::LaunchSite &Site) {
    return Site.Form == model::LaunchForm::Direct && !Site.Obstacle &&
           !Site.Declaration && !Site.IsInTemplate && Site.Kernels.size() == 1;
  });
}

std::vector<model::LaunchSite>
describeLaunches(ArrayRef<KernelUse> Uses,
                 ArrayRef<const StringLiteral *> Quoted, SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  auto NameOf = [&](const KernelUse &Use) {
    return Sources.getSpellingLoc(Use.Name->getExprLoc());
  };
  // One name as it is written may be several uses, through macros and
  // templates.
  std::set<SourceLocation> UsedOtherwise;
  for (const KernelUse &Use : Uses)
    if (!Use.Launch || isQuoted(Use, Quoted, Sources))
      UsedOtherwise.insert(NameOf(Use));

  std::vector<model::LaunchSite> Sites;
  std::map<SourceLocation, size_t> ByName;
  for (const KernelUse &Use : Uses) {
    if (Use.IsQuery && !Use.LoadsAlone)
      continue;
    auto [Entry, IsNew] = ByName.try_emplace(NameOf(Use), Sites.size());
    if (IsNew)
      Sites.push_back(describeLaunch(Use, Text));
    model::LaunchSite &Site = Sites[Entry->second];
    Site.Kernels.insert(mangledName(Use.Kernel));
    if (Site.Form != model::LaunchForm::InMacro || Site.Obstacle)
      continue;
    if (UsedOtherwise.contains(NameOf(Use)))
      Site.Obstacle = {
          Site.Where, Problem::Launch,
          "the macro also uses the kernel's name otherwise, so this "
          "launch runs the original",
          Directly};
    else if (!IsNew)
      Site.Obstacle = describeLaunch(Use, Text).Obstacle;
  }
  return Sites;
}

} // namespace ksplit::frontend

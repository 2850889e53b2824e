#include "frontend/parse/Finder.h"
#include "frontend/callables/Naming.h"
#include "frontend/launches/Queries.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
namespace {
using namespace clang;

/// Null unless \p Address is that of a kernel, by its name.
const DeclRefExpr *kernelIn(const Expr *Address) {
  const auto *Name = dyn_cast<DeclRefExpr>(withoutAddressing(Address));
  return Name && isa<FunctionDecl>(Name->getDecl()) &&
                 Name->getDecl()->hasAttr<CUDAGlobalAttr>()
             ? Name
             : nullptr;
}

/// True for a definition that the device linker gives to other files' calls.
bool isExported(const FunctionDecl *Function) {
  const ASTContext &Context = Function->getASTContext();
  return Context.getLangOpts().GPURelocatableDeviceCode &&
         Function->hasAttr<CUDADeviceAttr>() && !Function->isWeak() &&
         !Function->isInvalidDecl() &&
         Function->doesThisDeclarationHaveABody() && Function->getBody() &&
         llvm::is_contained({GVA_StrongExternal, GVA_StrongODR},
                            Context.GetGVALinkageForFunction(Function));
}

class Finder : public DynamicRecursiveASTVisitor, public Findings {
public:
  explicit Finder(const SourceManager &Sources) : Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *Declaration) override {
    if (!Declaration || (!isa<TranslationUnitDecl>(Declaration) &&
                         Sources.isInSystemHeader(Declaration->getLocation())))
      return true;
    auto *Function = dyn_cast<FunctionDecl>(Declaration);
    if (Function && Function->isTemplated())
      return true;
    llvm::SaveAndRestore Enter(Caller, Function ? Function : Caller);
    if (Function && Function->hasAttr<CUDAGlobalAttr>() &&
        !(isLibraryCode(Function) && takesCallable(Function))) {
      if (Function->doesThisDeclarationHaveABody())
        Kernels.insert(Function);
      else if (Function->isInvalidDecl() && Function->isTemplateInstantiation())
        Abandoned.insert(Function);
    }
    if (Function && isExported(Function))
      Exported.insert(Function);
    return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Launch) override {
    const Expr *Name = Launch->getCallee()->IgnoreParenImpCasts();
    Launched.insert(Name);
    if (const FunctionDecl *Kernel = Launch->getDirectCallee())
      Uses.push_back({Kernel, Name, Launch, Caller});
    return true;
  }

  bool VisitStmt(Stmt *Node) override {
    for (auto [Operand, Use] : usesOfOperands(Node, kernelIn))
      if (Use != AddressUse::Any)
        Queried[kernelIn(Operand)] = Use == AddressUse::QueryWithoutStages;
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    if (callableIn(Call) && !(Caller && isLibraryCode(Caller)))
      Handovers.push_back({Call, Caller});
    const FunctionDecl *Callee = Call->getDirectCallee();
    StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
    Name.consume_back("_ptsz");
    if (!llvm::is_contained(LaunchFunctions, Name))
      return true;
    if (const DeclRefExpr *Kernel =
            kernelIn(Call->getArg(Name == LaunchFunctions[0] ? 0 : 1))) {
      Launched.insert(Kernel);
      Uses.push_back(
          {cast<FunctionDecl>(Kernel->getDecl()), Kernel, Call, Caller});
    }
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (kernelIn(Name) && !Launched.contains(Name))
      Uses.push_back({cast<FunctionDecl>(Name->getDecl()), Name, nullptr,
                      Caller, Queried.contains(Name), Queried.lookup(Name)});
    return true;
  }

  bool VisitStringLiteral(StringLiteral *Text) override {
    if (std::any_of(Text->tokloc_begin(), Text->tokloc_end(),
                    [&](SourceLocation At) {
                      return Sources.isWrittenInScratchSpace(
                          Sources.getSpellingLoc(At));
                    }))
      Quoted.push_back(Text);
    return true;
  }

private:
  const SourceManager &Sources;
  const FunctionDecl *Caller = nullptr;
  llvm::DenseSet<const Expr *> Launched;
  /// Each with KernelUse::LoadsAlone.
  llvm::DenseMap<const Expr *, bool> Queried;
};

} // namespace

Findings findKernels(ASTContext &Context) {
  Finder Search(Context.getSourceManager());
  Search.TraverseDecl(Context.getTranslationUnitDecl());
  return std::move(static_cast<Findings &>(Search));
}

} // namespace ksplit::frontend

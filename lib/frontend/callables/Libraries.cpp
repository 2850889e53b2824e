#include "frontend/callables/Libraries.h"
#include "frontend/callables/Naming.h"
#include "support/RuntimeNames.h"
#include "support/Trees.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Below the runtime's, or null.
NamespaceDecl *findNamespace(const ASTContext &Context,
                             std::initializer_list<StringRef> Path) {
  auto Find = [&](const DeclContext *Scope, StringRef Name) {
    return Scope ? Scope->lookup(&Context.Idents.get(Name))
                       .find_first<NamespaceDecl>()
                 : nullptr;
  };
  NamespaceDecl *Space =
      Find(Context.getTranslationUnitDecl(), runtimeNamespace());
  for (StringRef Name : Path)
    Space = Find(Space, Name);
  return Space;
}

/// One for each function that a description covers.
std::vector<const UsingShadowDecl *> describedIn(const ASTContext &Context) {
  std::vector<const UsingShadowDecl *> All;
  if (const NamespaceDecl *Space =
          findNamespace(Context, {"libraries", "described"}))
    for (const NamespaceDecl *Part : Space->redecls())
      for (const Decl *Item : Part->decls())
        if (const auto *Using = dyn_cast<UsingDecl>(Item);
            Using && Using->shadow_size() != 0)
          All.push_back(*Using->shadow_begin());
  return All;
}

const Decl *outermostNamespaceOf(const Decl *Declared) {
  const Decl *Outermost = nullptr;
  for (const DeclContext *Scope = Declared->getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Outermost = Space->getCanonicalDecl();
  return Outermost;
}

void addKernels(const DeclContext *Scope, LibraryKernels &Out) {
  for (const Decl *Item : Scope->decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(Item))
      addKernels(cast<DeclContext>(Item), Out);
    const FunctionDecl *Kernel = Item->getAsFunction();
    if (!Kernel || !Kernel->hasAttr<CUDAGlobalAttr>() || !isLibraryCode(Item))
      continue;
    Out.Names.insert(Kernel->getNameAsString());
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Item);
        Template && Template->isFirstDecl())
      llvm::copy_if(Template->specializations(),
                    std::back_inserter(Out.Instances), takesCallable);
  }
}

/// Null if no function of that name takes \p Arguments.
Expr *buildCall(Sema &Analysis, NamespaceDecl *Space, DeclarationName Name,
                const TemplateArgumentListInfo *Explicit,
                MultiExprArg Arguments) {
  const SourceManager &Sources = Analysis.getSourceManager();
  SourceLocation At = Sources.getLocForEndOfFile(Sources.getMainFileID());
  LookupResult Found(Analysis, Name, At, Sema::LookupOrdinaryName);
  if (!Space || !Analysis.LookupQualifiedName(Found, Space))
    return nullptr;
  CXXScopeSpec Scope;
  ExprResult Callee =
      Explicit ? Analysis.BuildTemplateIdExpr(Scope, {}, Found, false, Explicit)
               : Analysis.BuildDeclarationNameExpr(Scope, Found, false);
  if (!Callee.isUsable())
    return nullptr;
  ExprResult Call =
      Analysis.BuildCallExpr(nullptr, Callee.get(), At, Arguments, At);
  return Call.isUsable() && !Call.get()->containsErrors() ? Call.get()
                                                          : nullptr;
}

/// Makes the call that KSPLIT2_CALL would make, and asks for its kernel.
FunctionDecl *findModel(Sema &Analysis, const CallExpr *Call,
                        const DeclRefExpr *Name) {
  ASTContext &Context = Analysis.Context;
  SmallVector<Expr *> Arguments;
  for (const Expr *Argument : Call->arguments())
    if (!isa<CXXDefaultArgExpr>(Argument))
      Arguments.push_back(new (Context) OpaqueValueExpr(
          Call->getExprLoc(),
          Argument->IgnoreUnlessSpelledInSource()->getType(), VK_LValue));
  TemplateArgumentListInfo Explicit;
  Name->copyTemplateArgumentsInto(Explicit);
  Expr *Loop = buildCall(Analysis, findNamespace(Context, {"libraries"}),
                         Name->getDecl()->getDeclName(),
                         Name->hasExplicitTemplateArgs() ? &Explicit : nullptr,
                         Arguments);
  Expr *Chosen = Loop
                     ? buildCall(Analysis, findNamespace(Context, {"model"}),
                                 &Context.Idents.get("kernelOf"), nullptr, Loop)
                     : nullptr;
  if (!Chosen)
    return nullptr;
  return cast<FunctionDecl>(cast<ClassTemplateSpecializationDecl>(
                                Chosen->getType()->getAsCXXRecordDecl())
                                ->getTemplateArgs()
                                .asArray()
                                .back()
                                .getAsDecl());
}

} // namespace

std::string descriptionFolder() {
  return installedPath("share/ksplit/runtime/libraries");
}

std::pair<std::string, std::string> listOfDescriptions() {
  std::string Text = "#pragma clang system_header\n";
  for (const std::string &Path : filesAt(descriptionFolder()))
    Text += "#include \"" + llvm::sys::path::filename(Path).str() + "\"\n";
  return {descriptionFolder() + "/all.h", Text};
}

// The last line break sets the end of the file apart from that of the #include.
const std::string &includeDescriptions() {
  static const std::string Line =
      "\n\n#include \"" + listOfDescriptions().first + "\"\n\n";
  return Line;
}

bool isLibraryCode(const Decl *Declared) {
  const ASTContext &Context = Declared->getASTContext();
  if (Context.getSourceManager().isInSystemHeader(Declared->getLocation()))
    return true;
  const Decl *Outermost = outermostNamespaceOf(Declared);
  return Outermost &&
         llvm::any_of(describedIn(Context), [&](const UsingShadowDecl *Named) {
           return outermostNamespaceOf(Named->getTargetDecl()) == Outermost;
         });
}

LibraryKernels findLibraryKernels(const ASTContext &Context) {
  LibraryKernels Found;
  addKernels(Context.getTranslationUnitDecl(), Found);
  return Found;
}

const CXXRecordDecl *callableIn(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee || isa<CXXMethodDecl>(Callee) || Callee->isInStdNamespace())
    return nullptr;
  auto HasOperator = [](const CXXRecordDecl *Class) {
    return !Class
                ->lookup(
                    Class->getASTContext().DeclarationNames.getCXXOperatorName(
                        OO_Call))
                .empty();
  };
  for (const Expr *Argument : llvm::reverse(Call->arguments()))
    if (const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
        Class && Class->hasDefinition() &&
        (HasOperator(Class) || !Class->forallBases(std::not_fn(HasOperator))) &&
        !isLibraryCode(Class) && isLibraryCode(Callee))
      return Class;
  return nullptr;
}

void describe(Handover &Found, Sema &Analysis,
              const std::set<std::string> &Broken) {
  const auto *Name =
      dyn_cast<DeclRefExpr>(Found.Call->getCallee()->IgnoreImpCasts());
  const FunctionDecl *Callee = Found.Call->getDirectCallee();
  for (const UsingShadowDecl *Named : describedIn(Analysis.Context))
    if (Named->getDeclName() == Callee->getDeclName() &&
        outermostNamespaceOf(Named->getTargetDecl()) ==
            outermostNamespaceOf(Callee))
      Found.Description = llvm::sys::path::filename(
          Analysis.getSourceManager().getFilename(Named->getLocation()));
  if (!Name || Found.Description.empty() || Broken.contains(Found.Description))
    return;

  // An error here only shows that the description does not fit.
  DiagnosticsEngine &Diagnostics = Analysis.getDiagnostics();
  DiagnosticConsumer Counter;
  DiagnosticConsumer *Client = Diagnostics.getClient();
  llvm::scope_exit Restore([&, Owned = Diagnostics.takeClient()]() mutable {
    Diagnostics.setClient(Client, Owned.release() != nullptr);
  });
  Diagnostics.setClient(&Counter, false);
  FunctionDecl *Model = findModel(Analysis, Found.Call, Name);
  if (!Model)
    return;
  Analysis.InstantiateFunctionDefinition(Found.Call->getExprLoc(), Model,
                                         /*Recursive=*/true);
  if (Counter.getNumErrors() == 0 && Model->hasBody() &&
      !Model->isInvalidDecl() && !operatorsOf(Model).empty())
    Found.Model = Model;
}

} // namespace ksplit::frontend

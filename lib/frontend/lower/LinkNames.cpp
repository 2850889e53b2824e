#include "frontend/lower/LinkNames.h"
#include "frontend/source/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"

namespace ksplit::frontend {
using namespace clang;

static GlobalDecl variantOf(const NamedDecl *Named) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Named))
    return {Constructor, Ctor_Complete};
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Named))
    return {Destructor, Dtor_Complete};
  if (Named->hasAttr<CUDAGlobalAttr>())
    return {cast<FunctionDecl>(Named), KernelReferenceKind::Kernel};
  return Named;
}

std::string mangledName(const NamedDecl *Named) {
  std::unique_ptr<MangleContext> Mangler(
      Named->getASTContext().createMangleContext());
  if (!Mangler->shouldMangleDeclName(Named))
    return Named->getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Mangler->mangleName(variantOf(Named), Stream);
  return Name;
}

std::string linkNameOf(const VarDecl *Global) {
  const ASTContext &Context = Global->getASTContext();
  if (!Context.getLangOpts().GPURelocatableDeviceCode ||
      !Global->hasGlobalStorage() || Global->isInvalidDecl())
    return "";
  if (Global->hasAttr<CUDASharedAttr>() && Global->hasExternalStorage())
    return "dynamic shared memory";
  if (Global->isExternallyVisible())
    return mangledName(Global);
  const SourceManager &Sources = Context.getSourceManager();
  SourceLocation Main = Sources.getLocForStartOfFile(Sources.getMainFileID());
  return mangledName(Global) + " in " + locate(Sources, Main).File;
}

} // namespace ksplit::frontend

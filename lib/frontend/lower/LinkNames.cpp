#include "frontend/lower/LinkNames.h"
#include "frontend/source/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"

namespace ksplit::frontend {
using namespace clang;

static GlobalDecl variantOf(const NamedDecl *Declaration) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Declaration))
    return {Constructor, Ctor_Complete};
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Declaration))
    return {Destructor, Dtor_Complete};
  if (Declaration->hasAttr<CUDAGlobalAttr>())
    return {cast<FunctionDecl>(Declaration), KernelReferenceKind::Kernel};
  return Declaration;
}

std::string mangledName(const NamedDecl *Declaration) {
  std::unique_ptr<MangleContext> Mangler(
      Declaration->getASTContext().createMangleContext());
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  if (const auto *Class = dyn_cast<TagDecl>(Declaration))
    Mangler->mangleCanonicalTypeName(
        Class->getASTContext().getCanonicalTagType(Class), Stream);
  else if (Mangler->shouldMangleDeclName(Declaration))
    Mangler->mangleName(variantOf(Declaration), Stream);
  else
    Name = Declaration->getNameAsString();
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

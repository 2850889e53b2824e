#include "frontend/inline/Hiding.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::frontend {
using namespace clang;

StringRef nameOf(const TagDecl *Tag) {
  const TypedefNameDecl *Alias = Tag->getTypedefNameForAnonDecl();
  return Alias ? Alias->getName() : Tag->getName();
}

Hiding::Hiding(const FunctionDecl *Kernel) {
  const ASTContext &Context = Kernel->getASTContext();
  for (const FunctionDecl *Function : reachableFrom(Kernel)) {
    // A library's function is never expanded.
    if (Context.getSourceManager().isInSystemHeader(Function->getLocation()))
      continue;
    addTemplateParameters(Function);
    anyBelow(Function->getBody(), [&](const Stmt *Node) {
      if (const auto *List = dyn_cast<DeclStmt>(Node))
        addAll(List->decls());
      return false;
    });
  }
}

void Hiding::addTemplateParameters(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  if (!Pattern)
    return;
  for (unsigned List : llvm::seq(Pattern->getNumTemplateParameterLists()))
    addAll(*Pattern->getTemplateParameterList(List));
  for (const DeclContext *Scope = Pattern; Scope; Scope = Scope->getParent())
    if (const auto *List = cast<Decl>(Scope)->getDescribedTemplateParams())
      addAll(*List);
}

void Hiding::add(const Decl *Declared) {
  if (const auto *Using = dyn_cast<BaseUsingDecl>(Declared))
    addAll(Using->shadows());
  else if (const auto *Declaration = dyn_cast<NamedDecl>(Declared);
           Declaration && Declaration->getIdentifier())
    Locals[Declaration->getName()].push_back(Declaration);
}

bool Hiding::hidesLocal(const TagDecl *Local) const {
  return llvm::any_of(
      Locals.lookup(nameOf(Local)), [&](const NamedDecl *Other) {
        Other = Other->getUnderlyingDecl();
        const auto *Alias = dyn_cast<TypedefNameDecl>(Other);
        const TagDecl *Tag = Alias ? Alias->getUnderlyingType()->getAsTagDecl()
                                   : dyn_cast<TagDecl>(Other);
        // The instances of a template's body share their locations.
        return isa<TypeDecl>(Other) &&
               (!Tag || Tag->getCanonicalDecl()->getLocation() !=
                            Local->getCanonicalDecl()->getLocation());
      });
}

} // namespace ksplit::frontend

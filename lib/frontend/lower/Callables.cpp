#include "frontend/lower/Callables.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

bool isWrittenBefore(const Decl *Left, const Decl *Right) {
  const SourceManager &Sources = Left->getASTContext().getSourceManager();
  return Sources.isBeforeInTranslationUnit(
      Sources.getFileLoc(Left->getLocation()),
      Sources.getFileLoc(Right->getLocation()));
}

/// A library wraps the user's callable in its own, which were written earlier.
/// So the last one is taken.
class CallableSearch {
public:
  const CXXMethodDecl *Last = nullptr;
  /// Outer ones first.
  std::vector<const CXXRecordDecl *> Lambdas;

  void visit(ArrayRef<TemplateArgument> Arguments) {
    for (const TemplateArgument &Argument : Arguments)
      if (Argument.getKind() == TemplateArgument::Pack)
        visit(Argument.pack_elements());
      else if (Argument.getKind() == TemplateArgument::Type)
        visit(Argument.getAsType()
                  .getNonReferenceType()
                  ->getPointeeOrArrayElementType()
                  ->getAsCXXRecordDecl());
  }

private:
  void visit(const CXXRecordDecl *Class) {
    if (!Class || !Seen.insert(Class).second)
      return;
    if (Class->isLambda())
      Lambdas.push_back(Class);
    for (const NamedDecl *Member : Class->lookup(
             Class->getASTContext().DeclarationNames.getCXXOperatorName(
                 OO_Call)))
      if (const auto *Generic = dyn_cast<FunctionTemplateDecl>(Member))
        for (const FunctionDecl *Instance : Generic->specializations())
          consider(Instance);
      else if (const auto *Plain = dyn_cast<FunctionDecl>(Member))
        consider(Plain);
    for (const DeclContext *Scope = Class; Scope; Scope = Scope->getParent())
      if (const auto *Instance =
              dyn_cast<ClassTemplateSpecializationDecl>(Scope))
        visit(Instance->getTemplateArgs().asArray());
      else if (const auto *Function = dyn_cast<FunctionDecl>(Scope);
               Function && Function->getTemplateSpecializationArgs())
        visit(Function->getTemplateSpecializationArgs()->asArray());
  }

  void consider(const FunctionDecl *Operator) {
    if (Operator->getBody(Operator) && Operator->hasAttr<CUDADeviceAttr>() &&
        !Operator->isInvalidDecl() &&
        !Operator->getASTContext().getSourceManager().isInSystemHeader(
            Operator->getLocation()) &&
        (!Last || isWrittenBefore(Last, Operator)))
      Last = cast<CXXMethodDecl>(Operator);
  }

  llvm::DenseSet<const Decl *> Seen;
};

/// A lambda's is its function's and its number there, as in `step::lambda2`,
/// so that it outlasts an edit elsewhere.
std::string nameOfCallable(const CXXRecordDecl *Class) {
  PrintingPolicy Policy = Class->getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  const DeclContext *Owner = Class;
  while (isLambdaCallOperator(Owner) ||
         (isa<CXXRecordDecl>(Owner) && cast<CXXRecordDecl>(Owner)->isLambda()))
    Owner = Owner->getParent();
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  if (const auto *Named = dyn_cast<NamedDecl>(Owner))
    Named->getNameForDiagnostic(Out, Policy, true);
  if (Owner == Class)
    return Name;
  std::set<SourceLocation> Earlier;
  if (const auto *Function = dyn_cast<FunctionDecl>(Owner))
    anyBelow(Function->getBody(), [&](const Stmt *Node) {
      if (const auto *Other = dyn_cast<LambdaExpr>(Node);
          Other && isWrittenBefore(Other->getLambdaClass(), Class))
        Earlier.insert(Other->getBeginLoc());
      return false;
    });
  return Name + "::lambda" + std::to_string(Earlier.size() + 1);
}

void addLibraryKernels(const DeclContext *Scope, LibraryKernels &Out) {
  for (const Decl *Item : Scope->decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(Item))
      addLibraryKernels(cast<DeclContext>(Item), Out);
    const FunctionDecl *Kernel = Item->getAsFunction();
    if (!Kernel || !Kernel->hasAttr<CUDAGlobalAttr>() ||
        !Item->getASTContext().getSourceManager().isInSystemHeader(
            Item->getLocation()))
      continue;
    Out.Names.insert(Kernel->getNameAsString());
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Item))
      for (const FunctionDecl *Instance : Template->specializations())
        if (const CXXMethodDecl *Operator = callableOf(Instance);
            Operator &&
            llvm::none_of(Out.Callables, [&](const LibraryCallable &Known) {
              return Known.Operator == Operator;
            }))
          Out.Callables.push_back({Operator, Instance});
  }
}

} // namespace

const CXXMethodDecl *callableOf(const FunctionDecl *Kernel) {
  CallableSearch Search;
  if (const TemplateArgumentList *Arguments =
          Kernel->getTemplateSpecializationArgs())
    Search.visit(Arguments->asArray());
  return Search.Last;
}

void nameLambdas(const FunctionDecl *Kernel, const PrintingPolicy &Policy,
                 std::string &Printed) {
  CallableSearch Search;
  if (const TemplateArgumentList *Arguments =
          Kernel->getTemplateSpecializationArgs())
    Search.visit(Arguments->asArray());
  for (const CXXRecordDecl *Lambda : Search.Lambdas) {
    std::string Place =
        QualType(Kernel->getASTContext().getCanonicalTagType(Lambda))
            .getAsString(Policy);
    Printed = llvm::join(llvm::split(Printed, Place), nameOfCallable(Lambda));
  }
}

void nameByCallable(model::Kernel &Model, const FunctionDecl *Kernel,
                    const CXXMethodDecl *Operator, SourceText &Text) {
  const CXXRecordDecl *Class = Operator->getParent();
  SourceLocation At =
      Class->isLambda() ? Class->getLocation() : Operator->getLocation();
  Model.DisplayName = nameOfCallable(Class);
  Model.CallableAt = locate(Text.sources(), At);
  Model.IsSkipped = Text.isSkipped(Text.outerSpan(At));
  bool IsOfLibrary = Text.sources().isInSystemHeader(Kernel->getLocation());
  refuseKernel(
      Model,
      problemAt(Text, At, Problem::Template,
                Twine("this ") + (Class->isLambda() ? "lambda" : "functor") +
                    " runs in the kernel '" + Kernel->getNameAsString() +
                    "', " +
                    (IsOfLibrary
                         ? "which is a library's"
                         : "which a template, a macro or a pointer launches") +
                    ", and ksplit splits no callable by itself",
                "call its code from a __global__ function of your own, and "
                "launch that directly"));
}

LibraryKernels findLibraryKernels(const ASTContext &Context) {
  LibraryKernels Found;
  addLibraryKernels(Context.getTranslationUnitDecl(), Found);
  std::ranges::sort(Found.Callables, isWrittenBefore,
                    &LibraryCallable::Operator);
  return Found;
}

} // namespace ksplit::frontend

#include "frontend/Lookup.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

namespace ksplit::frontend {
using namespace clang;

/// The same for all declarations and instances of a function.
static const Decl *entityOf(const NamedDecl *Named) {
  Named = Named->getUnderlyingDecl();
  if (const auto *Function = dyn_cast<FunctionDecl>(Named);
      Function && Function->getPrimaryTemplate())
    Named = Function->getPrimaryTemplate();
  return Named->getCanonicalDecl();
}

static bool declares(const DeclContext *Scope, const NamedDecl *Named) {
  return llvm::is_contained(
      llvm::map_range(Scope->lookup(Named->getDeclName()), entityOf),
      entityOf(Named));
}

/// The namespaces of the arguments' types, where a call also looks.
static SmallVector<const DeclContext *> homesOf(Lookup::Operands Arguments) {
  SmallVector<const DeclContext *> Homes;
  for (const Expr *Each : Arguments)
    for (const Expr *Form : {Each, Each->IgnoreUnlessSpelledInSource()})
      if (const TagDecl *Tag =
              Form->getType()->getPointeeOrArrayElementType()->getAsTagDecl())
        Homes.push_back(Tag->getEnclosingNamespaceContext());
  return Homes;
}

Lookup::Lookup(const FunctionDecl *Writer, const FunctionDecl *Kernel,
               ArrayRef<const DeclContext *> Opened)
    : Writer(Writer), Kernel(Kernel),
      Sources(Kernel->getASTContext().getSourceManager()) {
  for (auto [Function, Out] :
       {std::pair(Writer, &FromWriter), std::pair(Kernel, &FromKernel)})
    for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
      if (Scope->isFileContext())
        open(Scope, {}, *Out);
  for (const DeclContext *Each : Opened)
    open(Each, {}, FromKernel);
}

void Lookup::open(const DeclContext *Scope, SourceLocation Since,
                  Reach &Out) const {
  auto [Known, IsNew] = Out.try_emplace(Scope->getPrimaryContext(), Since);
  if (!IsNew && !isBefore(Since, Known->second))
    return;
  Known->second = Since;
  for (const UsingDirectiveDecl *Each : Scope->using_directives())
    open(Each->getNominatedNamespace(), later(Since, Each->getBeginLoc()), Out);
}

bool Lookup::isBefore(SourceLocation First, SourceLocation Second) const {
  return Second.isValid() &&
         (First.isInvalid() ||
          Sources.isBeforeInTranslationUnit(Sources.getExpansionLoc(First),
                                            Sources.getExpansionLoc(Second)));
}

SourceLocation Lookup::later(SourceLocation First,
                             SourceLocation Second) const {
  return Sources.getExpansionLoc(isBefore(First, Second) ? Second : First);
}

std::vector<Rival> Lookup::rivalsOf(DeclarationName Name,
                                    const NamedDecl *Chosen,
                                    Operands Arguments) const {
  auto InLibrary = [&](const NamedDecl *Named) {
    return !Named || Named->getLocation().isInvalid() ||
           Sources.isInSystemHeader(Named->getUnderlyingDecl()->getLocation());
  };
  Reach Before = FromWriter;
  Reach After = FromKernel;
  // The namespace that a body is using may have hidden all other operators.
  if (Chosen && !Name.isIdentifier() && Writer != Kernel &&
      Chosen->getDeclContext()->isNamespace() &&
      llvm::none_of(
          homesOf(Arguments),
          [&](const DeclContext *Home) { return declares(Home, Chosen); }) &&
      !Before.contains(Chosen->getDeclContext()->getPrimaryContext()) &&
      !Writer->getEnclosingNamespaceContext()->Equals(
          Kernel->getEnclosingNamespaceContext()))
    Before.erase(Kernel->getTranslationUnitDecl()->getPrimaryContext());
  for (const DeclContext *Home : homesOf(Arguments))
    Before[Home] = After[Home] = {};
  SourceLocation End = Writer->getBody()->getEndLoc();
  std::vector<Rival> Rivals;
  for (auto [Scope, Since] : After)
    for (const NamedDecl *Other : Scope->lookup(Name)) {
      // A library's overloads of one name mean the same.
      if ((InLibrary(Other) && InLibrary(Chosen)) ||
          (Chosen && entityOf(Other) == entityOf(Chosen)))
        continue;
      SourceLocation At = Other->getCanonicalDecl()->getLocation();
      if (!Before.contains(Scope) || isBefore(End, later(At, Before[Scope])))
        Rivals.push_back({Other->getUnderlyingDecl(), later(At, Since)});
    }
  return Rivals;
}

bool Lookup::loses(const FunctionDecl *Chosen, Operands Arguments) const {
  auto Declares = [&](const DeclContext *Scope) {
    return declares(Scope, Chosen);
  };
  auto Finds = [&](const DeclContext *Scope, const Reach &All) {
    // An operator in an inner namespace hides all those further out.
    for (; !Scope->isTranslationUnit(); Scope = Scope->getParent())
      if (Scope->isNamespace() && !Scope->lookup(Chosen->getDeclName()).empty())
        return Declares(Scope);
    return llvm::any_of(llvm::make_first_range(All), Declares);
  };
  return !Chosen->getFriendObjectKind() &&
         llvm::none_of(homesOf(Arguments), Declares) &&
         Finds(Writer, FromWriter) && !Finds(Kernel, FromKernel);
}

static bool mayFitAsWell(QualType Parameter, const Expr *Operand,
                         const ASTContext &Context) {
  QualType Given = Operand->IgnoreUnlessSpelledInSource()->getType();
  const CXXRecordDecl *Class = Given->getAsCXXRecordDecl();
  bool IsExact = Context.hasSameUnqualifiedType(Given, Operand->getType());
  if (!IsExact && (Class || Operand->getType()->isRecordType()))
    return true;
  if (const auto *Pattern = Parameter->getAs<TemplateSpecializationType>();
      Pattern && Parameter->isDependentType()) {
    const auto *Template = dyn_cast_or_null<ClassTemplateDecl>(
        Pattern->getTemplateName().getAsTemplateDecl());
    const auto *Instance =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
    return !Template ||
           (Instance &&
            declaresSameEntity(Template, Instance->getSpecializedTemplate()));
  }
  return Parameter->isDependentType() ||
         Context.hasSameUnqualifiedType(Parameter, Given) ||
         (!IsExact && !Parameter->getAsTagDecl());
}

bool mayBePreferred(const NamedDecl *Other, Lookup::Operands Operands) {
  const FunctionDecl *Function = Other->getAsFunction();
  if (!Function || Operands.empty())
    return true;
  return Function->getNumParams() == Operands.size() &&
         llvm::all_of(llvm::zip(Function->parameters(), Operands),
                      [&](const auto &Pair) {
                        auto [Parameter, Operand] = Pair;
                        return mayFitAsWell(
                            Parameter->getType().getNonReferenceType(), Operand,
                            Other->getASTContext());
                      });
}

} // namespace ksplit::frontend

#include "frontend/callables/Naming.h"
#include "frontend/callables/Libraries.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"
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

DeclContextLookupResult callOperatorsOf(const CXXRecordDecl *Class) {
  return Class->lookup(
      Class->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call));
}

/// The classes in a kernel's template arguments, in theirs, and their bases.
class ClassSearch {
public:
  /// Outer ones first.
  llvm::SetVector<const CXXRecordDecl *> Classes;

  explicit ClassSearch(const FunctionDecl *Kernel) {
    if (const auto *Arguments = Kernel->getTemplateSpecializationArgs())
      visit(Arguments->asArray());
  }

private:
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

  void visit(const CXXRecordDecl *Class) {
    if (!Class || !Classes.insert(Class))
      return;
    if (Class->hasDefinition())
      for (const CXXBaseSpecifier &Base : Class->bases())
        visit(Base.getType()->getAsCXXRecordDecl());
    for (const DeclContext *Scope = Class; Scope; Scope = Scope->getParent())
      if (const auto *Instance =
              dyn_cast<ClassTemplateSpecializationDecl>(Scope))
        visit(Instance->getTemplateArgs().asArray());
      else if (const auto *Function = dyn_cast<FunctionDecl>(Scope);
               Function && Function->getTemplateSpecializationArgs())
        visit(Function->getTemplateSpecializationArgs()->asArray());
  }
};

/// The function or the class that gives a callable its name.
const DeclContext *ownerOf(const CXXRecordDecl *Class) {
  const DeclContext *Owner = Class;
  while (isLambdaCallOperator(Owner) ||
         (isa<CXXRecordDecl>(Owner) && cast<CXXRecordDecl>(Owner)->isLambda()))
    Owner = Owner->getParent();
  return Owner;
}

/// "lambda2" for the second in its function, which outlasts an edit elsewhere.
std::string numberedName(const CXXRecordDecl *Lambda) {
  std::set<SourceLocation> Earlier;
  if (const auto *Function = dyn_cast<FunctionDecl>(ownerOf(Lambda)))
    anyBelow(Function->getBody(), [&](const Stmt *Node) {
      if (const auto *Other = dyn_cast<LambdaExpr>(Node);
          Other && isWrittenBefore(Other->getLambdaClass(), Lambda))
        Earlier.insert(Other->getBeginLoc());
      return false;
    });
  return "lambda" + std::to_string(Earlier.size() + 1);
}

PrintingPolicy policyOf(const Decl *Any) {
  PrintingPolicy Policy = Any->getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  return Policy;
}

std::string nameOfCallable(const CXXRecordDecl *Class) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  if (const auto *Named = dyn_cast<NamedDecl>(ownerOf(Class)))
    Named->getNameForDiagnostic(Out, policyOf(Class), true);
  if (const auto *Function = dyn_cast<FunctionDecl>(ownerOf(Class)))
    nameLambdas(Function, policyOf(Class), Name);
  return Class->isLambda() ? Name + "::" + numberedName(Class) : Name;
}

/// The empty class by which a functor tells its call operators apart, or null.
const CXXRecordDecl *tagOf(const CXXMethodDecl *Operator) {
  if (Operator->param_empty() ||
      callOperatorsOf(Operator->getParent()).isSingleResult())
    return nullptr;
  const CXXRecordDecl *First = Operator->getParamDecl(0)
                                   ->getType()
                                   .getNonReferenceType()
                                   ->getAsCXXRecordDecl();
  return First && First->hasDefinition() && First->isEmpty() &&
                 First->getIdentifier()
             ? First
             : nullptr;
}

} // namespace

std::vector<const CXXMethodDecl *> operatorsOf(const FunctionDecl *Kernel) {
  ClassSearch Search(Kernel);
  Search.Classes.remove_if([](const CXXRecordDecl *Class) {
    return callOperatorsOf(Class).empty() || isLibraryCode(Class);
  });
  std::vector<const CXXMethodDecl *> Operators;
  if (Search.Classes.empty())
    return Operators;
  for (const FunctionDecl *Function : reachableFrom(Kernel))
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
        Method && Method->getOverloadedOperator() == OO_Call &&
        Method->hasBody() && !Method->isInvalidDecl() &&
        Search.Classes.contains(Method->getParent()))
      Operators.push_back(Method);
  std::ranges::sort(Operators, isWrittenBefore);
  return Operators;
}

bool takesCallable(const FunctionDecl *Kernel) {
  return llvm::any_of(ClassSearch(Kernel).Classes,
                      [](const CXXRecordDecl *Class) {
                        return !callOperatorsOf(Class).empty();
                      });
}

void nameLambdas(const FunctionDecl *Kernel, const PrintingPolicy &Policy,
                 std::string &Printed) {
  for (const CXXRecordDecl *Class : ClassSearch(Kernel).Classes) {
    if (!Class->isLambda())
      continue;
    std::string Place =
        QualType(Kernel->getASTContext().getCanonicalTagType(Class))
            .getAsString(Policy);
    if (StringRef(Printed).contains(Place))
      Printed = llvm::join(llvm::split(Printed, Place), nameOfCallable(Class));
  }
}

void nameByCallable(model::Kernel &Model, const CXXMethodDecl *Operator,
                    SourceText &Text) {
  const CXXRecordDecl *Class = Operator->getParent();
  SourceLocation At =
      Class->isLambda() ? Class->getLocation() : Operator->getLocation();
  // A constructor or an operator has no identifier.
  const auto *Owner = dyn_cast<NamedDecl>(ownerOf(Class));
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Owner);
      Method && !Method->getIdentifier())
    Owner = Method->getParent();
  Model.Name = Owner && Owner->getIdentifier() ? Owner->getName() : "unnamed";
  Model.DisplayName = nameOfCallable(Class);
  if (Class->isLambda()) {
    Model.Name += "_" + numberedName(Class);
  } else if (const CXXRecordDecl *Tag = tagOf(Operator)) {
    Model.Name += "_" + Tag->getNameAsString();
    Model.DisplayName += "(" + Tag->getNameAsString() + ")";
  }
  Model.Where = locate(Text.sources(), At);
  Model.IsSkipped |= Text.isSkipped(Text.outerSpan(At));
}

const char *thisCallable(const CXXMethodDecl *Operator) {
  return Operator->getParent()->isLambda() ? "this lambda" : "this functor";
}

} // namespace ksplit::frontend

#include "frontend/inline/Relocation.h"
#include "frontend/callables/Captures.h"
#include "frontend/inline/TemplateAliases.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/state/Refusals.h"
#include "support/RuntimeNames.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

class Relocator : public DynamicRecursiveASTVisitor {
public:
  explicit Relocator(Activation &Callee)
      : Callee(Callee), Sources(Callee.Text.sources()) {}

  /// The object is a local reference, which `=` would copy.
  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    std::string Self = "&" + Callee.SelfName + " = " + Callee.SelfName;
    for (auto [Capture, Value] :
         llvm::zip(Lambda->captures(), Lambda->capture_inits())) {
      if (!Callee.Caller || !Capture.capturesThis())
        continue;
      if (Capture.getCaptureKind() == LCK_StarThis)
        refuseExpansion(Callee, Capture.getLocation(), "captures '*this'",
                        "capture a named copy, or cut in the caller");
      else if (Capture.isExplicit())
        replace(Capture.getLocation(), Self);
      else if (Lambda->getCaptureDefault() == LCD_ByCopy && isOwn(Value))
        replace(Lambda->getCaptureDefaultLoc(), "=, " + Self);
    }
    return true;
  }

  /// A result is a variable, and may have found an overload for lvalues.
  bool VisitExpr(Expr *Any) override {
    if (!Callee.Shared.Hidden.Qualified.empty() && Any->isPRValue())
      Callee.Shared.BoundToReferences.insert(Any);
    return true;
  }

  /// The text has the parameter's name, and nothing of its argument.
  bool TraverseSubstNonTypeTemplateParmExpr(
      SubstNonTypeTemplateParmExpr *) override {
    return true;
  }

  bool VisitMaterializeTemporaryExpr(MaterializeTemporaryExpr *Bound) override {
    keepAsValue(Bound->getSubExpr());
    return true;
  }

  bool VisitDecltypeTypeLoc(DecltypeTypeLoc Type) override {
    keepAsValue(Type.getUnderlyingExpr());
    return true;
  }

  bool VisitCXXThisExpr(CXXThisExpr *This) override {
    if (!This->isImplicit() && isOwn(This))
      replace(This->getSourceRange(),
              (overloadsAddress(This->getType()->getPointeeCXXRecordDecl())
                   ? inRuntime("addressOf(")
                   : "(&") +
                  Callee.SelfName + ")");
    return true;
  }

  bool VisitMemberExpr(MemberExpr *Member) override {
    const ValueDecl *Declaration = Member->getMemberDecl();
    if (!Callee.isMoved() || !Declaration->getDeclName())
      return true;
    const Expr *Object = Member->getBase()->IgnoreParenImpCasts();
    while (const auto *Anonymous = dyn_cast<MemberExpr>(Object)) {
      if (Anonymous->getMemberDecl()->getDeclName())
        break;
      Object = Anonymous->getBase()->IgnoreParenImpCasts();
    }
    bool OnSelf = isa<CXXThisExpr>(Object) && isOwn(Object);
    const auto *Field = dyn_cast<FieldDecl>(Declaration);
    if (Member->getFoundDecl().getAccess() == AS_public ||
        isLocal(Declaration)) {
      if (OnSelf && Object->isImplicitCXXThis())
        insert(Member->hasQualifier() ? Member->getQualifierLoc().getBeginLoc()
                                      : Member->getMemberLoc(),
               Callee.SelfName + ".");
      return true;
    }
    // A private member is reached by its place in the object.
    std::string Type = Callee.Names.declare(Member->getType());
    if (!OnSelf || !Field || Field->isBitField() || Type.empty() ||
        Field->getType()->isReferenceType() ||
        Field->getParent() != scopeOfText()) {
      refuseExpansion(Callee, Member->getMemberLoc(),
                      "uses '" + Declaration->getNameAsString() +
                          "', which is not public",
                      "make it public, or cut in the caller");
      return true;
    }
    replace(Member->getSourceRange(),
            inRuntime("memberAt<") + Type + ", " +
                std::to_string(offsetOf(Callee.Context, Field)) + ">(" +
                Callee.SelfName + " /* " + Field->getNameAsString() + " */)");
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    checkAgainstStandIns(Name);
    keepUnfolded(Name);
    AccessSpecifier Access = Name->getDecl()->getAccess();
    if (Callee.isMoved() && (Access == AS_private || Access == AS_protected))
      if (std::string Value = constantOf(Name, Callee.Context).Text;
          !Value.empty()) {
        replace(Name->getSourceRange(),
                "((" +
                    Callee.Names.print(Name->getType().getUnqualifiedType()) +
                    ")" + Value + " /* " + Name->getDecl()->getNameAsString() +
                    " */)");
        return true;
      }
    qualify(Name->getDecl(), Name->getQualifierLoc(), Name->getLocation());
    return true;
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    qualify(Type.getDecl(), Type.getQualifierLoc(), Type.getNameLoc());
    return true;
  }

  bool VisitUsingTypeLoc(UsingTypeLoc Type) override {
    if (!isLocal(Type.getDecl()))
      qualify(Type.getDecl()->getTargetDecl(), Type.getQualifierLoc(),
              Type.getNameLoc());
    return true;
  }

  bool VisitUsingDirectiveDecl(UsingDirectiveDecl *Using) override {
    qualify(Using->getNominatedNamespaceAsWritten(), Using->getQualifierLoc(),
            Using->getIdentLocation());
    return true;
  }

  bool VisitNamespaceAliasDecl(NamespaceAliasDecl *Alias) override {
    qualify(Alias->getAliasedNamespace(), Alias->getQualifierLoc(),
            Alias->getTargetNameLoc());
    return true;
  }

  bool VisitUsingDecl(UsingDecl *Using) override {
    NestedNameSpecifierLoc From = Using->getQualifierLoc();
    if (auto [Space, Prefix] = From.getAsNamespaceAndPrefix(); Space)
      qualify(Space, Prefix, From.getLocalBeginLoc());
    return true;
  }

  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    qualify(Type.getTypePtr()->getAsTagDecl(), Type.getQualifierLoc(),
            Type.getNameLoc());
    return true;
  }

  bool VisitTemplateSpecializationTypeLoc(
      TemplateSpecializationTypeLoc Type) override {
    if (const TemplateDecl *Template =
            Type.getTypePtr()->getTemplateName().getAsTemplateDecl())
      qualify(Template, Type.getQualifierLoc(), Type.getTemplateNameLoc());
    return true;
  }

private:
  /// A reference to a captured constant hides its value from nvcc, and a math
  /// function that is folded gives other bits.
  void keepUnfolded(const DeclRefExpr *Name) {
    const Closure *Flat = Callee.Shared.closureOf(Callee.Function);
    if (!Flat || !isFolded(Name->getDecl()) ||
        !llvm::is_contained(Flat->ConstantLoads, Name))
      return;
    for (auto [Captured, Parameter] : Flat->Captures)
      if (Captured == Name->getDecl())
        replace(Name->getSourceRange(), Callee.Model.Variables[Parameter].Name);
  }

  /// A stage may declare its own blockDim and the like.
  void checkAgainstStandIns(const DeclRefExpr *Name) {
    const ValueDecl *Declaration = Name->getDecl();
    if (!Name->hasQualifier() && Declaration->getIdentifier() &&
        Declaration->getDeclContext()->getRedeclContext()->isNamespace() &&
        llvm::is_contained(model::BuiltinNames,
                           std::string_view(Declaration->getName())))
      refuseKernel(Callee.Model,
                   problemAt(Callee.Text, Name->getLocation(),
                             Problem::Unsupported,
                             "this '" + Declaration->getName() +
                                 "' is not CUDA's, and a stage would hide it",
                             "write its namespace before it"));
  }

  /// The class or the namespace of the function, or of that around a lambda.
  const DeclContext *scopeOfText() const {
    const DeclContext *Scope = Callee.Function;
    while (isLambdaCallOperator(Scope))
      Scope = Scope->getParent()->getParent();
    return Scope->isFunctionOrMethod() ? Scope->getParent() : Scope;
  }

  bool isOwn(const Expr *This) const {
    return Callee.Caller &&
           This->getType()->getPointeeCXXRecordDecl() == scopeOfText();
  }

  static bool overloadsAddress(const CXXRecordDecl *Class) {
    auto Lacks = [](const CXXRecordDecl *Record) {
      return llvm::none_of(Record->methods(), [](const CXXMethodDecl *Method) {
        return Method->getOverloadedOperator() == OO_Amp;
      });
    };
    return !Lacks(Class) || !Class->forallBases(Lacks);
  }

  static bool isLocal(const Decl *Declaration) {
    return Declaration->getParentFunctionOrMethod() ||
           Declaration->isTemplateParameter();
  }

  void edit(SourceRange Range, const std::string &Replacement, bool Inserts) {
    SourceRange Spelled(Sources.getSpellingLoc(Range.getBegin()),
                        Sources.getSpellingLoc(Range.getEnd()));
    Span Written = Callee.Text.exactSpan(Spelled);
    Span Body =
        Callee.Text.outerSpan(Callee.Function->getBody()->getSourceRange());
    if (!Written || !Body.contains(Written))
      return refuseExpansion(Callee, Range.getBegin(),
                             "has a macro that would mean something else there",
                             "write that macro out, or cut in the caller");
    bool JoinsColon =
        Replacement.starts_with(':') &&
        Sources.getBufferData(Written.File)[Written.Begin - 1] == ':';
    // The outer of two nested edits is visited first, and covers the inner.
    Callee.Changes.try_emplace(Written.Begin,
                               Inserts ? 0 : Written.End - Written.Begin,
                               (JoinsColon ? " " : "") + Replacement);
  }
  void replace(SourceRange Range, const std::string &Replacement) {
    edit(Range, Replacement, false);
  }
  void insert(SourceLocation At, const std::string &Addition) {
    edit(At, Addition, true);
  }

  /// A template argument is a value, and its local alias an object.
  void keepAsValue(const Expr *Source) {
    while (isa<ParenExpr, ImplicitCastExpr>(Source))
      Source = cast<Expr>(*Source->child_begin());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Source))
      return keepAsValue(Choice->getTrueExpr());
    const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(Source);
    if (!Callee.isMoved() || !Argument || !Argument->isPRValue() ||
        Argument->getPackIndex())
      return;
    if (std::optional<int64_t> Value =
            constantOf(Argument, Callee.Context).Value)
      replace(Argument->getNameLoc(),
              "((" + Callee.Names.print(Argument->getType()) + ")" +
                  std::to_string(*Value) + " /* " +
                  Argument->getParameter()->getNameAsString() + " */)");
  }

  /// True if verification asked for it, and the name can be edited.
  bool mustQualify(const NamedDecl *Declaration, SourceLocation At) const {
    SourceRange Body = Callee.Function->getBody()->getSourceRange();
    Span Whole = Callee.Text.outerSpan(Body);
    return Declaration &&
           Callee.Shared.Hidden.Qualified.contains(
               Declaration->getNameAsString()) &&
           !llvm::is_contained(model::BuiltinNames,
                               std::string_view(Declaration->getName())) &&
           Callee.Names.isVisible(Declaration) && Whole &&
           !Callee.Text.hasInclude(Whole) &&
           Whole.contains(Callee.Text.exactSpan(Sources.getSpellingLoc(At)));
  }

  /// What the first word of a name stands for. Null if that is `::`, or a type,
  /// which is visited by itself.
  static const NamedDecl *leadOf(const NamedDecl *Declaration,
                                 NestedNameSpecifier Qualifier) {
    if (Qualifier.getKind() != NestedNameSpecifier::Kind::Namespace)
      return Qualifier ? nullptr : Declaration;
    auto [Space, Prefix] = Qualifier.getAsNamespaceAndPrefix();
    return leadOf(Space, Prefix);
  }

  void qualify(const NamedDecl *Declaration, NestedNameSpecifierLoc Qualifier,
               SourceLocation Name) {
    if (isLocal(Declaration) || !Declaration->getIdentifier() ||
        Name.isInvalid())
      return;
    const NamedDecl *Lead =
        leadOf(Declaration, Qualifier.getNestedNameSpecifier());
    // Only its arguments lead to a friend that is defined in its class.
    bool IsHiddenFriend = llvm::all_of(Declaration->redecls(),
                                       std::mem_fn(&Decl::getFriendObjectKind));
    bool IsHidden = Lead && !isLocal(Lead) &&
                    (Callee.callerDeclares(Lead->getName()) ||
                     (!IsHiddenFriend && (mustQualify(Declaration, Name) ||
                                          mustQualify(Lead, Name))));
    SourceRange Written(Qualifier ? Qualifier.getBeginLoc() : Name, Name);
    if (!Callee.isMoved()) {
      // Its own calls may find more where the stages follow a later callee.
      if (IsHidden && isa<FunctionDecl>(Declaration) &&
          mustQualify(Declaration, Name))
        replace(Written, Callee.Names.qualifiedName(Declaration));
      return;
    }
    const DeclContext *Home = Declaration->getDeclContext()->getRedeclContext();
    const DeclContext *From = scopeOfText();
    // A callable's stages stand in the namespace of its class.
    if (Callee.Model.Runs && Lead &&
        Lead->getDeclContext()->getRedeclContext()->isFileContext())
      From = From->getEnclosingNamespaceContext();
    bool SameScope = From->getRedeclContext()->Equals(
        Callee.Shared.Home->getRedeclContext());
    bool InLibrary = Declaration->getLocation().isInvalid() ||
                     Declaration->isImplicit() ||
                     Sources.isInSystemHeader(Declaration->getLocation());
    if (Declaration->getAccess() != AS_public &&
        Declaration->getAccess() != AS_none) {
      refuseExpansion(Callee, Name,
                      "uses '" + Declaration->getName() +
                          "', which is not public",
                      "make it public, or cut in the caller");
      return;
    }
    bool IsFound =
        SameScope || IsHiddenFriend ||
        (InLibrary && (Qualifier ? !Lead || isLocal(Lead) || findsTheSame(Lead)
                                 : Home->isTranslationUnit())) ||
        (!Qualifier && findsTheSame(Declaration));
    // Outside its class, the plain name of a template has no arguments.
    if (const auto *Instance =
            dyn_cast<ClassTemplateSpecializationDecl>(Declaration))
      replace(Written,
              Callee.Names.print(Callee.Context.getCanonicalTagType(Instance)));
    else if (IsHidden || !IsFound)
      replace(Written, Callee.Names.qualifiedName(Declaration));
  }

  /// True if the plain name leads from the kernel to the same scope.
  bool findsTheSame(const NamedDecl *Declaration) const {
    for (const DeclContext *Scope = Callee.Shared.Home; Scope;
         Scope = Scope->getParent())
      if (!Scope->getRedeclContext()
               ->lookup(Declaration->getDeclName())
               .empty())
        return Scope->getRedeclContext()->Equals(
            Declaration->getDeclContext()->getRedeclContext());
    return false;
  }

  Activation &Callee;
  const SourceManager &Sources;
};

} // namespace

std::vector<Statement> relocateText(Activation &Callee) {
  if (!Callee.Caller)
    Callee.Shared.numberOf(Callee.Function);
  Relocator Editor(Callee);
  Editor.TraverseStmt(Callee.Function->getBody());
  return Callee.isMoved() ? aliasTemplateParameters(Callee)
                          : std::vector<Statement>();
}

} // namespace ksplit::frontend

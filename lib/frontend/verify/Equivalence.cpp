#include "frontend/verify/Equivalence.h"
#include "support/RuntimeNames.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

struct Instance {
  const TemplateDecl *Template = nullptr;
  ArrayRef<TemplateArgument> Arguments;
};

Instance instanceOf(const Decl *Declared) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Declared))
    return {Class->getSpecializedTemplate(),
            Class->getTemplateArgs().asArray()};
  if (const auto *Value = dyn_cast<VarTemplateSpecializationDecl>(Declared))
    return {Value->getSpecializedTemplate(),
            Value->getTemplateArgs().asArray()};
  if (const auto *Function = dyn_cast<FunctionDecl>(Declared);
      Function && Function->getPrimaryTemplate())
    return {Function->getPrimaryTemplate(),
            Function->getTemplateSpecializationArgs()->asArray()};
  return {};
}

const Decl *ownerOf(const Decl *Declared) {
  return cast<Decl>(Declared->getFriendObjectKind()
                        ? Declared->getLexicalDeclContext()
                        : Declared->getDeclContext());
}

/// A stage declares again the enumerations of the function around a lambda.
bool isLocalTwin(const EnumDecl *Source, const EnumDecl *Printed) {
  return Source->getParentFunctionOrMethod() &&
         Printed->getParentFunctionOrMethod() &&
         Source->isScoped() == Printed->isScoped() &&
         ASTContext::hasSameType(Source->getIntegerType(),
                                 Printed->getIntegerType()) &&
         llvm::equal(Source->enumerators(), Printed->enumerators(),
                     [](const auto *Left, const auto *Right) {
                       return Left->getIdentifier() == Right->getIdentifier() &&
                              llvm::APSInt::isSameValue(Left->getInitVal(),
                                                        Right->getInitVal());
                     });
}

} // namespace

bool Equivalence::same(const Decl *Source, const Decl *Printed) const {
  if (!Source || !Printed)
    return Source == Printed;
  Source = Source->getCanonicalDecl();
  Printed = Printed->getCanonicalDecl();
  if (const Decl *Original = originalOf(Printed); Original || Source == Printed)
    return Source == Printed || Source == Original;
  const auto *Name = dyn_cast<NamedDecl>(Source);
  if (!Name || Source->getKind() != Printed->getKind() ||
      Name->getIdentifier() != cast<NamedDecl>(Printed)->getIdentifier())
    return false;
  if (const auto *Enumeration = dyn_cast<EnumDecl>(Source);
      Enumeration && isLocalTwin(Enumeration, cast<EnumDecl>(Printed)))
    return true;
  Instance Original = instanceOf(Source);
  Instance Reparsed = instanceOf(Printed);
  if (!same(Original.Arguments, Reparsed.Arguments))
    return false;
  if (Original.Template && Reparsed.Template &&
      declaresSameEntity(Original.Template, Reparsed.Template))
    return true;
  // What is left are the members of two classes, or the locals of two
  // functions, that are equivalent without being the same.
  const Decl *Owner = ownerOf(Source);
  const auto *Value = dyn_cast<ValueDecl>(Source);
  return !declaresSameEntity(Owner, ownerOf(Printed)) &&
         !cast<DeclContext>(Owner)->isFileContext() &&
         same(Owner, ownerOf(Printed)) &&
         (!Value ||
          same(Value->getType(), cast<ValueDecl>(Printed)->getType()));
}

bool Equivalence::same(QualType Source, QualType Printed) const {
  return Source.getCanonicalType().getQualifiers() ==
             Printed.getCanonicalType().getQualifiers() &&
         sameUnqualified(Source, Printed);
}

bool Equivalence::sameUnqualified(QualType Source, QualType Printed) const {
  const Type *Original = Source.getCanonicalType().getTypePtr();
  const Type *Reparsed = Printed.getCanonicalType().getTypePtr();
  if (Original == Reparsed)
    return true;
  if (Original->getTypeClass() != Reparsed->getTypeClass())
    return false;
  if (const auto *Tag = dyn_cast<TagType>(Original))
    return same(Tag->getDecl(), cast<TagType>(Reparsed)->getDecl());
  if (const auto *Array = dyn_cast<ConstantArrayType>(Original);
      Array &&
      Array->getZExtSize() != cast<ConstantArrayType>(Reparsed)->getZExtSize())
    return false;
  if (const auto *Array = dyn_cast<ArrayType>(Original))
    return same(Array->getElementType(),
                cast<ArrayType>(Reparsed)->getElementType());
  if (const auto *Function = dyn_cast<FunctionProtoType>(Original)) {
    const auto *Other = cast<FunctionProtoType>(Reparsed);
    return Function->getMethodQuals() == Other->getMethodQuals() &&
           Function->getRefQualifier() == Other->getRefQualifier() &&
           same(Function->getReturnType(), Other->getReturnType()) &&
           std::ranges::equal(Function->getParamTypes(), Other->getParamTypes(),
                              [&](QualType Left, QualType Right) {
                                return same(Left, Right);
                              });
  }
  return !Original->getPointeeType().isNull() &&
         same(Original->getPointeeType(), Reparsed->getPointeeType());
}

bool Equivalence::same(const TemplateArgument &Source,
                       const TemplateArgument &Printed) const {
  if (Source.getKind() != Printed.getKind())
    return false;
  switch (Source.getKind()) {
  case TemplateArgument::Type:
    return same(Source.getAsType(), Printed.getAsType());
  case TemplateArgument::Pack:
    return same(Source.pack_elements(), Printed.pack_elements());
  case TemplateArgument::Integral:
    return same(Source.getIntegralType(), Printed.getIntegralType()) &&
           llvm::APSInt::isSameValue(Source.getAsIntegral(),
                                     Printed.getAsIntegral());
  default:
    return Source.structurallyEquals(Printed);
  }
}

bool Equivalence::same(ArrayRef<TemplateArgument> Source,
                       ArrayRef<TemplateArgument> Printed) const {
  return std::ranges::equal(
      Source, Printed,
      [&](const TemplateArgument &Left, const TemplateArgument &Right) {
        return same(Left, Right);
      });
}

bool isInRuntime(const Decl *Declared) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *Scope = Declared->getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Outermost = Space;
  return Outermost && Outermost->getName() == runtimeNamespace();
}

} // namespace ksplit::frontend

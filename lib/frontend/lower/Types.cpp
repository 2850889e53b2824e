#include "frontend/lower/Types.h"
#include "support/RuntimeNames.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::frontend {
using namespace clang;

TypeNames::TypeNames(const FunctionDecl *Kernel, const Hiding &Hidden,
                     SourceLocation Point)
    : Kernel(Kernel), Hidden(&Hidden), Point(Point),
      Policy(Kernel->getASTContext().getPrintingPolicy()) {
  Policy.SuppressUnwrittenScope = true;
  Policy.FullyQualifiedName = true;
  Policy.SuppressTagKeyword = true;
  Policy.AlwaysIncludeTypeForTemplateArgument = true;
}

/// True if the name without its anonymous namespace is that of something else.
static bool needsAnonymousScope(const NamedDecl *Declaration) {
  const auto *Space = dyn_cast<NamespaceDecl>(Declaration->getDeclContext());
  return Space &&
         ((Space->isAnonymousNamespace() && Declaration->getIdentifier() &&
           !Space->getParent()
                ->getRedeclContext()
                ->lookup(Declaration->getDeclName())
                .empty()) ||
          needsAnonymousScope(Space));
}

/// True if \p Type is written with a local class or enumeration \p Name.
static bool mentionsLocal(QualType Type, StringRef Name) {
  if (Type->isPointerOrReferenceType())
    return mentionsLocal(Type->getPointeeType(), Name);
  if (Type->isArrayType())
    return mentionsLocal(Type->castAsArrayTypeUnsafe()->getElementType(), Name);
  const TagDecl *Tag = Type->getAsTagDecl();
  if (Tag && Tag->getParentFunctionOrMethod())
    return nameOf(Tag) == Name;
  auto Mentions = [&](const TemplateArgument &Inner) {
    return Inner.getKind() == TemplateArgument::Type &&
           mentionsLocal(Inner.getAsType(), Name);
  };
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Tag);
  return Instance &&
         llvm::any_of(Instance->getTemplateArgs().asArray(),
                      [&](const TemplateArgument &Inner) {
                        return Inner.getKind() == TemplateArgument::Pack
                                   ? llvm::any_of(Inner.pack_elements(),
                                                  Mentions)
                                   : Mentions(Inner);
                      });
}

bool TypeNames::isVisible(const NamedDecl *Declaration) const {
  const SourceManager &Sources =
      Declaration->getASTContext().getSourceManager();
  SourceLocation At = Declaration->getCanonicalDecl()->getLocation();
  if (At.isValid() &&
      !Sources.isBeforeInTranslationUnit(Sources.getExpansionLoc(At), Point))
    return false;
  if (Declaration->getAccess() == AS_private ||
      Declaration->getAccess() == AS_protected ||
      needsAnonymousScope(Declaration))
    return false;
  const auto *Outer = dyn_cast<TagDecl>(Declaration->getDeclContext());
  return !Outer ||
         hasName(Declaration->getASTContext().getCanonicalTagType(Outer),
                 false);
}

std::string elementType(StringRef Pack, unsigned Index) {
  return (inRuntime("Nth<") + Twine(Index) + ", " + Pack + "...>").str();
}

/// The types among the kernel's template arguments, each with its name in a
/// stage.
static std::vector<std::pair<QualType, std::string>>
typeArgumentsOf(const FunctionDecl *Kernel, const Hiding &Hidden) {
  std::vector<std::pair<QualType, std::string>> Types;
  if (Hidden.HidesTemplate || !Kernel->getPrimaryTemplate() ||
      !Kernel->isTemplateInstantiation())
    return Types;
  for (auto [Parameter, Argument] :
       llvm::zip(*Kernel->getPrimaryTemplate()->getTemplateParameters(),
                 Kernel->getTemplateSpecializationArgs()->asArray()))
    if (Argument.getKind() == TemplateArgument::Type)
      Types.emplace_back(Argument.getAsType(), Parameter->getName());
    else if (Argument.getKind() == TemplateArgument::Pack)
      for (auto [Index, Element] : llvm::enumerate(Argument.pack_elements()))
        if (Element.getKind() == TemplateArgument::Type)
          Types.emplace_back(Element.getAsType(),
                             elementType(Parameter->getName(), Index));
  return Types;
}

bool TypeNames::isTemplateArgument(QualType Type) const {
  return llvm::any_of(llvm::make_first_range(typeArgumentsOf(Kernel, *Hidden)),
                      [&](QualType Argument) {
                        return Argument.getCanonicalType() ==
                               Type.getCanonicalType().getUnqualifiedType();
                      });
}

bool TypeNames::hasName(const TemplateArgument &Argument, bool InBody) const {
  if (Argument.getKind() == TemplateArgument::Type)
    return hasName(Argument.getAsType(), InBody);
  if (Argument.getKind() == TemplateArgument::Pack)
    return llvm::all_of(Argument.pack_elements(), [&](const auto &Element) {
      return hasName(Element, InBody);
    });
  return true;
}

bool TypeNames::hasName(QualType Type, bool InBody) const {
  Type = Type.getCanonicalType();
  if (InBody && isTemplateArgument(Type))
    return true;
  if (Type->isPointerOrReferenceType())
    return hasName(Type->getPointeeType(), InBody);
  if (Type->isArrayType())
    return hasName(Type->castAsArrayTypeUnsafe()->getElementType(), InBody);
  const TagDecl *Tag = Type->getAsTagDecl();
  if (const auto *Function = Type->getAs<FunctionProtoType>())
    return hasName(Function->getReturnType(), InBody) &&
           llvm::all_of(Function->getParamTypes(),
                        [&](QualType Taken) { return hasName(Taken, InBody); });
  if (!Tag)
    return Type->isBuiltinType();
  if (!Tag->hasNameForLinkage())
    return false;
  if (Tag->getParentFunctionOrMethod())
    return InBody && Tag->getDeclContext()->isFunctionOrMethod() &&
           !Hidden->hidesLocal(Tag);
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Tag))
    return isVisible(Instance->getSpecializedTemplate()) &&
           llvm::all_of(
               Instance->getTemplateArgs().asArray(),
               [&](const auto &Inner) { return hasName(Inner, InBody); });
  return isVisible(Tag);
}

/// Puts `::` before each name in \p Text that needs it.
std::string TypeNames::unhide(StringRef Text, QualType Type) const {
  std::string Out;
  while (!Text.empty()) {
    StringRef Word = Text.take_while([](char Letter) {
      return isAsciiIdentifierContinue(Letter, true) || !isASCII(Letter);
    });
    bool IsFirst = !Word.empty() &&
                   (Out.empty() || !StringRef(":'\\").contains(Out.back()));
    if (IsFirst && Hidden->Qualified.contains(Word.str()) &&
        !mentionsLocal(Type, Word))
      Out += "::";
    size_t Length = std::max<size_t>(Word.size(), 1);
    Out += Text.take_front(Length);
    Text = Text.drop_front(Length);
  }
  return Out;
}

std::string TypeNames::print(QualType Type, StringRef Name) const {
  // An alias at namespace scope says more than what it stands for.
  const auto *Alias = dyn_cast<TypedefType>(Type.getTypePtr());
  if (Alias &&
      Alias->getDecl()->getDeclContext()->getRedeclContext()->isFileContext() &&
      isVisible(Alias->getDecl()) &&
      !Alias->getDecl()->getIdentifier()->hadMacroDefinition() &&
      !Type.isRestrictQualified()) {
    std::string Qualifiers = Type.getLocalQualifiers().getAsString();
    return StringRef(Qualifiers + " " +
                     unhide(qualifiedName(Alias->getDecl()).substr(2), Type) +
                     " " + Name.str())
        .trim()
        .str();
  }
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  PrintingPolicy Local = Policy;
  // A local type's scope would print as the function that holds it.
  const TagDecl *Tag = Type->getPointeeOrArrayElementType()->getAsTagDecl();
  Local.SuppressScope = Tag && Tag->getParentFunctionOrMethod();
  Type.getCanonicalType().print(Out, Local, Name.empty() ? "" : "@");
  Text = unhide(Text, Type);
  return Name.empty() ? Text : Text.replace(Text.rfind('@'), 1, Name.str());
}

std::string TypeNames::print(const TemplateArgument &Value) const {
  QualType Type = Value.getIntegralType();
  // A local enumerator would print with its function's name.
  if (const TagDecl *Tag = Type->getAsTagDecl();
      Tag && Tag->getParentFunctionOrMethod())
    return "(" + print(Type) + ")" + llvm::toString(Value.getAsIntegral(), 10);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Value.print(Policy, Out, true);
  return unhide(Text, Type);
}

std::string TypeNames::declare(QualType Type, StringRef Name) const {
  if (!hasName(Type, true))
    return "";
  std::string Text = print(Type, Name);
  if (hasName(Type, false))
    return Text;
  for (const auto &[Argument, Alias] : typeArgumentsOf(Kernel, *Hidden))
    if (!hasName(Argument, false))
      Text = llvm::join(llvm::split(Text, print(Argument)), Alias);
  return Text;
}

std::string TypeNames::atNamespaceScope(QualType Type) const {
  return hasName(Type, false) ? print(Type) : "";
}

std::string TypeNames::qualifiedName(const NamedDecl *Declaration) const {
  std::string Text = "::";
  llvm::raw_string_ostream Out(Text);
  Declaration->printQualifiedName(Out, Policy);
  return Text;
}

uint64_t sizeOf(const ASTContext &Context, QualType Type) {
  if (Type->isReferenceType())
    Type = Context.VoidPtrTy;
  if (Type->isIncompleteType() || Type->isFunctionType() ||
      Type->isDependentType() || Type->isPlaceholderType() ||
      !Type->isConstantSizeType())
    return 0;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

namespace {

bool holdsPointers(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (!Record)
    return Element->isPointerOrReferenceType();
  return llvm::any_of(Record->fields(),
                      [](const FieldDecl *Field) {
                        return holdsPointers(Field->getType());
                      }) ||
         llvm::any_of(Record->bases(), [](const CXXBaseSpecifier &Base) {
           return holdsPointers(Base.getType());
         });
}

class Flattener {
public:
  std::vector<model::Place> Places;

  Flattener(const ASTContext &Context, const TypeNames *Names)
      : Context(Context), Names(Names) {}

  using Path = std::optional<std::string>;

  void add(QualType Type, uint64_t Offset, const Path &From) {
    // Each pointer is a place of its own, so that it can be rebuilt.
    constexpr uint64_t LargestPointerTable = 1024;
    const ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
    const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
    if (Array && holdsPointers(Type) &&
        sizeOf(Context, Type) <= LargestPointerTable) {
      QualType Element = Array->getElementType();
      for (uint64_t Index = 0; Index < Array->getZExtSize(); ++Index)
        add(Element, Offset + Index * sizeOf(Context, Element),
            extend(From, "[" + std::to_string(Index) + "]"));
    } else if (Record && Record->hasDefinition() &&
               hasSeparateMembers(Record) && !holdsHostLambda(Type)) {
      addMembers(Record, Offset, From);
    } else {
      addWhole(Type, Offset, From);
    }
  }

private:
  static Path extend(const Path &From, const std::string &Step) {
    return From ? Path(*From + Step) : From;
  }

  static bool hasSeparateMembers(const CXXRecordDecl *Record) {
    return !Record->isUnion() && !Record->isDynamicClass() &&
           !Record->isInvalidDecl() && !Record->hasAttr<PackedAttr>() &&
           !Record->hasAttr<MaxFieldAlignmentAttr>() &&
           llvm::none_of(Record->fields(), [](const FieldDecl *Field) {
             return Field->isBitField() || Field->hasAttr<PackedAttr>();
           });
  }

  void addMembers(const CXXRecordDecl *Record, uint64_t Offset,
                  const Path &From) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    // A derived class may hide a base's member, so those go by their offset.
    for (const CXXBaseSpecifier &Base : Record->bases())
      add(Base.getType(),
          Offset +
              Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                  .getQuantity(),
          std::nullopt);
    for (const FieldDecl *Field : Record->fields()) {
      bool IsNamed = Field->getAccess() == AS_public &&
                     Field->getIdentifier() &&
                     !Field->getIdentifier()->hadMacroDefinition() &&
                     !Field->getType()->isReferenceType();
      add(Field->getType(),
          Offset + Layout.getFieldOffset(Field->getFieldIndex()) / 8,
          IsNamed ? extend(From, "." + Field->getNameAsString())
                  : std::nullopt);
    }
  }

  void addWhole(QualType Type, uint64_t Offset, const Path &From) {
    model::Place Whole;
    Whole.Offset = Offset;
    Whole.Size = sizeOf(Context, Type);
    if (Whole.Size == 0)
      return;
    Whole.IsRestrict = Type.isRestrictQualified();
    if (Type->isReferenceType())
      Type = Context.getPointerType(Type->getPointeeType());
    Whole.Alignment = Context.getTypeAlignInChars(Type).getQuantity();
    Whole.Path = From;
    Whole.IsConst = Type.isConstQualified();
    Whole.IsArithmetic = Type->isArithmeticType() && Type->isBuiltinType();
    // A function's address leads to no data, and is the same in each stage.
    Whole.IsPointer = Type->isPointerType() && !Type->isFunctionPointerType();
    Whole.IsInteger = Type->isIntegralOrUnscopedEnumerationType();
    if (Type->isIntegralOrEnumerationType() && Whole.Size <= 8) {
      Whole.Bits = 8 * Whole.Size;
      Whole.Signed = Type->isSignedIntegerOrEnumerationType();
    }
    Whole.IsAggregate = !Type->isScalarType();
    if (Whole.IsPointer)
      Whole.Pointee = elementOf(Context, Type->getPointeeType());
    Qualifiers Dropped;
    if (Names)
      Whole.Type = Names->atNamespaceScope(
          Context.getUnqualifiedArrayType(Type, Dropped));
    Places.push_back(std::move(Whole));
  }

  const ASTContext &Context;
  const TypeNames *Names;
};

/// Null unless \p Type is made of one scalar type.
QualType onlyScalarOf(const ASTContext &Context, QualType Type) {
  QualType Element = Context.getBaseElementType(Type);
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (!Record)
    return Element.getCanonicalType().getUnqualifiedType();
  if (!Record->hasDefinition() || Record->field_empty() ||
      Record->getNumBases() != 0)
    return {};
  QualType First = onlyScalarOf(Context, Record->field_begin()->getType());
  for (const FieldDecl *Field : llvm::drop_begin(Record->fields()))
    if (onlyScalarOf(Context, Field->getType()) != First)
      return {};
  return First;
}

void markReals(const ASTContext &Context, QualType Type, uint64_t Offset,
               std::string &Reals) {
  QualType Element = Context.getBaseElementType(Type);
  uint64_t Size = sizeOf(Context, Element);
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  for (uint64_t At = Offset; Size != 0 && At < Offset + sizeOf(Context, Type);
       At += Size) {
    if (Element->isRealFloatingType() && (Size == 4 || Size == 8) &&
        At % Size == 0) {
      Reals.resize(std::max<size_t>(Reals.size(), At / 4 + 1), '.');
      Reals[At / 4] = Size == 4 ? 'f' : 'd';
    }
    if (!Record || Record->isUnion() || Record->isInvalidDecl())
      continue;
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    for (const CXXBaseSpecifier &Base : Record->bases())
      if (!Base.isVirtual())
        markReals(
            Context, Base.getType(),
            At + Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                     .getQuantity(),
            Reals);
    for (const FieldDecl *Field : Record->fields())
      markReals(Context, Field->getType(),
                At + Layout.getFieldOffset(Field->getFieldIndex()) / 8, Reals);
  }
}

} // namespace

model::Element elementOf(const ASTContext &Context, QualType Type) {
  // The description becomes a string literal.
  constexpr uint64_t LargestDescribed = 64 * 1024;
  QualType Scalar = onlyScalarOf(Context, Type);
  QualType Element =
      Scalar.isNull() ? Context.getBaseElementType(Type) : Scalar;
  uint64_t Size = sizeOf(Context, Element);
  if (Size > LargestDescribed)
    return {};
  model::Element Layout{static_cast<unsigned>(Size)};
  markReals(Context, Element, 0, Layout.Reals);
  // In a packed struct, the next element's numbers would be out of line.
  if (Size % (llvm::is_contained(Layout.Reals, 'd') ? 8 : 4) != 0)
    Layout.Reals.clear();
  return Layout;
}

std::vector<model::Place> placesOf(const ASTContext &Context, QualType Type,
                                   const TypeNames *Names, bool WithPadding) {
  Flattener Flat(Context, Names);
  Flat.add(Type, 0, "");
  llvm::sort(Flat.Places, [](const auto &Left, const auto &Right) {
    return Left.Offset < Right.Offset;
  });
  if (!WithPadding || Flat.Places.empty())
    return std::move(Flat.Places);
  std::vector<model::Place> Places;
  uint64_t Covered = 0;
  auto FillTo = [&](uint64_t End) {
    if (Covered >= End)
      return;
    model::Place &Gap = Places.emplace_back();
    Gap.Offset = Covered;
    Gap.Size = End - Covered;
    Gap.Alignment = llvm::MinAlign(
        Covered | End, Context.getTypeAlignInChars(Type).getQuantity());
    Gap.IsPadding = true;
  };
  for (model::Place &Slot : Flat.Places) {
    FillTo(Slot.Offset);
    Covered = std::max(Covered, Slot.Offset + Slot.Size);
    Places.push_back(std::move(Slot));
  }
  FillTo(sizeOf(Context, Type));
  return Places;
}

/// To Clang, a lambda with no attribute is device code too.
static bool isInHostCode(const DeclContext *Scope) {
  for (; Scope; Scope = Scope->getParent())
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope)) {
      const auto *Device = Function->getAttr<CUDADeviceAttr>();
      if (Function->hasAttr<CUDAGlobalAttr>() ||
          (Device && !(Device->isImplicit() && isLambdaCallOperator(Function))))
        return false;
    }
  return true;
}

bool holdsHostLambda(QualType Type) {
  const CXXRecordDecl *Record =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition())
    return false;
  if (Record->isLambda() && isInHostCode(Record))
    return true;
  return llvm::any_of(Record->fields(),
                      [](const FieldDecl *Field) {
                        return holdsHostLambda(Field->getType());
                      }) ||
         llvm::any_of(Record->bases(), [](const CXXBaseSpecifier &Base) {
           return holdsHostLambda(Base.getType());
         });
}

bool destructionMatters(QualType Type) {
  const CXXRecordDecl *Record =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition() || Record->hasTrivialDestructor())
    return false;
  const CXXDestructorDecl *Destructor = Record->getDestructor();
  const FunctionDecl *Definition = nullptr;
  if (Destructor && Destructor->isUserProvided() &&
      !(Destructor->hasBody(Definition) && Definition->hasTrivialBody()))
    return true;
  return llvm::any_of(Record->fields(),
                      [](const FieldDecl *Field) {
                        return destructionMatters(Field->getType());
                      }) ||
         llvm::any_of(Record->bases(), [](const CXXBaseSpecifier &Base) {
           return destructionMatters(Base.getType());
         });
}

} // namespace ksplit::frontend

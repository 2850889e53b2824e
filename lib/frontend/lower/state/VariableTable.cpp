#include "frontend/lower/state/VariableTable.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/Attr.h"

namespace ksplit::frontend {
using namespace clang;
using model::Storage;

bool isConstant(const VarDecl *Variable) {
  const ASTContext &Context = Variable->getASTContext();
  QualType Type = Variable->getType();
  if (isa<ParmVarDecl>(Variable) || Type->isReferenceType() ||
      !Type.isConstantStorage(Context, true, false))
    return false;
  return Variable->hasGlobalStorage() ||
         (Variable->hasInit() && !Variable->getInit()->isValueDependent() &&
          Variable->evaluateValue());
}

VariableId VariableTable::add(QualType Type, StringRef Name, Storage Kind,
                              SourceLocation At, const TypeNames *Names) {
  VariableId Id = Model.Variables.size();
  model::Variable Made;
  Made.Name = Name;
  Made.Kind = Kind;
  Made.Size = sizeOf(Context, Type);
  Made.IsReference = Type->isReferenceType();
  Made.IsVolatile = Context.getBaseElementType(Type).isVolatileQualified();
  Made.IsConst = Context.getBaseElementType(Type).isConstQualified();
  if (const CXXRecordDecl *Class =
          Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      Class && Class->hasDefinition()) {
    Made.HasConstructor =
        !Class->hasTrivialDefaultConstructor() || !Class->isAggregate() ||
        Class->hasUninitializedReferenceMember() ||
        llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
          return Field->getType().isConstQualified();
        });
    Made.IsPolymorphic = Class->isDynamicClass();
  }

  bool IsPrinted = Names && !Name.empty();
  if (At.isValid() && !Name.empty())
    Made.Where = locate(Context.getSourceManager(), At);
  if (IsPrinted) {
    Qualifiers Dropped;
    Made.Declarator = Names->declare(Type, Name);
    Made.Type = Names->declare(
        Made.IsReference ? Type.getNonReferenceType()
                         : Context.getUnqualifiedArrayType(Type, Dropped));
  }
  Made.FirstPlace = Model.Places.size();
  if (Kind == Storage::Local || Kind == Storage::Parameter)
    for (model::Place &Each :
         placesOf(Context, Type, IsPrinted ? Names : nullptr,
                  Padded.showsPadding(Type))) {
      Each.Owner = Id;
      Model.Places.push_back(std::move(Each));
    }
  Made.EndPlace = Model.Places.size();
  Model.Variables.push_back(std::move(Made));
  return Id;
}

VariableId VariableTable::addGlobal(Activation &Current,
                                    const VarDecl *Global) {
  bool IsScoped = Global->isLocalVarDecl();
  auto Known = Statics.find(Global->getCanonicalDecl());
  if (Known != Statics.end() && !IsScoped)
    return Known->second;
  Storage Kind = Storage::Global;
  if (Global->hasAttr<CUDASharedAttr>())
    Kind = Storage::Shared;
  else if (Global->hasAttr<CUDAConstantAttr>() || isConstant(Global))
    Kind = Storage::Constant;
  VariableId Id = Current.addVariable(Global->getType(), Global->getName(),
                                      Kind, Global->getLocation());
  model::Variable &Made = Model.Variables[Id];
  Made.IsScoped = IsScoped;
  Made.LinkName = linkNameOf(Global);
  if (!IsScoped &&
      TypeNames(Root, Hidden,
                Context.getSourceManager().getExpansionLoc(Root->getEndLoc()))
          .isVisible(Global) &&
      !isa<VarTemplateSpecializationDecl>(Global))
    Made.Symbol = Current.Names.qualifiedName(Global);
  if (Kind == Storage::Global)
    Made.Holds = elementOf(Global->getASTContext(), Global->getType());
  if (Kind == Storage::Shared && Global->hasExternalStorage()) {
    if (Context.getLangOpts().GPURelocatableDeviceCode &&
        !Global->getType()->isIncompleteArrayType())
      refuseKernel(
          Model,
          problemAt(
              Current.Text, Global->getLocation(), Problem::Unsupported,
              "ksplit cannot follow shared memory that another file defines",
              "define it in this file"));
    Made.IsExtern = true;
    Made.SameAs = DynamicShared;
    DynamicShared = std::min(DynamicShared, Id);
  } else if (Known != Statics.end()) {
    Made.SameAs = Known->second;
  }
  Statics.try_emplace(Global->getCanonicalDecl(), Id);
  return Id;
}

VariableId VariableTable::needCarryFlag() {
  if (CarryFlag == model::None)
    CarryFlag = addTemporary(Context.BoolTy);
  return CarryFlag;
}

} // namespace ksplit::frontend

#include "frontend/lower/state/VariableTable.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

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

/// A static local that keeps its first value, so that copies of it are alike.
static bool isNeverWritten(const VarDecl *Variable) {
  const auto *Owner =
      dyn_cast_or_null<FunctionDecl>(Variable->getParentFunctionOrMethod());
  return Variable->isStaticLocal() && Owner &&
         !Variable->getASTContext()
              .getBaseElementType(Variable->getType())
              .isVolatileQualified() &&
         isOnlyLoadedFrom(Variable, Owner->getBody());
}

VariableId VariableTable::add(QualType Type, StringRef Name, Storage Kind,
                              SourceLocation At, const TypeNames *Names) {
  VariableId Id = Model.Variables.size();
  model::Variable Record;
  Record.Name = Name;
  Record.Kind = Kind;
  Record.Size = sizeOf(Context, Type);
  Record.IsReference = Type->isReferenceType();
  Record.IsVolatile = Context.getBaseElementType(Type).isVolatileQualified();
  Record.IsConst = Context.getBaseElementType(Type).isConstQualified();
  if (const CXXRecordDecl *Class =
          Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      Class && Class->hasDefinition()) {
    Record.HasConstructor =
        destructionMatters(Type) || !Class->hasTrivialDefaultConstructor() ||
        !Class->isAggregate() || Class->hasUninitializedReferenceMember() ||
        llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
          return Field->getType().isConstQualified();
        });
    Record.IsPolymorphic = Class->isDynamicClass();
    Record.HoldsHostLambda = holdsHostLambda(Type);
  }

  bool IsPrinted = Names && !Name.empty();
  if (At.isValid() && !Name.empty())
    Record.Where = locate(Context.getSourceManager(), At);
  if (IsPrinted) {
    Qualifiers Dropped;
    Record.Declarator = Names->declare(Type, Name);
    Record.Type = Names->declare(
        Record.IsReference ? Type.getNonReferenceType()
                           : Context.getUnqualifiedArrayType(Type, Dropped));
  }
  Record.FirstPlace = Model.Places.size();
  if (Kind == Storage::Local || Kind == Storage::Parameter)
    for (model::Place &Slot :
         placesOf(Context, Type, IsPrinted ? Names : nullptr,
                  Padded.showsPadding(Type))) {
      Slot.Owner = Id;
      Model.Places.push_back(std::move(Slot));
    }
  Record.EndPlace = Model.Places.size();
  Model.Variables.push_back(std::move(Record));
  return Id;
}

VariableId VariableTable::addGlobal(Activation &Current,
                                    const VarDecl *Global) {
  bool IsScoped = Global->isLocalVarDecl();
  auto Entry = Statics.find(Global->getCanonicalDecl());
  if (Entry != Statics.end() && !IsScoped)
    return Entry->second;
  Storage Kind = Storage::Global;
  if (Global->hasAttr<CUDASharedAttr>())
    Kind = Storage::Shared;
  else if (Global->hasAttr<CUDAConstantAttr>() || isConstant(Global) ||
           isNeverWritten(Global))
    Kind = Storage::Constant;
  VariableId Id = Current.addVariable(Global->getType(), Global->getName(),
                                      Kind, Global->getLocation());
  model::Variable &Record = Model.Variables[Id];
  Record.IsScoped = IsScoped;
  Record.LinkName = linkNameOf(Global);
  if (!IsScoped &&
      TypeNames(Root, Hidden,
                Model.Runs ? Current.Shared.Anchors.pointOf(0)
                           : Context.getSourceManager().getExpansionLoc(
                                 Root->getEndLoc()))
          .isVisible(Global) &&
      !isa<VarTemplateSpecializationDecl>(Global))
    Record.Symbol = Current.Names.qualifiedName(Global);
  if (Kind == Storage::Global)
    Record.Holds = elementOf(Global->getASTContext(), Global->getType());
  if (Kind == Storage::Shared && Global->hasExternalStorage()) {
    if (Context.getLangOpts().GPURelocatableDeviceCode &&
        !Global->getType()->isIncompleteArrayType())
      refuseKernel(
          Model,
          problemAt(
              Current.Text, Global->getLocation(), Problem::Unsupported,
              "ksplit cannot follow shared memory that another file defines",
              "define it in this file"));
    Record.IsExtern = true;
    Record.SameAs = DynamicShared;
    DynamicShared = std::min(DynamicShared, Id);
  } else if (Entry != Statics.end()) {
    Record.SameAs = Entry->second;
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

#include "frontend/lower/Padding.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"

namespace ksplit::frontend {
using namespace clang;

/// Null unless \p Type is a defined class, or an array of one.
static const CXXRecordDecl *classOf(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Class ? Class->getDefinition() : nullptr;
}

static SmallVector<QualType> partsOf(const CXXRecordDecl *Class) {
  SmallVector<QualType> Parts;
  for (const CXXBaseSpecifier &Base : Class->bases())
    Parts.push_back(Base.getType());
  for (const FieldDecl *Field : Class->fields())
    Parts.push_back(Field->getType());
  return Parts;
}

static bool isLocalObject(const Expr *Source) {
  const auto *Name = dyn_cast<DeclRefExpr>(unwrap(Source));
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType();
}

PaddedClasses::PaddedClasses(const FunctionDecl *Root) {
  for (const FunctionDecl *Function : reachableFrom(Root)) {
    const Stmt *Body = Function->getBody();
    // One in another file may do anything with its arguments.
    if (!Body)
      for (const ParmVarDecl *Parameter : Function->parameters())
        add(QualType(Parameter->getType()
                         .getNonReferenceType()
                         ->getPointeeOrArrayElementType(),
                     0));
    anyBelow(Body, [&](const Stmt *Node) {
      examine(Node);
      return false;
    });
  }
}

void PaddedClasses::examine(const Stmt *Source) {
  // A function that is not named may do anything with its arguments.
  if (const auto *Call = dyn_cast<CallExpr>(Source)) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
    if (!Call->getDirectCallee() || (Method && Method->isVirtual()))
      for (const Expr *Argument : Call->arguments())
        add(QualType(Argument->getType()->getPointeeOrArrayElementType(), 0));
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Source);
      Cast && llvm::is_contained(
                  {CK_BitCast, CK_LValueBitCast, CK_LValueToRValueBitCast},
                  Cast->getCastKind()))
    for (QualType Operand : {Cast->getType(), Cast->getSubExpr()->getType()})
      add(Operand->isPointerType() ? Operand->getPointeeType() : Operand);
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Source);
      Call && Call->getOperator() == OO_Equal &&
      !isLocalObject(Call->getArg(0)))
    add(Call->getArg(0)->getType());
}

void PaddedClasses::add(QualType Type) {
  if (const CXXRecordDecl *Class = classOf(Type);
      Class && Classes.insert(Class).second)
    for (QualType Part : partsOf(Class))
      add(Part);
}

bool PaddedClasses::showsPadding(QualType Type) const {
  const CXXRecordDecl *Class = classOf(Type);
  return Class && (Classes.contains(Class) ||
                   llvm::any_of(partsOf(Class), [&](QualType Part) {
                     return showsPadding(Part);
                   }));
}

} // namespace ksplit::frontend

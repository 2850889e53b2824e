#include "frontend/tables/LocalTables.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/ASTContext.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Zero unless it is an array of numbers, and of a size that suits a table.
uint64_t elementCountOf(const VarDecl *Array) {
  constexpr uint64_t MostElements = 1 << 16;
  const ASTContext &Context = Array->getASTContext();
  const auto *Type = Context.getAsConstantArrayType(Array->getType());
  if (!Type)
    return 0;
  QualType Element = Context.getBaseElementType(Array->getType());
  uint64_t Count = Context.getConstantArrayElementCount(Type);
  return Element->isArithmeticType() && !Element.isVolatileQualified() &&
                 Count <= MostElements
             ? Count
             : 0;
}

bool flattenValue(const APValue &Value, std::vector<llvm::APInt> &Out) {
  if (Value.isInt())
    Out.push_back(Value.getInt());
  // Under -ftz the device may flush a subnormal that a static table keeps.
  else if (Value.isFloat() && !Value.getFloat().isDenormal())
    Out.push_back(Value.getFloat().bitcastToAPInt());
  else if (!Value.isArray())
    return false;
  for (unsigned Index = 0; Value.isArray() && Index < Value.getArraySize();
       ++Index)
    if (!flattenValue(Index < Value.getArrayInitializedElts()
                          ? Value.getArrayInitializedElt(Index)
                          : Value.getArrayFiller(),
                      Out))
      return false;
  return true;
}

/// Empty unless \p Source is a constant wherever it stands in its function. The
/// device may round a call otherwise than the compiler does.
std::vector<llvm::APInt> constantsOf(const Expr *Source,
                                     const ASTContext &Context) {
  APValue Value;
  std::vector<llvm::APInt> All;
  auto IsBound = [](const Stmt *Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(Part);
    return isa<CallExpr, StmtExpr>(Part) ||
           (Name && Name->getDecl()->getParentFunctionOrMethod());
  };
  if (Source->isValueDependent() || anyBelow(Source, IsBound) ||
      !Source->isCXX11ConstantExpr(Context, &Value) ||
      !flattenValue(Value, All))
    return {};
  return All;
}

std::optional<llvm::APSInt> constantIndexOf(const ArraySubscriptExpr *Element,
                                            const ASTContext &Context) {
  const Expr *Index = Element->getIdx();
  return Index->isValueDependent() ? std::nullopt
                                   : Index->getIntegerConstantExpr(Context);
}

bool namesArray(const Stmt *Source, const VarDecl *Array) {
  const auto *Name = dyn_cast<DeclRefExpr>(Source);
  return Name && Name->getDecl() == Array;
}

/// Of `Array[1][2]`, counted in elements of the type of \p Source.
std::optional<uint64_t> positionOf(const Expr *Source, const VarDecl *Array) {
  if (namesArray(Source, Array))
    return 0;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Source);
  if (!Element)
    return std::nullopt;
  const ASTContext &Context = Array->getASTContext();
  const Expr *Row = Element->getBase()->IgnoreParenImpCasts();
  std::optional<uint64_t> Outer = positionOf(Row, Array);
  if (!Outer)
    return std::nullopt;
  uint64_t Length =
      Context.getAsConstantArrayType(Row->getType())->getZExtSize();
  std::optional<llvm::APSInt> Index = constantIndexOf(Element, Context);
  if (!Index || Index->isNegative() || Index->uge(Length))
    return std::nullopt;
  return *Outer * Length + Index->getZExtValue();
}

/// Fails unless the first of \p Following that name the array fill all of it.
bool findFills(ArrayRef<const Stmt *> Following, uint64_t Count,
               LocalTable &Table) {
  Table.Fills.resize(Count);
  Table.Values.resize(Count);
  for (const Stmt *Next : Following) {
    // A jump to it would pass the earlier assignments.
    if (anyBelow(Next, llvm::IsaPred<LabelStmt, SwitchCase>))
      return false;
    if (!anyBelow(Next, [&](const Stmt *Part) {
          return namesArray(Part, Table.Array);
        }))
      continue;
    const auto *Fill = dyn_cast<BinaryOperator>(Next);
    if (!Fill || Fill->getOpcode() != BO_Assign)
      return false;
    std::optional<uint64_t> At = positionOf(Fill->getLHS(), Table.Array);
    std::vector<llvm::APInt> Value =
        constantsOf(Fill->getRHS(), Table.Array->getASTContext());
    if (!At || Value.empty() || Table.Fills[*At])
      return false;
    Table.Fills[*At] = Fill;
    Table.Values[*At] = Value.front();
    if (--Count == 0)
      return true;
  }
  return false;
}

class ReadFinder {
public:
  explicit ReadFinder(const VarDecl *Array) : Array(Array) {}

  bool onlyReads(const Stmt *Source) {
    // Each part is visited before those within it.
    return !anyBelow(Source, [&](const Stmt *Part) {
      if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Part);
          Cast && Cast->getCastKind() == CK_LValueToRValue)
        allow(Cast->getSubExpr(), false);
      if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Part);
          Size && !Size->isArgumentType())
        allow(Size->getArgumentExpr(), false);
      if (const auto *Lambda = dyn_cast<LambdaExpr>(Part))
        return llvm::any_of(Lambda->captures(),
                            [&](const LambdaCapture &Capture) {
                              return Capture.capturesVariable() &&
                                     Capture.getCapturedVar() == Array;
                            });
      return namesArray(Part, Array) && !Allowed.contains(Part);
    });
  }

  bool hasVariableIndex() const { return HasVariableIndex; }

private:
  void allow(const Expr *Source, bool IsAtVariable) {
    Source = Source->IgnoreParenImpCasts();
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Source)) {
      allow(Choice->getTrueExpr(), IsAtVariable);
      allow(Choice->getFalseExpr(), IsAtVariable);
    } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Source)) {
      allow(Element->getBase(),
            IsAtVariable || !constantIndexOf(Element, Array->getASTContext()));
    } else if (namesArray(Source, Array)) {
      Allowed.insert(Source);
      HasVariableIndex |= IsAtVariable;
    }
  }

  const VarDecl *Array;
  llvm::DenseSet<const Stmt *> Allowed;
  bool HasVariableIndex = false;
};

std::optional<LocalTable> asTable(const Stmt *Source,
                                  ArrayRef<const Stmt *> Following) {
  const auto *Declaration = dyn_cast<DeclStmt>(Source);
  const auto *Array = Declaration && Declaration->isSingleDecl()
                          ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
                          : nullptr;
  if (!Array || !Array->hasLocalStorage() || Array->hasAttrs() ||
      Array->getStorageClass() != SC_None || !Array->getIdentifier())
    return std::nullopt;
  uint64_t Count = elementCountOf(Array);
  if (Count == 0)
    return std::nullopt;
  LocalTable Table{Array, Declaration, {}, initialValuesOf(Array)};
  if (Array->hasInit() ? Table.Values.empty()
                       : !findFills(Following, Count, Table))
    return std::nullopt;
  llvm::DenseSet<const Stmt *> Fills(Table.Fills.begin(), Table.Fills.end());
  ReadFinder Reads(Array);
  for (const Stmt *Next : Following)
    if (!Fills.contains(Next) && !Reads.onlyReads(Next))
      return std::nullopt;
  return Reads.hasVariableIndex() ? std::optional(std::move(Table))
                                  : std::nullopt;
}

void addTables(const Stmt *Source, std::vector<LocalTable> &Out) {
  if (!Source || isa<Expr>(Source))
    return;
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    for (ArrayRef<const Stmt *> Rest(Block->body_begin(), Block->size());
         !Rest.empty(); Rest = Rest.drop_front())
      if (std::optional<LocalTable> Table =
              asTable(Rest.front(), Rest.drop_front()))
        Out.push_back(std::move(*Table));
  for (const Stmt *Child : Source->children())
    addTables(Child, Out);
}

} // namespace

std::vector<LocalTable> findTables(const FunctionDecl *Function) {
  std::vector<LocalTable> All;
  addTables(Function->getBody(), All);
  return All;
}

std::vector<llvm::APInt> initialValuesOf(const VarDecl *Array) {
  return Array->hasInit()
             ? constantsOf(Array->getInit(), Array->getASTContext())
             : std::vector<llvm::APInt>();
}

} // namespace ksplit::frontend

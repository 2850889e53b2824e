#include "frontend/launches/Queries.h"
#include "frontend/lower/Syntax.h"

namespace ksplit::frontend {
using namespace clang;

const Expr *withoutAddressing(const Expr *Address) {
  Address = Address->IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(Address);
  if (Unary && (Unary->getOpcode() == UO_AddrOf
                    ? Unary->getSubExpr()->getType()->isFunctionType()
                    : Unary->getOpcode() == UO_Deref &&
                          Unary->getType()->isFunctionType()))
    return withoutAddressing(Unary->getSubExpr());
  return Address;
}

namespace {

/// The queries that lib/runtime/loading.cuh overloads, or that call those.
bool loadsStages(StringRef Query) {
  return Query.starts_with("cudaOccupancyMaxPotentialBlockSize") ||
         llvm::is_contained({"cudaFuncGetAttributes", "cudaFuncSetAttribute",
                             "cudaFuncSetCacheConfig",
                             "cudaOccupancyMaxActiveBlocksPerMultiprocessor"},
                            Query);
}

class AddressFollower {
public:
  using Uses = std::vector<std::pair<const Expr *, AddressUse>>;

  Uses ofOperands(const Stmt *Node,
                  llvm::function_ref<bool(const Expr *)> IsWanted) {
    Uses Found;
    if (const auto *List = dyn_cast<DeclStmt>(Node))
      for (const Decl *Item : List->decls())
        if (const auto *Local = dyn_cast<VarDecl>(Item);
            Local && Local->getInit() && IsWanted(Local->getInit()))
          Found.emplace_back(Local->getInit(), ofVariable(Local));
    const FunctionDecl *Callee = nullptr;
    ArrayRef<const Expr *> Arguments;
    if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      Callee = Call->getDirectCallee();
      Arguments = {Call->getArgs(), Call->getNumArgs()};
      if (isa<CXXOperatorCallExpr>(Call) &&
          isa_and_nonnull<CXXMethodDecl>(Callee))
        Arguments.consume_front();
    } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node)) {
      Callee = Construction->getConstructor();
      Arguments = {Construction->getArgs(), Construction->getNumArgs()};
    }
    for (auto [Index, Argument] : llvm::enumerate(Arguments))
      if (Callee && IsWanted(Argument))
        Found.emplace_back(Argument,
                           ofArgument(Callee, Index, Argument->getType()));
    return Found;
  }

private:
  AddressUse ofArgument(const FunctionDecl *Callee, size_t Index,
                        QualType Type) {
    StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
    if (Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy"))
      return !loadsStages(Name) || (Type->isVoidPointerType() &&
                                    Type->getPointeeType().isConstQualified())
                 ? AddressUse::QueryWithoutStages
                 : AddressUse::Query;
    if (!Callee->getBody(Callee) || Index >= Callee->getNumParams() ||
        (isa<CXXMethodDecl>(Callee) &&
         cast<CXXMethodDecl>(Callee)->isVirtual()))
      return AddressUse::Any;
    return ofVariable(Callee->getParamDecl(Index));
  }

  AddressUse ofVariable(const VarDecl *Holder) {
    const auto *Owner =
        dyn_cast_or_null<FunctionDecl>(Holder->getParentFunctionOrMethod());
    if (!Owner || !Holder->hasLocalStorage())
      return AddressUse::Any;
    // The first entry ends a recursion.
    if (auto [Entry, IsNew] = Known.try_emplace(Holder, AddressUse::Any);
        !IsNew)
      return Entry->second;
    auto Names = [&](const Stmt *Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(Node);
      return Name && Name->getDecl() == Holder;
    };
    SmallVector<const Stmt *> Code = {Owner->getBody()};
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Owner))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        Code.push_back(Initializer->getInit());
    AddressUse Most = AddressUse::Query;
    int Unexplained = 0;
    for (const Stmt *Part : Code)
      anyBelow(Part, [&](const Stmt *Node) {
        Unexplained += Names(Node);
        for (auto [Operand, Use] : ofOperands(Node, [&](const Expr *Value) {
               return Names(withoutAddressing(Value));
             })) {
          Most = std::max(Most, Use);
          --Unexplained;
        }
        return false;
      });
    return Known[Holder] = Unexplained ? AddressUse::Any : Most;
  }

  llvm::DenseMap<const VarDecl *, AddressUse> Known;
};

} // namespace

std::vector<std::pair<const Expr *, AddressUse>>
usesOfOperands(const Stmt *Node,
               llvm::function_ref<bool(const Expr *)> IsWanted) {
  return AddressFollower().ofOperands(Node, IsWanted);
}

} // namespace ksplit::frontend

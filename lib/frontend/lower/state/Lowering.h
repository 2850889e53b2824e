// What all functions of one kernel share while they are lowered.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_LOWERING_H
#define KSPLIT_FRONTEND_LOWER_STATE_LOWERING_H

#include "frontend/inline/SummaryTable.h"
#include "frontend/lower/state/AnchorTable.h"
#include "frontend/lower/state/SizeLimit.h"
#include "frontend/lower/state/SyntaxCache.h"
#include "frontend/lower/state/TargetTable.h"
#include "frontend/lower/state/VariableTable.h"
#include "frontend/parse/Errors.h"

namespace ksplit::frontend {

/// A lambda of host code, whose captures are parameters of the kernel.
struct Closure {
  const clang::LambdaExpr *Written = nullptr;
  std::vector<std::pair<const clang::ValueDecl *, model::VariableId>> Captures;
  /// The uses of constants that nvcc does not fold.
  std::vector<const clang::DeclRefExpr *> ConstantLoads;
  /// Holds `this` or `*this`, and for the former what that points to.
  model::VariableId This = model::None;
  clang::QualType Object;

  bool loads(const clang::ValueDecl *Constant) const {
    return llvm::any_of(ConstantLoads, [&](const clang::DeclRefExpr *Use) {
      return Use->getDecl() == Constant;
    });
  }
};

class Lowering {
public:
  /// \p Root is a kernel, or a device function in place of one.
  Lowering(const clang::FunctionDecl *Root, SourceText &Text,
           llvm::ArrayRef<ParseError> Errors, model::Kernel &Model);

  /// For a variable that ksplit declares: \p Wish, or that with a number.
  std::string freshName(const std::string &Wish) {
    return model::freshName(Model, Wish, TakenNames);
  }
  /// In Kernel::Functions, to which it is added if it is new.
  unsigned numberOf(const clang::FunctionDecl *Function);

  /// Made when it is first needed.
  const TargetTable &targets() {
    return Targets ? *Targets : Targets.emplace(Root->getASTContext());
  }

  /// Null unless it is one of the Closures, or the call operator of one.
  const Closure *closureOf(clang::QualType Type) const;
  const Closure *closureOf(const clang::FunctionDecl *Operator) const;

  const clang::FunctionDecl *Root;
  /// The namespace in which the stages stand.
  const clang::DeclContext *Home = Root->getDeclContext();
  /// See callables/Captures.h.
  std::map<const clang::CXXRecordDecl *, Closure> Closures;
  /// Its braces and what is between them. Invalid if it has no text to cut.
  Span RootBraces;
  /// See launches/Launches.h.
  bool IsLaunchedAlone = false;
  SourceText &Text;
  llvm::ArrayRef<ParseError> Errors;
  model::Kernel &Model;

  Hiding Hidden;
  VariableTable Variables;
  AnchorTable Anchors;
  SummaryTable Summaries;
  SyntaxCache Syntax;
  SizeLimit Size;
  /// The temporaries that are passed by reference to a callee that stays a
  /// call.
  llvm::DenseSet<const clang::Expr *> BoundToReferences;

private:
  std::set<std::string> TakenNames;
  std::optional<TargetTable> Targets;
  llvm::DenseMap<const clang::FunctionDecl *, unsigned> FunctionNumbers;
};

} // namespace ksplit::frontend

#endif

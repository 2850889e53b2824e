// The kernel, or one call of a function, while its body is lowered: the names
// in its scopes, and how far its text can be used.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_ACTIVATION_H
#define KSPLIT_FRONTEND_LOWER_STATE_ACTIVATION_H

#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/state/Lowering.h"

namespace ksplit::frontend {

using model::Statement;
using model::VariableId;

/// Text that a pack repeats, such as `f(args)...` or `(f(args), ...)`.
struct PackExpansion {
  Span Whole;
  Span Pattern;
  /// For each element, the edits that make the Pattern stand for it.
  std::vector<Edits> Elements;
  bool IsFold = false;
  /// One of its elements is being lowered as text of its own.
  bool IsEntered = false;
};

/// An object whose destructor is a statement at each end of its scope.
struct OpenLife {
  const clang::VarDecl *Object;
  model::StatementId Declaration;
  /// The jumps that have got such a statement.
  unsigned Jumps = 0;
};

/// The text of the statement being lowered, in which calls can be replaced.
struct HostStatement {
  Span Source;
  size_t PrefixLength = 0;
  /// Where a call stands that cannot be moved before the statement.
  const char *Trap = nullptr;
};

struct Activation {
  /// Of the root. Types are named for code that stands at \p Point.
  Activation(Lowering &Shared, clang::SourceLocation Point);
  Activation(Activation &Caller, const clang::FunctionDecl *Function,
             clang::SourceLocation CalledAt, clang::SourceLocation Point);

  VariableId addVariable(clang::QualType Type, llvm::StringRef Name,
                         model::Storage Kind, clang::SourceLocation At);
  /// None for void.
  VariableId addResult(clang::QualType Type, llvm::StringRef Name,
                       clang::SourceLocation At);
  /// A local name with no value, in the innermost scope.
  VariableId addName(llvm::StringRef Name);
  /// What the variable's name stands for. It counts as mentioned.
  Expression storedAddress(VariableId Variable);

  /// True if the function does nothing with \p Variable but read its value.
  bool isUnchanging(const clang::VarDecl *Variable) const;
  bool isNamedByDecltype(const clang::Decl *Variable) const;
  /// Marks variable \p Id if a decltype would notice that a stage declares it
  /// as a reference, to storage that the stage has made.
  void noteDecltype(const clang::VarDecl *Declared, VariableId Id);
  /// True if \p Name is a local of a caller, or a template parameter of the
  /// kernel, and so would hide another in a stage.
  bool callerDeclares(llvm::StringRef Name) const;
  /// True if this or a caller is a call of \p Outer.
  bool isWithin(const clang::FunctionDecl *Outer) const;
  /// True unless its text stays in its own scope, as a plain kernel's does.
  bool isMoved() const { return Caller || Model.Runs; }
  /// The first cause stands.
  void refuseText(Diagnostic Cause);

  Lowering &Shared;
  clang::ASTContext &Context = Shared.Root->getASTContext();
  SourceText &Text = Shared.Text;
  model::Kernel &Model = Shared.Model;

  const clang::FunctionDecl *Function;
  TypeNames Names;
  Activation *Caller = nullptr;
  clang::SourceLocation CalledAt;
  size_t Depth = 0;
  /// Its statements get their text, so that they can be printed.
  bool HasText = false;
  /// Why its text cannot stand in a stage.
  std::optional<Diagnostic> Obstacle;
  Edits Changes = {};
  /// What stands for each element of a pack, by the pack's name.
  std::map<std::string, std::vector<std::string>, std::less<>> Packs;
  /// Inner ones first.
  std::vector<PackExpansion> Expansions;
  /// As in model::Origin.
  std::optional<unsigned> Element;
  /// The template parameters for aliasUnnamedTypes.
  std::vector<std::string> UnnamedTypes;
  std::vector<OpenLife> Lives;

  /// It was never to be expanded, so it shares no variable with its caller.
  bool StaysCall = false;
  /// A call within it goes back to its start. See inline/Recursion.h.
  bool IsReentered = false;
  /// Each label and goto that the function's own text spells, in order.
  std::vector<Span> LabelUses;

  std::map<const clang::Decl *, VariableId> Locals;
  std::vector<std::map<std::string, VariableId, std::less<>>> Scopes;
  /// The first operand of each `x ?: y`, which is also its second.
  llvm::DenseMap<const clang::OpaqueValueExpr *, Expression> Opaque;
  VariableId Self = model::None;
  std::string SelfName;
  /// By a captured constant's name: the parameter that references bind to.
  llvm::StringMap<model::VariableId> HeldConstants;
  VariableId Result = model::None;
  /// The aggregate being initialized, for `this` in its member initializers.
  const Expression *Aggregate = nullptr;
  const clang::CXXRecordDecl *AggregateClass = nullptr;
  model::StatementId Body = 0;
  std::vector<model::StatementId> Breaks;
  std::vector<model::StatementId> Continues;

  HostStatement Within;
  std::vector<VariableId> Mentions;
  /// Of the statement being lowered, numbered as in Expression::Term.
  std::map<const clang::Expr *, unsigned> Terms;
  /// Set while lowering the parts of an indivisible statement.
  bool IsVerbatim = false;
  /// Set within `({ ... })`, where the model cannot show a jump.
  bool ForbidsReturn = false;
  /// Counts the statements whose own text would be wrong in a stage.
  unsigned Rewritten = 0;
};

} // namespace ksplit::frontend

#endif

// Questions about the shape of the AST, which need no state.
#ifndef KSPLIT_FRONTEND_LOWER_SYNTAX_H
#define KSPLIT_FRONTEND_LOWER_SYNTAX_H

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include <map>
#include <set>

namespace ksplit::frontend {

/// A loop's pragma is an attribute to Clang, and part of the Lead here.
const clang::Stmt *withoutAttributes(const clang::Stmt *Source);
/// `case 1: case 2: x;` is one statement to Clang, and three here.
void flatten(const clang::Stmt *Source, std::vector<const clang::Stmt *> &Out);
bool hasOnlyTopLevelCases(const clang::SwitchStmt *Switch);
/// Null for a statement that is no loop.
const clang::Stmt *bodyOfLoop(const clang::Stmt *Source);
/// True if the file itself shows where the statement's parts begin and end.
bool showsItsParts(const clang::Stmt *Source,
                   const clang::SourceManager &Sources);

/// Looks at \p Root too.
bool anyBelow(const clang::Stmt *Root,
              llvm::function_ref<bool(const clang::Stmt *)> Matches);

/// True if all uses of \p Array below \p Source read or write one number in it.
bool isOnlySubscripted(const clang::VarDecl *Array, const clang::Stmt *Source);

/// True if all uses of \p Variable below \p Source read a number from it.
bool isOnlyLoadedFrom(const clang::VarDecl *Variable,
                      const clang::Stmt *Source);

void collectLabels(const clang::Stmt *Source,
                   std::set<const clang::LabelDecl *> &Defined,
                   std::set<const clang::LabelDecl *> &Used);
/// Where each label is named below \p Source.
void collectLabelUses(const clang::Stmt *Source,
                      std::map<const clang::LabelDecl *,
                               std::vector<clang::SourceLocation>> &Uses);
/// True if a label and all its gotos lie in one block within \p Source, which
/// then ties them together itself.
bool holdsGotoInOnePart(const clang::Stmt *Source,
                        const clang::LabelDecl *Label);
/// The variables of a declaration whose destructors do something.
std::vector<const clang::VarDecl *> destroyedObjects(const clang::Stmt *Source);

/// The variables whose declared types a decltype below \p Source stands for.
std::set<const clang::Decl *> namedByDecltype(clang::Stmt *Source);

/// True if a lambda below \p Source names \p Variable, and would not capture a
/// local of that name by reference.
bool isNamedWithoutReference(const clang::VarDecl *Variable,
                             const clang::Stmt *Source);

/// Steps over the nodes that change neither a value nor an address.
const clang::Expr *unwrap(const clang::Expr *Source);
bool isImplicitThis(const clang::Expr *Argument);
/// A default argument, or the 0 that tells `x++` from `++x`.
bool isOmitted(const clang::Expr *Argument);
/// The `next()` of `next().f()`, if `f` is static and that has an effect.
const clang::Expr *discardedObject(const clang::CallExpr *Call,
                                   const clang::ASTContext &Context);
/// Null unless \p Source applies a class's own `->`.
const clang::Expr *operandOfArrow(const clang::Expr *Source);
/// The temporary that a reference of \p Type keeps alive, if there is one. Such
/// a reference is modelled as the object itself.
const clang::Expr *boundTemporary(clang::QualType Type,
                                  const clang::Expr *Initializer);

} // namespace ksplit::frontend

#endif

// Finds the parts of a function's syntax tree that a range of its text spells.
#ifndef KSPLIT_FRONTEND_VERIFY_OUTLINE_H
#define KSPLIT_FRONTEND_VERIFY_OUTLINE_H

#include "model/Origin.h"
#include "clang/AST/Expr.h"
#include <deque>

namespace ksplit::frontend {

/// Empty unless \p At is in the body of \p Function, or in a file that it
/// includes.
model::Position positionIn(const clang::FunctionDecl *Function,
                           clang::SourceLocation At);

/// Of an `if` or a `while` whose condition declares a variable; else null.
const clang::Expr *implicitTestOf(const clang::Stmt *Code);

class Outline {
public:
  /// A statement, an expression or a declaration.
  struct Part {
    const clang::Stmt *Code = nullptr;
    const clang::Decl *Declared = nullptr;
    const Part *Parent = nullptr;
    /// Of its first and last token. For a declaration, of its name.
    model::Position First;
    model::Position Last;
  };

  explicit Outline(const clang::FunctionDecl *Function);

  /// The largest parts that lie in the range, in order.
  std::vector<const Part *> within(const model::Position &Begin,
                                   const model::Position &End) const;
  /// The first loop whose header starts in the range, or null.
  const clang::Stmt *loopWithin(const model::Position &Begin,
                                const model::Position &End) const;

private:
  void add(const clang::Stmt *Code, const Part *Parent);
  void add(const clang::Decl *Declared, const Part *Parent);
  llvm::ArrayRef<const Part *> startingIn(const model::Position &Begin,
                                          const model::Position &End) const;

  const clang::FunctionDecl *Function;
  std::deque<Part> Parts;
  /// By their first token, and outer ones first.
  std::vector<const Part *> Sorted;
};

} // namespace ksplit::frontend

#endif

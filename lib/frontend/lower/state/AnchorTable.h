// The points where stages can go: after the kernel, and after each callee that
// is defined later. The user's text must mean the same there.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_ANCHORTABLE_H
#define KSPLIT_FRONTEND_LOWER_STATE_ANCHORTABLE_H

#include "frontend/source/SourceText.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

class AnchorTable {
public:
  AnchorTable(const clang::FunctionDecl *Root, SourceText &Text,
              model::Kernel &Model)
      : Root(Root), Text(Text), Model(Model) {}

  /// After \p Written, whose last token is at \p End. The kernel's is the
  /// first.
  void add(Span Written, clang::SourceLocation End);
  /// The first one at which the text of \p Callee is valid, if there can be
  /// one.
  std::optional<unsigned> addFor(const clang::FunctionDecl *Callee);
  clang::SourceLocation pointOf(unsigned Anchor) const {
    return Points.empty() ? Root->getEndLoc() : Points[Anchor];
  }

  /// Of the #if lines in \p Function, which are tested again at the anchors.
  void addConditions(Span Function) {
    Text.collectConditions(Function, Model, Tested);
  }
  /// A local class is laid out by the #pragma pack of the place where it
  /// stands. False if one in \p Function would change at the first anchor.
  bool keepsPacking(const clang::FunctionDecl *Function);
  /// Notes the macros at each, and refuses what would change its meaning there.
  void finish();

private:
  const clang::FunctionDecl *Root;
  SourceText &Text;
  model::Kernel &Model;
  /// One for each of Kernel::Anchors.
  std::vector<clang::SourceLocation> Points;
  TestedNames Tested;
  /// Pragmas after the kernel that would change what some text means, if it
  /// stood behind them.
  std::set<clang::SourceLocation> LaterPragmas;
};

} // namespace ksplit::frontend

#endif

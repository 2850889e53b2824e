// How much a kernel would grow if each call had its own copy of the callee.
#ifndef KSPLIT_FRONTEND_INLINE_CALLGRAPH_H
#define KSPLIT_FRONTEND_INLINE_CALLGRAPH_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"

namespace ksplit::frontend {

class CallGraph {
public:
  /// A cut in a callee is one on each path to it, and a plan has at most this
  /// many stages.
  static constexpr unsigned MostPathsToCut = 64;

  /// Reads \p Root and all that it calls.
  explicit CallGraph(const clang::FunctionDecl *Root);

  /// True if the copies are too many to keep, and \p Callee is large enough for
  /// a summary to save some.
  bool deservesSummary(const clang::FunctionDecl *Callee) const;
  bool hasTooManyPaths(const clang::FunctionDecl *Callee) const;

private:
  /// Sizes are in nodes of the AST. All counts can outgrow an integer.
  struct Function {
    double OwnSize = 0;
    double ExpandedSize = 0;
    double Paths = 0;
    /// One for each call.
    std::vector<const clang::FunctionDecl *> Callees;
  };

  /// Adds each function to \p Order after its callees.
  void add(const clang::FunctionDecl *Definition,
           std::vector<const clang::FunctionDecl *> &Order);

  llvm::DenseMap<const clang::FunctionDecl *, Function> Functions;
  /// Of all copies but the first of each function.
  double RepeatedSize = 0;
};

} // namespace ksplit::frontend

#endif

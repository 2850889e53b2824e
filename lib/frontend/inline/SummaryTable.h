// Decides which calls get a summary in place of a copy, and keeps the
// summaries. Only a call that stays a call gets one, after the first such of
// its callee.
#ifndef KSPLIT_FRONTEND_INLINE_SUMMARYTABLE_H
#define KSPLIT_FRONTEND_INLINE_SUMMARYTABLE_H

#include "frontend/inline/CallGraph.h"
#include "frontend/inline/Summary.h"

namespace ksplit::frontend {

class SummaryTable {
public:
  SummaryTable(const clang::FunctionDecl *Root, const model::Kernel &Model)
      : Graph(Root), Model(Model) {}

  /// True if each call of \p Callee is to stay a call, so that it can be
  /// summarized.
  bool forbidsCuts(const clang::FunctionDecl *Callee) const {
    return maySummarize(Callee) && Graph.hasTooManyPaths(Callee);
  }
  /// Null if the call needs a copy.
  const CallSummary *find(const clang::FunctionDecl *Callee,
                          llvm::ArrayRef<model::VariableId> Parameters) const;
  /// After \p Copy has been added to the model. See CallSummary::of.
  void add(const clang::FunctionDecl *Callee, model::CallId Copy,
           llvm::ArrayRef<model::VariableId> Parameters,
           model::VariableId CarryFlag);

private:
  /// A callee, and which of its parameters are references in the model. One
  /// that is bound to a temporary is the object itself.
  using Key = std::pair<const clang::FunctionDecl *, std::vector<bool>>;

  Key keyOf(const clang::FunctionDecl *Callee,
            llvm::ArrayRef<model::VariableId> Parameters) const;
  bool maySummarize(const clang::FunctionDecl *Callee) const {
    return Graph.deservesSummary(Callee) && !Intricate.contains(Callee);
  }

  CallGraph Graph;
  const model::Kernel &Model;
  std::map<Key, CallSummary> Summaries;
  /// The callees that were found to have no summary.
  llvm::DenseSet<const clang::FunctionDecl *> Intricate;
};

} // namespace ksplit::frontend

#endif

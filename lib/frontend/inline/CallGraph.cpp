#include "frontend/inline/CallGraph.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"

namespace ksplit::frontend {
using namespace clang;

CallGraph::CallGraph(const FunctionDecl *Root) {
  std::vector<const FunctionDecl *> Order;
  add(Root, Order);
  Functions[Root].Paths = 1;
  for (const FunctionDecl *Definition : llvm::reverse(Order)) {
    const Function &Caller = Functions.at(Definition);
    RepeatedSize += (Caller.Paths - 1) * Caller.OwnSize;
    for (const FunctionDecl *Callee : Caller.Callees)
      Functions.find(Callee)->second.Paths += Caller.Paths;
  }
}

void CallGraph::add(const FunctionDecl *Definition,
                    std::vector<const FunctionDecl *> &Order) {
  // The empty entry ends a recursion.
  if (!Functions.try_emplace(Definition).second)
    return;
  Function Entry;
  anyBelow(Definition->getBody(), [&](const Stmt *Node) {
    ++Entry.OwnSize;
    const FunctionDecl *Callee = calledBy(Node, Definition->getASTContext());
    if (Callee && !Callee->isTrivial() && Callee->getBody(Callee))
      Entry.Callees.push_back(Callee);
    return false;
  });
  Entry.ExpandedSize = Entry.OwnSize;
  for (const FunctionDecl *Callee : Entry.Callees) {
    add(Callee, Order);
    Entry.ExpandedSize += Functions.at(Callee).ExpandedSize;
  }
  Functions[Definition] = std::move(Entry);
  Order.push_back(Definition);
}

bool CallGraph::deservesSummary(const FunctionDecl *Callee) const {
  // A summary knows no address and no value, so copies are kept while they are
  // cheap. These take about 50 MB.
  constexpr double MostRepeated = 200000;
  constexpr double LeastSummarized = 200;
  auto Entry = Functions.find(Callee);
  return RepeatedSize > MostRepeated && Entry != Functions.end() &&
         Entry->second.ExpandedSize >= LeastSummarized;
}

bool CallGraph::hasTooManyPaths(const FunctionDecl *Callee) const {
  auto Entry = Functions.find(Callee);
  return Entry != Functions.end() && Entry->second.Paths > MostPathsToCut;
}

} // namespace ksplit::frontend

#include "frontend/inline/SummaryTable.h"

namespace ksplit::frontend {
using namespace clang;

SummaryTable::Key
SummaryTable::keyOf(const FunctionDecl *Callee,
                    ArrayRef<model::VariableId> Parameters) const {
  std::vector<bool> AreReferences;
  for (model::VariableId Id : Parameters)
    AreReferences.push_back(Model.Variables[Id].IsReference);
  return {Callee, std::move(AreReferences)};
}

const CallSummary *
SummaryTable::find(const FunctionDecl *Callee,
                   ArrayRef<model::VariableId> Parameters) const {
  auto Entry = Summaries.find(keyOf(Callee, Parameters));
  return Entry == Summaries.end() ? nullptr : &Entry->second;
}

void SummaryTable::add(const FunctionDecl *Callee, model::CallId Copy,
                       ArrayRef<model::VariableId> Parameters,
                       model::VariableId CarryFlag) {
  if (!maySummarize(Callee))
    return;
  if (auto Summary = CallSummary::of(Model, Copy, Parameters, CarryFlag))
    Summaries.emplace(keyOf(Callee, Parameters), std::move(*Summary));
  else
    Intricate.insert(Callee);
}

} // namespace ksplit::frontend

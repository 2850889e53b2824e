#include "program/cuts/Arms.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

std::vector<Arm> findArms(Facts &Analysis, const Overlap &Aliases,
                          bool MayLoad) {
  auto IsSteady = [&](const UniformLoad &Load) {
    return staysTheSame(Analysis, Aliases, Load, nullptr);
  };
  return findBranches(Analysis, MayLoad ? LoadFilter(IsSteady) : nullptr,
                      /*WithObstacles=*/false);
}

bool staysTheSame(const Facts &Analysis, const Overlap &Aliases,
                  const UniformLoad &Load, LaunchChecks *Checks) {
  for (auto [Read, Times] : Analysis.effects().Accesses)
    if (Read->Source == Load.Source)
      return llvm::all_of(Analysis.effects().Accesses, [&](const auto &Other) {
        return !Other.first->Writes ||
               Aliases.separate(*Read, *Other.first, true, Checks);
      });
  return true;
}

llvm::Expected<std::vector<const Arm *>>
armsAt(llvm::ArrayRef<Arm> Arms, const plan::StatementIds &Firsts) {
  std::vector<const Arm *> Named;
  for (const Arm &Candidate : Arms)
    if (Firsts.contains(Candidate.First))
      Named.push_back(&Candidate);
  if (Named.size() != Firsts.size())
    return fail(Problem::Plan,
                "'without' takes the first statements of arms "
                "whose test the wrapper can work out from the arguments; "
                "`ksplit report` says what keeps a heavy arm in");
  return Named;
}

HostExpr noneRuns(llvm::ArrayRef<const Arm *> Arms) {
  std::vector<HostExpr> Tests;
  for (const Arm *Left : Arms)
    Tests.push_back(Left->Runs);
  return !HostExpr::anyOf(Tests);
}

plan::StatementIds statementsOf(llvm::ArrayRef<const Arm *> Arms) {
  plan::StatementIds All;
  for (const Arm *Left : Arms)
    for (const Statement *Part : Left->Statements)
      All.insert(Part->Id);
  return All;
}

} // namespace ksplit::program

// The arms of branches that all threads take alike. A variant leaves some out,
// and runs only if the launch leads to none of them.
#ifndef KSPLIT_PROGRAM_CUTS_ARMS_H
#define KSPLIT_PROGRAM_CUTS_ARMS_H

#include "analysis/host/Branches.h"
#include "analysis/memory/Overlap.h"
#include "plan/Plan.h"

namespace ksplit::program {

using analysis::Arm;

/// Outer arms come before those in them.
std::vector<Arm> findArms(analysis::Facts &Analysis,
                          const analysis::Overlap &Aliases, bool MayLoad);

/// Fails if one of \p Firsts starts none of \p Arms.
llvm::Expected<std::vector<const Arm *>>
armsAt(llvm::ArrayRef<Arm> Arms, const plan::StatementIds &Firsts);

analysis::HostExpr noneRuns(llvm::ArrayRef<const Arm *> Arms);

plan::StatementIds statementsOf(llvm::ArrayRef<const Arm *> Arms);

/// True if the kernel cannot change what \p Load reads, given \p Checks.
bool staysTheSame(const analysis::Facts &Analysis,
                  const analysis::Overlap &Aliases,
                  const analysis::UniformLoad &Load,
                  analysis::LaunchChecks *Checks);

} // namespace ksplit::program

#endif

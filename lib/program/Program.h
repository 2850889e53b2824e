// All that follows from a plan: the stages of each variant, and the steps by
// which the wrapper launches them.
#ifndef KSPLIT_PROGRAM_PROGRAM_H
#define KSPLIT_PROGRAM_PROGRAM_H

#include "plan/Misfit.h"
#include "program/Variant.h"
#include "program/steps/HostSteps.h"

namespace ksplit::program {

struct Program {
  /// As in the plan.
  std::vector<Variant> Variants;
  Select Steps;
  /// What the wrapper works out once, before its steps.
  std::vector<analysis::HostExpr> TripCounts;
  plan::Limits Limits;
  unsigned LeastThreads = 0;
  /// A grid of up to this many is exempt from that.
  unsigned SmallThreads = 0;

  /// Of all variants, in order.
  std::vector<const Stage *> stages() const;
  bool leavesOutArms() const;
  bool hasConstants() const;
  bool hasTeam() const;
  /// The arguments decide which stages run, or whether any do.
  bool dispatches() const {
    return leavesOutArms() || hasConstants() || Variants.size() > 1;
  }
  /// The whole kernel, with other settings.
  bool isUncut() const {
    return stages().size() == 1 && !dispatches() && !hasTeam();
  }
  analysis::CallSet expandedCalls() const;
  std::set<Location> rolledLoops() const;
  /// Of all variants.
  SmallEdits edits() const;
  /// The cost model knows no stack, so it has no figure for such a program.
  bool isOnlyEdited() const { return isUncut() && !edits().empty(); }
};

/// Fails with the reason if the plan is not safe, or does not fit the kernel.
llvm::Expected<Program> buildProgram(analysis::Facts &Analysis,
                                     const analysis::SameArguments &Same,
                                     const plan::Plan &Plan,
                                     plan::Blame Key = nullptr);

void dump(llvm::raw_ostream &Out, const model::Kernel &Kernel,
          const Program &Shown);

} // namespace ksplit::program

#endif

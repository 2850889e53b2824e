// Local arrays of which a team has one copy, in shared memory. Lanes then need
// not hand each other the elements that they have written.
#ifndef KSPLIT_PROGRAM_TEAMS_COMMONARRAYS_H
#define KSPLIT_PROGRAM_TEAMS_COMMONARRAYS_H

#include "program/Variant.h"

namespace ksplit::program {

/// The variable that \p Declaration declares, or why it cannot be in common.
llvm::Expected<model::VariableId> commonArrayOf(analysis::Facts &Analysis,
                                                model::StatementId Declaration);

/// Of a block with so many \p Threads, at most.
uint64_t commonBytesOf(const model::Kernel &Kernel,
                       const std::set<model::VariableId> &Arrays,
                       unsigned Lanes, unsigned Threads);

/// Fails if the stage's arrays do not fit a block, if one is declared in a
/// shared loop, or if they might hide a constant from a math function.
llvm::Error checkCommonArrays(const analysis::TracedStage &Traced,
                              const Stage &Target,
                              llvm::ArrayRef<const analysis::Node *> Loops);

/// The arrays that \p Planned names by their declarations.
std::set<model::VariableId> commonArraysOf(const model::Kernel &Owner,
                                           const plan::Team &Planned);

} // namespace ksplit::program

#endif

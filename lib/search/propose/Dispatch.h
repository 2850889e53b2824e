// Plans whose variants leave out arms.
#ifndef KSPLIT_SEARCH_PROPOSE_DISPATCH_H
#define KSPLIT_SEARCH_PROPOSE_DISPATCH_H

#include "program/cuts/Arms.h"
#include "search/propose/Candidates.h"

namespace ksplit::search {

/// A smaller step in the resident warps is not worth a variant.
constexpr double LeastStep = 1.3;

std::vector<program::Arm> armsOf(const Subject &Kernel, bool OnDevice);

/// What selects \p Planned.
analysis::HostExpr testOf(llvm::ArrayRef<program::Arm> Arms,
                          const plan::Variant &Planned);

/// Why no stage can leave it out. If one can, adds the calls that it expands.
std::optional<Diagnostic> whyKept(analysis::Facts &Analysis,
                                  const program::Arm &Taken,
                                  analysis::CallSet &Expanded);

/// Whether it has a stage. Fails if it cannot be built.
llvm::Expected<bool> hasEffect(analysis::Facts &Analysis,
                               llvm::ArrayRef<program::Arm> Arms,
                               const plan::Variant &Planned);

/// Takes out the variants to which the earlier ones leave no likely launch.
void dropUnreachable(const Subject &Kernel, plan::Plan &Dispatch);

/// A variant for each step in occupancy that leaving out the heaviest arms can
/// reach. None if no heavy arm depends only on the arguments, or with \p
/// OnDevice on a value that all threads load.
llvm::Expected<plan::Plan> planDispatch(const Subject &Kernel, bool OnDevice);

/// Nothing if there is no such plan, or it would change little.
llvm::Expected<std::optional<Candidate>> findDispatch(const Subject &Kernel,
                                                      bool OnDevice);

/// \p Dispatch, with more variants that cut the arms that it leaves to the
/// original.
std::vector<Candidate> findChainsOfArms(const SearchSpace &In,
                                        const plan::Plan &Dispatch);

/// Of a compiled candidate: keeps those of them that are a clear gain, each
/// from the size at which it is.
Candidate withGainingChains(const Subject &Kernel, const Candidate &Compiled,
                            bool WillBeTimed);

} // namespace ksplit::search

#endif

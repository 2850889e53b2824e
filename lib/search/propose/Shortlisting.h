// Which candidates to compile for a kernel: the stored plan, the one that its
// markers and limits ask for, or the best that a search finds.
#ifndef KSPLIT_SEARCH_PROPOSE_SHORTLISTING_H
#define KSPLIT_SEARCH_PROPOSE_SHORTLISTING_H

#include "search/Selection.h"

namespace ksplit::search {

/// If there are none, \p Verdict says why. A \p Model that fits the kernel
/// takes the place of a search.
std::vector<Candidate> shortlist(const Wishes &Asked,
                                 const plan::PlanFile &Stored,
                                 Decision &Verdict, Decisions &Out,
                                 const plan::NamedPlan *Model);

} // namespace ksplit::search

#endif

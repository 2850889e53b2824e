// Which entry of the plan file a kernel follows, and why another is passed
// over.
#ifndef KSPLIT_SEARCH_LOOKUP_H
#define KSPLIT_SEARCH_LOOKUP_H

#include "search/Decision.h"

namespace ksplit::search {

/// The kernel's entry, if that is still to be trusted.
std::optional<plan::StoredPlan> findStored(const plan::PlanFile &Stored,
                                           const Wishes &Asked,
                                           const Decision &Verdict,
                                           Decisions &Out);

/// Of the keys of a followed entry that do nothing.
void warnOfIdleSettings(const plan::StoredPlan &Entry,
                        const Candidate &Followed,
                        const toolchain::Implied &Nvcc, Decisions &Out);

/// Of the entries whose file or kernel does not exist, and of the keys that
/// they have no use for.
void warnOfStrays(const plan::PlanFile &Stored,
                  const std::deque<Source> &Sources, const std::string &Root,
                  Decisions &Out);

} // namespace ksplit::search

#endif

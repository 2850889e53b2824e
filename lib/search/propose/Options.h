// Arms that can run in one launch may be light alone and heavy together, as the
// compiler keeps their values at once. Only ptxas can tell. So variants are
// compiled for a sample of the launches, and those that gain warps are kept:
//
//   if (order >= 1) ...    order <= 2: 48 registers, dropped for the next
//   ...                    order <= 4: 48 registers
//   if (order >= 8) ...    order <= 5: 63 registers
#ifndef KSPLIT_SEARCH_PROPOSE_OPTIONS_H
#define KSPLIT_SEARCH_PROPOSE_OPTIONS_H

#include "search/Candidate.h"

namespace ksplit::search {

/// Nothing unless the arguments switch several such arms.
std::optional<Candidate> sampleOptions(const Subject &Kernel);

/// Among compiled candidates: takes the sample apart, and gives its best
/// variants to each plan that the host selects.
void adoptSample(const Subject &Kernel, std::vector<Candidate> &Compiled);

} // namespace ksplit::search

#endif

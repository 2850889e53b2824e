// Which kernels a run is about, and what the user and the launches say of each.
#ifndef KSPLIT_SEARCH_SELECTION_H
#define KSPLIT_SEARCH_SELECTION_H

#include "search/Decision.h"

namespace ksplit::search {

/// True if a file that \p In reads holds code generated from \p Kernel.
bool wasSplitBefore(const Source &In, const model::Kernel &Kernel);

/// False if the run leaves out all of the file's kernels, whatever ptxas says.
bool mayHaveSelected(const Source &File, const Wishes &Asked);

/// In the order of the sources, each kernel once. Adds to \p Out the cuts that
/// are in no kernel.
std::vector<Selected> selectKernels(const std::deque<Source> &Sources,
                                    const Wishes &Asked, Decisions &Out);

} // namespace ksplit::search

#endif

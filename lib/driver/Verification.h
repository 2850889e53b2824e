// No split is promised or written before its stages have been parsed again.
#ifndef KSPLIT_DRIVER_VERIFICATION_H
#define KSPLIT_DRIVER_VERIFICATION_H

#include "driver/Sources.h"
#include "search/Planner.h"

namespace ksplit::driver {

/// Decides until all that is chosen means what the source does. Where a stage
/// would not, its kernel in \p Sources is read again with those names
/// qualified. If that does not help, the callee stays a call, or the kernel is
/// left alone. With \p OffersOthers, the runners-up count as chosen.
llvm::Expected<search::Decisions> decideVerified(std::deque<Source> &Sources,
                                                 const search::Wishes &Asked,
                                                 const plan::PlanFile &Stored,
                                                 bool OffersOthers);

/// Fails with the first difference. It parses nothing that has passed before.
llvm::Error verifySplits(const std::deque<Source> &Sources,
                         llvm::ArrayRef<emit::SplitKernel> Splits,
                         unsigned Jobs);

} // namespace ksplit::driver

#endif

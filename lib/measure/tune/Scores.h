// From the timings of one candidate's launches to its score.
#ifndef KSPLIT_MEASURE_TUNE_SCORES_H
#define KSPLIT_MEASURE_TUNE_SCORES_H

#include "measure/validate/Validate.h"
#include "search/propose/Tuner.h"

namespace ksplit::measure {

/// \p Launches may not be empty.
search::Score scoreOf(llvm::ArrayRef<Timing> Launches,
                      const std::string &Device);

} // namespace ksplit::measure

#endif

// A loop that ends when its thread runs alone waits for nobody. That tells
//   do { seen = old; old = atomicCAS(p, seen, f(seen)); } while (old != seen);
// from a lock, which looks much the same. The loop is run on symbols, down
// every path, for a few iterations from any state.
#ifndef KSPLIT_ANALYSIS_FLOW_RETRIES_H
#define KSPLIT_ANALYSIS_FLOW_RETRIES_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

bool endsWhenAlone(Facts &Analysis, const model::Statement &Loop);

} // namespace ksplit::analysis

#endif

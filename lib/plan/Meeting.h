// Threads that go around a cut would reach the next barrier a stage too soon,
// so they wait for the others at a cut of their own.
#ifndef KSPLIT_PLAN_MEETING_H
#define KSPLIT_PLAN_MEETING_H

#include "analysis/Flow.h"

namespace ksplit::plan {

/// A statement before which cut \p Tag needs another, or model::None.
llvm::Expected<model::StatementId> findMeetingPoint(const analysis::Node &Root,
                                                    unsigned Tag,
                                                    bool KeepsShared,
                                                    const Location &At);

} // namespace ksplit::plan

#endif

// Threads that go around a cut would reach the next barrier a stage too soon,
// so they wait for the others at a cut of their own.
#ifndef KSPLIT_PROGRAM_CUTS_RECONVERGENCE_H
#define KSPLIT_PROGRAM_CUTS_RECONVERGENCE_H

#include "analysis/flow/Flow.h"

namespace ksplit::program {

/// A statement before which cut \p Tag needs another, or model::None.
llvm::Expected<model::StatementId> findMeetingPoint(const analysis::Node &Root,
                                                    unsigned Tag,
                                                    bool KeepsShared,
                                                    const Location &At);

} // namespace ksplit::program

#endif

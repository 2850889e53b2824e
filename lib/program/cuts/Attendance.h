// A stage may have barriers of its own after the user's statements. A thread
// that is done waits there, and so must not be missed at one of the user's.
#ifndef KSPLIT_PROGRAM_CUTS_ATTENDANCE_H
#define KSPLIT_PROGRAM_CUTS_ATTENDANCE_H

#include "analysis/flow/Facts.h"

namespace ksplit::program {

/// True if every thread that starts \p Code runs each of its barriers and warp
/// intrinsics: none is in a branch or a loop, or follows a jump.
bool allThreadsMeet(analysis::Facts &Analysis, const analysis::Node &Code);

} // namespace ksplit::program

#endif

// Whether a later stage may load a value again, in place of carrying it.
#ifndef KSPLIT_PROGRAM_FRAME_RELOADING_H
#define KSPLIT_PROGRAM_FRAME_RELOADING_H

#include "analysis/memory/AccessIndex.h"
#include "program/frame/History.h"

namespace ksplit::program {

class Reloading {
public:
  Reloading(const analysis::Facts &Analysis, const analysis::Overlap &Aliases,
            const History &Past, bool ReplaysGuards);

  /// True if nothing that ran since step \p Index can have changed what
  /// \p Load reads, given what is added to \p Checks.
  bool isUnchanged(const analysis::Access &Load, size_t Index,
                   analysis::LaunchChecks *Checks);

private:
  const analysis::PointsTo &Pointers;
  analysis::AccessIndex OnTheWay;
  analysis::AccessIndex OffTheWay;
  analysis::AccessIndex Anywhere;
  /// Every thread replays the steps before this: also those that went another
  /// way, and have run on since.
  size_t EndOfReplayedByAll = 0;
  /// After the steps before this, other threads' stores may have been seen.
  size_t EndOfSynchronized = 0;
};

} // namespace ksplit::program

#endif

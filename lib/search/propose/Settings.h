// The settings that are worth measuring for one stage.
#ifndef KSPLIT_SEARCH_PROPOSE_SETTINGS_H
#define KSPLIT_SEARCH_PROPOSE_SETTINGS_H

#include "plan/Plan.h"
#include "toolchain/Occupancy.h"

namespace ksplit::search {

struct SettingsSpace {
  const toolchain::Architecture &Target;
  /// With no setting.
  toolchain::Figures Compiled;
  /// The stage's own block, or zero for the user's.
  unsigned OwnBlock = 0;
  unsigned UserBlock = 0;
  bool MayCap = false;
  bool MayReshape = false;
  bool MaySpill = false;
  /// The launch's threads for each multiprocessor. Zero if unknown.
  unsigned ThreadsEach = 0;
};

/// The likeliest first.
std::vector<plan::StageSettings> settingsIn(const SettingsSpace &In);

} // namespace ksplit::search

#endif

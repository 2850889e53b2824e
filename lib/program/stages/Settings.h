// Gives a variant's stages their settings, and by those their mappings.
#ifndef KSPLIT_PROGRAM_STAGES_SETTINGS_H
#define KSPLIT_PROGRAM_STAGES_SETTINGS_H

#include "plan/Misfit.h"
#include "program/Variant.h"

namespace ksplit::program {

/// \p Key is from the variant on.
llvm::Error applySettings(const analysis::Facts &Analysis,
                          const plan::Variant &Planned,
                          const plan::Limits &Limits, Variant &Built,
                          plan::Blame Key);

/// Null if the stage may have another block than the user's.
const char *whyNotReshaped(const Variant &Owner, const Stage &Asked);

bool maySpillToShared(const model::Kernel &Kernel);

} // namespace ksplit::program

#endif

// The stages of one variant, before its settings.
#ifndef KSPLIT_PROGRAM_STAGES_STAGES_H
#define KSPLIT_PROGRAM_STAGES_STAGES_H

#include "analysis/flow/AssumedFolding.h"
#include "plan/Misfit.h"
#include "program/Variant.h"

namespace ksplit::program {

/// Of one kernel, over all its variants.
constexpr size_t MostStages = 64;

llvm::Error failAsTooLong(const model::Kernel &Kernel);

/// \p Dead are the statements of the arms that it leaves out. \p Key is from
/// the variant on.
llvm::Expected<Variant>
buildStages(analysis::Facts &Analysis, const analysis::Overlap &Aliases,
            const plan::Variant &Planned, const plan::StatementIds &Dead,
            plan::Blame Key, const analysis::Concealments &Concealed = {});

} // namespace ksplit::program

#endif

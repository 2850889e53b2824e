// Turns a stage into what a team of lanes runs. The lanes share the loops that
// the plan names. They all repeat the other statements, but for those with an
// effect: the first lane runs these, and hands on what they yield.
#ifndef KSPLIT_PROGRAM_TEAMS_FORMING_H
#define KSPLIT_PROGRAM_TEAMS_FORMING_H

#include "program/Variant.h"

namespace ksplit::program {

llvm::Error formTeam(analysis::Facts &Analysis,
                     const analysis::Overlap &Aliases,
                     const plan::Team &Planned, Stage &Target,
                     analysis::LaunchChecks &Checks);

} // namespace ksplit::program

#endif

// Adds steps and handovers to a team, and gives the nodes for them.
#ifndef KSPLIT_PROGRAM_TEAMS_STEPMAKER_H
#define KSPLIT_PROGRAM_TEAMS_STEPMAKER_H

#include "program/teams/Team.h"

namespace ksplit::program {

class StepMaker {
public:
  StepMaker(const model::Kernel &Kernel, Team &Built)
      : Kernel(Kernel), Built(Built) {}

  Team &team() { return Built; }
  /// With no children.
  analysis::Node step(TeamStep Step);
  /// For one handover.
  analysis::Node step(TeamStep::Sort Kind, unsigned Handover,
                      unsigned Item = 0) {
    return step({Kind, {Handover}, Item});
  }
  unsigned handover(Handover Value);
  unsigned handoverOf(model::PlaceId Id,
                      llvm::ArrayRef<analysis::ConstantLoop> Indices = {});

private:
  const model::Kernel &Kernel;
  Team &Built;
};

/// An empty one, which stands for none of the user's.
analysis::Node newScope();

} // namespace ksplit::program

#endif

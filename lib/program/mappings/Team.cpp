// Several lanes stand in for each thread, and share its loops.
#include "program/mappings/Mapping.h"
#include "program/teams/Forming.h"

namespace ksplit::program {
namespace {

class TeamRules : public Mapping {
public:
  bool takes(const Variant &, const Stage &Asked) const override {
    return Asked.Team.Lanes != 0;
  }

  llvm::Error check(const model::Kernel &, const Variant &Owner,
                    const Stage &Asked) const override {
    if (Owner.Loops.empty() && Owner.RegroupedCuts.empty() &&
        Owner.Moved.empty() && Asked.RestoresShared.empty())
      return llvm::Error::success();
    return fail({Asked.From, Problem::Team,
                 "a team takes no variant with 'scratch', with a cut in a loop "
                 "or one that regroups, or with shared memory that is no table",
                 ""});
  }

  llvm::Error adapt(analysis::Facts &Analysis, const analysis::Overlap &Aliases,
                    const plan::Variant &Planned, Variant &Owner,
                    Stage &Taken) const override {
    return formTeam(Analysis, Aliases, Planned.Settings.Team, Taken,
                    Owner.Checks);
  }

  /// A block's shared memory holds the arrays or lists of few teams.
  unsigned usualBlock(const Stage &Taken) const override {
    return Taken.Team.HasArrays || Taken.Team.ListBytes != 0 ? 32 : 128;
  }
  /// A thread's position in its batch has 32 bits.
  unsigned mostBatchBlocks() const override { return 1 << 20; }
};

} // namespace

const Mapping &rulesOfTeam() {
  static const TeamRules Rules;
  return Rules;
}

} // namespace ksplit::program

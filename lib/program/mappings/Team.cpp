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

  llvm::Error adapt(analysis::Facts &Analysis, const analysis::Overlap &Aliases,
                    const plan::Variant &Planned, Variant &Owner,
                    Stage &Taken) const override {
    return formTeam(Analysis, Aliases, Planned.Settings.Team, Taken,
                    Owner.Checks);
  }

  unsigned usualBlock(const Stage &) const override { return 128; }
  /// A thread's position in its batch has 32 bits.
  unsigned mostBatchBlocks() const override { return 1 << 20; }
};

} // namespace

const Mapping &rulesOfTeam() {
  static const TeamRules Rules;
  return Rules;
}

} // namespace ksplit::program

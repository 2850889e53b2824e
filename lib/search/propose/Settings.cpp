#include "search/propose/Settings.h"
#include "llvm/ADT/STLExtras.h"

namespace ksplit::search {
using namespace toolchain;

/// The next steps in occupancy, down to two fifths of the registers.
static std::vector<unsigned> capsFor(const SettingsSpace &In, unsigned Block,
                                     size_t Most) {
  constexpr unsigned LeastCap = 32;
  std::vector<unsigned> Caps;
  for (Figures Capped = In.Compiled; In.MayCap && Caps.size() < Most;) {
    Capped.Registers = nextRegisterStep(Capped, Block, In.Target);
    if (Capped.Registers < LeastCap ||
        5 * Capped.Registers < 2 * In.Compiled.Registers)
      break;
    Caps.push_back(Capped.Registers);
  }
  return Caps;
}

/// ptxas often stops short of what the occupancy allows, and uses more if it is
/// given a number. The step below has fewer warps, with more loads under way.
static std::vector<unsigned> allowancesFor(const SettingsSpace &In,
                                           unsigned Block) {
  std::vector<unsigned> Allowances;
  Figures Raised = In.Compiled;
  for (int Step = 0; In.MayCap && Step < 2; ++Step) {
    if (Raised.Registers >= MostRegisters ||
        occupancyOf(Raised, Block, In.Target).Blocks == 0)
      break;
    Allowances.push_back(topOfRegisterStep(Raised, Block, In.Target));
    Raised.Registers = Allowances.back() + 1;
  }
  return Allowances;
}

/// A grid of few blocks leaves some multiprocessors idle, and crowds others.
static std::vector<unsigned> spreadingBlocksFor(const SettingsSpace &In,
                                                unsigned Block) {
  constexpr unsigned EnoughBlocksEach = 4;
  std::vector<unsigned> Blocks;
  if (In.ThreadsEach == 0 || In.ThreadsEach >= EnoughBlocksEach * Block)
    return Blocks;
  // The plan also serves larger grids, so it may not cost occupancy.
  for (unsigned Smaller : {2 * WarpSize, WarpSize})
    if (Smaller < Block && occupancyOf(In.Compiled, Smaller, In.Target).Warps >=
                               occupancyOf(In.Compiled, Block, In.Target).Warps)
      Blocks.push_back(Smaller);
  return Blocks;
}

std::vector<plan::StageSettings> settingsIn(const SettingsSpace &In) {
  // Smaller blocks make finer steps.
  constexpr unsigned SmallBlock = 128;
  constexpr unsigned LightRegisters = 64;
  unsigned Block = In.OwnBlock ? In.OwnBlock : In.UserBlock;
  std::vector<plan::StageSettings> All;
  for (unsigned Cap : capsFor(In, Block, Block > SmallBlock ? 2 : 3))
    All.push_back({Cap, In.OwnBlock});
  if (In.MaySpill)
    for (unsigned Cap : capsFor(In, Block, Block > SmallBlock ? 1 : 2))
      All.push_back({Cap, In.OwnBlock, Block});
  if (In.MayReshape) {
    bool IsLight = In.Compiled.Registers <= LightRegisters;
    // Light threads may end faster than their blocks can be started.
    for (unsigned Other : {SmallBlock, 256U, 512U})
      if (Other != Block && (Other == SmallBlock || IsLight))
        All.push_back({0, Other});
    // Regrouped warps end far apart, and the last holds its block's room.
    if (In.OwnBlock == SmallBlock)
      All.push_back({0, 2 * WarpSize});
    if (Block > SmallBlock)
      for (unsigned Cap : capsFor(In, SmallBlock, 2))
        All.push_back({Cap, SmallBlock});
    for (unsigned Smaller : spreadingBlocksFor(In, Block))
      All.push_back({0, Smaller});
  }
  for (unsigned Allowance : allowancesFor(In, Block))
    All.push_back({Allowance, In.OwnBlock});
  return All;
}

} // namespace ksplit::search

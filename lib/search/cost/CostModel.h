// Predicts a kernel's time with no GPU. A multiprocessor is busy issuing
// instructions, computing in double precision, serving loads from its cache or
// moving device memory; or it waits, as too few warps are resident to hide
// each one's latency. Splitting shrinks the wait and adds to the traffic.
#ifndef KSPLIT_SEARCH_COST_COSTMODEL_H
#define KSPLIT_SEARCH_COST_COSTMODEL_H

#include "program/Program.h"
#include "toolchain/Occupancy.h"

namespace ksplit::search {

/// Per thread.
struct Profile {
  analysis::Work Cost;
  /// Each distinct load once.
  double LoadedBytes = 0;
  /// Loads that the code repeats, which the compiler keeps in registers.
  double ReusedBytes = 0;
  /// What must come from or go to device memory; neighbours share the rest.
  double MemoryBytes = 0;
  double SharedBytes = 0;
  /// Of the variables that are live at the fullest point.
  unsigned LiveRegisters = 0;
};

Profile profileOf(const analysis::Facts &Analysis,
                  const analysis::Effects &Does);
Profile profileOf(const analysis::Facts &Analysis, const program::Stage &Part);

/// Clocks for which one warp alone would run, leaving out its plain loads.
double latencyOf(const analysis::Work &Cost);

/// For each multiprocessor, where each warp saves so many clocks.
unsigned threadsToRepay(double SavedClocks, double Launches);

class CostModel {
public:
  /// \p Whole and \p Measured are the original kernel's.
  CostModel(const toolchain::Architecture &Target, unsigned BlockThreads,
            const Profile &Whole, const toolchain::Figures &Measured);

  /// Of a multiprocessor, for each warp.
  double clocks(const Profile &Work, const toolchain::Figures &Compiled) const;
  /// For a stage with this block, or with the user's for zero.
  CostModel forStage(unsigned Threads) const {
    return withBlock(Threads ? Threads : BlockThreads);
  }
  /// The same kernel with another block size.
  CostModel withBlock(unsigned Threads) const {
    return {Target, Threads, Whole, Measured};
  }
  const toolchain::Figures &measured() const { return Measured; }
  unsigned blockThreads() const { return BlockThreads; }
  const toolchain::Architecture &target() const { return Target; }
  const Profile &whole() const { return Whole; }
  double originalClocks() const { return clocks(Whole, Measured); }
  toolchain::Occupancy occupancy(const toolchain::Figures &Compiled) const;
  unsigned nextRegisterStep(const toolchain::Figures &Compiled) const;

  /// Good for ranking candidates only: ptxas has the last word.
  toolchain::Figures guessFigures(const Profile &Work) const;

  /// For each multiprocessor, the fewest threads at which a split that takes
  /// \p SplitClocks repays its launches.
  unsigned leastThreads(double SplitClocks, double Launches) const;

private:
  const toolchain::Architecture &Target;
  unsigned BlockThreads;
  Profile Whole;
  toolchain::Figures Measured;
};

} // namespace ksplit::search

#endif

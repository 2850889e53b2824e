// The limits of a GPU architecture, and how many warps of a kernel fit in them.
#ifndef KSPLIT_TOOLCHAIN_OCCUPANCY_H
#define KSPLIT_TOOLCHAIN_OCCUPANCY_H

#include "toolchain/Figures.h"

namespace ksplit::toolchain {

constexpr unsigned WarpSize = 32;
constexpr unsigned MostRegisters = 255;

/// Per multiprocessor.
struct Architecture {
  unsigned Number;
  unsigned Warps;
  unsigned Blocks;
  unsigned SharedKiB;
  /// Double-precision results per clock.
  unsigned DoubleLanes;
  /// Device-memory bytes per clock, on a typical card of this architecture.
  double MemoryBytes;
  /// Of that card.
  unsigned Multiprocessors;
};

/// The entry for "90" or "90a"; for an unknown one, the nearest below it.
const Architecture &architectureNamed(llvm::StringRef Name);

enum class Limit { Registers, SharedMemory, Blocks, Warps };
llvm::StringRef nameOf(Limit What);

struct Occupancy {
  /// Resident per multiprocessor. Zero if the kernel cannot launch.
  unsigned Warps = 0;
  unsigned Blocks = 0;
  double Fraction = 0;
  Limit LimitedBy = Limit::Warps;
};

Occupancy occupancyOf(const Figures &Kernel, unsigned BlockThreads,
                      const Architecture &Target);

/// The largest register count below the kernel's at which one more block is
/// resident, or zero if there is none.
unsigned nextRegisterStep(Figures Kernel, unsigned BlockThreads,
                          const Architecture &Target);

/// The largest register count at which as many blocks are resident.
unsigned topOfRegisterStep(Figures Kernel, unsigned BlockThreads,
                           const Architecture &Target);

} // namespace ksplit::toolchain

#endif

#include "toolchain/Occupancy.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

namespace ksplit::toolchain {
namespace {

// Limits are from the programming guide's table of compute capabilities.
constexpr Architecture Architectures[] = {
    {50, 64, 32, 64, 4, 12, 16},     {60, 64, 32, 64, 32, 8, 56},
    {61, 64, 32, 96, 4, 9, 28},      {70, 64, 32, 96, 32, 7, 80},
    {75, 32, 16, 64, 2, 5, 40},      {80, 64, 32, 164, 32, 11, 108},
    {86, 48, 16, 100, 2, 6, 82},     {87, 48, 16, 164, 2, 9, 16},
    {89, 48, 24, 100, 2, 3, 128},    {90, 64, 32, 228, 64, 13, 132},
    {100, 64, 32, 228, 64, 25, 148}, {103, 64, 32, 228, 2, 25, 148},
    {110, 48, 24, 228, 2, 8, 20},    {120, 48, 24, 100, 2, 4, 170},
};

// How registers and shared memory are handed out: see cuda_occupancy.h.
constexpr unsigned Partitions = 4;
constexpr unsigned RegistersPerPartition = 16384;
constexpr unsigned RegisterGranule = 8;

unsigned blocksBySharedMemory(unsigned Bytes, const Architecture &Target) {
  bool ReservesPerBlock = Target.Number >= 80;
  uint64_t Taken = ReservesPerBlock ? llvm::alignTo(Bytes + 1024, 128)
                                    : llvm::alignTo(Bytes, 256);
  return Taken ? Target.SharedKiB * uint64_t{1024} / Taken : Target.Blocks;
}

} // namespace

const Architecture &architectureNamed(llvm::StringRef Name) {
  unsigned Number = 0;
  Name.consumeInteger(10, Number);
  const Architecture *Nearest = Architectures;
  for (const Architecture &Known : Architectures)
    if (Known.Number <= Number)
      Nearest = &Known;
  return *Nearest;
}

llvm::StringRef nameOf(Limit What) {
  constexpr llvm::StringRef Names[] = {"registers", "shared memory", "blocks",
                                       "warps"};
  return Names[static_cast<int>(What)];
}

Occupancy occupancyOf(const Figures &Kernel, unsigned BlockThreads,
                      const Architecture &Target) {
  unsigned BlockWarps = llvm::divideCeil(std::max(BlockThreads, 1U), WarpSize);
  unsigned WarpRegisters =
      llvm::alignTo(std::max(Kernel.Registers, 1U), RegisterGranule) * WarpSize;
  // On a tie the first wins: no fewer registers would help then.
  std::pair<unsigned, Limit> Bounds[] = {
      {Target.Warps / BlockWarps, Limit::Warps},
      {Target.Blocks, Limit::Blocks},
      {blocksBySharedMemory(Kernel.SharedBytes, Target), Limit::SharedMemory},
      {RegistersPerPartition / WarpRegisters * Partitions / BlockWarps,
       Limit::Registers}};
  auto [Blocks, LimitedBy] =
      *std::ranges::min_element(Bounds, {}, &std::pair<unsigned, Limit>::first);
  unsigned Warps = Blocks * BlockWarps;
  return {Warps, Blocks, static_cast<double>(Warps) / Target.Warps, LimitedBy};
}

unsigned nextRegisterStep(Figures Kernel, unsigned BlockThreads,
                          const Architecture &Target) {
  unsigned Blocks = occupancyOf(Kernel, BlockThreads, Target).Blocks;
  for (; Kernel.Registers > 0; --Kernel.Registers)
    if (occupancyOf(Kernel, BlockThreads, Target).Blocks > Blocks)
      break;
  return Kernel.Registers;
}

unsigned topOfRegisterStep(Figures Kernel, unsigned BlockThreads,
                           const Architecture &Target) {
  unsigned Blocks = occupancyOf(Kernel, BlockThreads, Target).Blocks;
  do
    ++Kernel.Registers;
  while (Kernel.Registers <= MostRegisters &&
         occupancyOf(Kernel, BlockThreads, Target).Blocks == Blocks);
  return Kernel.Registers - 1;
}

} // namespace ksplit::toolchain

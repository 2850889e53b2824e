#include "toolchain/Occupancy.h"
#include <gmock/gmock.h>

namespace ksplit::toolchain {
namespace {

const std::string Ptxas = R"(
ptxas info    : Compiling entry function '_Z5heavyPd' for 'sm_90'
ptxas info    : Function properties for _Z5heavyPd
    96 bytes stack frame, 88 bytes spill stores, 120 bytes spill loads
ptxas info    : Used 255 registers, used 1 barriers, 96 bytes cumulative stack size, 512 bytes smem
ptxas info    : Function properties for _Z6calleed
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Compiling entry function 'light' for 'sm_90'
ptxas info    : Function properties for light
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers, used 0 barriers
)";

TEST(Figures, BelongToKernelsAndNotToCallees) {
  FiguresByKernel Expected = {{"_Z5heavyPd", {255, 96, 88, 120, 512}},
                              {"light", {24}}};
  EXPECT_EQ(parseFigures(Ptxas), Expected);
}

TEST(Figures, TheLinkersWin) {
  FiguresByKernel Found = parseFigures(Ptxas + R"(
nvlink info    : Function properties for 'light':
nvlink info    : used 254 registers, used 0 barriers, 40 stack, 0 bytes smem, 536 bytes cmem[0], 0 bytes lmem
)");
  EXPECT_EQ(Found["light"], (Figures{254, 40}));
}

TEST(Figures, AreFoundUnderNvccsNameForAStaticKernel) {
  FiguresByKernel All = {
      {"__nv_static_25__1a2b3c4d_4_a_cu_0f0f0f0f__Z1kPd", {7}},
      {"_Z1kPf", {9}}};
  EXPECT_THAT(findFigures(All, "_ZL1kPd"), testing::Pointee(Figures{7}));
  EXPECT_EQ(findFigures(All, "_Z1kPi"), nullptr);
}

std::pair<unsigned, Limit> resident(llvm::StringRef Target, unsigned Registers,
                                    unsigned Threads, unsigned Shared = 0) {
  Occupancy Found = occupancyOf({.Registers = Registers, .SharedBytes = Shared},
                                Threads, architectureNamed(Target));
  return {Found.Warps, Found.LimitedBy};
}

TEST(Occupancy, RegistersComeInStepsOfEight) {
  EXPECT_EQ(resident("90", 255, 128), std::pair(8U, Limit::Registers));
  EXPECT_EQ(resident("90", 169, 128), std::pair(8U, Limit::Registers));
  EXPECT_EQ(resident("90", 168, 128), std::pair(12U, Limit::Registers));
  EXPECT_EQ(resident("90", 33, 256), std::pair(48U, Limit::Registers));
  EXPECT_EQ(resident("90", 65, 1024), std::pair(0U, Limit::Registers));
}

TEST(Occupancy, HasOtherLimits) {
  EXPECT_EQ(resident("90", 32, 256), std::pair(64U, Limit::Warps));
  EXPECT_EQ(resident("86", 32, 256), std::pair(48U, Limit::Warps));
  EXPECT_EQ(resident("90", 32, 32), std::pair(32U, Limit::Blocks));
  EXPECT_EQ(resident("90", 32, 128, 49152),
            std::pair(16U, Limit::SharedMemory));
}

TEST(Occupancy, TheNextStepAddsABlock) {
  const Architecture &Hopper = architectureNamed("90a");
  EXPECT_EQ(nextRegisterStep({255}, 128, Hopper), 168U);
  EXPECT_EQ(nextRegisterStep({255}, 256, Hopper), 128U);
  EXPECT_EQ(nextRegisterStep({32}, 256, Hopper), 0U);
}

TEST(Occupancy, AnUnknownArchitectureIsLikeTheOneBelow) {
  EXPECT_EQ(architectureNamed("72").Number, 70U);
}

} // namespace
} // namespace ksplit::toolchain

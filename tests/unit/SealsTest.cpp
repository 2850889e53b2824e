// A seal follows every edit that reaches its kernel, and no other.
#include "toolchain/Seals.h"
#include "TestSupport.h"
#include "toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::toolchain {
namespace {

constexpr const char *Source = R"(
#include <cassert>
#include <cstdio>
__device__ int firstTotal, secondTotal;
__constant__ int low, high;
__device__ __noinline__ int twice(int value) { return 2 * value; }
extern "C" __global__ void __launch_bounds__(128) watched(int *out, int n) {
  __shared__ int room[64];
  const char *const words[] = {"red", "green"};
  int at = atomicAdd(&firstTotal, low);
  assert(n > 0);
  room[threadIdx.x] = at;
  __syncthreads();
  asm("add.s32 %0, %0, 11;" : "+r"(at));
  out[at] = twice(room[n]) + 111111;
  printf("%s at %d\n", words[n], at);
}
__global__ void watched_1_stage(int *out) { out[0] = 222222; }
__global__ void bystander(int *out) { out[0] = 333333; }
)";

class Seals : public FolderTest,
              public testing::WithParamInterface<const char *> {
protected:
  std::set<uint64_t> sealsAfter(llvm::StringRef Old, llvm::StringRef New,
                                const std::string &Flags = "",
                                const std::string &File = "a.cu") const {
    EXPECT_TRUE(llvm::StringRef(Source).contains(Old));
    write(File, llvm::join(llvm::split(Source, Old), New));
    Command Nvcc{splitWords(GetParam() + (" -fatbin -o out " + Flags)),
                 path(".")};
    Nvcc.Words.insert(Nvcc.Words.begin(), {llvm::cantFail(findNvcc()), File});
    Outcome Ran = llvm::cantFail(run(Nvcc));
    EXPECT_EQ(Ran.Status, 0) << Ran.Output;
    std::string Code = read("out");
    return sealsOf("watched", Code,
                   llvm::StringRef(GetParam()).contains("-rdc") ? Code : "");
  }
};

TEST_P(Seals, FollowEachEditThatReachesTheKernel) {
  std::set<uint64_t> Before = sealsAfter("red", "red");
  ASSERT_EQ(Before.size(), 1U);
  // All but the first four leave the instructions as they are.
  for (auto [Old, New] : {std::pair("111111", "4"),
                          {"222222", "4"},
                          {"2 * value", "3 * value"},
                          {"add.s32", "sub.s32"},
                          {" at %d", " in %d"},
                          {"green", "amber"},
                          {"[64]", "[128]"},
                          {"(128)", "(256)"},
                          {"&firstTotal", "&secondTotal"},
                          {"low", "lower"}})
    EXPECT_NE(sealsAfter(Old, New), Before) << Old;
}

TEST_P(Seals, IgnoreOtherKernelsPathsAndDebugLines) {
  EXPECT_EQ(sealsAfter("333333", "4", "-lineinfo", "else where/a.cu"),
            sealsAfter("red", "red"));
}

INSTANTIATE_TEST_SUITE_P(Linkages, Seals,
                         testing::Values("-arch=sm_90",
                                         "-arch=sm_90 -rdc=true"));

struct PtxSeals : Seals {};

TEST_P(PtxSeals, StandInWhereThereIsNoMachineCode) {
  std::set<uint64_t> Before = sealsAfter("red", "red");
  ASSERT_EQ(Before.size(), 1U);
  EXPECT_EQ(sealsAfter("red", "red", "", "else where/a.cu"), Before);
  EXPECT_NE(sealsAfter("111111", "4"), Before);
  EXPECT_NE(sealsAfter("green", "amber"), Before);
}

INSTANTIATE_TEST_SUITE_P(Virtual, PtxSeals,
                         testing::Values("-arch=compute_90",
                                         "-arch=compute_90 -lineinfo"));

TEST(NoFatBinary, HasNoSeals) {
  EXPECT_TRUE(sealsOf("watched", Source, "").empty());
  EXPECT_EQ(fatBinaryOf(Source), "");
}

} // namespace
} // namespace ksplit::toolchain

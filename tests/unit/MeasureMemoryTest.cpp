#include "measure/checker/Cubin.h"
#include "measure/checker/Pageable.h"
#include "measure/checker/Watchdog.h"
#include "support/Files.h"
#include "toolchain/Nvcc.h"
#include "gmock/gmock.h"
#include <future>

namespace ksplit::checker {
namespace {

TEST(Cubin, ListsEveryVariableAndSeesTheHeap) {
  auto Nvcc = llvm::expectedToOptional(toolchain::findNvcc());
  if (!Nvcc)
    GTEST_SKIP() << "there is no nvcc";
  TemporaryFolder Folder = llvm::cantFail(TemporaryFolder::create());
  llvm::cantFail(writeFile(joinPath(Folder.path(), "a.cu"), R"(
    extern "C" __device__ int printf(const char *, ...);
    __device__ int zeroed;
    static __device__ int filled[4] = {1};
    __constant__ float *constant;
    __managed__ int managed;
    __device__ int *local() { static int once; return &once; }
    __global__ void k(int **p, float x) {
      __shared__ volatile float tile[32];
      tile[threadIdx.x] = sinf(x);
      p[0] = &zeroed, p[1] = filled, p[2] = local(), p[3] = &managed;
      *constant = tile[1];
      printf("a literal");
    #ifdef HEAP
      p[4] = new int;
    #endif
    })"));
  for (bool UsesHeap : {false, true}) {
    Outcome Built = llvm::cantFail(
        run({{*Nvcc, "-cubin", UsesHeap ? "-DHEAP" : "-DNO_HEAP", "a.cu"},
             Folder.path()}));
    ASSERT_EQ(Built.Status, 0) << Built.Output;
    std::string Image = readFileOrNothing(joinPath(Folder.path(), "a.cubin"));
    Cubin Module = Cubin::read(Image).value_or(Cubin());
    EXPECT_THAT(Module.Variables,
                testing::UnorderedElementsAre("zeroed", "filled", "managed",
                                              "_ZZ5localvE4once"));
    EXPECT_EQ(Module.UsesHeap, UsesHeap);
    EXPECT_FALSE(Cubin::read(Image.substr(0, Image.size() / 2)));
  }
}

TEST(Cubin, RejectsWhatIsNone) {
  EXPECT_FALSE(Cubin::read(""));
  EXPECT_FALSE(Cubin::read(std::string(200, 'x')));
}

TEST(Allocations, ARangeMeetsOnlyThoseThatItOverlaps) {
  Allocations Memory = {{100, {10}}, {120, {10}}, {130, {10}}};
  EXPECT_TRUE(holds(Memory, 109));
  EXPECT_FALSE(holds(Memory, 110, 10));
  EXPECT_TRUE(holds(Memory, 110, 11));
  EXPECT_FALSE(holds(Memory, 140));
  removeRange(Memory, 110, 10);
  EXPECT_EQ(Memory.size(), 3U);
  removeRange(Memory, 109, 21);
  EXPECT_THAT(Memory, testing::ElementsAre(testing::Key(130U)));
}

TEST(Allocations, APointerReachesThoseThatJoinOn) {
  using testing::ElementsAre;
  Allocations Memory = {{100, {10}}, {120, {10}}, {130, {10}}, {140, {10}}};
  EXPECT_THAT(reachedFrom(Memory, 135), ElementsAre(120U, 130U, 140U));
  EXPECT_THAT(reachedFrom(Memory, 110), ElementsAre(100U));
  EXPECT_THAT(reachedFrom(Memory, 115), ElementsAre());
  EXPECT_THAT(reachedFrom(Memory, 0), ElementsAre());
}

TEST(PageableMemory, IsWhatIsWritableAndNeitherTrackedNorTheDrivers) {
  std::istringstream Maps(
      "55d000-55e000 r--p 00000000 08:01 17 /bin/app\n"
      "55e000-560000 rw-p 00000000 00:00 0 [heap]\n"
      "7f0000000000-7f0000100000 ---p 00000000 00:00 0\n"
      "7f0000100000-7f0000200000 rw-s 00000000 00:05 9 /dev/nvidiactl\n");
  Allocations Pinned = {{0x55f000, {0x100}}};
  PageableMemory Pageable(Maps, Pinned);
  auto IsFound = [&](uint64_t Pointer) {
    uint64_t Words[] = {0, 0x3ff0000000000000, Pointer};
    // The content starts in the middle of a word.
    return Pageable.isPointedToBy(reinterpret_cast<char *>(Words) + 4, 4,
                                  sizeof Words - 4);
  };
  EXPECT_TRUE(IsFound(0x55e010));
  for (uint64_t Other :
       {0x55d010UL, 0x55f010UL, 0x560000UL, 0x7f0000000010UL, 0x7f0000100010UL})
    EXPECT_FALSE(IsFound(Other)) << Other;
}

TEST(Watchdog, ActsOnlyOnItsLastDeadline) {
  std::promise<int> Acted;
  Watchdog Dog;
  Dog.arm(std::chrono::hours(2), [&] { Acted.set_value(1); });
  Dog.disarm();
  Dog.arm(std::chrono::hours(1), [&] { Acted.set_value(2); });
  Dog.arm(std::chrono::seconds(0), [&] { Acted.set_value(3); });
  EXPECT_EQ(Acted.get_future().get(), 3);
}

} // namespace
} // namespace ksplit::checker

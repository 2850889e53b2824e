// The other files of this program use the legacy default stream.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "Chain.h"

using PerThreadStream = RuntimeTest;

TEST_F(PerThreadStream, IsDecidedInTheCallersFile) {
  ASSERT_EQ(chain.run(ksplit2::launch(1, 32)), 1);
  EXPECT_EQ(machine.recordedOn.at(0), cudaStreamPerThread);
  EXPECT_EQ(ksplit2::launch(1, 32, 0, cudaStreamLegacy).stream,
            cudaStreamLegacy);
}

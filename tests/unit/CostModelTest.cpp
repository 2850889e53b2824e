#include "search/cost/CostModel.h"
#include "SplitFixture.h"

namespace ksplit {
namespace {

double trafficOf(const std::string &Body) {
  analysis::Facts Analysis(readBody(Body).Kernels.at(0));
  return search::profileOf(Analysis, Analysis.effects()).MemoryBytes;
}

TEST(Traffic, HasEachStoreOfALoop) {
  EXPECT_EQ(trafficOf("for (int k = 0; k < 10; ++k) a[k * n + i] = k;"), 80);
  EXPECT_EQ(trafficOf("for (int k = 0; k < 5; ++k) {\n"
                      "  a[10 * i + 2 * k] = k;\n"
                      "  a[10 * i + 2 * k + 1] = n;\n}"),
            80);
}

TEST(Traffic, HasWhatNeighboursShareOnce) {
  EXPECT_EQ(trafficOf("a[i] = b[i - 1] + b[i] + b[i + 1];"), 16);
}

} // namespace
} // namespace ksplit

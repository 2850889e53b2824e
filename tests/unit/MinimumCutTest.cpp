#include "program/frame/MinimumCut.h"
#include <gmock/gmock.h>

namespace ksplit::program {
namespace {

TEST(MinimumCut, CutsOneSharedEdgeRatherThanTwoCheaperOnes) {
  MinimumCut Graph;
  MinimumCut::Vertex Shared = Graph.addVertex();
  for (int Count = 0; Count < 2; ++Count) {
    MinimumCut::Vertex Own = Graph.addVertex();
    Graph.addEdge(MinimumCut::Source, Own);
    Graph.addEdge(Own, Shared, 3);
  }
  Graph.addEdge(Shared, MinimumCut::Sink, 5);
  EXPECT_EQ(Graph.solve(), 5);
  EXPECT_TRUE(Graph.isWithSource(Shared));
}

TEST(MinimumCut, SaysWhenThereIsNone) {
  MinimumCut Graph;
  Graph.addEdge(MinimumCut::Source, MinimumCut::Sink);
  EXPECT_EQ(Graph.solve(), MinimumCut::Unbreakable);
}

} // namespace
} // namespace ksplit::program

#include "emit/LineBreaks.h"
#include <gmock/gmock.h>

namespace ksplit::emit {
namespace {
using testing::ElementsAre;

TEST(LineBreaks, PreferTheOuterList) {
  EXPECT_THAT(breakLine("call(first, {second, third});", 71),
              ElementsAre("call(first, {second, third});"));
  EXPECT_THAT(breakLine("call(first, {second, third});", 75),
              ElementsAre("call(first,", "    {second, third});"));
}

TEST(LineBreaks, LeaveLiteralsAndCommentsWhole) {
  EXPECT_THAT(breakLine(R"(f("a, \", b", c); // d, e)", 96),
              ElementsAre("f(", R"(    "a, \", b",)", "    c); // d, e"));
  EXPECT_THAT(breakLine("// one two three", 90),
              ElementsAre("// one two", "// three"));
}

} // namespace
} // namespace ksplit::emit

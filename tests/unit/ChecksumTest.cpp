#include "support/Checksum.h"
#include <gmock/gmock.h>

namespace ksplit {
namespace {
using Pair = std::pair<const char *, const char *>;

TEST(Checksum, FollowsEveryEdit) {
  for (auto [Before, After] : std::initializer_list<Pair>{
           {"a < b", "a <= b"},
           {"a < b", "a > b"},
           {"a - b", "b - a"},
           {"a >> b", "a > b"},
           {"x(); y();", "y(); x();"},
           {"if (a) { x(); } y();", "if (a) { x(); y(); }"},
           {"if (a) { if (b) x(); } else y();", "if (a) if (b) x(); else y();"},
           {"f(\"a b\");", "f(\"a  b\");"},
           {"x(); // one", "x(); // two"},
           {"x();", "x(); /* mine */"},
           {"// a\nx();\ny();", "x();\n// a\ny();"},
           {"x();\ny();", "x();\n// y();"},
           {"const int *p;", "int *const p;"},
           {"int *p;", "volatile int *p;"},
           {"#pragma unroll 2\nx();", "#pragma unroll 4\nx();"},
           {"#define A 1\nx", "#define A 1 x"},
           {"#include <a>\n#if B\n#endif", "#if B\n#include <a>\n#endif"},
           {"}", "} // namespace is wrong"}})
    EXPECT_NE(checksumOfCode(Before), checksumOfCode(After)) << After;
}

TEST(Checksum, FollowsNoLayout) {
  for (auto [Before, After] : std::initializer_list<Pair>{
           {"a = b;\n// c\n", "\xEF\xBB\xBF\ta=b;\r\n// c \r\n"},
           {"// one two three", "// one\n// two three"},
           {"/* one two */", "/* one\n * two\n */"},
           {"f(\"a b\");", "f(\"a \"\n\"b\");"},
           {"#define A \"a b\"", "#define A \"a \" \"b\""},
           {"A<B<c>> d;", "A<B<c> > d;"},
           {"if (a) x(); else for (;;) y();",
            "if (a) { x(); } else { for (;;) { y(); } }"},
           {"const int *p;", "int const *p;"},
           {"namespace a { b; }", "namespace a { b; } // namespace a"},
           {"#define A 1 + 2", "#define A \\\n  1 + 2"},
           {"#include <b>\n#include <a>", "#include <a>\n\n#include <b>"}})
    EXPECT_EQ(checksumOfCode(Before), checksumOfCode(After)) << After;
}

TEST(Checksum, IsWhatUsersFilesHold) {
  EXPECT_EQ(checksumOfCode("#include <a>\n#pragma b\nif (c) // d\n"
                           "  const int e = f(\"g\") >> 1;"),
            "84ea525c748e8409");
}

} // namespace
} // namespace ksplit

// Which locals are named as the likely cause of a mismatch.
#include "analysis/flow/Unset.h"
#include "SplitFixture.h"

namespace ksplit {
namespace {

std::string unsetIn(const std::string &Body, const std::string &Before = "") {
  analysis::Facts Known(readBody(Body, Before).Kernels.at(0));
  std::optional<Diagnostic> Found = analysis::findUnsetReads(Known);
  return Found ? llvm::StringRef(Found->Message).split(": ").second.str() : "";
}

TEST(Unset, NamesASumThatStartsFromNothing) {
  EXPECT_EQ(unsetIn("double sum, last, start = 0;"
                    "for (int k = 0; k < n; ++k) { last = a[k]; sum += last; }"
                    "b[i] = sum + start;"),
            "'sum'");
}

TEST(Unset, NamesAMemberThatAConstructorLeavesOut) {
  EXPECT_EQ(unsetIn("P *all = (P *)a; P own(all[i]); own.u += 1; all[i] = own;",
                    "struct P { double u, v;"
                    "  __device__ P(const P &other) : u(other.u) {} };"),
            "'own.v'");
}

TEST(Unset, NamesACalleesLocalOnce) {
  EXPECT_EQ(unsetIn("b[i] = f(a[i]) + f(b[i]);",
                    "__device__ double f(double x) {"
                    "  double y; if (x > 0) y = x; return y; }"),
            "'y'");
}

TEST(Unset, PassesOverWhatGetsAValue) {
  EXPECT_EQ(unsetIn("double x, s, c, row[9]; double2 pair = {}; sincos(a[i], "
                    "&s, &c); if (n) x = s; else x = heavy(c);"
                    "for (int k = 0; k < 9; ++k) row[k] = a[k];"
                    "b[i] = x + row[n] + pair.y;"),
            "");
}

} // namespace
} // namespace ksplit

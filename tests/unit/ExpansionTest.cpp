// Text that would mean something else in a stage.
#include "SplitFixture.h"

namespace ksplit {
namespace {

/// \p Members go into a class template with a double `x` and an int `v[2]`.
std::string refusalWith(const std::string &Members) {
  return splitBody("auto made = make(a + i); b[i] = made.x + made.v[1];",
                   "template <class T> struct Held { T x; int v[2];\n"
                   "__device__ Held(T x) : x(x), v{1, 2} {}\n" +
                       Members +
                       "};\n"
                       "__device__ Held<double> make(double *cell) {\n"
                       "*cell += 1;\n// ksplit: cut\n"
                       "return Held<double>(*cell);\n}")
      .Refusal;
}

TEST(Expansion, TakesAResultWhoseCopyIsACopy) {
  for (const char *Members : {"", "Held(const Held &) = default;",
                              "__device__ Held(const Held &o) : x(o.x) { v[0] "
                              "= o.v[0]; v[1] = o.v[1]; }",
                              "__device__ Held(const Held &o) { this->x = o.x; "
                              "for (int k = 0; k < 2; ++k) v[k] = o.v[k]; }",
                              "__device__ Held(const Held &o) { *this = o; }"})
    EXPECT_EQ(refusalWith(Members), "") << Members;
}

TEST(Expansion, RefusesAResultThatACopyWouldChange) {
  for (const char *Members :
       {"__device__ Held(const Held &o) : x(o.x) {}",
        "__device__ Held(const Held &o) : x(o.x * 3), v{1, 2} {}",
        "__device__ Held(const Held &o) { x = o.x; v[0] = o.v[1]; v[1] = "
        "o.v[0]; }",
        "__device__ Held(Held &&o) { *this = o; x += 1; } Held "
        "&operator=(const Held &) = default;",
        "Held(const Held &) = delete;", "T *own = &x;"})
    EXPECT_EQ(refusalWith(Members), "callee") << Members;
}

TEST(Redeclaring, NeverChangesWhatADecltypeMeans) {
  auto RefusalOf = [](const std::string &Before, const std::string &After) {
    return splitBody(Before + "a[i] = 0;\n// ksplit: cut\n" + After,
                     "struct Hit { double t = 1; };\n"
                     "#define SWAP(x, y) { decltype(x) t = x; x = y; y = t; }")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("double x = a[i];", "SWAP(x, b[i]); a[i] = x;"), "");
  EXPECT_EQ(RefusalOf("Hit x{a[i]}, y;", "SWAP(x, y); a[i] = y.t;"), "object");
  EXPECT_EQ(
      RefusalOf("Hit x{a[i]};", "decltype(auto) y = x; y.t += 1; a[i] = x.t;"),
      "object");
  EXPECT_EQ(
      RefusalOf("auto &&x = a[i] + 1;", "decltype(x) y = ++x + 1; a[i] = y;"),
      "object");
  EXPECT_EQ(splitBody("b[i] = twice(a[i] + 1, a + i);",
                      "__device__ double twice(double &&x, double *cell) {\n"
                      "*cell = 0;\n// ksplit: cut\n"
                      "decltype(x) same = static_cast<decltype(x)>(x);"
                      "same *= 2; return x;\n}")
                .Refusal,
            "callee");
}

TEST(Redeclaring, CarriesNoAddressOfATemporary) {
  EXPECT_EQ(splitBody("for (double x : row(i).v) { a[i] += x;\n"
                      "// ksplit: cut\n a[i] *= x; }",
                      "struct Row { double v[3]; };\n"
                      "__device__ Row row(double x) { return {{x, 2, 3}}; }")
                .Refusal,
            "escape");
}

} // namespace
} // namespace ksplit

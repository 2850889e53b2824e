// What calls with no named callee, recursion, static locals and packs allow.
#include "SplitFixture.h"

namespace ksplit {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// What is carried, or refused, at a cut after \p Call.
SplitOutcome around(const std::string &Call, const std::string &Before) {
  return splitBody("double x = 1, y = 2;\n" + Call +
                       "\n// ksplit: cut\nb[i] = x + 3 * y;",
                   Before);
}

std::string overriding(const std::string &Body) {
  return "__device__ int flag;\n"
         "struct Base { __device__ virtual void f(double &, double &) {} "
         "__device__ virtual ~Base() {} };\n"
         "struct Middle : Base {};\n"
         "template <int N> struct Last : Middle { " +
         Body +
         " };\n"
         "__device__ Base *make() { return new Last<1>; }\n";
}

constexpr const char *VirtualCall = "(*(Base **)a)->f(x, y);";

TEST(VirtualCall, DoesWhatAnyOverriderDoes) {
  EXPECT_THAT(
      around(VirtualCall, overriding("__device__ void f(double &, double &y) "
                                     "override { y = atomicAdd(&flag, 1); }"))
          .Fields,
      ElementsAre("y"));
  EXPECT_EQ(around(VirtualCall,
                   overriding("__device__ void f(double &, double &) override "
                              "{ while (atomicCAS(&flag, 0, 1)); }"))
                .Refusal,
            "spin-wait");
  EXPECT_EQ(
      around(VirtualCall, overriding("__device__ void f(double &, double &) "
                                     "override { asm(\"frobnicate;\"); }"))
          .Refusal,
      "unknown-effects");
}

TEST(VirtualCall, IsMadeByDelete) {
  EXPECT_EQ(around("delete *(Base **)a;",
                   overriding("struct Part { __device__ ~Part() { while "
                              "(atomicCAS(&flag, 0, 1)); } } part;"))
                .Refusal,
            "spin-wait");
  EXPECT_EQ(
      around(
          "delete *(Base **)a;",
          overriding("__device__ ~Last() { while (atomicCAS(&flag, 0, 1)); }"))
          .Refusal,
      "spin-wait");
}

TEST(VirtualCall, HoldsNoCut) {
  EXPECT_EQ(
      splitBody("double x, y;" + std::string(VirtualCall),
                overriding("__device__ void f(double &, double &) override "
                           "{\n++flag;\n// ksplit: cut\n++flag;\n}"))
          .Refusal,
      "callee");
}

TEST(PointerCall, ReachesWhatHasItsTypeAndAnAddress) {
  std::string Functions =
      "__device__ int flag;\n"
      "__device__ void calm(int) {}\n"
      "__device__ void spin(int) { while (atomicCAS(&flag, 0, 1)); }\n"
      "__device__ void other(long) { spin(0); }\n"
      "__device__ void (*unlike)(long) = other, (*like)(int) = calm;\n";
  EXPECT_THAT(around("like(n);", Functions).Refusal, IsEmpty());
  EXPECT_EQ(
      around("like(n);", Functions + "__device__ void set() { like = &spin; }")
          .Refusal,
      "spin-wait");
  EXPECT_EQ(
      around("like(n);",
             Functions +
                 "__device__ void set() { like = [](auto n) { spin(n); }; }")
          .Refusal,
      "spin-wait");
  EXPECT_EQ(
      around("constexpr void (*own)(int) = [](int n) { spin(n); }; own(n);",
             Functions)
          .Refusal,
      "spin-wait");
}

TEST(PointerCall, MayReachWhatIsCastToItsType) {
  EXPECT_EQ(
      around(
          "like(a);",
          "__device__ void calm(void *) {} __device__ void other(double *) {}"
          "using Any = void (*)(void *); __device__ Any like = calm, cast = "
          "(Any)&other;")
          .Refusal,
      "unknown-effects");
}

TEST(Recursion, WritesWhatAnyLevelDoes) {
  EXPECT_THAT(around("double z; turn(n, z, z, z, y, count);",
                     "__device__ void turn(int n, double &p, double &q, double "
                     "&r, double &s, int *count) {"
                     "p = n; atomicAdd(count, 1); if (n) turn(n - 1, q, r, s, "
                     "p, count); }")
                  .Fields,
              ElementsAre("y"));
}

TEST(Recursion, MayWait) {
  EXPECT_EQ(around("lock(count);", "__device__ bool lock(int *p) { return "
                                   "!atomicCAS(p, 0, 1) || lock(p); }")
                .Refusal,
            "recursion");
  EXPECT_EQ(
      around(
          "ask(count);",
          "__device__ void ask(int *); __device__ void again(int *p) { ask(p); "
          "}"
          "__device__ void ask(int *p) { if (!*(volatile int *)p) again(p); }")
          .Refusal,
      "recursion");
}

TEST(StaticLocal, IsCopiedOnlyIfNothingCanWriteIt) {
  EXPECT_THAT(around("static double t[2] = {1, 2}; a[i] = t[n];", "").Refusal,
              IsEmpty());
  for (const char *Use :
       {"t[n] += 1;", "double *p = t; a[i] = *p;",
        "[](auto k) { t[k] = 1; }(n);",
        "struct Own { __device__ void f() { t[0] = 1; } } own; own.f();"})
    EXPECT_EQ(around(std::string("static double t[2]; ") + Use, "").Refusal,
              "static-local")
        << Use;
}

TEST(Fold, HoldsACutOnlyAsAStatementOfItsOwn) {
  auto Refusal = [](const std::string &Fold) {
    return splitBody("all(a + i, b + i);",
                     "__device__ double step(double *p, const double & = 0) "
                     "{\n++*p;\n// ksplit: cut\nreturn ++*p;\n}\n"
                     "template <class... P> __device__ void all(P... p) { "
                     "double x; " +
                         Fold + " }")
        .Refusal;
  };
  EXPECT_THAT(Refusal("(step(p, x), ...);"), IsEmpty());
  EXPECT_EQ(Refusal("x = (step(p, x) + ...);"), "callee");
  // The first temporary would end before the second call.
  EXPECT_EQ(Refusal("(step(p, 1.0), ...);"), "callee");
}

} // namespace
} // namespace ksplit

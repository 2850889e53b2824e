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

/// The callee has \p Statement after its cut.
std::string refusalBetween(const std::string &Before,
                           const std::string &Statement,
                           const std::string &Between) {
  return splitBody("work(a + i);",
                   "enum Flag { On = 1 }; struct V { double x; };\n" + Before +
                       "\n__device__ void work(double *cell) {\n"
                       "V v{*cell}; *cell = 0;\n// ksplit: cut\n" +
                       Statement + "\n}\n" + Between)
      .Refusal;
}

TEST(Expansion, RefusesWhatWouldRunAtAnotherTimeOrOnACopy) {
  EXPECT_EQ(refusalBetween("__device__ void end(double **at) { **at = 1; }",
                           "__attribute__((cleanup(end))) double *at = cell;",
                           ""),
            "unsupported");
  EXPECT_EQ(splitBody("Own{1}.work(a + i);",
                      "struct Own { double x; __device__ void work(double *at) "
                      "{ *at += 1;\n// ksplit: cut\n"
                      "*at = [*this] { return x; }(); } };")
                .Refusal,
            "callee");
}

TEST(Redeclaring, LetsNoLambdaCopySharedMemory) {
  auto RefusalOf = [](const std::string &Capture) {
    return splitBody("__shared__ double tile[64]; tile[i] = a[i];"
                     "__syncthreads();\n// ksplit: cut\n auto at = " +
                     Capture +
                     "(int k) { return tile[k]; };"
                     "tile[i] += 1; b[i] = at(i);")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("[&]"), "");
  EXPECT_EQ(RefusalOf("[=]"), "object");
}

TEST(Redeclaring, CarriesPaddingOnlyWhereItCanBeSeen) {
  auto BytesOf = [](const std::string &Use) {
    return splitBody("Cell cell = cells[i]; cells[i].x = cells[i].k = 0;\n"
                     "// ksplit: cut\n" +
                         Use,
                     "struct Cell { double x; int k; };\n"
                     "__device__ Cell cells[99];")
        .FrameBytes;
  };
  EXPECT_EQ(BytesOf("Cell copy = cell; a[i] = copy.x * copy.k;"), 12U);
  EXPECT_EQ(BytesOf("cells[i] = cell;"), 16U);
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

TEST(Expansion, LeavesTheTypeThatACallDeduces) {
  auto RefusalOf = [](const std::string &Declarator) {
    return splitBody(Declarator +
                         " = take(a + i); decltype(x) y = 1; b[i] = x + y;",
                     "__device__ double take(double *cell) { *cell += 1;\n"
                     "// ksplit: cut\n return *cell; }")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("auto x"), "");
  EXPECT_EQ(RefusalOf("auto &&x"), "callee");
}

TEST(Expansion, RefusesADefaultArgumentThatActs) {
  auto RefusalOf = [](const std::string &Default) {
    return splitBody("b[i] = take(a + i);",
                     "__device__ int calls;\n"
                     "__device__ double take(double *cell, int k = " +
                         Default +
                         ") { *cell += 1;\n"
                         "// ksplit: cut\n return *cell * k; }")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("(1 + 2)"), "");
  EXPECT_EQ(RefusalOf("(++calls, 3)"), "callee");
}

TEST(Expansion, RefusesAStaticCallOnAnObjectThatActs) {
  auto RefusalOf = [](const std::string &Object) {
    return splitBody("Tool tools[2], *tool = tools; " + Object +
                         "work(a + i); b[i] = tool - tools;",
                     "struct Tool { static __device__ void work(double *cell) "
                     "{ *cell += 1;\n// ksplit: cut\n *cell *= 2; } };")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("tool->"), "");
  EXPECT_EQ(RefusalOf("Tool()."), "");
  EXPECT_EQ(RefusalOf("(tool++)->"), "callee");
}

TEST(Expansion, RefusesADefaultThatTellsWhereItIsUsed) {
  auto RefusalOf = [](const std::string &Default, const std::string &Use) {
    return refusalBetween("__device__ int at(int k = " + Default +
                              ") { return k; }\n"
                              "struct At { int k = " +
                              Default + "; };",
                          "*cell = " + Use + ";", "");
  };
  EXPECT_EQ(RefusalOf("3", "at() + At{}.k"), "");
  EXPECT_EQ(RefusalOf("__builtin_LINE()", "at(3)"), "");
  for (const char *Use : {"at()", "At{}.k", "__builtin_LINE()"})
    EXPECT_EQ(RefusalOf("__builtin_LINE()", Use), "preprocessor") << Use;
  EXPECT_EQ(RefusalOf("*__builtin_FUNCTION()", "at()"), "preprocessor");
}

TEST(Expansion, RefusesALocalClassThatWouldBePackedOtherwise) {
  std::string Local = "struct Row { char c; int k; }; *cell = sizeof(Row);";
  EXPECT_EQ(refusalBetween("\n#pragma pack(1)", Local, ""), "");
  EXPECT_EQ(refusalBetween("", "*cell = v.x;", "#pragma pack(1)"), "");
  for (const char *Pragma :
       {"#pragma pack(1)", "_Pragma(\"pack(1)\")",
        "#define SAY(x) _Pragma(#x)\n#define TIGHT SAY(pack(1))\nTIGHT"})
    EXPECT_EQ(refusalBetween("", Local, Pragma), "preprocessor") << Pragma;
}

TEST(Redeclaring, RefusesALocalClassThatAnotherHides) {
  auto RefusalOf = [](const std::string &Inner) {
    return splitBody("struct Row { int x; }; Row first{int(a[i]++)};\n"
                     "{ struct " +
                     Inner +
                     " { float x; }; auto copy = first; copy.x += b[i]++;\n"
                     "// ksplit: cut\n a[i] = copy.x / 2; }")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("Other"), "");
  EXPECT_EQ(RefusalOf("Row"), "object");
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

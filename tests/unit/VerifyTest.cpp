// Stages whose text means something else than the source does.
#include "frontend/verify/Verify.h"
#include "emit/Probe.h"
#include "frontend/parse/Parse.h"
#include "program/cuts/Placement.h"
#include "rewrite/Undo.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>

namespace ksplit {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;

/// Old text and new, for the printed stages alone.
using Damage = std::pair<std::string, std::string>;

/// For each kernel of \p Code, split at its markers and with static tables, or
/// for its first under each of \p Damages: the line and the message of the
/// first mismatch, or "".
std::vector<std::string> mismatchesIn(const std::string &Code,
                                      llvm::ArrayRef<Damage> Damages = {}) {
  TemporaryFolder Folder = llvm::cantFail(TemporaryFolder::create());
  toolchain::Compilation How{joinPath(Folder.path(), "input.cu"),
                             Folder.path(),
                             llvm::cantFail(toolchain::findNvcc()),
                             {"-arch=sm_90", "-std=c++17"}};
  llvm::cantFail(writeFile(How.Source, Code));
  toolchain::Implied Settings = llvm::cantFail(toolchain::askNvcc(How));
  model::Unit Read =
      llvm::cantFail(frontend::parse(How, Settings, rewrite::undo));
  EXPECT_THAT(Read.Errors, testing::IsEmpty());

  std::vector<emit::Probe> Probes;
  for (const auto &Kernel : Read.Kernels) {
    analysis::Facts Analysis(Kernel);
    plan::Variant Wanted;
    for (const Location &Marker : Read.CutMarkers)
      llvm::append_range(Wanted.Cuts, program::cutsAt(*Kernel, Marker));
    for (const model::Table &Local : Kernel->Tables)
      Wanted.Settings.StaticTables.push_back(Local.Name);
    program::Program Parts =
        llvm::cantFail(program::buildProgram(Analysis, {}, {{Wanted}}));
    Probes.push_back(llvm::cantFail(emit::makeDraft(
        {&Analysis, std::make_shared<const program::Program>(Parts), 900})));
  }
  for (const auto &[Old, New] : Damages) {
    emit::Probe Damaged = Probes.front();
    EXPECT_THAT(Damaged.Code, HasSubstr(Old));
    Damaged.Code = llvm::join(llvm::split(Damaged.Code, Old), New);
    Probes.push_back(std::move(Damaged));
  }
  std::vector<frontend::Draft> Drafts;
  for (const emit::Probe &Each : Probes)
    Drafts.push_back(
        {Each.Kernel, emit::probeNamespace(Drafts.size()), Each.Stages.size()});
  FileContents Texts = llvm::cantFail(emit::insertDrafts(
      How.Source, Read, llvm::to_vector(llvm::make_pointer_range(Probes))));
  std::vector<std::string> Firsts;
  for (const std::vector<frontend::Mismatch> &Found :
       llvm::cantFail(frontend::verify(How, Settings, Texts, Drafts)))
    Firsts.push_back(Found.empty() ? ""
                                   : std::to_string(Found[0].Cause.Where.Line) +
                                         ": " + Found[0].Cause.Message);
  return Firsts;
}

TEST(Verify, ComparesCopiesAndStaticTables) {
  EXPECT_THAT(mismatchesIn(
                  R"(__device__ int look(int at) {
        int t[2]; t[0] = 11; t[1] = 12;
        return t[at] + 5;
      }
      __device__ int outer(int at) { int u[2] = {at, 3}; return look(u[at]); }
      __global__ void kernel(int *a) {
        short own[2] = {21, 22};
        a[0] = outer(own[a[1]]);
      })",
                  {{"11, 12", "12, 11"},
                   {"21, 22", "21"},
                   {"+ 5", "+ 6"},
                   {"const int t[2]", "const short t[2]"},
                   {"int u[2] = {at", "static int u[2] = {0"},
                   {"return t[at]", "at = 0; return t[at]"}}),
              ElementsAre("", HasSubstr("'t' would have another value"),
                          HasSubstr("'own' would have another value"),
                          HasSubstr("this would have another value"),
                          HasSubstr("'t' would have another type"),
                          HasSubstr("'u' would have another lifetime"),
                          HasSubstr("this would be read in another way")));
}

TEST(Verify, NoticesEachKindOfDamage) {
  std::vector<std::string> Found = mismatchesIn(
      R"(using Real = float; using Count = int;
      __device__ int one(int k) { return k; }
      __device__ int two(int k) { return k; }
      __device__ Real work(Real *cell, int step) {
        Real old = (*cell)++;
        // ksplit: cut
        struct Row { char c; int k; };
        auto next = [](auto x) { return x + 7; };
        for (int k = 0; k < 9; k += step) *cell += one(k) + sizeof(Row);
        return old * next(step);
      }
      __global__ void kernel(Real *a, int n) {
        int i = threadIdx.x;
        a[i] = work(a + i, n + 1);
      })",
      {{"one(k)", "two(k)"},
       {"k < 9", "k < 8"},
       {"k += step", "k -= step"},
       {"x + 7", "x + 7u"},
       {"struct Row {", "struct __attribute__((packed)) Row {"},
       {"Real old = frame", "double old = frame"},
       {"int step =", "short step ="},
       {"Real work_result", "int work_result"},
       {"old * next", "i * next"},
       {"struct kernel_Frame",
        "using Count = char; struct More { Count k; }; struct kernel_Frame"},
       {"Field<Real>", "Field<Absent>"}});
  EXPECT_THAT(
      Found,
      ElementsAre(
          "", "9: in a stage, 'one' would mean another function",
          "9: in a stage, this would have another value",
          "9: in a stage, this would be another operation",
          "8: in a stage, this would be converted in another way",
          "7: in a stage, 'k' would have another offset",
          "10: in a stage, this would have the type 'double' in place of "
          "'float'",
          "14: in a stage, this would have the type 'short' in place of 'int'",
          "14: in a stage, this would have the type 'int' in place of 'float'",
          "10: in a stage, 'old' would mean another declaration",
          "12: in a stage, 'Count' would mean another type",
          HasSubstr("12: in a stage, Clang would reject this: ")));
}

/// On six lines, in a namespace of its own. \p Statement is on the third.
std::string kernelWith(const std::string &Name, const std::string &Before,
                       const std::string &Statement,
                       const std::string &Between) {
  return "namespace " + Name +
         " { enum Flag { On = 1 }; struct V { double x; }; " + Before +
         " __device__ void work(double *cell) { V v{*cell}; *cell = 0;\n"
         "// ksplit: cut\n" +
         Statement + "\n}\n" + Between +
         "\n__global__ void kernel(double *a) { work(a + threadIdx.x); } }\n";
}

TEST(Verify, NoticesAnOperatorThatAStageWouldChooseOtherwise) {
  const std::string Times =
      "__device__ double operator*(V v, double k) { return v.x * k; }";
  const std::string Better =
      "__device__ double operator*(V v, float k) { return k; }";
  const std::string Apart = "namespace apart { " + Better + " } ";
  const std::string Or = "__device__ int operator|(Flag, Flag) { return 7; }";
  const std::string Own = "namespace own { " + Or;
  EXPECT_THAT(
      mismatchesIn(
          kernelWith("a", Times, "*cell = v * 2.0;", Better) +
          kernelWith("b", Times, "*cell = v * 2.0f;", Better) +
          kernelWith("c", Apart + Times, "*cell = v * 2.0f;", "") +
          kernelWith("d", Apart + Times, "*cell = v * 2.0f;",
                     "using namespace apart;") +
          kernelWith("e", "", "*cell = On | On;", Or) +
          kernelWith("f", Own, "*cell = On | On;", "} using own::work;") +
          kernelWith("g", Own, "*cell = On | On;", "} using namespace own;") +
          kernelWith("h",
                     "struct W { double x; }; namespace lib { "
                     "__device__ double operator*(W w, float k) { return k; }",
                     "W w{1}; *cell = w * 3;",
                     "} using namespace lib; "
                     "__device__ double operator*(W, int) { return 0; }")),
      ElementsAre("", "9: in a stage, 'operator*' would mean another function",
                  "", "21: in a stage, 'operator*' would mean another function",
                  "27: in a stage, 'operator|' would mean another function",
                  "33: in a stage, 'operator|' would mean another function", "",
                  "45: in a stage, 'operator*' would mean another function"));
}

TEST(Verify, NoticesWhatALaterDeclarationChanges) {
  EXPECT_THAT(
      mismatchesIn(
          kernelWith("a", "struct Leaf;", "*cell = ((V *)(Leaf *)cell)->x;",
                     "struct Pad { int k; }; struct Leaf : Pad, V {};") +
          kernelWith("b",
                     "template <class T> __device__ int f(T) { return 1; }"
                     "template <class T, class U> __device__ int f(T *);",
                     "*cell = f(cell);",
                     "template <class T> __device__ int f(T *) { return 2; }") +
          kernelWith("c", "__device__ int f(long) { return 1; }",
                     "*cell = sizeof(f(1));", "__device__ char f(int);")),
      ElementsAre("3: in a stage, this would be converted in another way",
                  "9: in a stage, 'f' would mean another function",
                  "15: in a stage, this would have another value"));
}

} // namespace
} // namespace ksplit

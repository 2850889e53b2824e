// ksplit's own parsers, on damaged text. A crash or a sanitizer fails these
// too. Each also reads whole text, so a parser that rejects everything fails.
#include "TestSupport.h"
#include "frontend/parse/Parse.h"
#include "rewrite/Undo.h"
#include "toolchain/Figures.h"
#include "toolchain/Flags.h"
#include "toolchain/Nvcc.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <random>

namespace ksplit {
namespace {

/// \p Seed with pieces dropped, repeated and overwritten.
std::vector<std::string> damaged(const std::string &Seed) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Dice(1);
  std::vector<std::string> All(3000, Seed);
  for (std::string &Text : All)
    for (unsigned Left = 1 + Dice() % 4; Left > 0 && !Text.empty(); --Left) {
      size_t At = Dice() % Text.size();
      size_t Length = Dice() % 24;
      if (unsigned Kind = Dice() % 3; Kind == 0)
        Text.erase(At, Length);
      else if (Kind == 1)
        Text.insert(Dice() % Text.size(), Text.substr(At, Length));
      else
        Text[At] = static_cast<char>(Dice());
    }
  return All;
}

TEST(Fuzz, FlagsLoseNoWordButThoseAskedFor) {
  for (const std::string &Line :
       damaged("-O3 -I inc,lib -arch=sm_90 -Xptxas -v,-fmad=true -o 'a b.o' -c "
               "a.cu -D X=\"1\" --use_fast_math -include")) {
    Arguments Words = splitWords(Line);
    EXPECT_THAT(toolchain::withoutArchitectures(Words),
                testing::IsSubsetOf(Words))
        << Line;
    EXPECT_THAT(toolchain::inputsOf(Words), testing::IsSubsetOf(Words)) << Line;
    EXPECT_EQ(toolchain::strictFlags(Words).back(), "-fmad=false") << Line;
  }
}

TEST(Fuzz, FiguresComeOnlyFromEntryFunctions) {
  auto Entry = [](const std::string &Name) {
    return "ptxas info    : Compiling entry function '" + Name +
           "' for 'sm_90'\nptxas info    : Function properties for " + Name +
           "\n    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill "
           "loads\nptxas info    : Used 255 registers, 16 bytes smem\n";
  };
  for (const std::string &Output : damaged(Entry("_Z1kPf"))) {
    toolchain::FiguresByKernel Found =
        toolchain::parseFigures(Output + "\n" + Entry("whole"));
    EXPECT_LE(Found.size(),
              1 + llvm::StringRef(Output).count("Compiling entry function"))
        << Output;
    EXPECT_EQ(Found["whole"].Registers, 255U) << Output;
    EXPECT_EQ(Found["whole"].SpillStoreBytes, 4U) << Output;
  }
}

TEST(Fuzz, ADryRunGivesPairsOfFlagsOrAnError) {
  const std::string Seed =
      "#$ _HERE_=/cuda/bin\n"
      "#$ gcc -D__CUDA_ARCH__=900 -E -I \"inc\" "
      "-D__CUDACC_VER_MAJOR__=13 -include a.h a.cu -o a.ii\n"
      "#$ \"$CICC_PATH/cicc\" --c++17 -arch compute_90 a.ii -o a.ptx\n"
      "#$ ptxas -arch=sm_90 a.ptx\n";
  auto Whole = llvm::expectedToOptional(toolchain::parseDryRun(Seed));
  EXPECT_EQ(Whole.value_or(toolchain::Implied()).Architecture, "90");
  std::vector<std::string> Outputs = damaged(Seed);
  size_t Accepted = 0;
  for (const std::string &Output : Outputs)
    if (auto Found = llvm::expectedToOptional(toolchain::parseDryRun(Output))) {
      ++Accepted;
      EXPECT_EQ(Found->Preprocessor.size() % 2, 0U) << Output;
    }
  EXPECT_GT(Accepted, Outputs.size() / 10);
}

TEST(Fuzz, RestoringKeepsTheUsersOwnLines) {
  const std::string Own = "\nint mine();\n";
  const std::string Code = "void k_split();\n";
  const std::string Seed = "#include \"ksplit_runtime/ksplit.cuh\"\n"
                           "__global__ void k() {}\n\n" +
                           rewrite::openingComment("k", "0a", Code) + Code +
                           "// End of the code generated from k.\n"
                           "void f() { k_split(ksplit::launch(1, 2), x); "
                           "GO(KSPLIT_THROUGH(k_split));\n"
                           "ksplit::launchKernel((&k_split), k, 1);\n"
                           "[&](const ksplit::Launch &c) { k_split(c, x); "
                           "}(ksplit::launch(1, 2)); }";
  auto Restored = [](const std::string &Text) {
    auto Found = llvm::expectedToOptional(rewrite::undo("a.cu", Text));
    return Found && *Found ? (*Found)->Text : "";
  };
  EXPECT_EQ(Restored(Seed), "__global__ void k() {}\n"
                            "void f() { k<<<1, 2>>>(x); GO(k);\n"
                            "cudaLaunchKernel(k, 1);\nk<<<1, 2>>>(x); }");
  std::vector<std::string> Texts = damaged(Seed);
  size_t Accepted = 0;
  for (const std::string &Text : Texts)
    if (std::string Found = Restored(Text + Own); !Found.empty()) {
      ++Accepted;
      EXPECT_THAT(Found, testing::EndsWith(Own)) << Text;
    }
  EXPECT_GT(Accepted, Texts.size() / 20);
}

using FuzzedFile = FolderTest;

TEST_F(FuzzedFile, OnlyAWholeMarkerCuts) {
  const std::string Marker = " ksplit: cut here";
  std::vector<std::string> Lines = damaged(Marker);
  for (std::string &Line : Lines) {
    std::erase_if(Line, [](char Each) {
      return Each == '\n' || Each == '\r' || Each == '\\';
    });
    Line.insert(0, "//");
  }
  write("a.cu", llvm::join(Lines, "\n") + "\n__global__ void k() {}");
  toolchain::Compilation How{path("a.cu"), path("."),
                             llvm::cantFail(toolchain::findNvcc())};
  model::Unit Read = llvm::cantFail(frontend::parse(
      How, llvm::cantFail(toolchain::askNvcc(How)), rewrite::undo));
  EXPECT_EQ(Read.Kernels.size(), 1U);
  std::set<size_t> Marked;
  for (const Location &Each : Read.CutMarkers)
    Marked.insert(Each.Line - 1);
  for (auto [Index, Line] : llvm::enumerate(Lines)) {
    std::string Tight = Line;
    std::erase_if(Tight, [](char Each) { return Each == ' ' || Each == '\t'; });
    if (Line.starts_with("// ksplit: cut "))
      EXPECT_TRUE(Marked.contains(Index)) << Line;
    if (!Tight.starts_with("//ksplit:cut"))
      EXPECT_FALSE(Marked.contains(Index)) << Line;
  }
}

} // namespace
} // namespace ksplit

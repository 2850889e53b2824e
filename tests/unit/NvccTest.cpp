#include "toolchain/Nvcc.h"
#include "TestSupport.h"
#include "toolchain/Compiler.h"
#include "toolchain/Figures.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::toolchain {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;

TEST(DryRun, TakesTheNewestDevicePass) {
  // With -t, the order varies from run to run.
  Implied Found = llvm::cantFail(parseDryRun(R"(#$ _HERE_=/opt/cuda/bin
#$ gcc -E -DHOST a.cu -o host.ii
#$ gcc -D__CUDA_ARCH__=900 -E "-I/my inc" -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=4 -include "x.h" a.cu -o 90.ii > log
#$ gcc -D__CUDA_ARCH__=800 -E a.cu -o 80.ii
#$ "$CICC_PATH/cicc" --c++17 --device-c -arch compute_90 90.ii -o 90.ptx
#$ "$CICC_PATH/cicc" --c++17 -arch compute_80 80.ii -o 80.ptx
#$ ptxas -arch=sm_100 80.ptx
#$ ptxas -arch=sm_90 90.ptx
)"));
  ASSERT_EQ(Found.Passes.size(), 2U);
  EXPECT_THAT(Found.Passes[1].Preprocessor,
              ElementsAre("gcc", "-D__CUDA_ARCH__=800", "-E"));
  EXPECT_EQ(Found.ToolkitFolder, "/opt/cuda");
  EXPECT_EQ(Found.Version, 1204U);
  EXPECT_EQ(Found.Architecture, "90");
  EXPECT_EQ(Found.Standard, "c++17");
  EXPECT_TRUE(Found.Relocatable);
  EXPECT_THAT(Found.Preprocessor,
              ElementsAre("-D", "__CUDA_ARCH__=900", "-I", "/my inc", "-D",
                          "__CUDACC_VER_MAJOR__=12", "-D",
                          "__CUDACC_VER_MINOR__=4", "-include", "x.h"));
}

TEST(DryRun, NeedsADevicePass) {
  EXPECT_EQ(failureOf(parseDryRun("#$ gcc -c a.cpp\n")), "flags");
}

TEST(FirstError, GivesTheLinkersCause) {
  std::string Summary = "collect2: error: ld returned 1 exit status";
  for (const char *Cause : {"/usr/bin/ld: cannot find -lcuda",
                            "a.cu:(.text+0x5): undefined reference to `f()'"})
    EXPECT_EQ(
        firstError(llvm::join_items('\n', "a.cu: warning", Cause, Summary)),
        Cause);
  EXPECT_EQ(firstError(Summary), Summary);
}

class Nvcc : public FolderTest {
protected:
  Nvcc() {
    for (const auto &[Path, Content] : Sources)
      write(Path, Content);
  }

  Compilation with(llvm::StringRef Flags) const {
    return {path("a.cu"), path("."), llvm::cantFail(findNvcc()),
            splitWords(Flags)};
  }
  Compiler compiler(llvm::StringRef Flags) const {
    return {with(Flags), llvm::cantFail(askNvcc(with(Flags))), Sources, "",
            false};
  }

  FileContents Sources = {{path("a.cu"), "#include <size.h>\n"
                                         "__global__ void k(int *p) {\n"
                                         "  __shared__ int s[SIZE];\n"
                                         "  s[p[0]] = 1; p[1] = s[p[2]];\n"
                                         "}\n"},
                          {path("inc/size.h"), "#define SIZE 16\n"}};
};

TEST_F(Nvcc, TellsVirtualFromRealArchitecture) {
  Implied Found = llvm::cantFail(
      askNvcc(with("-std=c++20 -gencode arch=compute_80,code=sm_86")));
  EXPECT_EQ(Found.VirtualArchitecture, "80");
  EXPECT_EQ(Found.Architecture, "86");
  EXPECT_EQ(Found.Standard, "c++20");
  EXPECT_FALSE(Found.Relocatable);
}

TEST_F(Nvcc, ReportsFlagsThatItRejects) {
  EXPECT_EQ(failureOf(askNvcc(with("-arch=sm_1"))), "flags");
}

TEST_F(Nvcc, CompilesAChangedHeaderAndLeavesTheOriginal) {
  Outcome Ran = llvm::cantFail(
      compiler("-arch=sm_90 -Iinc")
          .compileDevice({{path("inc/size.h"), "#define SIZE 32\n"}}));
  ASSERT_EQ(Ran.Status, 0) << Ran.Output;
  EXPECT_EQ(parseFigures(Ran.Output)["_Z1kPi"].SharedBytes, 128U);
  EXPECT_EQ(read("inc/size.h"), "#define SIZE 16\n");
}

TEST_F(Nvcc, ErrorsNameTheUsersFile) {
  Outcome Ran = llvm::cantFail(
      compiler("-arch=sm_90").compileDevice({{path("a.cu"), "int x = y;\n"}}));
  EXPECT_NE(Ran.Status, 0);
  EXPECT_THAT(firstError(Ran.Output), testing::StartsWith(path("a.cu")));
  EXPECT_THAT(firstError(Ran.Output), HasSubstr("\"y\""));
}

TEST_F(Nvcc, TheCacheDependsOnFlagsAndSources) {
  compiler("-DA").remember("question", "answer");
  EXPECT_EQ(compiler("-DA").recall("question"), "answer");
  EXPECT_EQ(compiler("-DB").recall("question"), std::nullopt);
  Sources[path("inc/size.h")] += "\n";
  EXPECT_EQ(compiler("-DA").recall("question"), std::nullopt);
}

} // namespace
} // namespace ksplit::toolchain

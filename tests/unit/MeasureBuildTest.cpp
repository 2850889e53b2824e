#include "measure/validate/PassCompiler.h"
#include "measure/validate/Toolkit.h"
#include "measure/validate/UserProgram.h"
#include "gtest/gtest.h"

namespace ksplit::measure {
namespace {

TEST(PassCompiler, EditsFlagsOnlyForTheStrictPass) {
  toolchain::NvccCall Call{{}, "nvcc", {"--use_fast_math", "a.cu"}, "."};
  EXPECT_EQ(llvm::cantFail(commandInPass(Call, {true, "t"})).Words,
            splitWords("nvcc -DKSPLIT_CHECK_TOKEN=t a.cu -fmad=false"));
  EXPECT_EQ(llvm::cantFail(commandInPass(Call, {false, "t"})).Words,
            splitWords("nvcc -DKSPLIT_CHECK_TOKEN=t --use_fast_math a.cu"));
}

/// Builds and runs shell commands in the mirror of a small tree.
class Program : public testing::Test {
protected:
  void SetUp() override {
    Request.Root = joinPath(Tree.path(), "root");
    Request.Sources = {{joinPath(Request.Root, "a.cu"), ".", "/bin/false"}};
    llvm::cantFail(writeFile(Request.Sources.front().Source, ""));
    llvm::cantFail(writeFile(joinPath(Tree.path(), "data"), "beside\n"));
  }

  /// The message of whatever fails, or nothing.
  std::string attempt(const char *BuildCommand, const char *RunCommand) {
    Request.Build = BuildCommand;
    Request.Run = RunCommand;
    Pass Build = llvm::cantFail(
        preparePass(Request, PassKind::Original, Workspace.path(), ""));
    if (llvm::Error Failure = buildPrograms(Request, Build, {}))
      return toDiagnostic(std::move(Failure)).Message;
    Ending End = llvm::cantFail(runProgram(Request, Build));
    return End.Failure.value_or(Diagnostic()).Message;
  }

  TemporaryFolder Tree = llvm::cantFail(TemporaryFolder::create());
  TemporaryFolder Workspace = llvm::cantFail(TemporaryFolder::create());
  ValidationRequest Request;
};

TEST_F(Program, BuildsInACopyAndReadsWhatLiesBesideTheRoot) {
  EXPECT_EQ(attempt("mv a.cu built", "cat built ../data"), "");
  EXPECT_TRUE(llvm::expectedToOptional(readFile(Request.Sources[0].Source)));
}

TEST_F(Program, AFailedBuildShowsItsOutputWithTheUsersPaths) {
  EXPECT_EQ(attempt("echo $PWD/a.cu; false", "true"),
            "cannot build the original\n  " + Request.Root + "/a.cu");
}

TEST_F(Program, AFailedRunShowsItsOutput) {
  EXPECT_EQ(attempt("true", "echo oops; exit 4"),
            "the program exited with status 4 while checking the original\n"
            "  oops");
}

TEST_F(Program, TimesOut) {
  Request.TimeoutSeconds = 1;
  EXPECT_TRUE(attempt("true", "sleep 30")
                  .starts_with("the program did not end within 1 s"));
}

TEST(Checker, BuildsWithNoDriver) {
  auto Nvcc = llvm::expectedToOptional(toolchain::findNvcc());
  if (!Nvcc)
    GTEST_SKIP() << "there is no nvcc";
  TemporaryFolder Folder = llvm::cantFail(TemporaryFolder::create());
  std::string Failure = llvm::toString(buildChecker(
      {"/dev/null", ".", *Nvcc}, installedPath("share/ksplit/checker"),
      joinPath(Folder.path(), "checker.so")));
  if (Failure.find("cupti.h: No such file") != std::string::npos)
    GTEST_SKIP() << "this toolkit has no CUPTI";
  EXPECT_EQ(Failure, "");
}

} // namespace
} // namespace ksplit::measure

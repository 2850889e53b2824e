#include "TestSupport.h"
#include "support/Process.h"

namespace ksplit {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;

std::string printed(Severity Level, const Diagnostic &Message) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  print(Out, Level, Message);
  return Text;
}

TEST(Diagnostic, HasClangsFormWithTheRemedyAsANote) {
  EXPECT_EQ(
      printed(Severity::Error,
              {{"a.cu", 3, 7}, Problem::Loop, "no cut\ndetail", "move it"}),
      "a.cu:3:7: error: no cut [ksplit-loop]\ndetail\n"
      "a.cu:3:7: note: move it\n");
  EXPECT_EQ(printed(Severity::Warning, {{}, Problem::File, "odd", ""}),
            "ksplit: warning: odd [ksplit-file]\n");
}

TEST(Diagnostic, SurvivesAsAnError) {
  Diagnostic Cause{{"a.cu", 1, 2}, Problem::Goto, "message", "remedy"};
  EXPECT_EQ(toDiagnostic(fail(Cause)), Cause);
  EXPECT_EQ(toDiagnostic(llvm::createStringError("foreign")).Message,
            "foreign");
}

TEST(Paths, WithinMeansWholeComponents) {
  EXPECT_TRUE(isWithin("/a/b", "/a/b"));
  EXPECT_TRUE(isWithin("/a/b/c", "/a/b"));
  EXPECT_TRUE(isWithin("/a", "/"));
  EXPECT_FALSE(isWithin("/a/bc", "/a/b"));
}

using Files = FolderTest;

TEST_F(Files, CanonicalPathsResolveLinksAsFarAsTheyExist) {
  write("real/file");
  fs::create_directory_symlink("real", path("link"));
  EXPECT_EQ(path("link/new/../other/"), path(".") + "/real/other");
}

TEST_F(Files, ReplacingKeepsPermissionsAndLeavesNoDraft) {
  write("deep/script", "old");
  fs::permissions(path("deep/script"), fs::perms::owner_all);
  write("deep/script", "new");
  EXPECT_EQ(read("deep/script"), "new");
  EXPECT_EQ(fs::status(path("deep/script")).permissions(),
            fs::perms::owner_all);
  EXPECT_THAT(list("deep"), ElementsAre("script"));
}

TEST_F(Files, FailuresAreDiagnostics) {
  write("file");
  EXPECT_EQ(failureOf(writeFile(path("file") + "/below", "")), "file");
  EXPECT_EQ(failureOf(readFile(path("absent"))), "file");
}

TEST_F(Files, ATemporaryFolderGoesWithItsContents) {
  std::string Path;
  {
    TemporaryFolder Inner = llvm::cantFail(TemporaryFolder::create());
    Path = Inner.path();
    ASSERT_EQ(failureOf(writeFile(joinPath(Path, "a/b"), "")), "");
  }
  EXPECT_FALSE(fs::exists(Path));
}

using Process = FolderTest;

TEST_F(Process, RunsInItsFolderWithItsEnvironment) {
  Outcome Ran = llvm::cantFail(run(
      {{"sh", "-c", "pwd; echo $WORD >&2; exit 4"}, path("."), {"WORD=a b"}}));
  EXPECT_EQ(Ran.Status, 4);
  EXPECT_EQ(Ran.Output, path(".") + "\na b\n");
}

TEST_F(Process, QuotedTextSurvivesAShell) {
  std::string Text = "it's \"$HOME\" \\ *";
  EXPECT_EQ(llvm::cantFail(run({{"sh", "-c", "printf %s " + shellQuote(Text)}}))
                .Output,
            Text);
}

TEST_F(Process, SplitsWordsWithoutExpansion) {
  EXPECT_THAT(splitWords(R"(a  "b c" -D'x y' d\ e $F)"),
              ElementsAre("a", "b c", "-Dx y", "d e", "$F"));
}

TEST_F(Process, RunsEveryTaskOnce) {
  std::vector<int> Calls(50);
  inParallel(Calls.size(), 3, [&](size_t Index) { ++Calls[Index]; });
  EXPECT_THAT(Calls, testing::Each(1));
}

} // namespace
} // namespace ksplit

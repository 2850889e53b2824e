#include "rewrite/Mirror.h"
#include "TestSupport.h"

namespace ksplit {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;

class Mirror : public FolderTest {
protected:
  Mirror() { write("root/a.cu", "original"); }

  std::string mirrorTo(llvm::StringRef Name, const FileContents &Changes = {}) {
    return failureOf(rewrite::writeMirror(path("root"), path(Name), Changes));
  }
};

TEST_F(Mirror, ChangesTheCopyAlone) {
  write("root/sub/b.h", "kept");
  ASSERT_EQ(mirrorTo("out", {{path("root/a.cu"), "changed"},
                             {path("root/new/c.cuh"), "added"}}),
            "");
  EXPECT_EQ(read("out/a.cu"), "changed");
  EXPECT_EQ(read("out/sub/b.h"), "kept");
  EXPECT_EQ(read("out/new/c.cuh"), "added");
  EXPECT_EQ(read("root/a.cu"), "original");
  EXPECT_THAT(list("root"), ElementsAre("a.cu", "sub"));
}

TEST_F(Mirror, LeavesOutHistoryBuildFoldersAndItself) {
  write("root/.git/HEAD");
  write("root/build/CMakeCache.txt");
  ASSERT_EQ(mirrorTo("root/earlier"), "");
  ASSERT_EQ(mirrorTo("root/out"), "");
  EXPECT_THAT(list("root/out"),
              ElementsAre(".ksplit-files", ".ksplit-mirror", "a.cu"));
}

TEST_F(Mirror, RefusesFoldersThatAreNotItsOwn) {
  write("theirs/a.cu", "precious");
  for (const char *Name : {"root", ".", "theirs", "theirs/a.cu"})
    EXPECT_EQ(mirrorTo(Name), "output") << Name;
  EXPECT_EQ(read("theirs/a.cu"), "precious");
}

TEST_F(Mirror, WritesAgainAndKeepsWhatWasBuilt) {
  fs::create_directory(path("out"));
  ASSERT_EQ(mirrorTo("out", {{path("root/a.cu"), "changed"}}), "");
  write("out/app", "built");
  ASSERT_EQ(mirrorTo("out"), "");
  EXPECT_EQ(read("out/a.cu"), "original");
  EXPECT_EQ(read("out/app"), "built");
}

TEST_F(Mirror, StopsAtWhatWasEditedOrAdded) {
  write("root/Makefile", "one");
  auto After = [&](llvm::StringRef Name) {
    fs::remove_all(path("out"));
    llvm::cantFail(rewrite::writeMirror(path("root"), path("out"),
                                        {{path("root/old/left.h"), "one"}}));
    write(Name, "// mine");
    std::string Failure = mirrorTo(
        "out", {{path("root/Makefile"), "two"}, {path("root/new/b.h"), "two"}});
    return Failure + " " + read(Name) + " " + read("out/Makefile");
  };
  for (const char *Name : {"out/a.cu", "out/old/left.h", "out/new/b.h",
                           "out/new", "out/new/b.h/below"})
    EXPECT_EQ(After(Name), "output // mine one") << Name;
  EXPECT_EQ(After("out/Makefile"), "output // mine // mine");
  EXPECT_EQ(After("out/notes.h"), " // mine two");
}

TEST_F(Mirror, KeepsChangedDataUntilTheRootsChangesToo) {
  write("root/results.txt", "one");
  ASSERT_EQ(mirrorTo("out"), "");
  write("out/results.txt", "mine");
  ASSERT_EQ(mirrorTo("out"), "");
  ASSERT_EQ(mirrorTo("out"), "");
  write("root/results.txt", "two");
  EXPECT_EQ(mirrorTo("out"), "output");
  EXPECT_EQ(read("out/results.txt"), "mine");
}

TEST_F(Mirror, LayoutAndObjectsAreNoEdits) {
  std::string Archive = "!<arch>\n";
  write("root/Makefile", "one\n");
  write("root/lib.a", Archive + "one");
  ASSERT_EQ(mirrorTo("out"), "");
  write("out/a.cu", "  original\r\n");
  write("out/Makefile", "one\r\n");
  write("out/lib.a", Archive + "built");
  EXPECT_EQ(mirrorTo("out", {{path("root/Makefile"), "two"},
                             {path("root/lib.a"), Archive + "two"}}),
            "");
  EXPECT_EQ(read("out/Makefile"), "two");
}

TEST_F(Mirror, AFailureLeavesNothing) {
  EXPECT_NE(mirrorTo("out", {{path("root/a.cu") + "/below", ""}}), "");
  EXPECT_THAT(list("."), ElementsAre("root"));
}

TEST_F(Mirror, LinksWithinTheTreeFollowTheCopy) {
  write("outside.h", "outside");
  fs::create_symlink(path("root/a.cu"), path("root/inner"));
  fs::create_symlink("../outside.h", path("root/outer"));
  ASSERT_EQ(mirrorTo("deep/out", {{path("root/a.cu"), "changed"}}), "");
  EXPECT_EQ(read("deep/out/inner"), "changed");
  EXPECT_EQ(read("deep/out/outer"), "outside");
}

TEST_F(Mirror, SourcesAreNewerThanCopiedObjects) {
  write("root/a.o");
  auto Past = fs::last_write_time(path("root/a.o")) - std::chrono::hours(1);
  fs::last_write_time(path("root/a.o"), Past);
  fs::last_write_time(path("root/a.cu"), Past - std::chrono::hours(1));
  ASSERT_EQ(mirrorTo("out"), "");
  EXPECT_TRUE(fs::last_write_time(path("out/a.cu")) >
              fs::last_write_time(path("out/a.o")));
}

} // namespace
} // namespace ksplit

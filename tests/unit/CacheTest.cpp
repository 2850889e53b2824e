#include "toolchain/Cache.h"
#include "toolchain/Dependencies.h"
#include "toolchain/Pruning.h"
#include "gtest/gtest.h"
#include <filesystem>

namespace ksplit::toolchain {
namespace {

TEST(Pruning, TakesTheOldestAndSparesFreshTreesAndStrangers) {
  namespace files = std::filesystem;
  TemporaryFolder Cache = llvm::cantFail(TemporaryFolder::create());
  auto Add = [&](const std::string &Name, const char *Inner, int Minutes) {
    std::string Path = joinPath(Cache.path(), Name);
    llvm::cantFail(writeFile(Path + Inner, std::string(4096, 'x')));
    files::last_write_time(Path, files::file_time_type::clock::now() -
                                     std::chrono::minutes(Minutes));
    return Path;
  };
  std::string Newest = Add(digest({"newest"}), "", 1);
  std::string Older = Add(digest({"older"}), "", 2);
  std::string FreshTree = Add(digest({"fresh"}), "/tree/a.cu", 3);
  std::string OldTree = Add(digest({"old"}), "/tree/a.cu", 100);
  std::string Stranger = Add("notes", "", 200);
  prune(Cache.path(), 4 * 4096);
  EXPECT_TRUE(files::exists(OldTree));
  prune(Cache.path(), 4096);
  for (const std::string &Kept : {Newest, FreshTree, Stranger})
    EXPECT_TRUE(files::exists(Kept)) << Kept;
  for (const std::string &Gone : {Older, OldTree})
    EXPECT_FALSE(files::exists(Gone)) << Gone;
}

TEST(Dependencies, NameTheOriginalsAndThePlan) {
  EXPECT_EQ(editDependencies("a.o : /c\\ d/a.cu \\\n    /c\\ d/rt/x.h \\\n    "
                             "/r/a.cu \\\n    /usr/b.h\n",
                             {"/c d", "/r", "/rt/", {"/r/my plan"}}),
            "a.o : /r/a.cu \\\n    /usr/b.h \\\n    /r/my\\ plan\n"
            "\n/r/my\\ plan:\n");
}

TEST(Dependencies, KeepTheEmptyRules) {
  EXPECT_EQ(editDependencies("a.o : /c/a.cu \\\n    /c/b.h\n\n/c/b.h:\n",
                             {"/c", "/r", "/rt/", {}, "/r"}),
            "a.o : a.cu \\\n    b.h\n\nb.h:\n");
}

} // namespace
} // namespace ksplit::toolchain

#include "rewrite/Runtime.h"
#include "rewrite/Tree.h"
#include "support/Checksum.h"
#include "support/Diagnostic.h"
#include "support/RuntimeNames.h"
#include "support/Trees.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::rewrite {
namespace {

constexpr llvm::StringRef Heading = "// Generated file. Checksum";

/// Of the headers of 0c50b8d, which did not carry theirs.
constexpr std::array UnmarkedChecksums = {
    "6e71ec227548deaa", "896c57f941f096c8", "694cfbd50f1b7ee6",
    "bb75c8c3296673c3", "f9f0f5710c26f472", "2500d1d5741e00aa",
    "9acfb8d966c506da", "ba07b70abd85440d", "fe43e093f653abcf",
    "2e4e18ecf1c305c0", "0167d890cda2c636", "a7d2618929416a97",
    "b02fe80b4b90be63", "f21d673a81f230c5", "5c1315fb4e830780",
    "6e29da87a39b7dad"};

std::string shippedFolder() {
  return canonicalPath(installedPath("share/ksplit/runtime"));
}

} // namespace

std::string runtimeIn(const std::string &Root) {
  return joinPath(joinPath(Root, RuntimeFolder), runtimeVersionFolder());
}

llvm::Error addRuntime(const std::string &Root, FileContents &Files) {
  for (const std::string &Path : filesAt(shippedFolder())) {
    auto Text = readFile(Path);
    if (!Text)
      return Text.takeError();
    Files[joinPath(runtimeIn(Root), relativePath(Path, shippedFolder()))] =
        Heading.str() + " " + checksumOfCode(*Text) + ".\n" + *Text;
  }
  return llvm::Error::success();
}

std::set<std::string> runtimesOf(llvm::StringRef Text) {
  std::set<std::string> Versions;
  std::string Folder = std::string(RuntimeFolder) + "/";
  for (size_t At; At = Text.find(Folder), At != llvm::StringRef::npos;) {
    Text = Text.drop_front(At + Folder.size());
    llvm::StringRef Name = Text.take_while(llvm::isAlnum);
    Versions.emplace(Text.drop_front(Name.size()).starts_with("/") ? Name : "");
  }
  return Versions;
}

bool isUneditedRuntime(llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  if (!Text.consume_front(Heading))
    return llvm::is_contained(UnmarkedChecksums, checksumOfCode(Text));
  // clang-format may have broken the line.
  auto [Checksum, Rest] = Text.ltrim(" \r\n/").split('.');
  return Checksum == checksumOfCode("//" + Rest.str());
}

llvm::Expected<std::set<std::string>> findRuntime(const std::string &Root) {
  std::set<std::string> Headers;
  std::string Folder = joinPath(Root, RuntimeFolder);
  if (!llvm::sys::fs::is_directory(Folder))
    return Headers;
  for (const std::string &Path : filesAt(Folder)) {
    bool WouldBeReplaced =
        isWithin(Path, runtimeIn(Root)) &&
        llvm::sys::fs::exists(
            joinPath(shippedFolder(), relativePath(Path, runtimeIn(Root))));
    if (isUneditedRuntime(readFileOrNothing(Path)))
      Headers.insert(Path);
    else if (WouldBeReplaced)
      return fail({{Path},
                   Problem::Generated,
                   "this file of ksplit's runtime has been edited",
                   "move your edit out of it, and delete the file"});
  }
  return Headers;
}

} // namespace ksplit::rewrite

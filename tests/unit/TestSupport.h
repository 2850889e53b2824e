// What the tests of code that touches files have in common.
#ifndef KSPLIT_TESTS_UNIT_TESTSUPPORT_H
#define KSPLIT_TESTS_UNIT_TESTSUPPORT_H

#include "support/Diagnostic.h"
#include "support/Files.h"
#include <filesystem>
#include <gmock/gmock.h>

namespace ksplit {

/// The name of the diagnostic, or "" on success.
inline std::string failureOf(llvm::Error Failure) {
  return Failure ? nameOf(toDiagnostic(std::move(Failure)).Kind).str() : "";
}

template <class T> std::string failureOf(llvm::Expected<T> Result) {
  return failureOf(Result.takeError());
}

/// Gives each test an empty folder.
class FolderTest : public testing::Test {
protected:
  std::string path(llvm::StringRef Name) const {
    return canonicalPath(Name, Folder.path());
  }
  void write(llvm::StringRef Name, llvm::StringRef Content = "") const {
    llvm::cantFail(writeFile(path(Name), Content));
  }
  std::string read(llvm::StringRef Name) const {
    return llvm::expectedToOptional(readFile(path(Name))).value_or("<missing>");
  }
  std::vector<std::string> list(llvm::StringRef Name) const {
    std::vector<std::string> Names;
    for (const auto &Entry : std::filesystem::directory_iterator(path(Name)))
      Names.push_back(Entry.path().filename());
    std::ranges::sort(Names);
    return Names;
  }

private:
  TemporaryFolder Folder = llvm::cantFail(TemporaryFolder::create());
};

} // namespace ksplit

#endif

#include "rewrite/InPlace.h"
#include "rewrite/Runtime.h"
#include "rewrite/Tree.h"
#include "rewrite/Undo.h"
#include "support/Checksum.h"
#include "support/RuntimeNames.h"
#include "support/Transaction.h"
#include "toolchain/Includes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ksplit::rewrite {
namespace {
namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

/// Empty if it cannot be read.
std::set<std::string> sourcesAt(const std::string &Path) {
  std::set<std::string> Sources;
  for (const std::string &File : filesAt(Path))
    if ((File == Path || isSourceFile(File)) && !isRuntimeFile(File))
      Sources.insert(canonicalPath(File));
  return Sources;
}

void addGeneratedKernels(const std::string &Text,
                         std::set<std::string> &Names) {
  if (auto Restored = llvm::expectedToOptional(undo("", Text));
      Restored && *Restored)
    for (const model::Generated &Block : (*Restored)->Removed)
      Names.insert(Block.Kernel);
}

llvm::Expected<std::string> ownTextOf(const std::string &Path) {
  auto Text = readFile(Path);
  if (!Text)
    return Text;
  auto Restored = undo(Path, *Text);
  if (!Restored)
    return Restored.takeError();
  return *Restored ? (*Restored)->Text : *Text;
}

std::set<std::string> runtimesInUse(const std::string &Root,
                                    const FileContents &Changes) {
  std::set<std::string> Folders;
  for (const std::string &Path : sourcesAt(Root))
    Folders.merge(runtimesOf(Changes.contains(Path) ? Changes.at(Path)
                                                    : readFileOrNothing(Path)));
  return Folders;
}

/// The headers of the runtime that \p Changes leave unused.
llvm::Expected<std::set<std::string>>
findUnusedRuntime(const std::string &Root, const FileContents &Changes) {
  std::string Folder = joinPath(Root, RuntimeFolder);
  if (Changes.empty() || canonicalPath(Folder) != Folder)
    return std::set<std::string>();
  std::set<std::string> InUse = runtimesInUse(Root, Changes);
  // What this run writes is all that its own version has.
  if (llvm::any_of(llvm::make_first_range(Changes), isRuntimeFile))
    InUse.erase(runtimeVersionFolder());
  auto Headers = findRuntime(Root);
  if (Headers)
    std::erase_if(*Headers, [&](const std::string &Path) {
      std::string Name = relativePath(Path, Folder);
      size_t Slash = Name.find('/');
      return Changes.contains(Path) ||
             InUse.contains(
                 Name.substr(0, Slash == std::string::npos ? 0 : Slash));
    });
  return Headers;
}

} // namespace

llvm::Expected<std::vector<Diagnostic>>
checkOtherFiles(const std::string &Root, const FileContents &Read,
                const FileContents &Changes) {
  std::set<std::string> Before;
  std::set<std::string> After;
  std::set<llvm::StringRef> Headers;
  for (const auto &[Path, Content] : Changes) {
    std::set<std::string> Own;
    if (std::string Old = readFileOrNothing(Path); Old != Content)
      addGeneratedKernels(Old, Before);
    addGeneratedKernels(Content, Own);
    if (!Own.empty() && !llvm::StringRef(Path).ends_with(".cu"))
      Headers.insert(filename(Path));
    After.merge(Own);
  }
  std::vector<Diagnostic> Warnings;
  if (Before.empty() && Headers.empty())
    return Warnings;
  for (const std::string &Path : sourcesAt(Root)) {
    if (Read.contains(Path))
      continue;
    std::string Content = readFileOrNothing(Path);
    llvm::StringRef Text = Content;
    std::set<std::string> Own;
    addGeneratedKernels(Content, Own);
    for (const std::string &Kernel : Before)
      if (!(After.contains(Kernel) && Own.contains(Kernel) &&
            runtimesOf(Text).contains(runtimeVersionFolder())) &&
          Text.contains(RuntimeFolder) && Text.contains(Kernel + "_split"))
        return fail({{Path},
                     Problem::Generated,
                     "it uses the wrapper of '" + Kernel +
                         "', which would be changed or taken out",
                     "name this file too"});
    if (!Path.ends_with(".cu"))
      continue;
    for (llvm::StringRef Line : llvm::split(Text, '\n'))
      if (llvm::StringRef Name = toolchain::includedName(Line);
          Headers.contains(filename(Name)))
        Warnings.push_back(
            {{Path},
             Problem::Unread,
             "it includes '" + Name.str() +
                 "', which gets generated code, but was not read",
             "name it too: that code is only for the macros and flags that "
             "ksplit has seen"});
  }
  return Warnings;
}

llvm::Error failAsChanged(const std::string &Path) {
  return fail({{Path},
               Problem::Output,
               "it has changed since ksplit read it, so nothing is written",
               "run ksplit again"});
}

llvm::Error checkUnchanged(const FileContents &Read) {
  for (const auto &[Path, Text] : Read) {
    auto Now = ownTextOf(Path);
    if (!Now)
      return Now.takeError();
    if (*Now != Text)
      return failAsChanged(Path);
  }
  return llvm::Error::success();
}

llvm::Error writeInPlace(const std::string &Root, const FileContents &Changes) {
  for (const std::string &Path : llvm::make_first_range(Changes))
    if (!isWithin(canonicalPath(Path), Root))
      return fail({{Path},
                   Problem::Output,
                   "a link leads out of the root here, so nothing is written",
                   "remove the link"});
  auto Unused = findUnusedRuntime(Root, Changes);
  if (!Unused)
    return Unused.takeError();
  return commitFiles(Root, Changes, *Unused);
}

bool isUneditedCopy(const std::string &Copy, const std::string &Original) {
  if (isRuntimeFile(Copy))
    return isUneditedRuntime(readFileOrNothing(Copy));
  auto Ours = llvm::expectedToOptional(ownTextOf(Copy));
  auto Theirs = llvm::expectedToOptional(ownTextOf(Original));
  return Ours && Theirs &&
         (isSourceFile(Copy) ? checksumOfCode(*Ours) == checksumOfCode(*Theirs)
                             : Ours == Theirs);
}

llvm::Expected<FileContents> restoreFiles(const std::string &Root,
                                          llvm::ArrayRef<std::string> Paths) {
  FileContents Restored;
  for (const std::string &Named : Paths) {
    if (!fs::exists(Named))
      return fail(Problem::File, "there is no file or folder '" + Named + "'");
    for (const std::string &Path : sourcesAt(Named)) {
      auto Own = undo(Path, readFileOrNothing(Path));
      if (!Own)
        return Own.takeError();
      if (*Own && isWithin(Path, Root))
        Restored[Path] = (*Own)->Text;
    }
  }
  return Restored;
}

} // namespace ksplit::rewrite

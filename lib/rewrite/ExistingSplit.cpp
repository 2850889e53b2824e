#include "rewrite/ExistingSplit.h"
#include "emit/Edits.h"
#include "emit/MemoryDescription.h"
#include "rewrite/Tree.h"
#include "support/Checksum.h"
#include "support/RuntimeNames.h"
#include "support/Trees.h"
#include "toolchain/Includes.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::rewrite {
using llvm::StringRef;
using namespace model;

namespace {

using Tokens = llvm::ArrayRef<StringRef>;

/// The runtime's main header that a file includes, or nothing.
std::string runtimeOf(const std::string &Path, StringRef Text) {
  for (StringRef Line : llvm::split(Text, '\n'))
    if (StringRef Name = toolchain::includedName(Line);
        isRuntimeFile(Name) && Name.ends_with("/ksplit.cuh"))
      return namedPath(Name, parentPath(Path));
  return "";
}

bool isMirrored(std::string Folder, const std::string &Root) {
  for (; isWithin(Folder, Root); Folder = parentPath(Folder))
    if (Folder == Root || isForeignFolder(Folder))
      return Folder == Root;
  return false;
}

std::string rootOf(llvm::ArrayRef<const Unit *> Units,
                   const std::string &Asked) {
  for (const Unit *Read : Units) {
    std::string Header = runtimeOf(Read->Path, readFileOrNothing(Read->Path));
    if (isCurrentRuntime(Header) && !isMirrored(parentPath(Header), Asked))
      return parentPath(parentPath(parentPath(Header)));
  }
  return Asked;
}

/// The kernels of today's sources that \p Old was generated from.
std::vector<std::shared_ptr<const Kernel>>
originalsOf(const Generated &Old, llvm::ArrayRef<const Unit *> Units) {
  std::vector<std::shared_ptr<const Kernel>> Originals;
  for (const Unit *Read : Units)
    for (const auto &Defined : Read->Kernels)
      if (Read->Restored.contains(Old.Where.File) &&
          (Old.isFrom(*Defined) || Old.isFrom(Defined->launched())))
        Originals.push_back(Defined);
  return Originals;
}

Diagnostic staleAt(const Generated &Old) {
  return {Old.Where, Problem::Stale,
          "the stages of '" + Old.Kernel +
              "' are stale: it, a callee or a macro has changed since they "
              "were generated",
          "run `ksplit split` again, or give the files and flags that it was "
          "given"};
}

bool startsWith(Tokens Rest, Tokens Expected) {
  return Rest.take_front(Expected.size()) == Expected;
}

/// clang-format may have broken it in parts.
std::string literalAt(Tokens Rest) {
  std::string Content;
  for (; !Rest.empty() && Rest.front().starts_with("\"");
       Rest = Rest.drop_front())
    Content += Rest.front().drop_front().drop_back();
  return '"' + Content + '"';
}

/// As a literal. \p Rest starts with the declaration of a Run.
std::string planNameIn(Tokens Rest) {
  Rest = Rest.drop_until([](StringRef Word) { return Word == "("; });
  if (startsWith(Rest, {"(", runtimeMacro("NAMED_PLAN"), "("}))
    return literalAt(Rest.drop_front(3));
  return startsWith(Rest, {"(", runtimeMacro("PLAN"), "("}) && Rest.size() > 3
             ? emit::stringLiteral(Rest[3])
             : "";
}

class WrapperFinder {
public:
  WrapperFinder(llvm::ArrayRef<const Unit *> Units, ExistingSplit &Split,
                emit::Edits &Out)
      : Units(Units), Split(Split), Out(Out) {}

  /// \p Blocks are those of \p Path, in order.
  void checkWrappers(const std::string &Path, const std::string &Text,
                     llvm::ArrayRef<Generated> Blocks) {
    std::vector<StringRef> All = tokensOf(Text);
    std::string Namespace = runtimeNamespace();
    for (Tokens Rest = All; !Rest.empty(); Rest = Rest.drop_front()) {
      if (!startsWith(Rest, {Namespace, "::", "Run"}))
        continue;
      unsigned Type = Rest[2].begin() - Text.data();
      unsigned Line = StringRef(Text).take_front(Type).count('\n') + 1;
      llvm::ArrayRef<Generated> Before = Blocks.take_while(
          [&](const Generated &Block) { return Block.Where.Line <= Line; });
      auto Call = std::ranges::search(
          Rest, std::array<StringRef, 3>{".", "orElse", "("});
      if (Before.empty() || Call.empty())
        continue;
      std::shared_ptr<const Kernel> Original =
          findOriginal(planNameIn(Rest), Before);
      if (!Original) {
        Split.Stale.insert(staleAt(Before.back()));
        continue;
      }
      Out.insert(Path, Type, "Checked");
      Out.insert(Path, Call.back().end() - Text.data(),
                 "{" + describe(Original) + "}, ");
      if (!llvm::is_contained(Split.Kernels, Original->DisplayName))
        Split.Kernels.push_back(Original->DisplayName);
    }
  }

private:
  /// Among those of the last block, which has one entry for each instance.
  std::shared_ptr<const Kernel>
  findOriginal(const std::string &Literal,
               llvm::ArrayRef<Generated> Blocks) const {
    for (const Generated &Old : Blocks)
      if (Old.Where == Blocks.back().Where)
        for (const auto &Defined : originalsOf(Old, Units))
          if (emit::stringLiteral(Defined->DisplayName) == Literal)
            return Defined;
    return nullptr;
  }

  /// On one line, so that the file keeps its line numbers.
  static std::string describe(const std::shared_ptr<const Kernel> &Original) {
    if (Original->Obstacle)
      return emit::stringLiteral("ksplit would not split it today: " +
                                 Original->Obstacle->Message) +
             ", nullptr, {}, true, {}";
    emit::Writer Members;
    printMemoryDescription(analysis::Facts(Original), Members);
    return llvm::join(llvm::split(Members.text(), '\n'), " ");
  }

  llvm::ArrayRef<const Unit *> Units;
  ExistingSplit &Split;
  emit::Edits &Out;
};

llvm::Error addRuntimeAt(const std::string &Header, FileContents &Files) {
  if (Files.contains(Header))
    return llvm::Error::success();
  for (const std::string &Path : filesAt(parentPath(Header)))
    if (llvm::Error Failure = readFile(Path).moveInto(Files[Path]))
      return Failure;
  if (!Files.contains(Header))
    return fail({{Header},
                 Problem::Generated,
                 "the split includes this file, which is missing",
                 "run `ksplit split` again"});
  Files[Header] += "\n#include \"check.cuh\"\n";
  return llvm::Error::success();
}

} // namespace

llvm::Expected<ExistingSplit>
findExistingSplit(llvm::ArrayRef<const Unit *> Units, const std::string &Root) {
  ExistingSplit Split{rootOf(Units, Root)};
  FileContents Texts;
  std::map<std::string, std::vector<Generated>> Blocks;
  for (const Unit *Read : Units)
    for (const std::string &Path : Read->Restored) {
      if (!isWithin(Path, Split.Root) || Texts.contains(Path))
        continue;
      if (llvm::Error Failure = readFile(Path).moveInto(Texts[Path]))
        return Failure;
      for (const Generated &Old : Read->Removed)
        if (Old.Where.File == Path)
          Blocks[Path].push_back(Old);
    }

  emit::Edits Out(Texts);
  WrapperFinder Wrappers(Units, Split, Out);
  for (const auto &[Path, Own] : Blocks) {
    for (const Generated &Old : Own)
      if (originalsOf(Old, Units).empty())
        Split.Stale.insert(staleAt(Old));
    if (!isCurrentRuntime(runtimeOf(Path, Texts[Path])))
      Split.Stale.insert(
          {Own.front().Where, Problem::Stale,
           "another version of ksplit generated the stages of '" +
               Own.front().Kernel + "', so this one cannot check them",
           "run `ksplit split` again"});
    Wrappers.checkWrappers(Path, Texts[Path], Own);
  }
  if (llvm::Error Failure = Out.apply().moveInto(Split.Files))
    return Failure;
  for (const auto &[Path, Text] : Texts) {
    Split.Files.emplace(Path, Text);
    if (std::string Header = runtimeOf(Path, Text);
        isCurrentRuntime(Header) && isWithin(Header, Split.Root))
      if (llvm::Error Failure = addRuntimeAt(Header, Split.Files))
        return Failure;
  }
  return Split;
}

} // namespace ksplit::rewrite

#include "rewrite/Tree.h"
#include "rewrite/Callables.h"
#include "rewrite/HandOver.h"
#include "rewrite/LaunchSites.h"
#include "rewrite/Runtime.h"
#include "rewrite/Undo.h"
#include "support/RuntimeNames.h"
#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace ksplit::rewrite {
using namespace model;

namespace {

/// In the style of the .clang-format that governs \p File, if one does.
llvm::Expected<std::string> formatted(const std::string &Code,
                                      const std::string &File) {
  // Clang would take the language from the name, and knows no .cuh.
  auto Style = clang::format::getStyle("file", File + ".cu", "none");
  if (!Style)
    return fail({{File},
                 Problem::Format,
                 "its .clang-format cannot be read: " +
                     llvm::toString(Style.takeError()),
                 ""});
  Style->LineEnding = clang::format::FormatStyle::LE_LF;
  return clang::tooling::applyAllReplacements(
      Code,
      clang::format::reformat(*Style, Code, {{0, unsigned(Code.size())}}));
}

/// Between the comments by which a later run finds it.
llvm::Error insertGenerated(const emit::Family &Group, const Anchor &At,
                            std::string Code, const TreeSettings &Settings,
                            emit::Edits &Out) {
  if (Settings.Formats)
    if (llvm::Error Failure = formatted(Code, At.File).moveInto(Code))
      return Failure;
  std::set<std::string> Fingerprints;
  for (const emit::SplitKernel &Split : Group.Splits)
    Fingerprints.insert(fingerprintOf(Split.kernel()));
  if (Group.Splits.empty())
    Fingerprints.insert(fingerprintOf(Group.kernel()));
  const std::string &Name = Group.kernel().Name;
  llvm::StringRef Text = Out.original(At.File);
  llvm::StringRef Rest = Text.drop_front(At.Offset).ltrim(" \t\r");
  std::string End = "End of the code generated from " + Name + ".";
  End = Rest.empty() || Rest.starts_with("\n") ? "// " + End
                                               : "/* " + End + " */";
  if (Code.ends_with("\n}\n"))
    Code.back() = ' ';
  if (Settings.MapsLines)
    End +=
        "\n" +
        emit::lineDirective(
            {At.File, unsigned(Text.take_front(At.Offset).count('\n') + 1)}) +
        "\n";
  Out.insert(At.File, At.Offset,
             "\n\n" +
                 openingComment(Name, llvm::join(Fingerprints, " "), Code) +
                 Code + End);
  return llvm::Error::success();
}

llvm::Error rewriteFamily(llvm::ArrayRef<const Unit *> Units,
                          const emit::Family &Group,
                          const TreeSettings &Settings,
                          std::set<std::string> &Taken, emit::Edits &Out,
                          std::vector<Diagnostic> &Warnings) {
  const Kernel &Kernel = Group.kernel();
  const Anchor &At = Group.anchor();
  Redirection Launches = redirectLaunches(Units, Group, Settings.Root, Out);
  llvm::append_range(Warnings, Launches.Warnings);

  bool IsDeclared = llvm::any_of(Units, [&](const Unit *Read) {
    return Read->Sources.contains(At.File) &&
           llvm::any_of(Launches.Declarations, [&](const Anchor &Earlier) {
             return Read->Sources.contains(Earlier.File);
           });
  });
  if (!IsDeclared && At.Offset != Kernel.Anchors.front().Offset) {
    if (llvm::Error Failure = insertGenerated(
            Group, Kernel.Anchors.front(),
            emit::inKernelScope(Kernel, emit::printDeclarations(Group)),
            Settings, Out))
      return Failure;
    IsDeclared = true;
  }
  for (const Anchor &Place : Launches.Declarations)
    if (llvm::Error Failure = insertGenerated(
            Group, Place, emit::printDeclarations(Group), Settings, Out))
      return Failure;
  auto Code = emit::printDefinitions(Group, Settings.Wanted, !IsDeclared,
                                     Settings.MapsLines, Taken);
  if (!Code)
    return Code.takeError();
  return insertGenerated(Group, At, emit::inKernelScope(Kernel, *Code),
                         Settings, Out);
}

/// Each source file that runs the callable gets stages of its own.
llvm::Error rewriteCallable(llvm::ArrayRef<const Unit *> Units,
                            emit::Family Group, const TreeSettings &Settings,
                            std::set<std::string> &Taken, emit::Edits &Out,
                            std::vector<Diagnostic> &Warnings) {
  const Kernel &Planned = Group.kernel();
  for (const Unit *Read : Units) {
    const Kernel *Own = Read->find(Planned);
    if (!Own || !isWithin(Read->Path, Settings.Root))
      continue;
    llvm::append_range(Warnings, routeCallable(*Own->Runs, Settings, Out));
    for (emit::SplitKernel &Split : Group.Splits)
      Split.End = &Own->Anchors.front();
    auto Code = emit::printDefinitions(Group, Settings.Wanted, true,
                                       Settings.MapsLines, Taken);
    if (!Code)
      return Code.takeError();
    if (llvm::Error Failure =
            insertGenerated(Group, Group.anchor(),
                            emit::inKernelScope(Planned, *Code), Settings, Out))
      return Failure;
  }
  return llvm::Error::success();
}

} // namespace

bool isRuntimeFile(llvm::StringRef Path) {
  namespace path = llvm::sys::path;
  // The version's folder, and that of the mappings, may lie between.
  for (int Level = 0; Level < 3; ++Level) {
    Path = path::parent_path(Path);
    if (path::filename(Path) == RuntimeFolder)
      return true;
  }
  return false;
}

bool isCurrentRuntime(llvm::StringRef Path) {
  return Path.ends_with(std::string(RuntimeFolder) + "/" +
                        runtimeVersionFolder() + "/ksplit.cuh");
}

llvm::Expected<Rewrite> rewriteTree(llvm::ArrayRef<const Unit *> Units,
                                    llvm::ArrayRef<emit::SplitKernel> Splits,
                                    const TreeSettings &Settings) {
  const std::string &Root = Settings.Root;
  Rewrite Result;
  FileContents Sources;
  for (const Unit *Read : Units) {
    Sources.insert(Read->Sources.begin(), Read->Sources.end());
    for (const std::string &Path : Read->Restored)
      if (isWithin(Path, Root))
        Result.Files[Path] = Sources[Path];
  }
  if (Splits.empty() && !Settings.MayBeSplitElsewhere)
    return Result;
  std::map<std::pair<Location, std::string>, emit::Family> Families;
  for (const emit::SplitKernel &Split : Splits) {
    const Kernel &Own = Split.kernel();
    Families[familyOf(Own)].Splits.push_back(Split);
    if (Own.Runs && Own.Runs->Launched)
      Families[familyOf(Own.launched())].Forwards = &*Own.Runs;
  }

  emit::Edits Out(Sources);
  std::set<std::string> Taken;
  for (emit::Family &Group : llvm::make_second_range(Families)) {
    Group.Wrapper =
        freshName(Group.kernel(), Group.kernel().Name + "_split", Taken);
    Group.IsSealed = Settings.Seals;
    if (llvm::Error Failure = Group.kernel().Runs
                                  ? rewriteCallable(Units, Group, Settings,
                                                    Taken, Out, Result.Warnings)
                                  : rewriteFamily(Units, Group, Settings, Taken,
                                                  Out, Result.Warnings))
      return Failure;
    if (Settings.MayBeSplitElsewhere)
      offerWrapper(Units, Group, Out);
  }
  if (Settings.MayBeSplitElsewhere)
    llvm::append_range(
        Result.Warnings,
        handOverLaunches(Units, Root, Settings.MayBeSplitElsewhere, Out));

  // A source file includes the runtime for its headers too: by the time it
  // reaches them, it may have defined macros that the runtime cannot bear.
  std::vector<std::string> Changed = Out.files();
  std::set<std::string> Including(Changed.begin(), Changed.end());
  for (const Unit *Read : Units)
    if (isWithin(Read->Path, Root) &&
        llvm::any_of(Changed, [&](const std::string &File) {
          return Read->Sources.contains(File);
        }))
      Including.insert(Read->Path);
  std::string Header = joinPath(
      runtimeIn(Root),
      Settings.Wanted == emit::Form::Plain ? "ksplit.cuh" : "check.cuh");
  for (const std::string &File : Including)
    if (Splits.empty())
      mapFirstLine(File, Out);
    else
      Out.include(File, relativePath(Header, parentPath(File)),
                  Settings.MapsLines ? emit::lineDirective({File, 1}) + "\n"
                                     : "");

  auto Files = Out.apply();
  if (!Files)
    return Files.takeError();
  Files->merge(Result.Files);
  Result.Files = std::move(*Files);
  if (!Splits.empty())
    if (llvm::Error Failure = addRuntime(Root, Result.Files))
      return Failure;
  return Result;
}

} // namespace ksplit::rewrite

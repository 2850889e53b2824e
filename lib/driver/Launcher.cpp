#include "driver/Launcher.h"
#include "driver/Copies.h"
#include "driver/LaunchStep.h"
#include "frontend/parse/ParseCache.h"
#include "toolchain/Cache.h"
#include "toolchain/Dependencies.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

namespace ksplit::driver {
using toolchain::NvccCall;

namespace {

/// Otherwise than in a declaration, where a parenthesis follows.
bool mayLaunch(llvm::StringRef Text, llvm::StringRef Name) {
  auto IsInName = [](char Next) { return llvm::isAlnum(Next) || Next == '_'; };
  for (size_t At = Text.find(Name); At != llvm::StringRef::npos;
       At = Text.find(Name, At + 1))
    if (llvm::StringRef After = Text.substr(At + Name.size());
        (At == 0 || !IsInName(Text[At - 1])) &&
        After.take_while(IsInName).empty() && !After.ltrim().starts_with("("))
      return true;
  return false;
}

/// A marker, or an #include whose file only the preprocessor knows.
bool needsParse(llvm::StringRef Text) {
  static const llvm::Regex Marker("ksplit:[ \t]*(cut|sort|team)");
  if (Text.contains("ksplit:") && Marker.match(Text))
    return true;
  return llvm::any_of(llvm::split(Text, '\n'), [](llvm::StringRef Line) {
    Line = Line.ltrim();
    return Line.consume_front("#") && Line.ltrim().starts_with("include") &&
           !Line.contains('"') && !Line.contains('<');
  });
}

/// Spares most files of a tuned program the parse.
bool mayBePlanned(const FileTree &Inputs, const plan::PlanFile &Stored,
                  const std::string &Root) {
  // A file that is misnamed may be this one, and only a parse warns of it.
  bool LacksFile = false;
  for (const plan::StoredPlan &Entry : Stored.Plans) {
    std::string File = canonicalPath(Entry.File, Root);
    if (!Entry.keepsOriginal() && Inputs.Files.contains(File))
      return true;
    LacksFile |= !llvm::sys::fs::exists(File);
  }
  std::set<std::string> Names = plannedNames(Stored);
  return llvm::any_of(Inputs.Files, [&](const auto &File) {
    return isWithin(File.first, Root) &&
           (needsParse(File.second) ||
            llvm::any_of(Names, [&](const std::string &Name) {
              return LacksFile ? llvm::StringRef(File.second).contains(Name)
                               : mayLaunch(File.second, Name);
            }));
  });
}

std::string identityOfProgram(const std::string &Path) {
  llvm::sys::fs::file_status Status;
  std::ignore = llvm::sys::fs::status(Path, Status);
  return llvm::formatv("{0} {1} {2}", Path, Status.getSize(),
                       Status.getLastModificationTime());
}

class Splitter {
public:
  Splitter(const Launch &Job, const Arguments &Own, const Options &Invocation)
      : Job(Job), Own(Own), Invocation(Invocation),
        Root(Invocation.Asked.Root) {
    for (const std::string &Path :
         {Invocation.PlanFile.empty() ? joinPath(Root, "ksplit.plan.yaml")
                                      : Invocation.PlanFile,
          Invocation.ConfigurationFile})
      if (llvm::sys::fs::exists(Path))
        Settings.push_back(Path);
  }

  int run() const {
    if (Job.RuleOnly) {
      auto Ran = runApart(Job.RuleOnly->command());
      return Ran ? finish(*Ran, "") : failWith(Ran.takeError());
    }
    auto Stored = readPlans(Invocation);
    if (!Stored)
      return failWith(Stored.takeError());
    FileTree Inputs = Job.Call.inputs();
    // A tree that `split` has written is compiled as it is.
    if (llvm::any_of(llvm::make_first_range(Inputs.Files),
                     rewrite::isRuntimeFile) ||
        (followsPlanAlone(Invocation, *Stored) &&
         !mayBePlanned(Inputs, *Stored, Root)))
      return compileOriginal();

    std::string Key = keyOf(Inputs);
    if (std::optional<LaunchStep> Step =
            LaunchStep::unpack(toolchain::recall(Key).value_or(""));
        Step && (Step->Tree.empty() || toolchain::renewTree(Step->Tree)) &&
        !frontend::findChanged(Step->Inputs))
      return compileSplit(*Step);
    return planAndCompile(Key);
  }

private:
  std::string keyOf(const FileTree &Inputs) const {
    Arguments Words = launchStepWords(Job.Call, Own, "");
    llvm::append_values(Words, Job.Call.Folder, Root, identityOfProgram(Self),
                        identityOfProgram(Job.Call.Nvcc),
                        toolchain::digest({}, Inputs.Links));
    for (const char *Name :
         {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
          "CPLUS_INCLUDE_PATH", "PATH"})
      Words.push_back(llvm::sys::Process::GetEnv(Name).value_or(""));
    for (const std::string &Path : Settings)
      llvm::append_values(Words, Path, readFileOrNothing(Path));
    return toolchain::digest(Words, Inputs.Files);
  }

  int planAndCompile(const std::string &Key) const {
    auto Scratch = TemporaryFolder::create();
    if (!Scratch)
      return failWith(Scratch.takeError());
    std::string File = joinPath(Scratch->path(), "step");
    Command Child{{Self}, ".", {"CUDACXX=" + Job.Call.Nvcc}};
    llvm::append_range(Child.Words, launchStepWords(Job.Call, Own, File));
    auto Ran = ksplit::run(Child);
    if (!Ran)
      return compileOriginal(toDiagnostic(Ran.takeError()).Message);
    if (Ran->Status == StoppedByWarning) {
      llvm::errs() << Ran->Output;
      return Failed;
    }
    std::optional<LaunchStep> Step =
        LaunchStep::unpack(readFileOrNothing(File));
    if (Ran->Status != 0 || !Step)
      return compileOriginal(Ran->Output.empty() ? "it ended without a word"
                                                 : Ran->Output);
    Step->Messages = Ran->Output;
    // A file may have been edited meanwhile.
    if (keyOf(Job.Call.inputs()) == Key)
      toolchain::remember(Key, Step->pack());
    return compileSplit(*Step);
  }

  int compileSplit(const LaunchStep &Step) const {
    if (Step.Tree.empty()) {
      llvm::errs() << Step.Messages;
      return compileOriginal();
    }
    NvccCall Edited = Job.Call;
    Edited.Flags =
        flagsForCopies(Edited.Flags, Edited.cudaSources(), Root, Step.Tree);
    auto Ran = Job.compile(Edited);
    if (!Ran)
      return failWith(Ran.takeError());
    for (std::string *Text : {&Ran->Out, &Ran->Err})
      *Text = llvm::join(llvm::split(*Text, Step.Tree), Root);
    if (Ran->Status != 0)
      return compileOriginal("the split source does not compile: " +
                             toolchain::firstError(Ran->Err + Ran->Out));
    llvm::errs() << Step.Messages;
    return finish(*Ran, Step.Tree);
  }

  /// \p Why it was not split is news only if the fault is not in the source.
  int compileOriginal(llvm::StringRef Why = "") const {
    auto Ran = Job.compile(Job.Call);
    if (!Ran)
      return failWith(Ran.takeError());
    if (Ran->Status != 0 || Why.empty())
      return finish(*Ran, "");
    // A build's log must not show an error where the build goes on.
    std::string Cause = llvm::join(llvm::split(Why.trim(), "error: "), "");
    Diagnostic Message{{canonicalPath(Job.Call.cudaSources().front())},
                       Problem::Build,
                       "ksplit failed on it, so it is compiled unsplit\n  " +
                           llvm::join(llvm::split(Cause, '\n'), "\n  "),
                       ""};
    if (!printWarnings(Message, Invocation))
      return finish(*Ran, "");
    // Or the next build would take it for up to date.
    if (std::string Object = Job.Call.object(); !Object.empty())
      std::ignore = llvm::sys::fs::remove(Object);
    return Failed;
  }

  int finish(const Streams &Ran, const std::string &Tree) const {
    int Status = Ran.replay();
    if (Status != 0 || (Tree.empty() && Settings.empty()))
      return Status;
    // A build that names its files relatively may be moved.
    bool IsRelative = !Job.Call.cudaSources().front().starts_with("/");
    toolchain::DependencyEdits Edits{
        Tree, Root, "/" + std::string(rewrite::RuntimeFolder) + "/", Settings,
        IsRelative ? Job.Call.Folder : ""};
    for (const std::string &Path : Job.Call.dependencyFiles())
      if (llvm::sys::fs::is_regular_file(Path))
        if (llvm::Error Failure = writeFile(
                Path, editDependencies(readFileOrNothing(Path), Edits)))
          return failWith(std::move(Failure));
    return Done;
  }

  const Launch &Job;
  const Arguments &Own;
  const Options &Invocation;
  const std::string &Root;
  const std::string Self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  /// The plan file and the .ksplit file, as far as they exist.
  Arguments Settings;
};

std::optional<std::string> nearestWith(std::string Folder,
                                       llvm::ArrayRef<const char *> Names) {
  for (;; Folder = parentPath(Folder)) {
    for (const char *Name : Names)
      if (llvm::sys::fs::exists(joinPath(Folder, Name)))
        return Folder;
    if (Folder == "/")
      return std::nullopt;
  }
}

} // namespace

std::string findRoot(const std::string &Source) {
  std::string Folder = parentPath(canonicalPath(Source));
  if (auto Marked = nearestWith(Folder, {"ksplit.plan.yaml", ".ksplit"}))
    return *Marked;
  if (auto Repository = nearestWith(Folder, {".git", ".hg"}))
    return *Repository;
  while (!isWithin(canonicalPath("."), Folder))
    Folder = parentPath(Folder);
  return Folder;
}

Arguments launchStepWords(const NvccCall &Call, const Arguments &Own,
                          const std::string &File) {
  Arguments Words = {"split", "--launch-step=" + File};
  llvm::append_range(Words, Own);
  for (const std::string &Name : Call.cudaSources())
    Words.push_back(namedPath(Name));
  Words.emplace_back("--");
  llvm::append_range(Words, Call.Flags);
  return Words;
}

int splitAndCompile(const Launch &Job, const Arguments &Own,
                    const Options &Invocation) {
  return Splitter(Job, Own, Invocation).run();
}

} // namespace ksplit::driver

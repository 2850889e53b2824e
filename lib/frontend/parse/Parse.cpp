#include "frontend/parse/Parse.h"
#include "frontend/callables/Runners.h"
#include "frontend/callables/StatementMacros.h"
#include "frontend/lower/Attributes.h"
#include "frontend/lower/Kernels.h"
#include "frontend/parse/Dialect.h"
#include "frontend/parse/Finder.h"
#include "frontend/parse/Inspection.h"
#include "frontend/parse/TokenCheck.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/SemaConsumer.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/Path.h"

namespace ksplit::frontend {
namespace {
using namespace clang;

class ErrorRecorder : public DiagnosticConsumer {
public:
  std::vector<Diagnostic> Errors;
  std::vector<ParseError> Located;
  std::vector<TracedError> Traced;
  /// The descriptions of libraries that have errors, by their files' names.
  std::set<std::string> Broken;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (Level == DiagnosticsEngine::Note && !Traced.empty() &&
        Message.ends_with("requested here"))
      Traced.back().Trace.push_back(Info.getLocation());
    if (Level < DiagnosticsEngine::Error)
      return;
    if (Info.hasSourceManager())
      if (StringRef File = Info.getSourceManager().getFilename(
              Info.getSourceManager().getExpansionLoc(Info.getLocation()));
          File.starts_with(descriptionFolder())) {
        Broken.emplace(llvm::sys::path::filename(File));
        return;
      }
    Traced.push_back({Message.str().str(), {Info.getLocation()}});
    Location Where;
    if (Info.hasSourceManager() && Info.getLocation().isValid()) {
      Where = locate(Info.getSourceManager(), Info.getLocation());
      Located.push_back({Info.getLocation(), Message.str().str(),
                         Level == DiagnosticsEngine::Fatal});
    }
    Errors.push_back({Where, Problem::Parse, Message.str().str(), ""});
  }
};

/// What Clang is shown in place of the files as they are.
struct Allowances {
  FileContents Texts;
  Omissions Supplied;

  bool operator==(const Allowances &) const = default;
};

struct Reading {
  NamesByKernel Qualified;
  /// If set, it is called, and nothing is lowered.
  Inspector Look;
  model::Unit Unit;
  Omissions Omitted;
  std::set<model::Expansion> StatementMacros;
};

class Reader : public SemaConsumer {
public:
  Reader(Preprocessor &Macros, const NvccView &View, TokenCheck &Tokens,
         const ErrorRecorder &Recorder, Reading &Out)
      : Text(Macros, includeDescriptions()), View(View), Tokens(Tokens),
        Recorder(Recorder), Out(Out) {}

  void InitializeSema(Sema &Given) override { Analysis = &Given; }

  void HandleTagDeclDefinition(TagDecl *Completed) override {
    answerClosureTraits(Completed);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Text.describeFiles(Out.Unit);
    Out.Omitted = findOmissions(Context, Recorder.Located);
    Findings Search = findKernels(Context);
    LibraryKernels OfLibraries = findLibraryKernels(Context);
    for (Handover &Call : Search.Handovers)
      describe(Call, *Analysis, Recorder.Broken);
    if (Out.Look) {
      for (const Handover &Call : Search.Handovers)
        if (Call.Model)
          Search.Kernels.insert(Call.Model);
      return Out.Look(
          {Context, Text, Search.Kernels.getArrayRef(), Recorder.Traced});
    }
    std::vector<ParseError> Errors = Recorder.Located;
    if (!Search.Kernels.empty() || !Search.Exported.empty() ||
        !Search.Handovers.empty()) {
      TokenDifferences Differences = Tokens.compare();
      llvm::append_range(Errors, Differences.Errors);
      if (Differences.AmongArchitectures)
        Text.noteArchitectureTest();
    }
    findReach(
        Errors, [&](SourceLocation At) { return View.isClangs(At); }, Context,
        Text);
    Out.Unit.Launches = describeLaunches(Search.Uses, Search.Quoted, Text);
    RunnerInputs Inputs{Text, Errors, Out.Qualified};
    for (const FunctionDecl *Kernel : Search.Kernels)
      Out.Unit.Kernels.push_back(lowerOwnKernel(
          Kernel, isLaunchedAlone(Kernel, Out.Unit.Launches), Inputs));
    lowerHandovers(OfLibraries, Search.Handovers, Inputs, Out.Unit);
    tellRunnersApart(Out.Unit);
    for (const FunctionDecl *Kernel : Search.Kernels)
      findStatementMacros(Kernel, Text, Out.StatementMacros);
    for (const Handover &Call : Search.Handovers)
      if (Call.Model)
        findStatementMacros(Call.Model, Text, Out.StatementMacros);
    for (const FunctionDecl *Kernel : Search.Abandoned)
      warnOfAbandoned(Kernel, Errors);
    for (const FunctionDecl *Function : Search.Exported)
      Out.Unit.Exports.push_back(lowerExport(Function, Text, Errors));
  }

private:
  void warnOfAbandoned(const FunctionDecl *Kernel,
                       ArrayRef<ParseError> Errors) {
    const FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern();
    const ParseError *Cause =
        llvm::find_if(Errors, [&](const ParseError &Error) {
          return Pattern && reaches(Error, Pattern->getSourceRange(), Text);
        });
    bool IsKnown = Cause != Errors.end();
    Out.Unit.Warnings.push_back(
        {locate(Text.sources(), IsKnown ? Cause->At : Kernel->getLocation()),
         Problem::Parse,
         "an instance of '" + Kernel->getNameAsString() +
             "' is left alone, as Clang cannot read it" +
             (IsKnown ? ": " + Cause->Message : ""),
         "write it in standard CUDA C++"});
  }

  Sema *Analysis = nullptr;
  SourceText Text;
  const NvccView &View;
  TokenCheck &Tokens;
  const ErrorRecorder &Recorder;
  Reading &Out;
};

class ReadAction : public ASTFrontendAction {
public:
  ReadAction(const toolchain::Compilation &How,
             const toolchain::Implied &Settings, const Allowances &Allowed,
             const ErrorRecorder &Recorder, Reading &Out)
      : How(How), Settings(Settings), Allowed(Allowed), Recorder(Recorder),
        Out(Out) {}

protected:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    for (const auto &[Path, Text] : Allowed.Texts)
      if (Path != How.Source)
        Compiler.getPreprocessorOpts().addRemappedFile(
            Path, llvm::MemoryBuffer::getMemBuffer(Text, Path).release());
    auto [List, Includes] = listOfDescriptions();
    Compiler.getPreprocessorOpts().addRemappedFile(
        List, llvm::MemoryBuffer::getMemBufferCopy(Includes, List).release());
    if (std::optional<std::string> Main = mainText(Compiler))
      Compiler.getPreprocessorOpts().addRemappedFile(
          How.Source, llvm::MemoryBuffer::getMemBufferCopy(
                          *Main + includeDescriptions(), How.Source)
                          .release());
    defineNvccMacros(Compiler, Settings);
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &Macros = Compiler.getPreprocessor();
    reportUnknownAttributes(Macros);
    auto View =
        std::make_unique<NvccView>(Macros, How, Settings, Allowed.Texts);
    auto Tokens = std::make_unique<TokenCheck>(Macros, *View);
    auto Consumer =
        std::make_unique<Reader>(Macros, *View, *Tokens, Recorder, Out);
    Macros.setTokenWatcher(
        [Supply = supplyOmissions(Compiler, Allowed.Supplied),
         &Check = *Tokens](const Token &Lexeme) {
          Check.record(Lexeme);
          Supply(Lexeme);
        });
    // The last to be added is the first to be called.
    Macros.addPPCallbacks(std::move(Tokens));
    Macros.addPPCallbacks(std::move(View));
    return Consumer;
  }

private:
  /// None if it cannot be read, which Clang then reports.
  std::optional<std::string> mainText(CompilerInstance &Compiler) const {
    if (auto Shown = Allowed.Texts.find(How.Source);
        Shown != Allowed.Texts.end())
      return Shown->second;
    auto Content = Compiler.getVirtualFileSystem().getBufferForFile(How.Source);
    if (!Content ||
        SrcMgr::ContentCache::getInvalidBOM((*Content)->getBuffer()))
      return std::nullopt;
    return (*Content)->getBuffer().str();
  }

  const toolchain::Compilation &How;
  const toolchain::Implied &Settings;
  const Allowances &Allowed;
  const ErrorRecorder &Recorder;
  Reading &Out;
};

Arguments clangCommand(const toolchain::Compilation &How,
                       const toolchain::Implied &Settings) {
  Arguments Words = {"clang++",
                     "-fsyntax-only",
                     "-x",
                     "cuda",
                     "--cuda-device-only",
                     "-nocudainc",
                     "-nocudalib",
                     "--cuda-gpu-arch=sm_80",
                     "-Xclang",
                     "-target-sdk-version=12.8",
                     "-Xclang",
                     "-fcuda-allow-variadic-functions",
                     "-U__CUDA_ARCH__",
                     "-std=" + Settings.Standard,
                     "-w",
                     "-ferror-limit=0",
                     "-fno-caret-diagnostics",
                     "-Wno-register",
                     "-Wno-c++11-narrowing",
                     "-Wno-invalid-constexpr",
                     "-Wno-reserved-user-defined-literal",
                     "-Wno-missing-template-arg-list-after-template-kw",
                     "-resource-dir",
                     installedPath("share/ksplit/clang"),
                     "-include",
                     installedPath("share/ksplit/prelude.cuh"),
                     "-include",
                     installedPath("share/ksplit/loops.cuh")};
  if (Settings.Relocatable)
    Words.push_back("-fgpu-rdc");
  const Arguments &Options = Settings.Preprocessor;
  for (size_t Index = 0; Index + 1 < Options.size(); Index += 2) {
    std::string Name = Options[Index];
    const std::string &Value = Options[Index + 1];
    // CUDA's headers take these two to mean nvcc's own front end.
    if (Value == "__CUDACC__" || Value == "__NVCC__" ||
        Value == "cuda_runtime.h")
      continue;
    if (Name == "-I" &&
        llvm::sys::fs::exists(
            joinPath(canonicalPath(Value, How.Folder), "cuda_runtime.h")))
      Name = "-isystem";
    llvm::append_values(Words, Name, Value);
  }
  // Such as omp.h.
  if (!Settings.HostHeaders.empty())
    llvm::append_values(Words, "-idirafter", Settings.HostHeaders);
  llvm::append_values(Words, "-idirafter", installedPath("share/ksplit/absent"),
                      How.Source);
  return Words;
}

llvm::Expected<Reading> readOnce(const toolchain::Compilation &How,
                                 const toolchain::Implied &Settings,
                                 const Allowances &Allowed,
                                 llvm::vfs::FileSystem &Disk, Reading Result) {
  auto Files =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), &Disk);

  ErrorRecorder Recorder;
  tooling::ToolInvocation Invocation(
      clangCommand(How, Settings),
      std::make_unique<ReadAction>(How, Settings, Allowed, Recorder, Result),
      Files.get());
  Invocation.setDiagnosticConsumer(&Recorder);
  Invocation.run();
  if (Result.Unit.Sources.empty())
    return Recorder.Errors.empty()
               ? fail(
                     {{How.Source}, Problem::Parse, "Clang cannot read it", ""})
               : fail(Recorder.Errors.front());
  Result.Unit.Errors = std::move(Recorder.Errors);
  Result.Unit.Path = How.Source;
  return Result;
}

void respellRejected(const model::Unit &Read, FileContents &Texts) {
  std::map<std::string, std::set<unsigned>> ErrorLines;
  std::map<std::string, std::set<unsigned>> AssemblyLines;
  for (const Diagnostic &Error : Read.Errors) {
    if (Read.Sources.contains(Error.Where.File))
      ErrorLines[Error.Where.File].insert(Error.Where.Line);
    // This one is mostly in a library's header.
    if (StringRef(Error.Message).starts_with("pack expansion does not")) {
      auto Shown = Texts.find(Error.Where.File);
      std::string Text = Shown == Texts.end()
                             ? readFileOrNothing(Error.Where.File)
                             : Shown->second;
      if (std::string Respelled = withClangsSequences(Text); Respelled != Text)
        Texts[Error.Where.File] = std::move(Respelled);
    }
    if (StringRef(Error.Message).contains("in inline assembly string"))
      AssemblyLines[Error.Where.File].insert(Error.Where.Line);
  }
  for (const auto &[Path, Lines] : ErrorLines)
    if (std::string Text = withTightLaunches(
            withEscapedRegisters(Read.Sources.at(Path), AssemblyLines[Path]),
            Lines);
        Text != Read.Sources.at(Path))
      Texts[Path] = std::move(Text);
}

void allowDialect(Reading &Read, Allowances &Allowed) {
  respellRejected(Read.Unit, Allowed.Texts);
  Allowed.Supplied.DeviceFunctions.merge(Read.Omitted.DeviceFunctions);
  Allowed.Supplied.TemplateKeywords.merge(Read.Omitted.TemplateKeywords);
}

llvm::Error enter(const std::string &Folder, llvm::vfs::FileSystem &Disk) {
  if (std::error_code Failure = Disk.setCurrentWorkingDirectory(Folder))
    return fail(Problem::File,
                "cannot enter '" + Folder + "': " + Failure.message());
  return llvm::Error::success();
}

} // namespace

llvm::Error inspect(const toolchain::Compilation &How,
                    const toolchain::Implied &Settings, FileContents Texts,
                    Inspector Look) {
  IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk =
      llvm::vfs::createPhysicalFileSystem();
  if (llvm::Error Failure = enter(How.Folder, *Disk))
    return Failure;
  for (Allowances Allowed{std::move(Texts)};;) {
    auto Read = readOnce(How, Settings, Allowed, *Disk, {{}, Look});
    if (!Read)
      return Read.takeError();
    Allowances Before = Allowed;
    allowDialect(*Read, Allowed);
    if (Allowed == Before)
      return llvm::Error::success();
  }
}

llvm::Expected<model::Unit>
parse(const toolchain::Compilation &How, const toolchain::Implied &Settings,
      Undoer Undo, const IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Disk,
      const NamesByKernel &Qualified) {
  if (llvm::Error Failure = enter(How.Folder, *Disk))
    return Failure;
  Allowances Allowed;
  // The user's own text, of each file that was ever read.
  FileContents UserTexts;
  std::set<std::string> Restored;
  std::vector<model::Generated> Removed;
  while (true) {
    auto Read = readOnce(How, Settings, Allowed, *Disk, {Qualified});
    if (!Read)
      return Read.takeError();
    Allowances Widened = Allowed;
    for (const auto &[Path, Text] : Read->Unit.Sources) {
      if (!UserTexts.emplace(Path, Text).second)
        continue;
      std::optional<model::UserText> Before;
      if (llvm::Error Failure = Undo(Path, Text).moveInto(Before))
        return Failure;
      if (!Before)
        continue;
      UserTexts[Path] = Widened.Texts[Path] = Before->Text;
      Restored.insert(Path);
      llvm::append_range(Removed, Before->Removed);
    }
    // Lines have moved if a file was restored.
    if (Widened == Allowed)
      allowDialect(*Read, Widened);
    if (std::exchange(Allowed, Widened) != Widened)
      continue;
    if (!Read->StatementMacros.empty()) {
      writeOut(Read->StatementMacros, Read->Unit, Allowed.Texts);
      auto Expanded = readOnce(How, Settings, Allowed, *Disk, {Qualified});
      if (!Expanded)
        return Expanded.takeError();
      adoptCallables(Expanded->Unit, Read->StatementMacros, Read->Unit);
    }
    for (auto &[Path, Text] : Read->Unit.Sources)
      Text = std::move(UserTexts[Path]);
    Read->Unit.Restored = std::move(Restored);
    Read->Unit.Removed = std::move(Removed);
    return std::move(Read->Unit);
  }
}

} // namespace ksplit::frontend

#include "frontend/parse/Parse.h"
#include "frontend/launches/Launches.h"
#include "frontend/launches/Queries.h"
#include "frontend/lower/Attributes.h"
#include "frontend/lower/Kernels.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/parse/Dialect.h"
#include "frontend/parse/Inspection.h"
#include "frontend/parse/TokenCheck.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
namespace {
using namespace clang;

class ErrorRecorder : public DiagnosticConsumer {
public:
  std::vector<Diagnostic> Errors;
  std::vector<ParseError> Located;
  std::vector<TracedError> Traced;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (Level == DiagnosticsEngine::Note && !Traced.empty() &&
        Message.ends_with("requested here"))
      Traced.back().Trace.push_back(Info.getLocation());
    if (Level < DiagnosticsEngine::Error)
      return;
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

/// Null unless \p Address is that of a kernel, by its name.
const DeclRefExpr *kernelIn(const Expr *Address) {
  const auto *Name = dyn_cast<DeclRefExpr>(withoutAddressing(Address));
  return Name && isa<FunctionDecl>(Name->getDecl()) &&
                 Name->getDecl()->hasAttr<CUDAGlobalAttr>()
             ? Name
             : nullptr;
}

/// True for a definition that the device linker gives to other files' calls.
bool isExported(const FunctionDecl *Function) {
  const ASTContext &Context = Function->getASTContext();
  return Context.getLangOpts().GPURelocatableDeviceCode &&
         Function->hasAttr<CUDADeviceAttr>() && !Function->isWeak() &&
         !Function->isInvalidDecl() &&
         Function->doesThisDeclarationHaveABody() && Function->getBody() &&
         llvm::is_contained({GVA_StrongExternal, GVA_StrongODR},
                            Context.GetGVALinkageForFunction(Function));
}

/// Finds the kernels and the launches in the user's files.
class Finder : public DynamicRecursiveASTVisitor {
public:
  llvm::SetVector<const FunctionDecl *> Kernels;
  /// Instances of kernel templates that Clang gave up on.
  llvm::SetVector<const FunctionDecl *> Abandoned;
  llvm::SetVector<const FunctionDecl *> Exported;
  std::vector<KernelUse> Uses;
  std::vector<const StringLiteral *> Quoted;

  explicit Finder(const SourceManager &Sources) : Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *Declaration) override {
    if (!Declaration || (!isa<TranslationUnitDecl>(Declaration) &&
                         Sources.isInSystemHeader(Declaration->getLocation())))
      return true;
    auto *Function = dyn_cast<FunctionDecl>(Declaration);
    if (Function && Function->isTemplated())
      return true;
    llvm::SaveAndRestore Enter(Caller, Function ? Function : Caller);
    if (Function && Function->hasAttr<CUDAGlobalAttr>()) {
      if (Function->doesThisDeclarationHaveABody())
        Kernels.insert(Function);
      else if (Function->isInvalidDecl() && Function->isTemplateInstantiation())
        Abandoned.insert(Function);
    }
    if (Function && isExported(Function))
      Exported.insert(Function);
    return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Launch) override {
    const Expr *Name = Launch->getCallee()->IgnoreParenImpCasts();
    Launched.insert(Name);
    if (const FunctionDecl *Kernel = Launch->getDirectCallee())
      Uses.push_back({Kernel, Name, Launch, Caller});
    return true;
  }

  bool VisitStmt(Stmt *Node) override {
    for (auto [Operand, Use] : usesOfOperands(Node, kernelIn))
      if (Use != AddressUse::Any)
        Queried[kernelIn(Operand)] = Use == AddressUse::QueryWithoutStages;
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
    Name.consume_back("_ptsz");
    if (!llvm::is_contained(LaunchFunctions, Name))
      return true;
    if (const DeclRefExpr *Kernel =
            kernelIn(Call->getArg(Name == LaunchFunctions[0] ? 0 : 1))) {
      Launched.insert(Kernel);
      Uses.push_back(
          {cast<FunctionDecl>(Kernel->getDecl()), Kernel, Call, Caller});
    }
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (kernelIn(Name) && !Launched.contains(Name))
      Uses.push_back({cast<FunctionDecl>(Name->getDecl()), Name, nullptr,
                      Caller, Queried.contains(Name), Queried.lookup(Name)});
    return true;
  }

  bool VisitStringLiteral(StringLiteral *Text) override {
    if (std::any_of(Text->tokloc_begin(), Text->tokloc_end(),
                    [&](SourceLocation At) {
                      return Sources.isWrittenInScratchSpace(
                          Sources.getSpellingLoc(At));
                    }))
      Quoted.push_back(Text);
    return true;
  }

private:
  const SourceManager &Sources;
  const FunctionDecl *Caller = nullptr;
  llvm::DenseSet<const Expr *> Launched;
  /// Each with KernelUse::LoadsAlone.
  llvm::DenseMap<const Expr *, bool> Queried;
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
};

class Reader : public ASTConsumer {
public:
  Reader(Preprocessor &Macros, const NvccView &View, TokenCheck &Tokens,
         const ErrorRecorder &Recorder, Reading &Out)
      : Text(Macros), View(View), Tokens(Tokens), Recorder(Recorder), Out(Out) {
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Text.describeFiles(Out.Unit);
    Out.Omitted = findOmissions(Context, Recorder.Located);
    Finder Search(Context.getSourceManager());
    Search.TraverseDecl(Context.getTranslationUnitDecl());
    if (Out.Look)
      return Out.Look(
          {Context, Text, Search.Kernels.getArrayRef(), Recorder.Traced});
    std::vector<ParseError> Errors = Recorder.Located;
    if (!Search.Kernels.empty() || !Search.Exported.empty()) {
      TokenDifferences Differences = Tokens.compare();
      llvm::append_range(Errors, Differences.Errors);
      if (Differences.AmongArchitectures)
        Text.noteArchitectureTest();
    }
    findReach(
        Errors, [&](SourceLocation At) { return View.isClangs(At); }, Context,
        Text);
    Out.Unit.Launches = describeLaunches(Search.Uses, Search.Quoted, Text);
    for (const FunctionDecl *Kernel : Search.Kernels)
      Out.Unit.Kernels.push_back(
          lowerKernel(Kernel, Text, Errors, Out.Qualified[mangledName(Kernel)],
                      isLaunchedAlone(Kernel, Out.Unit.Launches)));
    LibraryKernels OfLibraries = findLibraryKernels(Context);
    Out.Unit.LibraryKernels = std::move(OfLibraries.Names);
    for (const LibraryCallable &Run : OfLibraries.Callables)
      Out.Unit.Callables.push_back(lowerCallable(Run, Text, Errors));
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
      Compiler.getPreprocessorOpts().addRemappedFile(
          Path, llvm::MemoryBuffer::getMemBuffer(Text, Path).release());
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
                     installedPath("share/ksplit/prelude.cuh")};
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
    for (auto &[Path, Text] : Read->Unit.Sources)
      Text = std::move(UserTexts[Path]);
    Read->Unit.Restored = std::move(Restored);
    Read->Unit.Removed = std::move(Removed);
    return std::move(Read->Unit);
  }
}

} // namespace ksplit::frontend

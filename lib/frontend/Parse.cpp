#include "frontend/Parse.h"
#include "frontend/Launches.h"
#include "frontend/Lowering.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace ksplit::frontend {
namespace {
using namespace clang;

class ErrorRecorder : public DiagnosticConsumer {
public:
  std::vector<Diagnostic> Errors;
  std::vector<ParseError> Located;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Location Where;
    if (Info.hasSourceManager() && Info.getLocation().isValid()) {
      Where = locate(Info.getSourceManager(), Info.getLocation());
      Located.push_back({Info.getLocation(), Message.str().str(),
                         Level == DiagnosticsEngine::Fatal});
    }
    Errors.push_back({Where, "parse", Message.str().str(), ""});
  }
};

/// Finds the kernels and the launches in the user's files.
class Finder : public DynamicRecursiveASTVisitor {
public:
  llvm::SetVector<const FunctionDecl *> Kernels;
  std::vector<KernelUse> Uses;
  std::vector<SourceRange> Bodies;

  explicit Finder(const SourceManager &Sources) : Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *Next) override {
    if (!Next || (!isa<TranslationUnitDecl>(Next) &&
                  Sources.isInSystemHeader(Next->getLocation())))
      return true;
    auto *Function = dyn_cast<FunctionDecl>(Next);
    if (Function && Function->doesThisDeclarationHaveABody() &&
        Function->getBody())
      Bodies.push_back(
          Sources.getExpansionRange(Function->getBody()->getSourceRange())
              .getAsRange());
    if (Function && Function->isTemplated())
      return true;
    llvm::SaveAndRestore Enter(Caller, Function ? Function : Caller);
    if (Function && Function->hasAttr<CUDAGlobalAttr>() &&
        Function->doesThisDeclarationHaveABody())
      Kernels.insert(Function);
    return DynamicRecursiveASTVisitor::TraverseDecl(Next);
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Launch) override {
    const Expr *Name = Launch->getCallee()->IgnoreParenImpCasts();
    Launched.insert(Name);
    if (const FunctionDecl *Kernel = Launch->getDirectCallee())
      Uses.push_back({Kernel, Name, Launch, Caller});
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    // These take a kernel's address and launch nothing.
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && Callee->getIdentifier() &&
        (Callee->getName().starts_with("cudaFunc") ||
         Callee->getName().starts_with("cudaOccupancy")))
      for (const Expr *Argument : Call->arguments())
        Launched.insert(Argument->IgnoreParenCasts());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    const auto *Kernel = dyn_cast<FunctionDecl>(Name->getDecl());
    if (Kernel && Kernel->hasAttr<CUDAGlobalAttr>() && !Launched.contains(Name))
      Uses.push_back({Kernel, Name, nullptr, Caller});
    return true;
  }

private:
  const SourceManager &Sources;
  const FunctionDecl *Caller = nullptr;
  llvm::DenseSet<const Expr *> Launched;
};

class Reader : public ASTConsumer {
public:
  Reader(Preprocessor &Macros, const ErrorRecorder &Recorder, model::Unit &Out)
      : Text(Macros), Recorder(Recorder), Out(Out) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    Text.describeFiles(Out);
    Finder Found(Context.getSourceManager());
    Found.TraverseDecl(Context.getTranslationUnitDecl());
    // Clang drops, without a word, the statements that use a declaration it
    // rejected. An error within a function's body affects only that function.
    const SourceManager &Sources = Context.getSourceManager();
    std::vector<ParseError> Errors = Recorder.Located;
    for (ParseError &Each : Errors)
      Each.AffectsAll |=
          !Sources.isInSystemHeader(Sources.getExpansionLoc(Each.At)) &&
          llvm::none_of(Found.Bodies, [&](SourceRange Body) {
            return Sources.isPointWithin(Sources.getExpansionLoc(Each.At),
                                         Body.getBegin(), Body.getEnd());
          });
    for (const FunctionDecl *Kernel : Found.Kernels)
      Out.Kernels.push_back(
          Lowering(Context, Text, Errors, Kernel).lowerKernel());
    Out.Launches = describeLaunches(Found.Uses, Text);
  }

private:
  SourceText Text;
  const ErrorRecorder &Recorder;
  model::Unit &Out;
};

class ReadAction : public ASTFrontendAction {
public:
  ReadAction(const ErrorRecorder &Recorder, model::Unit &Out)
      : Recorder(Recorder), Out(Out) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<Reader>(Compiler.getPreprocessor(), Recorder, Out);
  }

private:
  const ErrorRecorder &Recorder;
  model::Unit &Out;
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
                     installedPath("lib/clang/22"),
                     "-include",
                     installedPath("share/ksplit/prelude.cuh")};
  if (Settings.Relocatable)
    Words.push_back("-fgpu-rdc");
  const Arguments &Given = Settings.Preprocessor;
  for (size_t Index = 0; Index + 1 < Given.size(); Index += 2) {
    std::string Name = Given[Index];
    const std::string &Value = Given[Index + 1];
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
  Words.push_back(How.Source);
  return Words;
}

} // namespace

llvm::Expected<model::Unit> parse(const toolchain::Compilation &How,
                                  const toolchain::Implied &Settings) {
  IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk =
      llvm::vfs::createPhysicalFileSystem();
  if (std::error_code Failure = Disk->setCurrentWorkingDirectory(How.Folder))
    return fail("file",
                "cannot enter '" + How.Folder + "': " + Failure.message());
  auto Files =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Disk);

  model::Unit Result;
  ErrorRecorder Recorder;
  tooling::ToolInvocation Invocation(
      clangCommand(How, Settings),
      std::make_unique<ReadAction>(Recorder, Result), Files.get());
  Invocation.setDiagnosticConsumer(&Recorder);
  Invocation.run();
  if (Result.Sources.empty())
    return Recorder.Errors.empty()
               ? fail({{How.Source}, "parse", "Clang cannot read it", ""})
               : fail(Recorder.Errors.front());
  Result.Errors = std::move(Recorder.Errors);
  return Result;
}

} // namespace ksplit::frontend

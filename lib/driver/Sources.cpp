#include "driver/Sources.h"
#include "frontend/parse/ParseCache.h"
#include "model/Linking.h"
#include "rewrite/Tree.h"
#include "rewrite/Undo.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "toolchain/Compilations.h"
#include "toolchain/Flags.h"

namespace ksplit::driver {
using namespace toolchain;

static llvm::Expected<Source>
readSource(const Compilation &How,
           llvm::function_ref<bool(const Source &)> NeedsFigures) {
  auto Settings = askNvcc(How);
  if (!Settings)
    return Settings.takeError();
  model::Stamps Inputs;
  auto Read = frontend::parseOrRecall(How, *Settings, rewrite::undo, Inputs);
  if (!Read)
    return Read.takeError();

  for (const std::string &Path : llvm::make_first_range(Read->Sources))
    if (llvm::Error Failure = checkPathForNvcc(Path))
      return Failure;

  Read->CodeFlags = withoutPreprocessing(How.Flags);
  Read->CodeFlags.push_back(How.Nvcc);
  Compiler Nvcc(How, *Settings, Read->Sources, frontend::digestOf(Inputs),
                !Read->Restored.empty());
  Source File{std::move(*Read), std::move(Nvcc), {}, std::move(Inputs)};
  for (const auto &Defined : File.Read.Kernels)
    File.Compiled[Defined->MangledName] = {.Registers = 32};
  if (!NeedsFigures(File))
    return File;
  auto Compiled = File.Nvcc.compileDevice({});
  if (!Compiled)
    return Compiled.takeError();
  if (Compiled->Status != 0) {
    Diagnostic Cause = compileError(Compiled->Output, How);
    // Clang also knows the column.
    if (!File.Read.Errors.empty() &&
        File.Read.Errors.front().Where.File == Cause.Where.File &&
        File.Read.Errors.front().Where.Line == Cause.Where.Line)
      Cause.Where = File.Read.Errors.front().Where;
    return fail(Cause);
  }
  File.Compiled = parseFigures(Compiled->Output);
  return File;
}

FileContents ownChanges(const Source &In, const FileContents &Changes) {
  FileContents Own;
  for (const auto &[Path, Content] : In.Read.Sources)
    if (auto Changed = Changes.find(Path); Changed != Changes.end())
      Own.insert(*Changed);
  if (!Own.empty())
    for (const auto &File : Changes)
      if (rewrite::isRuntimeFile(File.first))
        Own.insert(File);
  return Own;
}

/// With -rdc, neither Clang nor ptxas sees the callees in other files.
static void link(std::deque<Source> &Sources) {
  std::vector<Source *> Relocatable;
  std::vector<const Compiler *> Objects;
  std::set<std::string> Seen;
  for (Source &File : Sources) {
    if (!File.Nvcc.settings().Relocatable)
      continue;
    Relocatable.push_back(&File);
    if (Seen.insert(File.path()).second)
      Objects.push_back(&File.Nvcc);
  }
  if (Objects.empty())
    return;
  std::optional<Outcome> Linked =
      llvm::expectedToOptional(Compiler::linkDevice(Objects));
  if (!Linked || Linked->Status != 0) {
    std::string Cause = Linked ? ": " + firstError(Linked->Output) : "";
    Source &First = *Relocatable.front();
    First.Read.Warnings.push_back(
        {{First.path()},
         Problem::Link,
         "the given files do not link by themselves, so callees in other files "
         "stay unknown" +
             Cause,
         "name all the CUDA files of one program, and no others"});
    return;
  }
  FiguresByKernel Whole = parseFigures(Linked->Output);
  std::vector<model::Unit *> Units;
  for (Source *File : Relocatable) {
    for (auto &[Name, Own] : File->Compiled)
      if (auto Figures = Whole.find(Name); Figures != Whole.end())
        Own = Figures->second;
    File->Linked = {&File->Nvcc};
    llvm::copy_if(Objects, std::back_inserter(File->Linked),
                  [&](const Compiler *Other) {
                    return Other->compilation().Source != File->path();
                  });
    Units.push_back(&File->Read);
  }
  model::link(Units);
}

std::deque<Source>
readSources(llvm::ArrayRef<Compilation> Compilations, unsigned Jobs,
            std::vector<Diagnostic> &Unread,
            llvm::function_ref<bool(const Source &)> NeedsFigures) {
  std::vector<std::optional<Source>> Read(Compilations.size());
  std::vector<std::optional<Diagnostic>> Errors(Compilations.size());
  withProgress("files read", Compilations.size(), Jobs, [&](size_t Index) {
    if (!isCudaSource(Compilations[Index]))
      return;
    if (auto One = readSource(Compilations[Index], NeedsFigures))
      Read[Index].emplace(std::move(*One));
    else
      Errors[Index] = toDiagnostic(One.takeError());
  });
  std::deque<Source> Sources;
  for (auto [One, Error] : llvm::zip(Read, Errors)) {
    if (Error)
      Unread.push_back(*Error);
    if (One)
      Sources.push_back(std::move(*One));
  }
  // Only a callee in another file needs the linker, if no figures are asked.
  if (llvm::any_of(Sources, [&](const Source &File) {
        return File.Nvcc.settings().Relocatable && NeedsFigures(File);
      }))
    link(Sources);
  return Sources;
}

static std::optional<Diagnostic> findCompileError(const Source &Changed,
                                                  const FileContents &Changes) {
  auto Ran = Changed.Nvcc.compileWhole(Changes);
  if (!Ran)
    return toDiagnostic(Ran.takeError());
  if (Ran->Status == 0)
    return std::nullopt;
  // Host code is compiled here for the first time, so the fault may be old.
  std::optional<Outcome> Before =
      llvm::expectedToOptional(Changed.Nvcc.compileWhole({}));
  if (Before && Before->Status != 0)
    return compileError(Before->Output, Changed.Nvcc.compilation());
  logDetail(Ran->Output);
  return Diagnostic{
      {Changed.path()},
      Problem::Stage,
      "the split source does not compile: " + firstError(Ran->Output),
      "leave the kernel out with `// ksplit: skip`, and please report this"};
}

llvm::Error checkThatItCompiles(const std::deque<Source> &Sources,
                                const FileContents &Changes, unsigned Jobs) {
  std::vector<std::optional<Diagnostic>> Errors(Sources.size());
  withProgress("files checked", Sources.size(), Jobs, [&](size_t Index) {
    if (FileContents Own = ownChanges(Sources[Index], Changes); !Own.empty())
      Errors[Index] = findCompileError(Sources[Index], Own);
  });
  for (const std::optional<Diagnostic> &Failure : Errors)
    if (Failure)
      return fail(*Failure);
  return llvm::Error::success();
}

} // namespace ksplit::driver

#include "toolchain/Compiler.h"
#include "toolchain/Cache.h"
#include "toolchain/Figures.h"
#include "toolchain/Flags.h"
#include "toolchain/Includes.h"
#include "toolchain/Seals.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

namespace ksplit::toolchain {

Compiler::Compiler(Compilation Given, Implied Found, FileContents Read,
                   const std::string &HeaderDigest, bool DiffersFromDisk)
    : How(std::move(Given)), Settings(std::move(Found)),
      Sources(std::move(Read)), DiffersFromDisk(DiffersFromDisk) {
  Arguments Words = {KSPLIT_VERSION,        How.Nvcc,    How.Folder, How.Source,
                     Settings.Architecture, HeaderDigest};
  for (const char *Name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    Words.push_back(llvm::sys::Process::GetEnv(Name).value_or(""));
  llvm::append_range(Words, How.Flags);
  // These hold nvcc's version, down to the build.
  llvm::append_range(Words, Settings.Preprocessor);
  Identity = digest(Words, Sources);
}

std::optional<std::string> Compiler::recall(llvm::StringRef Question) const {
  return toolchain::recall(digest({Identity, Question.str()}));
}

void Compiler::remember(llvm::StringRef Question,
                        llvm::StringRef Answer) const {
  toolchain::remember(digest({Identity, Question.str()}), Answer);
}

Arguments Compiler::architectureFlags() const {
  return {"-arch=compute_" + Settings.VirtualArchitecture,
          "-code=sm_" + Settings.Architecture};
}

llvm::Expected<Command> Compiler::commandFor(const Arguments &Flags,
                                             const FileContents &Changes,
                                             const std::string &Copy) const {
  Compilation Compiled{How.Source, How.Folder, How.Nvcc, Flags};
  if (!Changes.empty() || DiffersFromDisk) {
    FileContents Files = Changes;
    Files.insert(Sources.begin(), Sources.end());
    if (llvm::Error Failure = copyOf(Compiled, std::move(Files), Sources, Copy)
                                  .moveInto(Compiled))
      return Failure;
  }
  Command Nvcc{{How.Nvcc}, How.Folder, {}, How.Until};
  llvm::append_range(Nvcc.Words, Compiled.Flags);
  Nvcc.Words.push_back(Compiled.Source);
  return Nvcc;
}

llvm::Expected<Outcome> Compiler::compile(const Arguments &Flags,
                                          const FileContents &Changes,
                                          std::string *DeviceCode) const {
  std::string Question = digest(Flags, Changes);
  std::optional<std::string> Known = recall(Question);
  if (Known && !DeviceCode)
    return Outcome{0, *Known};
  if (auto Kept = Known ? recall(Question + " product") : std::nullopt) {
    *DeviceCode = std::move(*Kept);
    return Outcome{0, *Known};
  }

  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Copy = joinPath(Scratch->path(), "tree");
  auto Nvcc = commandFor(Flags, Changes, Copy);
  if (!Nvcc)
    return Nvcc.takeError();
  std::string Output = joinPath(Scratch->path(), "output");
  llvm::append_values(Nvcc->Words, "-o", Output);

  auto Ran = run(*Nvcc);
  if (!Ran)
    return Ran;
  Ran->Output = llvm::join(llvm::split(Ran->Output, Copy), "");
  if (Ran->Status != 0)
    return Ran;
  bool IsCubin = llvm::is_contained(Flags, "-cubin");
  std::string Product = readFileOrNothing(Output);
  if (IsCubin)
    Ran->Output += describeCode(Product);
  else
    Product = fatBinaryOf(Product);
  if (!IsCubin || (Settings.Relocatable && Changes.empty()))
    remember(Question + " product", Product);
  if (DeviceCode)
    *DeviceCode = std::move(Product);
  remember(Question, Ran->Output);
  return Ran;
}

Arguments Compiler::deviceFlags(const Arguments &Architecture) const {
  Arguments Flags = withoutArchitectures(How.Flags);
  llvm::append_range(Flags, Architecture);
  llvm::append_values(Flags, "-cubin", "-w", "-Xptxas", "-v");
  return Flags;
}

llvm::Expected<Outcome>
Compiler::compileDevice(const FileContents &Changes) const {
  return compile(deviceFlags(architectureFlags()), Changes);
}

llvm::Expected<Outcome> Compiler::compileWhole(const FileContents &Changes,
                                               std::string *FatBinary) const {
  Arguments Flags = How.Flags;
  Flags.push_back("-c");
  return compile(Flags, Changes, FatBinary);
}

llvm::Expected<Outcome>
Compiler::linkDevice(llvm::ArrayRef<const Compiler *> Units,
                     const FileContents &Changes) {
  const Compiler &First = *Units.front();
  std::string Question = digest({"link"}, Changes);
  for (const Compiler *Unit : Units)
    Question += Unit->Identity;
  if (auto Known = First.recall(Question))
    return Outcome{0, *Known};

  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Command Link{{First.How.Nvcc, "-dlink", "-Xnvlink", "-v"},
               Scratch->path(),
               {},
               First.How.Until};
  llvm::append_range(Link.Words, First.architectureFlags());
  std::string Output;
  for (auto [Index, Unit] : llvm::enumerate(Units)) {
    std::string Object =
        joinPath(Scratch->path(), std::to_string(Index) + ".cubin");
    std::string Cubin;
    auto Ran = Unit->compile(Unit->deviceFlags(First.architectureFlags()),
                             Unit == &First ? Changes : FileContents(), &Cubin);
    if (!Ran || Ran->Status != 0)
      return Ran;
    if (llvm::Error Failure = writeFile(Object, Cubin))
      return Failure;
    Output += Ran->Output;
    Link.Words.push_back(Object);
  }
  auto Ran = run(Link);
  if (Ran && Ran->Status == 0) {
    Ran->Output = Output + Ran->Output;
    First.remember(Question, Ran->Output);
  }
  return Ran;
}

std::string firstError(llvm::StringRef Output) {
  llvm::StringRef Previous;
  for (llvm::StringRef Line : llvm::split(Output, '\n')) {
    // ld does not mark its errors, and collect2 only says that ld failed.
    if (Line.starts_with("collect2:") && !Previous.empty())
      return Previous.str();
    if (Line.contains("error") || Line.contains("fatal"))
      return Line.trim().str();
    Previous = Line.trim();
  }
  return Output.trim().str();
}

Diagnostic compileError(llvm::StringRef Output, const Compilation &How) {
  // nvcc's front end writes "file(line): error: ", the preprocessor
  // "file:line:column: fatal error: ".
  static const llvm::Regex Located(
      "^([^:]*)[(:]([0-9]+)(\\)|:[0-9]+): [a-z ]*error[^:]*: (.*)$");
  std::string Line = firstError(Output);
  llvm::SmallVector<llvm::StringRef> Parts;
  Diagnostic Result{{How.Source}, Problem::Parse, Line, ""};
  if (Located.match(Line, &Parts) &&
      !Parts[2].getAsInteger(10, Result.Where.Line)) {
    Result.Where.File = canonicalPath(Parts[1], How.Folder);
    Result.Where.Column = 1;
    Result.Message = Parts[4];
  }
  return Result;
}

} // namespace ksplit::toolchain

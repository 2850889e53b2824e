#include "toolchain/Preprocessing.h"
#include "toolchain/Compiler.h"
#include "toolchain/Includes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace ksplit::toolchain {
namespace {

/// `# 12 "file" 1 3`
struct LineMarker {
  unsigned Line = 0;
  std::string File;
  bool Enters = false;
  bool IsSystem = false;
};

std::optional<LineMarker> parseMarker(llvm::StringRef Text) {
  LineMarker Marker;
  if (!Text.consume_front("# ") || Text.consumeInteger(10, Marker.Line) ||
      !Text.consume_front(" \""))
    return std::nullopt;
  auto [Quoted, Flags] = Text.rsplit('"');
  while (!Quoted.empty()) {
    unsigned Octal = 0;
    bool IsCode = Quoted.consume_front("\\") && Quoted.size() >= 3 &&
                  !Quoted.take_front(3).getAsInteger(8, Octal);
    Marker.File += IsCode ? std::string(1, char(Octal)) : Quoted.take_front();
    Quoted = Quoted.substr(IsCode ? 3 : 1);
  }
  Marker.Enters = Flags.contains('1');
  Marker.IsSystem = Flags.contains('3');
  return Marker;
}

} // namespace

Preprocessed parsePreprocessed(llvm::StringRef Output, llvm::StringRef Folder,
                               llvm::StringRef Copy) {
  Preprocessed Files;
  llvm::StringMap<Preprocessed::iterator> ByName;
  auto Current = Files.try_emplace("").first;
  unsigned Line = 0;
  for (llvm::StringRef Text : llvm::split(Output, '\n')) {
    if (std::optional<LineMarker> Marker = parseMarker(Text)) {
      auto [Named, IsNew] = ByName.try_emplace(Marker->File);
      if (IsNew) {
        std::string Path = canonicalPath(Marker->File, Folder);
        if (!Copy.empty() && isWithin(Path, Copy))
          Path.erase(0, Copy.size());
        Named->second = Files.try_emplace(Path).first;
      }
      PreprocessedFile &Next = Named->second->second;
      if (Marker->Enters && Next.IncludedAt.File.empty()) {
        Next.IncludedAt = {Current->first, Line, 1};
        Next.IsSystem = Marker->IsSystem;
      }
      Current = Named->second;
      Line = Marker->Line;
      continue;
    }
    Text = Text.trim();
    if (Text.consume_front("#define "))
      Current->second.Defines.emplace(Text.substr(0, Text.find_first_of(" (")));
    else if (!Text.empty() && !Text.starts_with("#"))
      (Current->second.Text[Line] += Text) += ' ';
    ++Line;
  }
  return Files;
}

llvm::Expected<Preprocessed>
preprocess(const Compilation &How, const FileContents &Changes, size_t Pass) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Copy = canonicalPath("tree", Scratch->path());
  Compilation Read = How;
  if (!Changes.empty()) {
    FileContents Files = Changes;
    Files.try_emplace(How.Source, readFileOrNothing(How.Source));
    if (llvm::Error Failure = copyOf(How, Files, Files, Copy).moveInto(Read))
      return Failure;
  }
  auto Settings = askNvcc(Read);
  if (!Settings)
    return Settings.takeError();
  std::string Output = joinPath(Scratch->path(), "output");
  Command Preprocessor{
      Settings->Passes.at(Pass).Preprocessor, How.Folder, {}, How.Until};
  llvm::append_values(Preprocessor.Words, "-dD", "-w", Read.Source, "-o",
                      Output);
  auto Ran = run(Preprocessor);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status != 0)
    return fail(Problem::Parse, firstError(Ran->Output));
  return parsePreprocessed(readFileOrNothing(Output), How.Folder, Copy);
}

} // namespace ksplit::toolchain

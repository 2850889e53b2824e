#include "frontend/parse/NvccView.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Regex.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Clang reads nvcc's definitions under names that start with this.
constexpr llvm::StringLiteral Alias = "__ksplit_nvcc_";

/// In nvcc's view, `__has_builtin(x)` is this before `x`.
constexpr llvm::StringLiteral BuiltinPrefix = "__ksplit_builtin_";

/// The two compilers spell these differently, with the same value.
bool describesType(StringRef Name) {
  static const llvm::Regex Limit(
      "^__[A-Z0-9_]+_((MAX|MIN|EPSILON|TYPE|DIG|EXP)__|C)$");
  return Limit.match(Name);
}

/// In the #if lines of \p Text, whether they are reached or not.
std::vector<StringRef> testedNamesIn(StringRef Text) {
  auto IsInName = [](char Letter) { return isAsciiIdentifierContinue(Letter); };
  std::vector<StringRef> Names;
  bool Continues = false;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.trim();
    if (!Continues &&
        (!Line.consume_front("#") || (!Line.ltrim().starts_with("if") &&
                                      !Line.ltrim().starts_with("elif"))))
      continue;
    Continues = Line.ends_with("\\");
    while (!(Line = Line.drop_until(IsInName)).empty()) {
      Names.push_back(Line.take_while(IsInName));
      Line = Line.drop_front(Names.back().size());
    }
  }
  return Names;
}

} // namespace

void defineNvccMacros(CompilerInstance &Compiler,
                      const toolchain::Implied &Settings) {
  for (const auto &[Head, Body] : Settings.Predefined)
    Compiler.getPreprocessorOpts().addMacroDef(
        (Alias + Head + "=" + Body).str());
  Compiler.getPreprocessorOpts().addMacroDef(
      (Alias + "__has_builtin(name)=" + BuiltinPrefix + "##name").str());
}

bool NvccView::isClangs(SourceLocation At) const {
  const SourceManager &Sources = Macros.getSourceManager();
  FileID File = Sources.getFileID(At);
  if (File == Macros.getPredefinesFileID())
    return !Sources.isWrittenInCommandLineFile(At);
  return !NvccFiles.contains(File);
}

bool NvccView::comesWithCompiler(StringRef Path, StringRef Content) const {
  // Some share /usr/include with other libraries, and only their notice tells.
  StringRef Notice = Content.take_front(4096);
  for (StringRef Folder : {"/c++/", "/lib/gcc/", "/lib/clang/", "/libcudacxx/",
                           "/cuda/std/", "/cub/", "/thrust/"})
    if (Path.contains(Folder))
      return true;
  return Notice.contains("GNU C Library") ||
         (isWithin(Path, Settings.ToolkitHeaders) &&
          (Settings.ToolkitHeaders != "/usr/include" ||
           Notice.contains("NVIDIA")));
}

const std::variant<toolchain::Preprocessed, Diagnostic> &
NvccView::preprocessed(size_t Pass) {
  auto [Entry, IsNew] = Passes.try_emplace(Pass);
  if (!IsNew)
    return Entry->second;
  auto Files = toolchain::preprocess(How, Changes, Pass);
  if (!Files)
    return Entry->second = toDiagnostic(Files.takeError());
  return Entry->second = std::move(*Files);
}

void NvccView::enter(FileID File, bool IsSystem) {
  const SourceManager &Sources = Macros.getSourceManager();
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  if (!Entry || Entry->getName().starts_with(installedPath("share/ksplit/")))
    return;
  FileID Includer = Sources.getFileID(Sources.getIncludeLoc(File));
  StringRef Content = Sources.getBufferData(File);
  if (IsSystem &&
      ((Sources.getFileEntryRefForID(Includer) &&
        !NvccFiles.contains(Includer)) ||
       comesWithCompiler(canonicalPath(Entry->getName(), How.Folder), Content)))
    return;
  NvccFiles.insert(File);
  TestsBuiltins |= Content.contains("__has_builtin");
  for (StringRef Name : testedNamesIn(Content)) {
    Tested.insert(Macros.getIdentifierInfo(Name));
    if (TestsBuiltins && Name.starts_with("__") && !Name.ends_with("__") &&
        Name == Name.lower() && !Macros.isMacroDefined(Name))
      Builtins.insert(Macros.getIdentifierInfo(Name));
  }
}

/// Once nvcc's own macros have been read.
void NvccView::answerBuiltins() {
  MacroInfo *One =
      Macros.getMacroInfo(Macros.getIdentifierInfo((Alias + "__NVCC__").str()));
  for (; One && Answered < Builtins.size(); ++Answered)
    if (StringRef Name = Builtins[Answered]->getName();
        toolchain::hasBuiltin(Settings, How, Name))
      Macros.appendDefMacroDirective(
          Macros.getIdentifierInfo((BuiltinPrefix + Name).str()), One);
}

void NvccView::findOwnMacros() {
  for (StringRef Head : llvm::make_first_range(Settings.Predefined)) {
    StringRef Name = Head.split('(').first;
    IdentifierInfo *Identifier = Macros.getIdentifierInfo(Name);
    MacroInfo *Clangs = Macros.getMacroInfo(Identifier);
    MacroInfo *Nvccs =
        Macros.getMacroInfo(Macros.getIdentifierInfo((Alias + Name).str()));
    if (Nvccs && !(Clangs && (describesType(Name) ||
                              Clangs->isIdenticalTo(*Nvccs, Macros, true))))
      SetAside[Identifier] = Nvccs;
  }
  if (!Settings.LackedBuiltins.contains("__has_builtin"))
    SetAside[Macros.getIdentifierInfo("__has_builtin")] = Macros.getMacroInfo(
        Macros.getIdentifierInfo((Alias + "__has_builtin").str()));
  for (const char *Name : {"__clang__", "__CUDA__"})
    Tested.insert(Macros.getIdentifierInfo(Name));
}

bool NvccView::isDefinedByNvcc(StringRef Name) {
  if (Settings.Predefined.contains(Name.str()))
    return true;
  if (Name.starts_with("__clang") || Name == "__CUDA__")
    return false;
  const auto *Files = std::get_if<toolchain::Preprocessed>(&preprocessed(0));
  return !Files || llvm::any_of(*Files, [&](const auto &Entry) {
    return Entry.second.Defines.contains(Name.str()) &&
           (Entry.second.IsSystem ||
            isWithin(Entry.first, Settings.ToolkitHeaders));
  });
}

/// Clang's headers include more than nvcc's, such as cuda.h with CUDA_VERSION.
void NvccView::hideUnknownMacros(SourceLocation At) {
  Tested.remove_if([&](IdentifierInfo *Name) {
    const MacroInfo *Macro = Macros.getMacroInfo(Name);
    if (!Macro || SetAside.contains(Name))
      return SetAside.contains(Name);
    if (Macro->isBuiltinMacro()
            ? Settings.LackedBuiltins.contains(Name->getName().str())
            : isClangs(Macro->getDefinitionLoc()) &&
                  !isDefinedByNvcc(Name->getName())) {
      SetAside[Name] = nullptr;
      exchange(Name, At);
    }
    return true;
  });
}

void NvccView::exchange(IdentifierInfo *Name, SourceLocation At) {
  MacroInfo *Shown = Macros.getMacroInfo(Name);
  if (MacroInfo *Restored = std::exchange(SetAside[Name], Shown))
    Macros.appendDefMacroDirective(Name, Restored, At);
  else if (Shown)
    Macros.appendMacroDirective(Name, new (Macros.getPreprocessorAllocator())
                                          UndefMacroDirective(At));
}

void NvccView::FileChanged(SourceLocation At, FileChangeReason Reason,
                           SrcMgr::CharacteristicKind Kind, FileID) {
  FileID File = Macros.getSourceManager().getFileID(At);
  if (Reason == EnterFile)
    enter(File, SrcMgr::isSystem(Kind));
  // The main file is entered before anything is defined.
  bool HasPrelude = Macros.isMacroDefined("__KSPLIT_PRELUDE");
  if (!HasPrelude || (Reason != EnterFile && Reason != ExitFile))
    return;
  if (SetAside.empty())
    findOwnMacros();
  if (ShowsNvcc != NvccFiles.contains(File))
    for (IdentifierInfo *Name : llvm::make_first_range(SetAside))
      exchange(Name, At);
  ShowsNvcc = NvccFiles.contains(File);
  if (!ShowsNvcc)
    return;
  hideUnknownMacros(At);
  answerBuiltins();
}

} // namespace ksplit::frontend

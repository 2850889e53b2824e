#include "toolchain/Flags.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

namespace ksplit::toolchain {
namespace {

enum class Topic {
  Other,
  Input,
  Output,
  Architecture,
  FloatingPoint,
  OptionsFile,
  Path,
  Relocatable,
  ToPtxas
};

struct Spelling {
  Topic About;
  bool TakesValue;
  llvm::StringRef Names;
};

// From `nvcc --help`. A flag that is not listed passes through as one word.
constexpr Spelling Spellings[] = {
    {Topic::Output, true,
     "-o --output-file -odir --output-directory -x --x -MF --dependency-output "
     "-MT --dependency-target-name -keep-dir --keep-dir -time --time"},
    {Topic::Output, false,
     "-c --compile -dw --device-w -cubin --cubin -ptx --ptx -fatbin --fatbin "
     "-cuda --cuda -E --preprocess -M -MM -MD -MMD -MP -keep --keep -run --run "
     "--generate-dependencies-with-compile -save-temps --save-temps "
     "--generate-nonsystem-dependencies-with-compile -link --link"},
    {Topic::Relocatable, false, "-dc --device-c"},
    {Topic::Architecture, true,
     "-arch --gpu-architecture -code --gpu-code -gencode --generate-code"},
    // It implies a target of its own.
    {Topic::Architecture, false, "-dlto --dlink-time-opt -lto --lto"},
    {Topic::FloatingPoint, true,
     "-fmad --fmad -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt"},
    {Topic::FloatingPoint, false, "-use_fast_math --use_fast_math"},
    {Topic::OptionsFile, true, "-optf --options-file"},
    {Topic::ToPtxas, true, "-Xptxas --ptxas-options"},
    {Topic::Path, true,
     "-I --include-path -isystem --system-include -include --pre-include -L "
     "--library-path"},
    {Topic::Other, true,
     "-D --define-macro -U --undefine-macro -l --library -O --optimize -std "
     "--std -ccbin --compiler-bindir -cudart --cudart -cudadevrt --cudadevrt "
     "-Xcompiler --compiler-options -Xlinker --linker-options -Xarchive "
     "--archive-options -Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin "
     "-rdc --relocatable-device-code -maxrregcount --maxrregcount -Werror "
     "--Werror -default-stream --default-stream -t --threads -m --machine "
     "-diag-suppress --diag-suppress -diag-error --diag-error -diag-warn "
     "--diag-warn -split-compile --split-compile -dopt --dopt -Ofc "
     "--Ofast-compile -ftemplate-depth --ftemplate-depth -compress-mode "
     "--compress-mode -target-dir --target-directory -arbin --archiver-binary "
     "-ldir --libdevice-directory -ftemplate-backtrace-limit "
     "--ftemplate-backtrace-limit -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -frandom-seed --frandom-seed"},
};

struct Flag {
  Topic About = Topic::Other;
  std::string Name;
  std::string Value;
  /// As it was written.
  Arguments Words;
  /// It is a part of a -Xcompiler.
  bool IsForHost = false;

  Arguments withPath(const std::string &Path) const {
    if (IsForHost)
      return {"-Xcompiler", Name + ",\"" + Path + '"'};
    return {Name, Path};
  }
};

const Spelling *findSpelling(llvm::StringRef Name) {
  for (const Spelling &Known : Spellings)
    if (llvm::is_contained(llvm::split(Known.Names, ' '), Name))
      return &Known;
  return nullptr;
}

/// The words that the host compiler gets. None if a shell would have to tell.
std::vector<llvm::StringRef> hostWordsOf(llvm::StringRef List) {
  static const llvm::Regex Word(R"(("[^"]*"|[^", ])+)");
  std::vector<llvm::StringRef> Words;
  if (List.find_first_of("'\\$`") != llvm::StringRef::npos)
    return Words;
  for (llvm::SmallVector<llvm::StringRef, 2> Found; Word.match(List, &Found);
       List = List.substr(Found[0].end() - List.begin()))
    Words.push_back(Found[0]);
  return Words;
}

/// A -Xcompiler that names paths, as Kokkos's does, is a flag for each word.
std::vector<Flag> partsOf(const Flag &Whole) {
  static const llvm::Regex PathOption(
      "^(-I|-isystem|-iquote|-idirafter|-include)(.*)");
  std::vector<llvm::StringRef> Words = hostWordsOf(Whole.Value);
  std::vector<Flag> Parts;
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    std::string Word = Words[Index].str();
    Flag &Part = Parts.emplace_back(
        Flag{Topic::Other, Whole.Name, Word, {Whole.Name, Word}, true});
    llvm::SmallVector<llvm::StringRef, 3> Found;
    if (!PathOption.match(Word, &Found))
      continue;
    Part.About = Topic::Path;
    Part.Name = Found[1];
    Part.Value = Found[2];
    if (Part.Value.empty() && Index + 1 < Words.size()) {
      Part.Value = Words[++Index];
      Part.Words.back() += "," + Part.Value;
    }
    std::erase(Part.Value, '"');
  }
  bool HasPath = llvm::any_of(
      Parts, [](const Flag &Part) { return Part.About == Topic::Path; });
  return HasPath ? Parts : std::vector{Whole};
}

std::vector<Flag> parse(const Arguments &Words) {
  std::vector<Flag> Flags;
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    llvm::StringRef Word = Words[Index];
    auto [Name, Value] = Word.split('=');
    Flag Next{Topic::Other, Name.str(), Value.str(), {Word.str()}};
    if (!Word.starts_with("-")) {
      Next.About = Topic::Input;
    } else if (const Spelling *Known = findSpelling(Name)) {
      Next.About = Known->About;
      if (Known->TakesValue && Name == Word && Index + 1 < Words.size()) {
        Next.Value = Words[++Index];
        Next.Words.push_back(Next.Value);
      }
    } else if (Word.starts_with("-I") || Word.starts_with("-L")) {
      Next = {Topic::Path, Word.take_front(2).str(), Word.drop_front(2).str(),
              Next.Words};
    }
    if (Next.Name == "-Xcompiler" || Next.Name == "--compiler-options")
      llvm::append_range(Flags, partsOf(Next));
    else
      Flags.push_back(std::move(Next));
  }
  return Flags;
}

Arguments rewrite(const Arguments &Words,
                  llvm::function_ref<Arguments(const Flag &)> Replacement) {
  Arguments Result;
  for (const Flag &Each : parse(Words))
    llvm::append_range(Result, Replacement(Each));
  return Result;
}

llvm::Expected<Arguments> expand(const Arguments &Flags, llvm::StringRef Folder,
                                 unsigned Depth) {
  constexpr unsigned DeepestOptionsFile = 16;
  if (Depth > DeepestOptionsFile)
    return fail(Problem::Flags, "an options file names itself");
  Arguments Result;
  for (const Flag &Each : parse(Flags)) {
    if (Each.About != Topic::OptionsFile) {
      llvm::append_range(Result, Each.Words);
      continue;
    }
    for (llvm::StringRef File : llvm::split(Each.Value, ',')) {
      auto Text = readFile(canonicalPath(File, Folder));
      if (!Text)
        return Text.takeError();
      auto Inner = expand(splitWords(*Text), Folder, Depth + 1);
      if (!Inner)
        return Inner.takeError();
      llvm::append_range(Result, *Inner);
    }
  }
  return Result;
}

} // namespace

unsigned lengthOfKnownFlag(llvm::StringRef Word) {
  llvm::StringRef Name = Word.split('=').first;
  const Spelling *Known = findSpelling(Name);
  return !Known ? 0 : Known->TakesValue && Name == Word ? 2 : 1;
}

llvm::Expected<Arguments> expandOptionsFiles(const Arguments &Flags,
                                             llvm::StringRef Folder) {
  return expand(Flags, Folder, 0);
}

Arguments withoutInputsAndOutputs(const Arguments &Flags) {
  return rewrite(Flags, [](const Flag &Each) -> Arguments {
    if (Each.About == Topic::Relocatable)
      return {"-rdc=true"};
    if (Each.About == Topic::Input || Each.About == Topic::Output)
      return {};
    return Each.Words;
  });
}

Arguments inputsOf(const Arguments &Flags) {
  return rewrite(Flags, [](const Flag &Each) {
    return Each.About == Topic::Input ? Each.Words : Arguments();
  });
}

std::optional<std::string> valueOfFlag(const Arguments &Flags,
                                       llvm::StringRef Names) {
  std::optional<std::string> Value;
  for (const Flag &Each : parse(Flags))
    if (llvm::is_contained(llvm::split(Names, ' '), Each.Name))
      Value = Each.Value;
  return Value;
}

Arguments withFlagsOfEnvironment(const Arguments &Flags) {
  auto WordsOf = [](llvm::StringRef Name) {
    return splitWords(llvm::sys::Process::GetEnv(Name).value_or(""));
  };
  Arguments All = WordsOf("NVCC_PREPEND_FLAGS");
  llvm::append_range(All, Flags);
  llvm::append_range(All, WordsOf("NVCC_APPEND_FLAGS"));
  return All;
}

Arguments
withEachPath(const Arguments &Flags,
             llvm::function_ref<Arguments(llvm::StringRef)> Replacements) {
  return rewrite(Flags, [&](const Flag &Each) {
    if (Each.About != Topic::Path)
      return Each.Words;
    Arguments Words;
    for (llvm::StringRef Given : llvm::split(Each.Value, ','))
      for (const std::string &Path : Replacements(Given))
        llvm::append_range(Words, Each.withPath(Path));
    return Words;
  });
}

static Arguments listedBy(const Arguments &Flags, llvm::StringRef Short,
                          llvm::StringRef Long) {
  return rewrite(Flags, [&](const Flag &Each) {
    Arguments Paths;
    if (Each.Name == Short || Each.Name == Long)
      for (llvm::StringRef Path : llvm::split(Each.Value, ','))
        Paths.push_back(Path.str());
    return Paths;
  });
}

Arguments forcedIncludes(const Arguments &Flags) {
  return listedBy(Flags, "-include", "--pre-include");
}

Arguments includeFolders(const Arguments &Flags) {
  return listedBy(Flags, "-I", "--include-path");
}

Arguments withoutArchitectures(const Arguments &Flags) {
  return rewrite(Flags, [](const Flag &Each) {
    return Each.About == Topic::Architecture ? Arguments() : Each.Words;
  });
}

Arguments withoutPreprocessing(const Arguments &Flags) {
  return rewrite(Flags, [](const Flag &Each) {
    llvm::StringRef Name = Each.Name;
    bool IsMacro = Name.starts_with("-D") || Name.starts_with("-U") ||
                   Name == "--define-macro" || Name == "--undefine-macro";
    return IsMacro || Each.About == Topic::Path ? Arguments() : Each.Words;
  });
}

Arguments withoutThreads(const Arguments &Flags) {
  return rewrite(Flags, [](const Flag &Each) {
    llvm::StringRef Name = Each.Name;
    bool IsThreads = Name == "--threads" || Name.rtrim("0123456789") == "-t";
    return IsThreads ? Arguments() : Each.Words;
  });
}

Arguments strictFlags(const Arguments &Flags) {
  Arguments Result = rewrite(Flags, [](const Flag &Each) -> Arguments {
    if (Each.About == Topic::FloatingPoint)
      return {};
    if (Each.About != Topic::ToPtxas)
      return Each.Words;
    Arguments Kept;
    for (llvm::StringRef Option : llvm::split(Each.Value, ','))
      if (!Option.contains("-fmad"))
        llvm::append_values(Kept, Each.Name, Option.str());
    return Kept;
  });
  Result.push_back("-fmad=false");
  return Result;
}

Arguments withMovedPaths(const Arguments &Flags, llvm::StringRef Folder,
                         llvm::StringRef From, llvm::StringRef To) {
  return rewrite(Flags, [&](const Flag &Each) -> Arguments {
    if (Each.About != Topic::Path)
      return Each.Words;
    Arguments Moved;
    for (llvm::StringRef Given : llvm::split(Each.Value, ',')) {
      std::string Path = canonicalPath(Given, Folder);
      std::string Copy = joinPath(To, relativePath(Path, From));
      std::string Found = isWithin(Path, From) ? canonicalPath(Copy) : "";
      bool IsFile = Each.Name == "-include" || Each.Name == "--pre-include";
      if (llvm::sys::fs::exists(Found))
        llvm::append_range(Moved, Each.withPath(Found));
      // A search path also keeps the original, for what was not copied.
      if (!IsFile || !llvm::sys::fs::exists(Found))
        llvm::append_range(Moved, Each.withPath(Given.str()));
    }
    return Moved;
  });
}

} // namespace ksplit::toolchain

// Checks that Clang parsed the tokens that nvcc compiles, in every file that
// sees nvcc's macros. A macro from Clang's own headers may stand for anything:
// assert, NULL and __device__ are spelled differently, and mean the same.
#ifndef KSPLIT_FRONTEND_PARSE_TOKENCHECK_H
#define KSPLIT_FRONTEND_PARSE_TOKENCHECK_H

#include "frontend/parse/Errors.h"
#include "frontend/parse/NvccView.h"

namespace ksplit::frontend {

struct TokenDifferences {
  /// Where nvcc compiles something else than Clang read.
  std::vector<ParseError> Errors;
  /// Some line differs for another of the architectures that are built.
  bool AmongArchitectures = false;
};

class TokenCheck : public clang::PPCallbacks {
public:
  TokenCheck(clang::Preprocessor &Macros, NvccView &View)
      : Macros(Macros), Sources(Macros.getSourceManager()), View(View) {}

  /// For each token that the parser takes.
  void record(const clang::Token &Lexeme);
  /// Once parsing has ended.
  TokenDifferences compare();

  void FileChanged(clang::SourceLocation At, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override;
  void MacroExpands(const clang::Token &Name,
                    const clang::MacroDefinition &Definition,
                    clang::SourceRange, const clang::MacroArgs *) override;

private:
  struct File {
    clang::FileID Id;
    /// Patterns: no blanks, and a wildcard for what Clang's macros wrote.
    toolchain::Lines Text;
    /// On these, one of Clang's macros wrote nothing, at a place not known.
    std::set<unsigned> LooseLines;
  };

  File &fileAt(clang::PresumedLoc At);
  bool isWrittenByClang(const clang::Token &Lexeme) const;
  ParseError difference(const File &Source, unsigned Line,
                        llvm::StringRef NvccText) const;
  void compareIncludes(const toolchain::Preprocessed &Nvccs,
                       std::vector<ParseError> &Errors) const;
  void comparePasses(const toolchain::Preprocessed &First,
                     const toolchain::Preprocessed &Other,
                     const toolchain::DevicePass &Pass,
                     TokenDifferences &Out) const;

  clang::Preprocessor &Macros;
  const clang::SourceManager &Sources;
  NvccView &View;
  /// By canonical path, as #line gives it.
  std::map<std::string, File> Files;
  llvm::StringMap<File *> ByName;
};

} // namespace ksplit::frontend

#endif

// Shows the user's files, and other people's headers, the macros that they see
// under nvcc. Only the headers that come with a compiler or with CUDA see
// Clang's own, without which it cannot parse them.
#ifndef KSPLIT_FRONTEND_PARSE_NVCCVIEW_H
#define KSPLIT_FRONTEND_PARSE_NVCCVIEW_H

#include "toolchain/Preprocessing.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <variant>

namespace ksplit::frontend {

/// Before the preprocessor is made.
void defineNvccMacros(clang::CompilerInstance &Compiler,
                      const toolchain::Implied &Settings);

class NvccView : public clang::PPCallbacks {
public:
  /// \p Changes stand in for those files.
  NvccView(clang::Preprocessor &Macros, const toolchain::Compilation &How,
           const toolchain::Implied &Settings, const FileContents &Changes)
      : Macros(Macros), How(How), Settings(Settings), Changes(Changes) {}

  const toolchain::Compilation &compilation() const { return How; }
  const toolchain::Implied &settings() const { return Settings; }

  /// True for a file that sees Clang's macros, and for Clang's own macros.
  bool isClangs(clang::SourceLocation At) const;
  /// Whether a system header would see Clang's macros.
  bool comesWithCompiler(llvm::StringRef Path, llvm::StringRef Content) const;

  /// nvcc's device pass of this number, or why it cannot be had.
  const std::variant<toolchain::Preprocessed, Diagnostic> &
  preprocessed(size_t Pass);

  void FileChanged(clang::SourceLocation At, FileChangeReason Reason,
                   clang::SrcMgr::CharacteristicKind Kind,
                   clang::FileID) override;

private:
  void enter(clang::FileID File, bool IsSystem);
  void findOwnMacros();
  void answerBuiltins();
  void hideUnknownMacros(clang::SourceLocation At);
  bool isDefinedByNvcc(llvm::StringRef Name);
  void exchange(clang::IdentifierInfo *Name, clang::SourceLocation At);

  clang::Preprocessor &Macros;
  const toolchain::Compilation &How;
  const toolchain::Implied &Settings;
  const FileContents &Changes;

  std::map<size_t, std::variant<toolchain::Preprocessed, Diagnostic>> Passes;
  llvm::DenseSet<clang::FileID> NvccFiles;
  bool ShowsNvcc = false;
  /// The definitions of the compiler that is not shown now. Null for none.
  llvm::MapVector<clang::IdentifierInfo *, clang::MacroInfo *> SetAside;
  /// Names in the #if lines of NvccFiles, until Clang's headers define them.
  llvm::SetVector<clang::IdentifierInfo *> Tested;
  /// Those of them that `__has_builtin` may be asked about.
  llvm::SetVector<clang::IdentifierInfo *> Builtins;
  size_t Answered = 0;
  bool TestsBuiltins = false;
};

} // namespace ksplit::frontend

#endif

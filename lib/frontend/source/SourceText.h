// The user's files as text and tokens, with what the preprocessor did to them.
#ifndef KSPLIT_FRONTEND_SOURCE_SOURCETEXT_H
#define KSPLIT_FRONTEND_SOURCE_SOURCETEXT_H

#include "model/Unit.h"
#include "clang/Lex/Preprocessor.h"

namespace clang {
class Decl;
} // namespace clang

namespace ksplit::frontend {

Location locate(const clang::SourceManager &Sources, clang::SourceLocation At);

bool testsArchitecture(llvm::StringRef Condition);

/// Bytes of one file.
struct Span {
  clang::FileID File;
  unsigned Begin = 0;
  unsigned End = 0;

  explicit operator bool() const { return File.isValid(); }
  bool contains(const Span &Inner) const {
    return File == Inner.File && Begin <= Inner.Begin && Inner.End <= End;
  }
};

/// Replacement texts by offset, each with the length that it replaces.
using Edits = std::map<unsigned, std::pair<unsigned, std::string>>;

/// Each with the directive that tests it.
using TestedNames = std::set<std::pair<std::string, clang::SourceLocation>>;

class SourceText {
public:
  struct Token {
    unsigned Begin;
    unsigned End;
    clang::tok::TokenKind Kind;
    const clang::IdentifierInfo *Name;
  };

  /// Starts to listen to \p Macros. The main file ends in \p Appended, which is
  /// not the user's.
  SourceText(clang::Preprocessor &Macros, llvm::StringRef Appended);

  const clang::SourceManager &sources() const { return Sources; }
  /// Fills in the files and their markers, once parsing has ended.
  void describeFiles(model::Unit &Out);

  /// Grown to whole macro invocations.
  Span outerSpan(clang::SourceRange Range) const;
  /// Invalid unless some text stands for this range and nothing more.
  Span exactSpan(clang::SourceRange Range) const;
  /// \p Text, grown to hold the attributes that macros put before it.
  Span withAttributes(Span Text, const clang::Decl *Declared) const;
  /// With the semicolon that follows, if it does not end in one.
  Span withSemicolon(Span Text);
  clang::SourceLocation locationOf(clang::FileID File, unsigned Offset) const;
  model::Anchor anchorAfter(Span Text);

  /// Without markers, directives other than #pragma, and skipped code, and with
  /// the text of each file that it includes.
  std::string text(Span Text, const Edits &Changes = {});
  /// Without comments.
  llvm::ArrayRef<Token> tokens(Span Text);
  /// Where the comment that follows \p Text on its line ends, or Text.End.
  unsigned endOfTrailingComment(Span Text);

  /// The identifiers that may be variables, also those that macros bring in.
  llvm::SetVector<const clang::IdentifierInfo *> names(Span Text);
  /// Fails if the text uses two definitions of one macro.
  bool collectMacros(Span Text, std::set<model::MacroUse> &Uses);
  /// Of those, the ones that another source file may lack: the user's, and a
  /// library's plain constants.
  bool collectPortableMacros(Span Text, std::set<model::MacroUse> &Uses);
  std::string definitionAt(llvm::StringRef Macro, clang::SourceLocation At);
  /// The body of the user's macro that \p Invocation is, on one line and with
  /// its arguments put in. Empty if that text could mean something else.
  std::string expandOnce(Span Invocation);
  /// Adds the conditions of the #if lines in \p Text, and each name that they
  /// test.
  void collectConditions(Span Text, model::Kernel &Out, TestedNames &Tested);
  bool hasInclude(Span Text);
  /// The first #include in \p Text that text() cannot stand in for: of a system
  /// header, or where no statement or element of a list starts.
  clang::SourceLocation findOddInclude(Span Text);
  /// What follows the last #include in \p Text.
  Span afterIncludes(Span Text);
  /// The #include in \p Text that brings \p At in, or else \p At.
  clang::SourceLocation within(Span Text, clang::SourceLocation At) const;
  /// Empty, after the last of the user's text that is not blank.
  Span endOfMainFile() const;
  /// Without a byte order mark.
  Span wholeFile(clang::FileID Id) const;
  /// __LINE__ or __COUNTER__, if the user's \p Text expands one. The former
  /// does not count within \p Excused.
  llvm::StringRef positionMacroIn(Span Text, Span Excused = {}) const;
  /// What stands for the name at \p At, if each of the built-in macros in \p
  /// Values is to have that value: the value itself, a twin of the user's
  /// macro, or the name if it expands none of them. Twins end in \p Suffix, and
  /// are added to \p Twins.
  std::string withValues(const clang::IdentifierInfo *Name,
                         clang::SourceLocation At,
                         const std::map<llvm::StringRef, std::string> &Values,
                         llvm::StringRef Suffix,
                         std::set<model::MacroUse> &Twins);
  /// Each `#pragma pack` of the user's.
  llvm::ArrayRef<clang::SourceLocation> packPragmas() const {
    return PackPragmas;
  }
  /// True if `// ksplit: skip` stands in the comments just before \p Text.
  bool isSkipped(Span Text);

  std::shared_ptr<const model::NameHashes> identifiers() const {
    return Identifiers;
  }
  bool comparesArchitecture() const { return ComparesArchitecture; }
  /// For a test that no #if of the user's shows.
  void noteArchitectureTest() { ComparesArchitecture = true; }

private:
  struct Directive {
    unsigned Offset;
    std::string Keyword;
    std::string Rest;
  };
  using Range = std::pair<unsigned, unsigned>;
  struct File {
    llvm::StringRef Content;
    std::vector<Token> Tokens;
    std::vector<Token> Comments;
    std::vector<Directive> Directives;
    /// In skipped code, the names in a statement before its <<<.
    std::vector<Token> SkippedLaunches;
    /// What text() leaves out, in order and with no overlap.
    std::vector<Range> Hidden;
  };
  class Listener;
  using Inclusions =
      std::map<std::pair<clang::FileID, unsigned>, clang::FileID>;

  File &file(clang::FileID Id);
  llvm::StringRef userContentOf(clang::FileID Id) const;
  llvm::ArrayRef<Directive> directives(Span Text);
  bool startsDefault(llvm::ArrayRef<Directive> Lines, clang::FileID Id,
                     bool MayBeGuard);
  void collectTested(llvm::StringRef Condition, clang::SourceLocation At,
                     TestedNames &Tested);
  /// The files that \p Text itself includes, by the offsets of their names.
  llvm::iterator_range<Inclusions::const_iterator> includesIn(Span Text) const;
  /// \p Text, and each file that it brings in.
  llvm::SmallVector<Span, 1> withIncluded(Span Text) const;
  void lex(clang::FileID Id, File &Out);
  std::string spellDefinition(
      llvm::StringRef Name, const clang::MacroInfo &Macro,
      llvm::function_ref<std::string(const clang::IdentifierInfo *)> Rename);
  const clang::MacroInfo *macroAt(const clang::IdentifierInfo *Name,
                                  clang::SourceLocation At) const;
  void
  visitNames(Span Text,
             llvm::function_ref<void(const clang::IdentifierInfo *,
                                     clang::SourceLocation, bool InLibrary)>
                 Visit);

  clang::Preprocessor &Macros;
  const clang::SourceManager &Sources;
  llvm::StringRef Appended;
  std::map<clang::FileID, File> Files;
  std::vector<clang::FileID> UserFiles;
  Inclusions Included;
  std::vector<clang::SourceRange> Skipped;
  std::map<std::pair<clang::FileID, unsigned>, llvm::StringRef> PositionMacros;
  std::vector<clang::SourceLocation> PackPragmas;
  /// Whether each conditional directive held, by the location of its keyword.
  std::map<clang::SourceLocation, bool> Outcomes;
  std::shared_ptr<model::NameHashes> Identifiers;
  bool ComparesArchitecture = false;
};

} // namespace ksplit::frontend

#endif

// Text that knows its indentation.
#ifndef KSPLIT_EMIT_WRITER_H
#define KSPLIT_EMIT_WRITER_H

#include "emit/Renaming.h"
#include "model/Origin.h"
#include "support/Diagnostic.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace ksplit::emit {

class Writer {
public:
  explicit Writer(bool MapsLines = false) : MapsLines(MapsLines) {}

  /// From now on, userPiece says where its text came from.
  void markOrigins() { MarksOrigins = true; }
  bool marksOrigins() const { return MarksOrigins; }
  std::string userPiece(llvm::StringRef Text, model::Piece Kind,
                        const model::Origin &From = {}) const {
    std::string Piece = renamed(Text, Copies);
    return MarksOrigins ? model::marked(Piece, Kind, From) : Piece;
  }
  /// From now on, userPiece has its text call these.
  void callCopies(CopyNames Names) { Copies = std::move(Names); }

  /// If lines are mapped, the next one counts as that of \p Where.
  void locate(const Location &Where);
  /// Code or a comment of ksplit's own, broken where it is long.
  void line(const llvm::Twine &Text);
  /// Never broken, as it may hold the user's text.
  void verbatim(const llvm::Twine &Text);
  /// At most one in a row, and none after an opening brace.
  void blankLine();
  /// At the margin.
  void directive(const llvm::Twine &Text);
  /// The user's text, which started \p Column columns in.
  void userText(llvm::StringRef Text, unsigned Column);
  /// The comments and pragmas between two of the user's statements.
  void lead(llvm::StringRef Text);
  /// Adds to the last line.
  void append(const llvm::Twine &Text);
  /// Moves the statements after the line at \p Offset of the text onto that
  /// line, if they fit and are at most \p Most.
  void joinStatements(size_t Offset, size_t Most);
  /// On one line, if there are few \p Members and they fit.
  void record(const llvm::Twine &Head, llvm::ArrayRef<std::string> Members);
  /// `Head(Items)Tail`.
  void list(const llvm::Twine &Head, llvm::ArrayRef<std::string> Items,
            const llvm::Twine &Tail);

  void exitIf(const llvm::Twine &Condition);

  /// One level to the left of the statements around it.
  void label(llvm::StringRef Text);

  void indent(int Levels = 1) { Depth += Levels; }
  void open(const llvm::Twine &Text);
  void close(const llvm::Twine &Text = "}");

  /// Puts \p Comment after the line that ends at \p End of the text. Where it
  /// does not fit, it goes on lines of its own at \p Otherwise.
  void annotate(size_t End, size_t Otherwise, const std::string &Comment);

  const std::string &text() const { return Written; }

private:
  std::string margin() const { return std::string(size_t{2} * Depth, ' '); }

  bool MapsLines;
  bool MarksOrigins = false;
  CopyNames Copies;
  /// Written only if a line follows, as text may be appended to the last one.
  Location Next;
  std::string Written;
  unsigned Depth = 0;
};

std::string lineDirective(const Location &Where);

/// A C++ string literal with this content.
std::string stringLiteral(llvm::StringRef Content);

} // namespace ksplit::emit

#endif

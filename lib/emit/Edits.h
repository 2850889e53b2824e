// Changes to the user's files, which leave all other bytes as they were.
#ifndef KSPLIT_EMIT_EDITS_H
#define KSPLIT_EMIT_EDITS_H

#include "model/Unit.h"

namespace ksplit::emit {

class Edits {
public:
  explicit Edits(const FileContents &Sources) : Sources(Sources) {}

  /// Insertions at one offset keep their order; a repeated edit counts once.
  void replace(const std::string &File, unsigned Begin, unsigned End,
               std::string Text);
  void insert(const std::string &File, unsigned Offset, std::string Text);
  /// \p Lines come on lines of their own.
  void insertLines(const model::Anchor &At, const std::string &Lines);
  /// Before the file's first line, so that none of its macros reach the header.
  void include(const std::string &File, const std::string &Header,
               const std::string &After = "");

  /// Puts the name of a library's function into \p Macro, after its qualifier.
  void route(const model::LibraryCall &Call, const std::string &Macro);

  llvm::StringRef original(const std::string &File) const {
    return Sources.at(File);
  }
  std::vector<std::string> files() const;
  /// The new contents of the files that changed.
  llvm::Expected<FileContents> apply() const;

private:
  const FileContents &Sources;
  /// By file, then by range.
  std::map<std::string,
           std::map<std::pair<unsigned, unsigned>, std::vector<std::string>>>
      Changes;
};

} // namespace ksplit::emit

#endif

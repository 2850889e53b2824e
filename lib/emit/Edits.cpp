#include "emit/Edits.h"
#include "clang/Tooling/Core/Replacement.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {

void Edits::replace(const std::string &File, unsigned Begin, unsigned End,
                    std::string Text) {
  if (original(File).detectEOL() == "\r\n") {
    llvm::erase(Text, '\r');
    Text = llvm::join(llvm::split(Text, '\n'), "\r\n");
  }
  std::vector<std::string> &There = Changes[File][{Begin, End}];
  if (!llvm::is_contained(There, Text))
    There.push_back(std::move(Text));
}

void Edits::insert(const std::string &File, unsigned Offset, std::string Text) {
  replace(File, Offset, Offset, std::move(Text));
}

void Edits::insertLines(const model::Anchor &At, const std::string &Lines) {
  llvm::StringRef Rest = original(At.File).drop_front(At.Offset).ltrim(" \t\r");
  llvm::StringRef Text = Lines;
  insert(At.File, At.Offset,
         ("\n\n" + (Rest.starts_with("\n") ? Text.rtrim('\n') : Text)).str());
}

void Edits::include(const std::string &File, const std::string &Header,
                    const std::string &After) {
  constexpr llvm::StringRef ByteOrderMark = "\xEF\xBB\xBF";
  unsigned Start =
      original(File).starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  insert(File, Start, "#include \"" + Header + "\"\n" + After);
}

void Edits::route(const model::LibraryCall &Call, const std::string &Macro) {
  const std::string &File = Call.Where.File;
  insert(File, Call.Begin, Macro + "(");
  insert(File, Call.NameBegin, ", ");
  insert(File, Call.End, ")");
}

std::vector<std::string> Edits::files() const {
  std::vector<std::string> Files;
  llvm::append_range(Files, llvm::make_first_range(Changes));
  return Files;
}

llvm::Expected<FileContents> Edits::apply() const {
  FileContents Result;
  for (const auto &[File, Ranges] : Changes) {
    clang::tooling::Replacements All;
    for (const auto &[Range, Texts] : Ranges)
      if (llvm::Error Clash =
              All.add({File, Range.first, Range.second - Range.first,
                       llvm::join(Texts, "")}))
        return fail({{File},
                     Problem::Internal,
                     "two edits overlap: " + llvm::toString(std::move(Clash)),
                     ""});
    auto Changed = clang::tooling::applyAllReplacements(original(File), All);
    if (!Changed)
      return Changed.takeError();
    Result[File] = std::move(*Changed);
  }
  return Result;
}

} // namespace ksplit::emit

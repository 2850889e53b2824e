#include "model/Origin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::model {

static constexpr llvm::StringLiteral Opening = "/*ksplit@";

std::string marked(llvm::StringRef Text, Piece Kind, const Origin &From) {
  if (Kind != Piece::Result && From.Begin.empty())
    return Text.str();
  return llvm::formatv(
      "{0}{1} {2} {3:$[.]} {4:$[.]}{5}*/{6}{0}*/", Opening,
      static_cast<unsigned>(Kind), From.Function,
      llvm::iterator_range(From.Begin), llvm::iterator_range(From.End),
      From.Element ? " " + std::to_string(*From.Element) : "", Text);
}

static Position readPosition(llvm::StringRef &Fields) {
  Position Path;
  Fields.consume_front(" ");
  for (unsigned Offset = 0; !Fields.consumeInteger(10, Offset);
       Fields.consume_front("."))
    Path.push_back(Offset);
  return Path;
}

std::vector<Mark> marksIn(llvm::StringRef Printed) {
  std::vector<Mark> Marks;
  std::vector<size_t> Open;
  for (size_t At = Printed.find(Opening); At != llvm::StringRef::npos;
       At = Printed.find(Opening, At + 1)) {
    llvm::StringRef Fields = Printed.substr(At + Opening.size());
    if (Fields.starts_with("*/") && !Open.empty()) {
      Marks[Open.back()].End = At;
      Open.pop_back();
      continue;
    }
    Position Kind = readPosition(Fields);
    Position Function = readPosition(Fields);
    if (Kind.empty() || Function.empty())
      continue;
    Open.push_back(Marks.size());
    Marks.push_back(
        {static_cast<Piece>(Kind.front()),
         {Function.front(), readPosition(Fields), readPosition(Fields)},
         static_cast<unsigned>(At)});
    if (Position Element = readPosition(Fields); !Element.empty())
      Marks.back().From.Element = Element.front();
  }
  return Marks;
}

} // namespace ksplit::model

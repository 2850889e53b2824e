#include "emit/Renaming.h"
#include "support/RuntimeNames.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {

static bool isInWord(char Letter) {
  return llvm::isAlnum(Letter) || Letter == '_' || !llvm::isASCII(Letter);
}

/// The comment, literal, word or single character that \p Text starts with.
static llvm::StringRef firstLexemeOf(llvm::StringRef Text) {
  if (Text.starts_with("//"))
    return Text.split('\n').first;
  if (Text.starts_with("/*"))
    return Text.take_front(std::min(Text.find("*/", 2), Text.size()) + 2);
  size_t End = 1;
  if (Text.front() == '"' || Text.front() == '\'') {
    while (End < Text.size() && Text[End] != Text.front())
      End += Text[End] == '\\' ? 2 : 1;
    return Text.take_front(End + 1);
  }
  while (isInWord(Text.front()) && End < Text.size() &&
         (isInWord(Text[End]) ||
          (llvm::isDigit(Text.front()) && Text[End] == '\'')))
    ++End;
  return Text.take_front(End);
}

static llvm::StringRef withoutQualifier(llvm::StringRef Before) {
  while (Before.consume_back("::"))
    while (!Before.empty() && isInWord(Before.back()))
      Before = Before.drop_back();
  return Before;
}

std::string renamed(llvm::StringRef Text, const CopyNames &Copies) {
  if (Copies.empty())
    return Text.str();
  std::string Result;
  while (!Text.empty()) {
    llvm::StringRef Lexeme = firstLexemeOf(Text);
    Text = Text.drop_front(Lexeme.size());
    auto Copy = Copies.find(Lexeme);
    if (Copy == Copies.end()) {
      Result += Lexeme;
      continue;
    }
    llvm::StringRef Before = withoutQualifier(Result);
    bool IsCall =
        Text.ltrim().starts_with("(") || Text.ltrim().starts_with("<");
    bool IsOther = Before.rtrim().ends_with(".") ||
                   Before.rtrim().ends_with("->") || Result.ends_with(">::") ||
                   Result.ends_with(inRuntime(""));
    if (IsCall && !IsOther)
      Result.resize(Before.size());
    Result += IsCall && !IsOther ? llvm::StringRef(Copy->second) : Lexeme;
  }
  return Result;
}

} // namespace ksplit::emit

#include "support/Checksum.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace ksplit {
using llvm::StringRef;

namespace {

struct RawToken {
  StringRef Text;
  bool IsComment;
  bool StartsLine;
};

std::vector<RawToken> lex(const std::string &Text) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Raw({}, Language, Text.data(), Text.data(),
                   Text.data() + Text.size());
  Raw.SetCommentRetentionState(true);
  std::vector<RawToken> Tokens;
  for (clang::Token Next;
       Raw.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);)
    Tokens.push_back(
        {{Raw.getBufferLocation() - Next.getLength(), Next.getLength()},
         Next.is(clang::tok::comment),
         Next.isAtStartOfLine()});
  return Tokens;
}

std::vector<StringRef> textsOf(const std::string &Text, bool OfComments) {
  std::vector<StringRef> Texts;
  for (const RawToken &Each : lex(Text))
    if (Each.IsComment == OfComments)
      Texts.push_back(Each.Text);
  return Texts;
}

/// Without its blanks, and without the marks that start each of its lines.
std::string lettersOf(StringRef Comment) {
  StringRef Marks = Comment.starts_with("//") ? "/!" : "* \t";
  if (Comment.consume_front("/*"))
    Comment.consume_back("*/");
  std::string Letters;
  for (StringRef Line : llvm::split(Comment, '\n'))
    Letters += Line.ltrim(Marks);
  std::erase_if(Letters, llvm::isSpace);
  return Letters;
}

/// Does nothing unless \p Text ends in a string and \p Token is one.
bool joinStrings(std::string &Text, StringRef Token) {
  if (!Text.ends_with('"') || !Token.consume_front("\""))
    return false;
  Text.pop_back();
  Text += Token;
  return true;
}

bool closesNamespace(StringRef Comment) {
  static const llvm::Regex Closing(
      "^// *(end )?(anonymous )?namespace( +[[:alnum:]_:]+)? *$");
  return Closing.match(Comment);
}

/// Prints tokens with braces around the body of each `if` and loop.
class BracePrinter {
public:
  explicit BracePrinter(llvm::ArrayRef<std::string> Tokens) : Rest(Tokens) {}

  std::string print() {
    while (!Rest.empty())
      isAt("}") ? copy() : statement();
    return std::move(Text);
  }

private:
  bool isAt(StringRef Token) const {
    return !Rest.empty() && Rest.front() == Token;
  }

  void copy() {
    if (!Rest.empty())
      Text += Rest.consume_front() + '\n';
  }

  void statement() {
    if (isAt("{"))
      return block();
    while (!Rest.empty() && !isAt("}") && !isAt(";")) {
      if (isAt("if") || isAt("for") || isAt("while") || isAt("do"))
        return controlled();
      isAt("{") ? block() : copy();
    }
    if (isAt(";"))
      copy();
  }

  void block() {
    copy();
    while (!Rest.empty() && !isAt("}"))
      statement();
    copy();
  }

  void controlled() {
    StringRef Keyword = Rest.front();
    copy();
    if (isAt("constexpr"))
      copy();
    for (int Depth = 0;
         Keyword != "do" && !Rest.empty() && (Depth || isAt("("));) {
      Depth += isAt("(") - isAt(")");
      copy();
      if (Depth == 0)
        break;
    }
    body();
    if (Keyword == "do") {
      statement();
    } else if (Keyword == "if" && isAt("else")) {
      copy();
      body();
    }
  }

  void body() {
    if (isAt("{"))
      return block();
    Text += "{\n";
    statement();
    Text += "}\n";
  }

  llvm::ArrayRef<std::string> Rest;
  std::string Text;
};

/// What a formatter may move past some tokens is kept apart from the code, with
/// a position that does not count those tokens.
class CanonicalForm {
public:
  void addLine(llvm::ArrayRef<RawToken> Line) {
    if (Line.front().Text == "#")
      return addDirective(Line);
    for (const RawToken &Each : Line)
      if (!Each.IsComment)
        addToken(Each.Text);
      else if (Each.StartsLine || Code.empty() || !closesNamespace(Each.Text))
        addRemark(lettersOf(Each.Text));
  }

  std::string text() const {
    return llvm::join_items('\0', BracePrinter(Code).print(), Remarks,
                            Qualifiers, std::to_string(Includes));
  }

private:
  void addDirective(llvm::ArrayRef<RawToken> Line) {
    std::string Text;
    for (const RawToken &Each : Line)
      if (Each.IsComment)
        Text += lettersOf(Each.Text);
      else if (!joinStrings(Text, Each.Text))
        Text += " " + Each.Text.str();
    if (StringRef(Text).starts_with(" # include ")) {
      Includes += llvm::xxh3_64bits(llvm::join_items(
          ' ', Text, std::to_string(Position), std::to_string(Directives)));
      return;
    }
    ++Directives;
    addRemark(Text);
  }

  void addRemark(const std::string &Text) {
    if (!Text.empty() && std::exchange(RemarkPosition, Position) != Position)
      Remarks += "\n" + std::to_string(Position) + "\n";
    Remarks += Text;
  }

  void addToken(StringRef Token) {
    if (Token == "const" || Token == "volatile") {
      Qualifiers += Token.str() + std::to_string(Separators);
    } else if (Token == ">>" || Token == "<<") {
      addToken(Token.take_front());
      addToken(Token.take_front());
    } else if (Code.empty() || !joinStrings(Code.back(), Token)) {
      Code.push_back(Token.str());
      Position += Token != "{" && Token != "}";
      Separators += StringRef("*&;=(),").contains(Token.front());
    }
  }

  std::vector<std::string> Code;
  /// The comments and the directives.
  std::string Remarks;
  std::string Qualifiers;
  uint64_t Includes = 0;
  size_t Position = 0;
  size_t RemarkPosition = 0;
  size_t Separators = 0;
  size_t Directives = 0;
};

} // namespace

std::vector<StringRef> tokensOf(const std::string &Text) {
  return textsOf(Text, false);
}

std::vector<StringRef> commentsOf(const std::string &Text) {
  return textsOf(Text, true);
}

std::string checksumOfCode(StringRef Code) {
  std::string Text = Code.str();
  std::erase(Text, '\r');
  Text = llvm::join(llvm::split(Text, "\\\n"), "");
  CanonicalForm Form;
  std::vector<RawToken> Tokens = lex(Text);
  for (llvm::ArrayRef<RawToken> Rest = Tokens; !Rest.empty();) {
    size_t Length = 1;
    while (Length < Rest.size() && !Rest[Length].StartsLine)
      ++Length;
    Form.addLine(Rest.take_front(Length));
    Rest = Rest.drop_front(Length);
  }
  return checksumOfBytes(Form.text());
}

std::string checksumOfBytes(StringRef Bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(Bytes), true, 16);
}

} // namespace ksplit

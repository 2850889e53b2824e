#include "rewrite/UndoCallables.h"
#include "support/Checksum.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Regex.h"
#include <map>

namespace ksplit::rewrite {
using llvm::StringRef;

namespace {

/// "CALL" for KSPLIT2_CALL, in any version. Empty for another token.
StringRef macroOf(StringRef Token) {
  if (!Token.consume_front("KSPLIT"))
    return "";
  StringRef Rest = Token.ltrim("0123456789");
  return Rest.size() != Token.size() && Rest.consume_front("_") ? Rest : "";
}

class CallableRestorer {
public:
  explicit CallableRestorer(const std::string &Text)
      : Text(Text), Tokens(tokensOf(Text)) {}

  std::string restore() {
    for (size_t At = 1; At + 1 < Tokens.size(); ++At) {
      StringRef Macro = macroOf(Tokens[At]);
      size_t Close = Macro.empty() ? Tokens.size() : closerOf(At + 1);
      if (Close + 1 >= Tokens.size())
        continue;
      if (Macro == "CALL")
        restoreCall(At, Close);
      else if (Macro == "LAMBDA" && Tokens[At - 1] == "(")
        restoreLambda(At - 1, Close);
      else if (Macro == "CAPTURES" && Tokens[Close + 1] == ";")
        remove(Tokens[At - 1] == "{" ? Tokens[At - 1].end()
                                     : Tokens[At].begin(),
               Tokens[Close + 1].end());
    }
    std::string Result = Text;
    for (const auto &[Begin, Change] : llvm::reverse(Changes))
      Result.replace(Begin - Text.data(), Change.first - Begin, Change.second);
    return Result;
  }

private:
  /// The number of tokens if there is none.
  size_t closerOf(size_t Open) const {
    if (Tokens[Open] != "(")
      return Tokens.size();
    for (int Depth = 0; Open < Tokens.size(); ++Open)
      if (Depth += (Tokens[Open] == "(") - (Tokens[Open] == ")"); Depth == 0)
        break;
    return Open;
  }

  /// The user's comments stay.
  void remove(const char *Begin, const char *End) {
    std::string Old(Begin, End);
    std::string Kept;
    for (StringRef Comment : commentsOf(Old))
      Kept +=
          Comment.str() +
          (Comment.starts_with("//") ? StringRef(Text).detectEOL() : "").str();
    Changes[Begin] = {End, Kept};
  }
  void remove(size_t At) { remove(Tokens[At].begin(), Tokens[At].end()); }

  /// With the blank that ksplit put after it.
  const char *endOf(size_t At) const {
    return Tokens[At].end() + (*Tokens[At].end() == ' ');
  }

  /// KSPLIT_CALL(library::, name)
  void restoreCall(size_t At, size_t Close) {
    size_t Comma =
        llvm::find(llvm::drop_begin(Tokens, At), ",") - Tokens.begin();
    if (Comma > Close)
      return;
    remove(Tokens[At].begin(), Tokens[At + 1].end());
    remove(Tokens[Comma].begin(), endOf(Comma));
    remove(Close);
  }

  /// (KSPLIT_LAMBDA(...) LAMBDA)
  void restoreLambda(size_t Open, size_t Close) {
    size_t End = closerOf(Open);
    if (End >= Tokens.size())
      return;
    remove(Tokens[Open].begin(), endOf(Close));
    remove(End);
  }

  const std::string &Text;
  std::vector<StringRef> Tokens;
  std::map<const char *, std::pair<const char *, std::string>> Changes;
};

} // namespace

std::string restoreCallables(const std::string &Text) {
  // A comment after the #include stays.
  static const llvm::Regex Include(
      "# *include *\"[^\"\n]*ksplit_runtime/v[0-9]+/libraries/[^\"\n]+\"[ "
      "\t]*(\r?\n)?");
  std::string Restored = CallableRestorer(Text).restore();
  while (Include.match(Restored))
    Restored = Include.sub("", Restored);
  return Restored;
}

} // namespace ksplit::rewrite

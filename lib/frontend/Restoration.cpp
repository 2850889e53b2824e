#include "frontend/Restoration.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::frontend {
using llvm::StringRef;

namespace {

/// Each is a part of \p Text, which ends in a null.
std::vector<StringRef> tokensOf(StringRef Text) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Raw({}, Language, Text.begin(), Text.begin(), Text.end());
  std::vector<StringRef> Tokens;
  for (clang::Token Next;
       Raw.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);)
    Tokens.emplace_back(Raw.getBufferLocation() - Next.getLength(),
                        Next.getLength());
  return Tokens;
}

/// What a wrapper's name adds to its kernel's. Empty if it is no such name.
StringRef suffixOf(StringRef Name) {
  static const llvm::Regex Wrapper("._split(_[0-9]+)?$");
  llvm::SmallVector<StringRef> Found;
  return Wrapper.match(Name, &Found) ? Found[0].drop_front() : StringRef();
}

class LaunchRestorer {
public:
  explicit LaunchRestorer(const std::string &Text)
      : Text(Text), Tokens(tokensOf(Text)) {}

  std::string restore() {
    for (size_t At = 0; At < Tokens.size(); ++At)
      if (isAt(At, {"(", "ksplit", "::", "launch", "("}))
        restoreCall(At);
      else if (isAt(At,
                    {"[", "&", "]", "(", "const", "ksplit", "::", "Launch"}))
        At = restoreOrderedCall(At);
      else if (isAt(At, {"KSPLIT_THROUGH", "("}))
        restoreName(At);
      else if (isAt(At, {"ksplit", "::", "launchKernel", "("}))
        restoreLaunchKernel(At);
    std::string Result = Text;
    for (const auto &[Range, New] : llvm::reverse(Changes))
      Result.replace(Range.first - Text.data(), Range.second - Range.first,
                     New);
    return Result;
  }

private:
  bool isAt(size_t At, llvm::ArrayRef<StringRef> Wanted) const {
    return At <= Tokens.size() &&
           llvm::ArrayRef(Tokens).drop_front(At).take_front(Wanted.size()) ==
               Wanted;
  }

  /// The number of tokens if there is none.
  size_t closerOf(size_t Open) const {
    for (int Depth = 0; Open < Tokens.size(); ++Open)
      if (Depth += (Tokens[Open] == "(") - (Tokens[Open] == ")"); Depth == 0)
        break;
    return Open;
  }

  void replace(const char *Begin, const char *End, std::string New = "") {
    Changes[{Begin, End}] = std::move(New);
  }

  /// Of the last wrapper that is named in the statement before \p At.
  bool dropSuffixBefore(size_t At) {
    for (; At > 0 && Tokens[At - 1] != ";"; --At)
      if (StringRef Suffix = suffixOf(Tokens[At - 1]); !Suffix.empty()) {
        replace(Suffix.begin(), Suffix.end());
        return true;
      }
    return false;
  }

  /// With the blank that ksplit put after a comma.
  const char *endOfSeparator(size_t At) const {
    return Tokens[At] != "," ? Tokens[At].begin()
                             : Tokens[At].end() + (*Tokens[At].end() == ' ');
  }

  /// k_split(ksplit::launch(CONFIGURATION), ARGUMENTS)
  void restoreCall(size_t Open) {
    size_t Close = closerOf(Open + 4);
    if (Close + 1 >= Tokens.size() || !dropSuffixBefore(Open))
      return;
    replace(Tokens[Open].begin(), Tokens[Open + 4].end(), "<<<");
    replace(Tokens[Close].begin(), Tokens[Close].end(), ">>>");
    replace(Tokens[Close + 1].begin(), endOfSeparator(Close + 1), "(");
  }

  /// [&](const ksplit::Launch &c) { k_split(c, ARGUMENTS); }(ksplit::launch(C))
  /// Returns where to read on.
  size_t restoreOrderedCall(size_t Start) {
    size_t Name = Start + 12;
    size_t Open = Name;
    while (Open < Tokens.size() && !isAt(Open, {"(", Tokens[Start + 9]}))
      ++Open;
    size_t Close = closerOf(Open);
    size_t End = closerOf(Close + 3);
    if (!isAt(Close, {")", ";", "}", "(", "ksplit", "::", "launch", "("}) ||
        End >= Tokens.size() || !dropSuffixBefore(Open))
      return Start;
    replace(Tokens[Start].begin(), Tokens[Name].begin());
    replace(Tokens[Open].begin(), endOfSeparator(Open + 2),
            "<<<" +
                std::string(Tokens[Close + 7].end(), Tokens[End - 1].begin()) +
                ">>>(");
    replace(Tokens[Close].end(), Tokens[End].end());
    return End;
  }

  /// KSPLIT_THROUGH(k_split)
  void restoreName(size_t At) {
    size_t Close = closerOf(At + 1);
    if (Close >= Tokens.size() || !dropSuffixBefore(Close))
      return;
    replace(Tokens[At].begin(), Tokens[At + 1].end());
    replace(Tokens[Close].begin(), Tokens[Close].end());
  }

  /// ksplit::launchKernel((k_split), ARGUMENTS)
  void restoreLaunchKernel(size_t At) {
    if (size_t Close = closerOf(At + 4); Close + 1 < Tokens.size())
      replace(Tokens[At].begin(), endOfSeparator(Close + 1),
              "cudaLaunchKernel(");
  }

  const std::string &Text;
  std::vector<StringRef> Tokens;
  std::map<std::pair<const char *, const char *>, std::string> Changes;
};

} // namespace

std::string checksumOf(const std::string &Code) {
  uint32_t Sum = 0;
  for (StringRef Each : tokensOf(Code))
    if (!llvm::is_contained({'"', '{', '}', '<', '>'}, Each.front()))
      Sum += llvm::xxh3_64bits(Each);
  return llvm::utohexstr(Sum, true, 8);
}

llvm::Expected<std::optional<Restoration>> restore(const std::string &Path,
                                                   StringRef Text) {
  static const llvm::Regex Include(
      "#include \"[^\"\n]*ksplit_runtime/ksplit\\.cuh\"\r?\n");
  static const llvm::Regex Start("(\r?\n)?(\r?\n)?[ \t]*// Generated by ksplit "
                                 "from ([^ ]+) \\(([0-9a-f ]+)\\)");
  static const llvm::Regex End(
      "/[/*] End of the code generated from [^ .]+\\.( \\*/)?");
  static const llvm::Regex Checksum("^[^\n]*\n[^\n]* Checksum ([0-9a-f]{8})");
  if (!Text.contains("ksplit_runtime/") || !Include.match(Text))
    return std::nullopt;

  Restoration Made;
  StringRef Rest = Text;
  for (llvm::SmallVector<StringRef> First, Last; Start.match(Rest, &First);) {
    Location Where{
        Path,
        unsigned(StringRef(Text.begin(), First[3].begin() - Text.begin())
                     .count('\n') +
                 1),
        1};
    Made.Text.append(Rest.begin(), First[0].begin());
    Rest = Rest.drop_front(First[0].end() - Rest.begin());
    if (!End.match(Rest, &Last) ||
        Start.match(Rest.take_front(Last[0].begin() - Rest.begin())))
      return fail({Where, "generated",
                   "the comment that ends this generated code is missing",
                   "put '// End of the code generated from " + First[3].str() +
                       ".' after it"});
    StringRef Code = Rest.take_front(Last[0].begin() - Rest.begin());
    if (llvm::SmallVector<StringRef> Sum;
        Checksum.match(Code, &Sum) &&
        Sum[1] != checksumOf(Code.split('\n').second.str()))
      return fail({Where, "generated", "this generated code has been edited",
                   "move your edit out of it, and delete its checksum"});
    Rest = Rest.drop_front(Last[0].end() - Rest.begin());
    for (StringRef Each : llvm::split(First[4], ' '))
      Made.Removed.push_back({Where, First[3].str(), Each.str()});
  }
  Made.Text = LaunchRestorer(Include.sub("", Made.Text + Rest.str())).restore();
  std::array<StringRef, 2> Runtime = {"ksplit", "::"};
  if (std::vector<StringRef> Left = tokensOf(Made.Text);
      !std::ranges::search(Left, Runtime).empty())
    return fail({{Path},
                 "generated",
                 "it uses ksplit's runtime in a way that ksplit did not write",
                 "write that launch with <<<...>>>"});
  return Made;
}

} // namespace ksplit::frontend

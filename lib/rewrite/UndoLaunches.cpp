#include "rewrite/UndoLaunches.h"
#include "support/Checksum.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Regex.h"
#include <map>

namespace ksplit::rewrite {
using llvm::StringRef;

namespace {

/// What a wrapper's name adds to its kernel's. Empty if it is no such name.
StringRef suffixOf(StringRef Name) {
  static const llvm::Regex Wrapper("._split(_[0-9]+)?$");
  llvm::SmallVector<StringRef> Groups;
  return Wrapper.match(Name, &Groups) ? Groups[0].drop_front() : StringRef();
}

class LaunchRestorer {
public:
  explicit LaunchRestorer(const std::string &Text)
      : Text(Text), Tokens(tokensOf(Text)) {}

  std::string restore() {
    for (size_t At = 0; At < Tokens.size(); ++At)
      if (isAt(At, {"(", "ksplit", "::", "launch", "("}))
        restoreCall(At);
      else if (isAt(At, {"[", "&", "]", "("}) &&
               (isAt(At + 4, {"const", "ksplit", "::", "Launch"}) ||
                isAt(At + 4, {"ksplit", "::", "Launch", "const"})))
        At = restoreOrderedCall(At);
      else if (isAt(At, {"KSPLIT_THROUGH", "("}))
        restoreName(At);
      else if (isAt(At, {"ksplit", "::", "launchKernel", "("}) ||
               isAt(At, {"ksplit", "::", "launchKernelEx", "("}) ||
               isAt(At, {"ksplit", "::", "launchKernelExC", "("}))
        restoreLaunchKernel(At);
    std::string Result = Text;
    for (const auto &[Range, New] : llvm::reverse(Changes))
      Result.replace(Range.first - Text.data(), Range.second - Range.first,
                     New);
    return Result;
  }

private:
  bool isAt(size_t At, llvm::ArrayRef<StringRef> Expected) const {
    return At <= Tokens.size() &&
           llvm::equal(
               llvm::map_range(llvm::ArrayRef(Tokens).drop_front(At).take_front(
                                   Expected.size()),
                               withoutVersion),
               Expected);
  }

  /// The number of tokens if there is none.
  size_t closerOf(size_t Open) const {
    for (int Depth = 0; Open < Tokens.size(); ++Open)
      if (Depth += (Tokens[Open] == "(") - (Tokens[Open] == ")"); Depth == 0)
        break;
    return Open;
  }

  void replace(const char *Begin, const char *End, std::string New = "") {
    // The user's comments stay.
    std::string Old(Begin, End);
    for (StringRef Comment : commentsOf(Old))
      New +=
          Comment.str() +
          (Comment.starts_with("//") ? StringRef(Text).detectEOL() : "").str();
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
    if (!isAt(Start + 10, {")", "{"}))
      return Start;
    size_t Name = Start + 12;
    size_t Open = Name;
    for (; !isAt(Open, {"(", Tokens[Start + 9]}); ++Open)
      if (Open >= Tokens.size() || Tokens[Open] == ";")
        return Start;
    size_t Close = closerOf(Open);
    size_t End = closerOf(Close + 3);
    if (!isAt(Close, {")", ";", "}", "(", "ksplit", "::", "launch", "("}) ||
        End >= Tokens.size() || closerOf(Close + 7) != End - 1 ||
        !dropSuffixBefore(Open))
      return Start;
    replace(Tokens[Start].begin(), Tokens[Name].begin());
    replace(Tokens[Open].begin(), endOfSeparator(Open + 2),
            "<<<" +
                std::string(Tokens[Close + 7].end(), Tokens[End - 1].begin()) +
                ">>>(");
    replace(Tokens[Close].end(), Tokens[Close + 7].end());
    Changes[{Tokens[Close + 7].end(), Tokens[End - 1].begin()}] = "";
    replace(Tokens[End - 1].begin(), Tokens[End].end());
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

  /// ksplit::launchKernel((&k_split), ARGUMENTS), and its kin
  void restoreLaunchKernel(size_t At) {
    size_t Close = closerOf(At + 4);
    size_t End = closerOf(At + 3);
    if (!isAt(At + 4, {"(", "&"}) || End >= Tokens.size() || End <= Close)
      return;
    // The wrapper goes, so it must say no more than the kernel after it does.
    llvm::ArrayRef<StringRef> All = Tokens;
    std::vector<StringRef> Named =
        All.slice(At + 6, Close - At - 6).drop_until([](StringRef Word) {
          return !suffixOf(Word).empty();
        });
    if (Named.empty())
      return;
    Named.front() = Named.front().drop_back(suffixOf(Named.front()).size());
    if (llvm::ArrayRef<StringRef> Rest = All.slice(Close, End - Close);
        !std::ranges::search(Rest, Named).empty())
      replace(Tokens[At].begin(), endOfSeparator(Close + 1),
              "cudaL" + Tokens[At + 2].drop_front().str() + "(");
  }

  const std::string &Text;
  std::vector<StringRef> Tokens;
  std::map<std::pair<const char *, const char *>, std::string> Changes;
};

} // namespace

StringRef withoutVersion(StringRef Token) {
  auto Follows = [&](StringRef Prefix, StringRef Suffix) {
    StringRef Rest = Token;
    return Rest.consume_front(Prefix) && Rest.ltrim("0123456789") == Suffix;
  };
  if (Follows("ksplit", ""))
    return "ksplit";
  return Follows("KSPLIT", "_THROUGH") ? "KSPLIT_THROUGH" : Token;
}

std::string restoreLaunches(const std::string &Text) {
  return LaunchRestorer(Text).restore();
}

} // namespace ksplit::rewrite

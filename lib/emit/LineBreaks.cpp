#include "emit/LineBreaks.h"
#include "llvm/ADT/STLExtras.h"

namespace ksplit::emit {
using llvm::StringRef;

namespace {

struct BreakPoint {
  size_t Offset;
  /// Grows with the brackets around it.
  int Depth;
};

std::vector<BreakPoint> breaksInComment(StringRef Text) {
  std::vector<BreakPoint> Points;
  for (auto [Offset, Character] : llvm::enumerate(Text))
    if (Character == ' ' && Offset > 2)
      Points.push_back({Offset, 0});
  return Points;
}

std::vector<BreakPoint> breaksInCode(StringRef Text) {
  std::vector<BreakPoint> Points;
  int Depth = 0;
  char Quote = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    StringRef Rest = Text.drop_front(At);
    if (Quote) {
      At += Rest.front() == '\\';
      Quote = Rest.front() == Quote ? '\0' : Quote;
    } else if (Rest.front() == '"' || Rest.front() == '\'') {
      Quote = Rest.front();
    } else if (Rest.starts_with("//") || Rest.starts_with("\n")) {
      break;
    } else if (StringRef("({[").contains(Rest.front())) {
      Depth += 2;
      if (Rest.front() == '(' && !Rest.starts_with("()"))
        Points.push_back({At + 1, Depth + 1});
    } else if (StringRef(")}]").contains(Rest.front())) {
      Depth -= 2;
      if (Rest.starts_with(")."))
        Points.push_back({At + 1, Depth + 1});
    } else if (Rest.starts_with(", ")) {
      Points.push_back({At + 1, Depth});
    } else {
      for (StringRef Operator : {" && ", " || ", " + ", " - ", " = ", " ? "})
        if (Rest.starts_with(Operator))
          Points.push_back({At + Operator.size() - 1, Depth + 1});
    }
  }
  return Points;
}

} // namespace

std::vector<std::string> breakLine(StringRef Text, size_t Margin) {
  // A break that much further on is worth one more level of brackets.
  constexpr int ColumnsPerLevel = 20;
  if (Margin + Text.size() <= LineWidth)
    return {Text.str()};
  bool IsComment = Text.starts_with("// ");
  std::vector<BreakPoint> Points =
      IsComment ? breaksInComment(Text) : breaksInCode(Text);
  std::vector<std::string> Lines;
  std::string Lead;
  size_t Start = 0;
  auto Fits = [&](size_t End) {
    return Margin + Lead.size() + End - Start <= LineWidth;
  };
  auto Worth = [](const BreakPoint &Point) {
    return static_cast<int>(Point.Offset) - ColumnsPerLevel * Point.Depth;
  };
  for (llvm::ArrayRef<BreakPoint> Rest = Points;
       !Fits(Text.size()) && !Rest.empty();) {
    llvm::ArrayRef<BreakPoint> Fitting = Rest.take_while(
        [&](const BreakPoint &Point) { return Fits(Point.Offset); });
    const BreakPoint *Best = Fitting.empty()
                                 ? Rest.begin()
                                 : std::ranges::max_element(Fitting, {}, Worth);
    Lines.push_back(Lead + Text.slice(Start, Best->Offset).str());
    Start = Text.find_first_not_of(' ', Best->Offset);
    Lead = IsComment ? "// " : "    ";
    Rest = {Best + 1, Rest.end()};
  }
  Lines.push_back(Lead + Text.substr(Start).str());
  return Lines;
}

} // namespace ksplit::emit

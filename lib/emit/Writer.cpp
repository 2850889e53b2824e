#include "emit/Writer.h"
#include "emit/LineBreaks.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::emit {

std::string lineDirective(const Location &Where) {
  return "#line " + std::to_string(Where.Line) + " " +
         stringLiteral(Where.File);
}

void Writer::locate(const Location &Where) {
  if (MapsLines)
    Next = Where;
}

void Writer::line(const llvm::Twine &Text) {
  for (const std::string &Part : breakLine(Text.str(), margin().size()))
    verbatim(Part);
}

void Writer::verbatim(const llvm::Twine &Text) {
  if (Location Where = std::exchange(Next, {}); Where.Line != 0)
    directive(lineDirective(Where));
  Written += (margin() + Text + "\n").str();
}

void Writer::blankLine() {
  if (!Written.empty() && !Written.ends_with("\n\n") &&
      !Written.ends_with("{\n"))
    Written += '\n';
}

void Writer::directive(const llvm::Twine &Text) {
  Written += (Text + "\n").str();
}

void Writer::userText(llvm::StringRef Text, unsigned Column) {
  // Blanks at the start of these lines are part of a literal.
  if (Text.contains("R\"") || Text.contains("\\\n"))
    return verbatim(Text);
  llvm::SmallVector<llvm::StringRef> Lines;
  Text.split(Lines, '\n');
  for (auto [Index, Line] : llvm::enumerate(Lines)) {
    llvm::StringRef Shifted = Line;
    if (Index > 0)
      Shifted = Line.drop_front(std::min<size_t>(
          Column ? Column - 1 : 0, Line.size() - Line.ltrim(" \t").size()));
    if (Shifted.trim().empty())
      blankLine();
    else if (Shifted.ltrim().starts_with("#"))
      directive(Shifted.trim());
    else
      verbatim(Shifted.rtrim());
  }
}

void Writer::lead(llvm::StringRef Text) {
  llvm::SmallVector<llvm::StringRef> Lines;
  Text.split(Lines, '\n');
  for (auto [Index, Line] : llvm::enumerate(Lines)) {
    llvm::StringRef Trimmed = Line.trim();
    if (Trimmed.starts_with("#"))
      directive(Trimmed);
    else if (!Trimmed.empty() && Trimmed != ";")
      verbatim((Trimmed.starts_with("*") ? " " : "") + Trimmed);
    else if (Index > 0 && Index + 1 < Lines.size())
      blankLine();
  }
}

void Writer::append(const llvm::Twine &Text) {
  Written.insert(Written.size() - 1, Text.str());
}

void Writer::joinStatements(size_t Offset, size_t Most) {
  if (Offset >= Written.size())
    return;
  llvm::SmallVector<llvm::StringRef> Lines;
  llvm::StringRef(Written).drop_front(Offset).drop_back().split(Lines, '\n');
  std::string Joined = Lines.front().str();
  for (llvm::StringRef Line : llvm::drop_begin(Lines)) {
    if (llvm::StringRef(Joined).contains("//") || !Line.ends_with(";") ||
        Line.contains("R\"") || !Line.consume_front(margin()) ||
        Line.starts_with(" "))
      return;
    Joined += " " + Line.str();
  }
  if (Lines.size() <= Most + 1 && Joined.size() <= LineWidth &&
      !Joined.starts_with('#'))
    Written.replace(Offset, std::string::npos, Joined + "\n");
}

void Writer::record(const llvm::Twine &Head,
                    llvm::ArrayRef<std::string> Members) {
  constexpr size_t MostOnOneLine = 2;
  std::string Whole = (Head + " { " + llvm::join(Members, " ") + " };").str();
  if (Members.size() <= MostOnOneLine &&
      margin().size() + Whole.size() <= LineWidth)
    return line(Whole);
  open(Head + " {");
  for (const std::string &Member : Members)
    line(Member);
  close("};");
}

void Writer::annotate(size_t End, size_t Otherwise,
                      const std::string &Comment) {
  llvm::StringRef Line = llvm::StringRef(Written).take_front(End - 1);
  Line = Line.substr(Line.rfind('\n') + 1);
  if (Line.size() + 1 + Comment.size() <= LineWidth)
    Written.insert(End - 1, " " + Comment);
  else
    Written.insert(Otherwise, llvm::join(breakLine(Comment, 0), "\n") + "\n");
}

void Writer::list(const llvm::Twine &Head, llvm::ArrayRef<std::string> Items,
                  const llvm::Twine &Tail) {
  line(Head + "(" + llvm::join(Items, ", ") + ")" + Tail);
}

void Writer::exitIf(const llvm::Twine &Condition) {
  open("if (" + Condition + ")");
  line("return;");
  indent(-1);
}

void Writer::label(llvm::StringRef Text) {
  --Depth;
  verbatim(Text);
  ++Depth;
}

void Writer::open(const llvm::Twine &Text) {
  line(Text);
  ++Depth;
}

void Writer::close(const llvm::Twine &Text) {
  --Depth;
  if (Written.ends_with("\n\n"))
    Written.pop_back();
  line(Text);
}

std::string stringLiteral(llvm::StringRef Content) {
  std::string Literal = "\"";
  llvm::raw_string_ostream(Literal).write_escaped(Content);
  return Literal + "\"";
}

} // namespace ksplit::emit

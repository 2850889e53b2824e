#include "frontend/tables/TableText.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/ASTContext.h"

namespace ksplit::frontend {
using namespace clang;

/// Braces forbid some conversions that an assignment makes.
static bool narrows(const Expr *Converted, const ASTContext &Context) {
  const Expr *Written = Converted->IgnoreParenImpCasts();
  QualType To = Converted->getType();
  if (!Written->getType()->isIntegralOrEnumerationType())
    return !To->isFloatingType();
  llvm::APSInt Value = Written->EvaluateKnownConstInt(Context);
  constexpr unsigned ExactBits = 24;
  return To->isFloatingType()
             ? Value.extend(Value.getBitWidth() + 1).getSignificantBits() >
                   ExactBits
             : !llvm::APSInt::isSameValue(
                   Value, Converted->EvaluateKnownConstInt(Context));
}

static std::string elementText(const BinaryOperator *Fill,
                               const ASTContext &Context, SourceText &Text) {
  const Expr *Value = Fill->getRHS();
  std::string Written = Text.text(Text.outerSpan(Value->getSourceRange()));
  if (!narrows(Value, Context))
    return Written;
  return "(" +
         Value->getType().getCanonicalType().getAsString(
             Context.getPrintingPolicy()) +
         ")(" + Written + ")";
}

/// With braces around each row, in lines that start \p Margin columns in.
static std::string initializerOf(const LocalTable &Source, unsigned Margin,
                                 SourceText &Text) {
  constexpr size_t Width = 80;
  const ASTContext &Context = Source.Array->getASTContext();
  std::vector<uint64_t> RowLengths;
  for (const auto *Row =
           Context.getAsConstantArrayType(Source.Array->getType());
       Row; Row = Context.getAsConstantArrayType(Row->getElementType()))
    RowLengths.push_back(Context.getConstantArrayElementCount(Row));
  auto RowsFrom = [&](uint64_t Index) -> size_t {
    return llvm::count_if(llvm::drop_begin(RowLengths),
                          [&](uint64_t Length) { return Index % Length == 0; });
  };
  std::string List = "{";
  size_t Column = Width;
  for (auto [Index, Fill] : llvm::enumerate(Source.Fills)) {
    std::string Element = std::string(RowsFrom(Index), '{') +
                          elementText(Fill, Context, Text) +
                          std::string(RowsFrom(Index + 1), '}') +
                          (Index + 1 < Source.Fills.size() ? "," : "}");
    bool Fits = Column + Element.size() < Width;
    List += (Fits ? " " : "\n" + std::string(Margin, ' ')) + Element;
    Column = (Fits ? Column + 1 : Margin) + Element.size();
  }
  return List;
}

/// With its semicolons and its comment. Invalid if a macro writes any more than
/// its operands.
static Span spanOfFill(const BinaryOperator *Fill, SourceText &Text) {
  Span Whole = Text.exactSpan(Fill->getSourceRange());
  if (!Whole || !Fill->getOperatorLoc().isFileID())
    return {};
  for (const SourceText::Token &Lexeme :
       Text.tokens({Whole.File, Whole.End, ~0U})) {
    if (Lexeme.Kind != tok::semi)
      break;
    Whole.End = Lexeme.End;
  }
  Whole.End = Text.endOfTrailingComment(Whole);
  return Whole;
}

TableText textOf(const LocalTable &Source, SourceText &Text) {
  const VarDecl *Array = Source.Array;
  TableText Result{{Array->getNameAsString(),
                    locate(Text.sources(), Array->getLocation()), "",
                    static_cast<unsigned>(Source.Fills.size())}};
  Span Declaration = Text.exactSpan(Source.Declaration->getSourceRange());
  bool IsWritten = Declaration && Array->getLocation().isFileID() &&
                   Source.Declaration->getEndLoc().isFileID();
  for (const BinaryOperator *Fill : Source.Fills) {
    Span Whole = spanOfFill(Fill, Text);
    IsWritten &= Whole.File == Declaration.File;
    Result.Changes[Whole.Begin] = {Whole.End - Whole.Begin, ""};
  }
  Span Values = Array->hasInit()
                    ? Text.exactSpan(Array->getInit()->getSourceRange())
                    : Span();
  if (!IsWritten || (Array->hasInit() && !Values)) {
    Result.Changes.clear();
    Result.Table.Obstacle =
        problemAt(Text, Array->getLocation(), Problem::Macro,
                  "a macro declares it or fills it", "write that macro out");
    return Result;
  }
  bool IsConst = Array->getASTContext()
                     .getBaseElementType(Array->getType())
                     .isConstQualified();
  Result.Changes[Declaration.Begin] = {0,
                                       IsConst ? "static " : "static const "};
  if (Values) {
    Result.Table.Values = Text.text(Values);
    return Result;
  }
  unsigned Column =
      locate(Text.sources(), Source.Declaration->getBeginLoc()).Column;
  Result.Table.Values = initializerOf(Source, Column + 3, Text);
  Result.Changes[Declaration.End - 1] = {0, " = " + Result.Table.Values};
  return Result;
}

} // namespace ksplit::frontend

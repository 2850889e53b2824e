// A loop over a range is modelled as the language defines it, so that its
// position has a name and can cross a cut:
//
//   for (float x : row)      auto &&range = row;
//     use(x);                auto position = range.begin();
//                            auto last = range.end();
//                            for (; position != last; ++position) {
//                              float x = *position;
//                              use(x);
//                            }
#include "frontend/lower/Lowering.h"

namespace ksplit::frontend {
using namespace clang;
using model::Shape;

static const VarDecl *variableOf(const DeclStmt *Declaration) {
  return cast<VarDecl>(Declaration->getSingleDecl());
}

bool Lowering::canWriteOut(const CXXForRangeStmt *Source, Span Header) {
  if (!Header || Source->getInit() || !Source->getBeginStmt() ||
      Source->getForLoc().isMacroID() || Source->getColonLoc().isMacroID() ||
      Source->getRParenLoc().isMacroID() ||
      anyBelow(Source->getRangeInit(),
               llvm::IsaPred<CXXStdInitializerListExpr>))
    return false;
  return (Source->getRangeInit()->getType()->isConstantArrayType() ||
          anyBelow(Source->getBeginStmt(), llvm::IsaPred<CXXMemberCallExpr>)) &&
         llvm::all_of(std::array{Source->getRangeStmt(), Source->getBeginStmt(),
                                 Source->getEndStmt(),
                                 Source->getLoopVarStmt()},
                      [](const DeclStmt *Each) {
                        return destroyedObjects(Each).empty();
                      });
}

model::Statement Lowering::lowerRange(const CXXForRangeStmt *Source,
                                      Span Header, Statement Loop) {
  SourceLocation At = Source->getBeginLoc();
  auto Declare = [&](const DeclStmt *Declaration, StringRef Name, Span Written,
                     StringRef Prefix, StringRef Suffix) {
    std::vector<VariableId> Declares;
    Statement Made = lowerCode(
        At, Written,
        [&] {
          Statement Part = lowerDeclaration(variableOf(Declaration), Name);
          Declares = std::move(Part.Declares);
          return std::move(Part.Code);
        },
        Prefix, Suffix);
    Made.Text = Written ? Made.Text : (Prefix + Suffix).str();
    Made.Declares = std::move(Declares);
    return Made;
  };
  std::string Range = model::freshName(*Out, "range", TakenNames);
  std::string Position = model::freshName(*Out, "position", TakenNames);
  std::string Last = model::freshName(*Out, "last", TakenNames);
  const ConstantArrayType *Array =
      Context.getAsConstantArrayType(Source->getRangeInit()->getType());
  ArrayRef<SourceText::Token> Tokens = Text.tokens(Header);
  const auto *Colon =
      std::ranges::find(Tokens, Text.outerSpan(Source->getColonLoc()).Begin,
                        &SourceText::Token::Begin);

  Statement Scope = start(Shape::Block, At, {});
  Scope.LastLine = Loop.LastLine;
  Scope.Text = std::exchange(Loop.Text, "");
  Scope.From = Loop.From;
  Scope.LabelUses = std::exchange(Loop.LabelUses, {});
  Current->Scopes.emplace_back();
  Scope.Children.push_back(
      Declare(Source->getRangeStmt(), Range,
              {Header.File, Colon[1].Begin, Tokens.end()[-2].End},
              "auto &&" + Range + " = ", ";"));
  Scope.Children.push_back(Declare(Source->getBeginStmt(), Position, {},
                                   "auto " + Position + " = " + Range,
                                   Array ? ";" : ".begin();"));
  Scope.Children.push_back(Declare(
      Source->getEndStmt(), Last, {}, "auto " + Last + " = " + Range,
      Array ? " + " + std::to_string(Array->getZExtSize()) + ";" : ".end();"));

  Loop.Resumed = {Position + " != " + Last, "++" + Position};
  Loop.Header =
      "for (; " + Loop.Resumed->Test + "; " + Loop.Resumed->Step + ")";
  if (Array)
    Loop.Span = integer(Array->getSExtSize());
  Loop.Children.push_back(lowerHeaderPart(At, {}));
  Loop.Children.push_back(lowerHeaderPart(At, Source->getCond()));
  Statement Step = lowerHeaderPart(At, Source->getInc());
  Statement Element = Declare(Source->getLoopVarStmt(), "",
                              {Header.File, Tokens[2].Begin, Colon[-1].End}, "",
                              " = *" + Position + ";");
  Statement Body = lowerLoopBody(Source->getBody(), Header, Loop.Id);
  Body.Text.clear();
  Body.Children.insert(Body.Children.begin(), std::move(Element));
  Loop.Children.push_back(std::move(Body));
  Loop.Children.push_back(std::move(Step));
  Current->Scopes.pop_back();
  Scope.Children.push_back(std::move(Loop));
  return Scope;
}

} // namespace ksplit::frontend

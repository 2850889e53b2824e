#include "frontend/lower/statements/Ranges.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/statements/Loops.h"
#include "frontend/lower/statements/StatementText.h"

namespace ksplit::frontend {
using namespace clang;
using model::Shape;

static const VarDecl *variableOf(const DeclStmt *Declaration) {
  return cast<VarDecl>(Declaration->getSingleDecl());
}

bool canWriteOut(const CXXForRangeStmt *Source, Span Header) {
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
                      [](const DeclStmt *Declaration) {
                        return destroyedObjects(Declaration).empty();
                      });
}

Statement lowerRange(Activation &Current, const CXXForRangeStmt *Source,
                     Span Header, Statement Loop) {
  SourceLocation At = Source->getBeginLoc();
  auto Declare = [&](const DeclStmt *Declaration, StringRef Name, Span Written,
                     StringRef Prefix, StringRef Suffix) {
    std::vector<VariableId> Declares;
    Statement Lowered = lowerCode(
        Current, At, Written,
        [&] {
          Statement Part =
              lowerDeclaration(Current, variableOf(Declaration), Name);
          Declares = std::move(Part.Declares);
          return std::move(Part.Code);
        },
        Prefix, Suffix);
    Lowered.Text = Written ? Lowered.Text : (Prefix + Suffix).str();
    Lowered.Declares = std::move(Declares);
    return Lowered;
  };
  std::string Range = Current.Shared.freshName("range");
  std::string Position = Current.Shared.freshName("position");
  std::string Last = Current.Shared.freshName("last");
  const ConstantArrayType *Array =
      Current.Context.getAsConstantArrayType(Source->getRangeInit()->getType());
  ArrayRef<SourceText::Token> Tokens = Current.Text.tokens(Header);
  const auto *Colon = std::ranges::find(
      Tokens, Current.Text.outerSpan(Source->getColonLoc()).Begin,
      &SourceText::Token::Begin);

  Statement Scope = startStatement(Current, Shape::Block, At, {});
  Scope.LastLine = Loop.LastLine;
  Scope.Text = std::exchange(Loop.Text, "");
  Scope.From = Loop.From;
  Scope.LabelUses = std::exchange(Loop.LabelUses, {});
  Current.Scopes.emplace_back();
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
  Loop.Children.push_back(lowerHeaderPart(Current, At, {}));
  Loop.Children.push_back(lowerHeaderPart(Current, At, Source->getCond()));
  Statement Step = lowerHeaderPart(Current, At, Source->getInc());
  Statement Element = Declare(Source->getLoopVarStmt(), "",
                              {Header.File, Tokens[2].Begin, Colon[-1].End}, "",
                              " = *" + Position + ";");
  Statement Body = lowerLoopBody(Current, Source->getBody(), Header, Loop.Id);
  Body.Text.clear();
  Body.Children.insert(Body.Children.begin(), std::move(Element));
  Loop.Children.push_back(std::move(Body));
  Loop.Children.push_back(std::move(Step));
  Current.Scopes.pop_back();
  Scope.Children.push_back(std::move(Loop));
  return Scope;
}

} // namespace ksplit::frontend

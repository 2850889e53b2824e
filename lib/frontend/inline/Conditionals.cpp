#include "frontend/inline/Conditionals.h"
#include "frontend/inline/CallSites.h"
#include "frontend/inline/Copying.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/statements/Branches.h"
#include "frontend/lower/statements/StatementText.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

static bool canBranch(Activation &Current, const Expr *Source, QualType Type,
                      ArrayRef<const Expr *> Operands) {
  // A long chain of them would reach the limit on nesting.
  constexpr size_t DeepestBranch = 100;
  const HostStatement &Within = Current.Within;
  auto IsWritten = [&](const Expr *Part) {
    Span Written = Current.Text.exactSpan(Part->getSourceRange());
    return Written && Within.Source.contains(Written) &&
           !isPartOfExpansion(Current, Written);
  };
  return Within.Source && !Within.Trap &&
         Current.Shared.Size.Nesting < DeepestBranch &&
         llvm::any_of(
             Operands.drop_front(),
             [&](const Expr *Operand) {
               return Current.Shared.Syntax.callsStatements(Operand);
             }) &&
         !Source->refersToBitField() && !Type.isVolatileQualified() &&
         !Source->isEvaluatable(Current.Context) && IsWritten(Source) &&
         llvm::all_of(Operands, IsWritten) &&
         (Type->isVoidType() || !Current.Names.declare(Type).empty()) &&
         copiesPlainly(Type) &&
         !anyBelow(
             Source,
             [](const Stmt *Node) {
               return isa<StmtExpr>(Node) ||
                      (isa<CXXBindTemporaryExpr>(Node) &&
                       destructionMatters(cast<Expr>(Node)->getType()));
             });
}

std::optional<Expression> lowerAsCall(Activation &Current, const Expr *Source,
                                      QualType Type) {
  const auto *Choice = dyn_cast<ConditionalOperator>(Source);
  const auto *Logical = dyn_cast<BinaryOperator>(Source);
  SmallVector<const Expr *, 3> Operands;
  if (Choice && Choice->getQuestionLoc().isFileID())
    Operands = {Choice->getCond(), Choice->getTrueExpr(),
                Choice->getFalseExpr()};
  else if (Logical && Logical->isLogicalOp() &&
           Logical->getOperatorLoc().isFileID())
    Operands = {Logical->getLHS(), Logical->getRHS()};
  if (Operands.empty() || !canBranch(Current, Source, Type, Operands))
    return std::nullopt;

  llvm::SaveAndRestore Descend(Current.Shared.Size.Nesting,
                               Current.Shared.Size.Nesting + 1);
  SourceLocation At = Source->getBeginLoc();
  Type = Type.getUnqualifiedType();
  bool IsOr = Logical && Logical->getOpcode() == BO_LOr;
  model::Call Site;
  Site.Callee = Choice ? "?:" : Logical->getOpcodeStr();
  Site.IsConditional = true;
  placeAt(Current, Current.Text.exactSpan(Source->getSourceRange()), Site);
  std::string Name;
  if (!Type->isVoidType()) {
    Name = Current.Shared.freshName(Choice ? "choice"
                                    : IsOr ? "either"
                                           : "both");
    Site.Result = Current.addResult(Type, Name, At);
    Site.ResultText = resultText(Current, Source, Type, Name);
  }
  Site.FirstLocal = Current.Model.Variables.size();
  Site.Body = startStatement(Current, Shape::Block, At, {});

  auto SpanOf = [&](const Expr *Part) {
    return Current.Text.exactSpan(Part->getSourceRange());
  };
  // With no operand, it is the short cut of && or ||.
  auto LowerArm = [&](const Expr *Operand) {
    SourceLocation From = Operand ? Operand->getBeginLoc() : At;
    Statement Arm = startStatement(Current, Shape::Block, From, {});
    auto Assign = [&] {
      Current.Mentions.push_back(Site.Result);
      Expression Outcome =
          Operand ? lowerValue(Current, Operand) : integer(IsOr);
      return makeOf(Operation::Store, 1, addressOf(Site.Result),
                    std::move(Outcome));
    };
    if (Choice) {
      Arm.Children.push_back(lowerResult(Current, Site.Result, Type, Operand,
                                         From, SpanOf(Operand)));
    } else if (Operand) {
      Arm.Children.push_back(lowerCode(Current, From, SpanOf(Operand), Assign,
                                       Name + " = bool(", ");"));
    } else {
      Arm.Children.push_back(lowerCode(Current, From, {}, Assign));
      Arm.Children.back().Text = Name + (IsOr ? " = true;" : " = false;");
    }
    return Arm;
  };
  std::array<const Expr *, 2> Arms = {Operands[1],
                                      Choice ? Operands[2] : nullptr};
  if (IsOr)
    std::swap(Arms[0], Arms[1]);
  Statement Branch = startStatement(Current, Shape::If, At, {});
  Branch.Children.push_back(
      lowerCondition(Current, Operands[0], SpanOf(Operands[0])));
  if (const Expression &Test = Branch.Children.front().Code;
      Test.Op == Operation::Constant && Test.Value) {
    Branch = LowerArm(Arms[*Test.Value == 0]);
  } else {
    for (const Expr *ArmValue : Arms)
      Branch.Children.push_back(LowerArm(ArmValue));
  }
  Site.Body.Children.push_back(std::move(Branch));
  Site.EndLocal = Current.Model.Variables.size();
  return finishCall(Current, std::move(Site), make(Operation::Sequence));
}

} // namespace ksplit::frontend

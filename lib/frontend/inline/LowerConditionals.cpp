// A call in the second part of ?:, && or || cannot move before its statement.
// The whole operator can, as an `if`, and so is modelled as a call itself:
//
//   x = 2 * (hit ? shade(p) : 0);      double choice;
//                                      if (hit) choice = shade(p);
//                                      else choice = 0;
//                                      x = 2 * (choice);
#include "frontend/inline/Copying.h"
#include "frontend/lower/Lowering.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

bool Lowering::callsStatements(const Stmt *Source) {
  return anyBelow(Source, [&](const Stmt *Each) {
    const auto *Called = dyn_cast<CallExpr>(Each);
    const FunctionDecl *Callee = Called ? Called->getDirectCallee() : nullptr;
    const auto *Body =
        dyn_cast_or_null<CompoundStmt>(Callee ? Callee->getBody() : nullptr);
    if (!Body || Body->body_empty() ||
        Text.sources().isInSystemHeader(Callee->getLocation()))
      return false;
    // False while it is open, which ends a recursion.
    if (HasStatements.try_emplace(Callee).second) {
      bool Has = Body->size() > 1 ||
                 !isa<ReturnStmt, Expr, AsmStmt>(Body->body_front()) ||
                 callsStatements(Body);
      HasStatements[Callee] = Has;
    }
    return HasStatements[Callee];
  });
}

bool Lowering::canBranch(const Expr *Source, QualType Type,
                         ArrayRef<const Expr *> Operands) {
  // A long chain of them would reach the limit on nesting.
  constexpr size_t DeepestBranch = 100;
  const Host &Within = Current->Within;
  auto IsWritten = [&](const Expr *Part) {
    Span Written = Text.exactSpan(Part->getSourceRange());
    return Written && Within.Source.contains(Written);
  };
  return Within.Source && !Within.Trap && Nesting < DeepestBranch &&
         llvm::any_of(
             Operands.drop_front(),
             [&](const Expr *Each) { return callsStatements(Each); }) &&
         !Source->refersToBitField() && !Type.isVolatileQualified() &&
         !Source->isEvaluatable(Context) && IsWritten(Source) &&
         llvm::all_of(Operands, IsWritten) &&
         (Type->isVoidType() || !Current->Names.declare(Type).empty()) &&
         copiesPlainly(Type) &&
         !anyBelow(
             Source,
             [](const Stmt *Each) {
               return isa<StmtExpr>(Each) ||
                      (isa<CXXBindTemporaryExpr>(Each) &&
                       destructionMatters(cast<Expr>(Each)->getType()));
             });
}

std::optional<model::Expression> Lowering::conditionalCall(const Expr *Source,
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
  if (Operands.empty() || !canBranch(Source, Type, Operands))
    return std::nullopt;

  llvm::SaveAndRestore Descend(Nesting, Nesting + 1);
  SourceLocation At = Source->getBeginLoc();
  Type = Type.getUnqualifiedType();
  bool IsOr = Logical && Logical->getOpcode() == BO_LOr;
  model::Call Made;
  Made.Callee = Choice ? "?:" : Logical->getOpcodeStr();
  Made.IsConditional = true;
  placeAt(Text.exactSpan(Source->getSourceRange()), Made);
  std::string Name;
  if (!Type->isVoidType()) {
    Name = model::freshName(*Out,
                            Choice ? "choice"
                            : IsOr ? "either"
                                   : "both",
                            TakenNames);
    Made.Result = addResult(*Current, Type, Name, At);
    Made.ResultText = resultText(Source, Type, Name);
  }
  Made.FirstLocal = Out->Variables.size();
  Made.Body = start(Shape::Block, At, {});

  auto SpanOf = [&](const Expr *Part) {
    return Text.exactSpan(Part->getSourceRange());
  };
  // With no operand, it is the short cut of && or ||.
  auto LowerArm = [&](const Expr *Operand) {
    SourceLocation From = Operand ? Operand->getBeginLoc() : At;
    Statement Arm = start(Shape::Block, From, {});
    auto Assign = [&] {
      Current->Mentions.push_back(Made.Result);
      Expression Outcome = Operand ? value(Operand) : integer(IsOr);
      return makeOf(Operation::Store, 1, addressOf(Made.Result),
                    std::move(Outcome));
    };
    if (Choice) {
      Arm.Children.push_back(
          lowerResult(Made.Result, Type, Operand, From, SpanOf(Operand)));
    } else if (Operand) {
      Arm.Children.push_back(
          lowerCode(From, SpanOf(Operand), Assign, Name + " = bool(", ");"));
    } else {
      Arm.Children.push_back(lowerCode(From, {}, Assign));
      Arm.Children.back().Text = Name + (IsOr ? " = true;" : " = false;");
    }
    return Arm;
  };
  std::array<const Expr *, 2> Arms = {Operands[1],
                                      Choice ? Operands[2] : nullptr};
  if (IsOr)
    std::swap(Arms[0], Arms[1]);
  Statement Branch = start(Shape::If, At, {});
  Branch.Children.push_back(lowerCondition(Operands[0], SpanOf(Operands[0])));
  if (const Expression &Test = Branch.Children.front().Code;
      Test.Op == Operation::Constant && Test.Value) {
    Branch = LowerArm(Arms[*Test.Value == 0]);
  } else {
    for (const Expr *Each : Arms)
      Branch.Children.push_back(LowerArm(Each));
  }
  Made.Body.Children.push_back(std::move(Branch));
  Made.EndLocal = Out->Variables.size();
  return finishCall(std::move(Made), make(Operation::Sequence));
}

} // namespace ksplit::frontend

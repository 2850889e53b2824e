#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/Types.h"
#include "llvm/ADT/StringExtras.h"
#include <charconv>

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Expression make(Operation Op, std::vector<Expression> Operands, uint64_t Size) {
  Expression Code;
  Code.Op = Op;
  Code.Operands = std::move(Operands);
  Code.Size = Size;
  return Code;
}

Expression integer(int64_t Value) {
  Expression Code;
  Code.Value = Value;
  return Code;
}

Expression addressOf(model::VariableId Variable) {
  Expression Code = make(Operation::Address);
  Code.Id = Variable;
  return Code;
}

Expression offsetBy(Expression Base, int64_t Bytes) {
  if (Bytes == 0)
    return Base;
  return makeOf(Operation::Offset, 0, std::move(Base), integer(Bytes));
}

int64_t offsetOf(const ASTContext &Context, const FieldDecl *Field) {
  return Field->getParent()->isInvalidDecl()
             ? 0
             : static_cast<int64_t>(Context.getFieldOffset(Field) / 8);
}

void noteInteger(const ASTContext &Context, QualType Type, Expression &Out) {
  if (!Type->isIntegralOrEnumerationType())
    return;
  Out.Bits = std::min<uint64_t>(Context.getTypeSize(Type), 64);
  Out.Signed = Type->isSignedIntegerOrEnumerationType();
}

Expression constantOf(const Expr *Source, const ASTContext &Context) {
  Expression Code;
  Expr::EvalResult Folded;
  if (Source->isValueDependent() || !Source->EvaluateAsRValue(Folded, Context))
    return Code;
  QualType Type = Source->getType();
  if (Folded.Val.isInt() && Folded.Val.getInt().getBitWidth() <= 64) {
    const llvm::APSInt &Number = Folded.Val.getInt();
    Code.Value = Number.isSigned()
                     ? Number.getSExtValue()
                     : static_cast<int64_t>(Number.getZExtValue());
    noteInteger(Context, Type, Code);
    if (Type->isBooleanType())
      Code.Text = Number.isZero() ? "false" : "true";
    else if (!Type->isEnumeralType() && !Number.isMinSignedValue())
      Code.Text = llvm::toString(Number, 10) + (Number.isSigned() ? "" : "u");
  } else if (Folded.Val.isFloat() && Folded.Val.getFloat().isFinite()) {
    bool IsSingle = Type->isSpecificBuiltinType(BuiltinType::Float);
    double Number = Folded.Val.getFloat().convertToDouble();
    std::array<char, 32> Digits{};
    if (IsSingle)
      std::to_chars(Digits.begin(), Digits.end(), static_cast<float>(Number));
    else
      std::to_chars(Digits.begin(), Digits.end(), Number);
    Code.Text = Digits.data();
    if (Code.Text.find_first_of(".e") == std::string::npos)
      Code.Text += ".0";
    Code.Text += IsSingle ? "f" : "";
  }
  return Code;
}

Expression makeAccess(const ASTContext &Context, Operation Op, QualType Type,
                      std::vector<Expression> Operands) {
  Expression Code = make(Op, std::move(Operands), sizeOf(Context, Type));
  noteInteger(Context, Type, Code);
  if (Type.isVolatileQualified())
    Code.Does = model::Volatile;
  if (Op != Operation::Store && !Type->isArithmeticType())
    Code.Does |= model::MakesPointer;
  return Code;
}

Expression makeAnyAccess(Expression Pointer, bool Writes, model::Traits Flags) {
  Expression Code = makeOf(Writes ? Operation::Update : Operation::Load, 0,
                           makeOf(Operation::Offset, 0, std::move(Pointer),
                                  make(Operation::Reduce)));
  if (Writes)
    Code.Operands.push_back(make(Operation::Reduce));
  Code.Does = (Flags & model::Polling) | model::MakesPointer;
  return Code;
}

} // namespace ksplit::frontend

#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/Types.h"
#include "llvm/ADT/StringExtras.h"
#include <charconv>

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Expression make(Operation Op, std::vector<Expression> Operands, uint64_t Size) {
  Expression Made;
  Made.Op = Op;
  Made.Operands = std::move(Operands);
  Made.Size = Size;
  return Made;
}

Expression integer(int64_t Value) {
  Expression Made;
  Made.Value = Value;
  return Made;
}

Expression addressOf(model::VariableId Variable) {
  Expression Made = make(Operation::Address);
  Made.Id = Variable;
  return Made;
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
  Expression Made;
  Expr::EvalResult Folded;
  if (Source->isValueDependent() || !Source->EvaluateAsRValue(Folded, Context))
    return Made;
  QualType Type = Source->getType();
  if (Folded.Val.isInt() && Folded.Val.getInt().getBitWidth() <= 64) {
    const llvm::APSInt &Number = Folded.Val.getInt();
    Made.Value = Number.isSigned()
                     ? Number.getSExtValue()
                     : static_cast<int64_t>(Number.getZExtValue());
    noteInteger(Context, Type, Made);
    if (Type->isBooleanType())
      Made.Text = Number.isZero() ? "false" : "true";
    else if (!Type->isEnumeralType() && !Number.isMinSignedValue())
      Made.Text = llvm::toString(Number, 10) + (Number.isSigned() ? "" : "u");
  } else if (Folded.Val.isFloat() && Folded.Val.getFloat().isFinite()) {
    bool IsSingle = Type->isSpecificBuiltinType(BuiltinType::Float);
    double Number = Folded.Val.getFloat().convertToDouble();
    std::array<char, 32> Digits{};
    if (IsSingle)
      std::to_chars(Digits.begin(), Digits.end(), static_cast<float>(Number));
    else
      std::to_chars(Digits.begin(), Digits.end(), Number);
    Made.Text = Digits.data();
    if (Made.Text.find_first_of(".e") == std::string::npos)
      Made.Text += ".0";
    Made.Text += IsSingle ? "f" : "";
  }
  return Made;
}

Expression makeAccess(const ASTContext &Context, Operation Op, QualType Type,
                      std::vector<Expression> Operands) {
  Expression Made = make(Op, std::move(Operands), sizeOf(Context, Type));
  noteInteger(Context, Type, Made);
  if (Type.isVolatileQualified())
    Made.Does = model::Volatile;
  if (Op != Operation::Store && !Type->isArithmeticType())
    Made.Does |= model::MakesPointer;
  return Made;
}

Expression makeAnyAccess(Expression Pointer, bool Writes, model::Traits Does) {
  Expression Made = makeOf(Writes ? Operation::Update : Operation::Load, 0,
                           makeOf(Operation::Offset, 0, std::move(Pointer),
                                  make(Operation::Reduce)));
  if (Writes)
    Made.Operands.push_back(make(Operation::Reduce));
  Made.Does = (Does & model::Polling) | model::MakesPointer;
  return Made;
}

} // namespace ksplit::frontend

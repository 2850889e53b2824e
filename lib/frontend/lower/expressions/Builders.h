// Makes the model's expressions from their parts.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_BUILDERS_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_BUILDERS_H

#include "model/Expression.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace ksplit::frontend {

using model::Expression;

constexpr uint64_t PointerSize = 8;

Expression make(model::Operation Op, std::vector<Expression> Operands = {},
                uint64_t Size = 0);
/// Moves its operands, which a braced list would copy.
template <typename... Parts>
Expression makeOf(model::Operation Op, uint64_t Size, Parts... Operands) {
  Expression Result = make(Op, {}, Size);
  (Result.Operands.push_back(std::move(Operands)), ...);
  return Result;
}
Expression integer(int64_t Value);
Expression addressOf(model::VariableId Variable);
Expression offsetBy(Expression Base, int64_t Bytes);
int64_t offsetOf(const clang::ASTContext &Context,
                 const clang::FieldDecl *Field);
/// Gives \p Out the width and the sign of \p Type, if that is an integer.
void noteInteger(const clang::ASTContext &Context, clang::QualType Type,
                 Expression &Out);
/// Without a value or a text if \p Source does not fold to a number.
Expression constantOf(const clang::Expr *Source,
                      const clang::ASTContext &Context);
/// A Load, Store or Update of an object of \p Type.
Expression makeAccess(const clang::ASTContext &Context, model::Operation Op,
                      clang::QualType Type, std::vector<Expression> Operands);
/// Of any bytes that \p Pointer can reach.
Expression makeAnyAccess(Expression Pointer, bool Writes, model::Traits Flags);

} // namespace ksplit::frontend

#endif

// Adds the variables and their places to the model.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_VARIABLETABLE_H
#define KSPLIT_FRONTEND_LOWER_STATE_VARIABLETABLE_H

#include "frontend/lower/Padding.h"
#include "frontend/lower/Types.h"

namespace ksplit::frontend {

struct Activation;

/// True for a variable whose value never changes while a kernel runs.
bool isConstant(const clang::VarDecl *Variable);

class VariableTable {
public:
  VariableTable(const clang::FunctionDecl *Root, const Hiding &Hidden,
                model::Kernel &Model)
      : Context(Root->getASTContext()), Root(Root), Hidden(Hidden),
        Model(Model), Padded(Root) {}

  /// Without \p Names, it gets no text for a declaration.
  model::VariableId add(clang::QualType Type, llvm::StringRef Name,
                        model::Storage Kind, clang::SourceLocation At,
                        const TypeNames *Names);
  model::VariableId addTemporary(clang::QualType Type) {
    return add(Type, "", model::Storage::Local, {}, nullptr);
  }
  /// Each declaration of a static or shared variable is a variable of its own,
  /// for its name, and the same object as the first.
  model::VariableId addGlobal(Activation &Current,
                              const clang::VarDecl *Global);

  /// What one asm statement leaves to the next. None until one needs it.
  model::VariableId carryFlag() const { return CarryFlag; }
  model::VariableId needCarryFlag();

private:
  clang::ASTContext &Context;
  const clang::FunctionDecl *Root;
  const Hiding &Hidden;
  model::Kernel &Model;
  PaddedClasses Padded;
  llvm::DenseMap<const clang::VarDecl *, model::VariableId> Statics;
  model::VariableId DynamicShared = model::None;
  model::VariableId CarryFlag = model::None;
};

} // namespace ksplit::frontend

#endif

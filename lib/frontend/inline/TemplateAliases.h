// The local declarations that stand for an expanded callee's template
// parameters.
#ifndef KSPLIT_FRONTEND_INLINE_TEMPLATEALIASES_H
#define KSPLIT_FRONTEND_INLINE_TEMPLATEALIASES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

struct TemplateLevel {
  const clang::TemplateParameterList *Parameters;
  llvm::ArrayRef<clang::TemplateArgument> Arguments;
  bool IsOfClass = false;
};

/// Those whose parameters the text of \p Function can name, inner ones first.
std::vector<TemplateLevel> templatesAround(const clang::FunctionDecl *Function);

/// Declares each template parameter of the callee and of its classes.
std::vector<Statement> aliasTemplateParameters(Activation &Callee);

/// Once the parameters are bound: the declarations for the template parameters
/// whose types, as a lambda's, only a parameter can name.
std::vector<Statement> aliasUnnamedTypes(Activation &Callee);

} // namespace ksplit::frontend

#endif

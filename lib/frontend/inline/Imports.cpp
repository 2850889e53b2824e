#include "frontend/inline/Imports.h"
#include "frontend/inline/CallSites.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Expression importCall(Activation &Current, const FunctionDecl *Callee,
                      const std::vector<Binding> &Bindings, SourceLocation At) {
  model::Call Made;
  Made.Callee = Callee->getNameAsString();
  std::string What = "'" + Made.Callee + "', whose body is not in this file,";
  if (!Current.Context.getLangOpts().GPURelocatableDeviceCode ||
      Callee->isVariadic() || Callee->isInvalidDecl())
    return refuseUnknown(Current, At, What);

  model::Import Wanted{mangledName(Callee)};
  Wanted.Missing = unknownEffects(
      Current, At, What,
      "name its file too, so that all link, or define it in a header");
  Made.Obstacle = problemAt(
      Current.Text, At, Problem::Callee,
      "'" + Made.Callee + "' cannot be expanded here: it is in another file",
      "define it in a header");
  Activation Entered(Current, Callee, At, At);
  Made.Result = Entered.addResult(Callee->getReturnType(), "", At);
  Expression Arguments = make(Operation::Sequence);
  for (const Binding &Each : Bindings) {
    Statement Bound = bindParameter(Current, Each, Each.Name, Entered);
    Wanted.Arguments.push_back(Bound.Declares.front());
    Arguments.Operands.push_back(std::move(Bound.Code));
  }
  Made.Body = startStatement(Current, model::Shape::Block, {}, {});
  Made.Body.Children.push_back(lowerCode(Current, {}, {}, [] {
    Expression Anything = make(Operation::Intrinsic);
    Anything.Does = model::Unknown;
    return Anything;
  }));
  Made.FirstLocal = Made.EndLocal = Current.Model.Variables.size();
  Wanted.Call = Current.Model.Calls.size();
  Current.Model.Imports.push_back(std::move(Wanted));
  return finishCall(Current, std::move(Made), std::move(Arguments));
}

} // namespace ksplit::frontend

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
  model::Call Site;
  Site.Callee = Callee->getNameAsString();
  std::string What = "'" + Site.Callee + "', whose body is not in this file,";
  if (!Current.Context.getLangOpts().GPURelocatableDeviceCode ||
      Callee->isVariadic() || Callee->isInvalidDecl())
    return refuseUnknown(Current, At, What);

  model::Import Request{mangledName(Callee)};
  Request.Missing = unknownEffects(
      Current, At, What,
      "name its file too, so that all link, or define it in a header");
  Site.Obstacle = problemAt(
      Current.Text, At, Problem::Callee,
      "'" + Site.Callee + "' cannot be expanded here: it is in another file",
      "define it in a header");
  Activation Entered(Current, Callee, At, At);
  Site.Result = Entered.addResult(Callee->getReturnType(), "", At);
  Expression Arguments = make(Operation::Sequence);
  for (const Binding &Argument : Bindings) {
    Statement Bound = bindParameter(Current, Argument, Argument.Name, Entered);
    Request.Arguments.push_back(Bound.Declares.front());
    Arguments.Operands.push_back(std::move(Bound.Code));
  }
  Site.Body = startStatement(Current, model::Shape::Block, {}, {});
  Site.Body.Children.push_back(lowerCode(Current, {}, {}, [] {
    Expression Anything = make(Operation::Intrinsic);
    Anything.Does = model::Unknown;
    return Anything;
  }));
  Site.FirstLocal = Site.EndLocal = Current.Model.Variables.size();
  Request.Call = Current.Model.Calls.size();
  Current.Model.Imports.push_back(std::move(Request));
  return finishCall(Current, std::move(Site), std::move(Arguments));
}

} // namespace ksplit::frontend

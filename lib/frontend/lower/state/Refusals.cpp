#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/expressions/Builders.h"
#include "clang/AST/ASTLambda.h"

namespace ksplit::frontend {
using namespace clang;

Diagnostic problemAt(const SourceText &Text, SourceLocation At, Problem Kind,
                     const Twine &Message, const Twine &Remedy) {
  return {locate(Text.sources(), At), Kind, Message.str(), Remedy.str()};
}

void refuseKernel(model::Kernel &Model, Diagnostic Cause) {
  if (!Model.CopyObstacle && !model::forbidsOnlyCuts(Cause))
    Model.CopyObstacle = Cause;
  if (!Model.Obstacle)
    Model.Obstacle = std::move(Cause);
}

SourceLocation inUserCode(Activation &Current, SourceLocation At) {
  const SourceManager &Sources = Current.Text.sources();
  for (const Activation *Inner = &Current;
       Inner->Caller && Sources.isInSystemHeader(Sources.getExpansionLoc(At));
       Inner = Inner->Caller)
    At = Inner->CalledAt;
  return At;
}

Diagnostic unknownEffects(Activation &Current, SourceLocation At,
                          const Twine &What, const Twine &Remedy) {
  return problemAt(
      Current.Text, inUserCode(Current, At), Problem::UnknownEffects,
      What + " may do anything, such as wait for another thread", Remedy);
}

Expression refuseUnknown(Activation &Current, SourceLocation At,
                         const Twine &What) {
  refuseKernel(Current.Model,
               unknownEffects(Current, At, What,
                              "use an intrinsic, or a direct call of a "
                              "function in this file or a header"));
  Expression Code = make(model::Operation::Intrinsic);
  Code.Does = model::Unknown;
  return Code;
}

Expression refuseUnsupported(Activation &Current, SourceLocation At,
                             const Twine &What) {
  refuseKernel(Current.Model,
               problemAt(Current.Text, inUserCode(Current, At),
                         Problem::Unsupported, "ksplit cannot follow " + What,
                         "write it in a plainer way"));
  return refuseUnknown(Current, At, What);
}

void refuseInclude(Activation &Current, SourceLocation At) {
  Current.refuseText(
      problemAt(Current.Text, At, Problem::Preprocessor,
                "an #include brings in a system header, or one end of a "
                "statement, of a goto or of an object's life",
                "write that file's text out"));
}

void refuseExpansion(Activation &Callee, SourceLocation At, const Twine &Why,
                     const Twine &Remedy) {
  std::string Subject = isLambdaCallOperator(Callee.Function)
                            ? "this lambda"
                            : "'" + Callee.Function->getNameAsString() + "'";
  Callee.refuseText(problemAt(Callee.Text, At, Problem::Callee,
                              Subject + " cannot be expanded: it " + Why,
                              Remedy));
}

} // namespace ksplit::frontend

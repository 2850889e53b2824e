// Both ends of a call between source files, for model/Linking.h to join.
#include "frontend/lower/Lowering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

static GlobalDecl variantOf(const NamedDecl *Named) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Named))
    return {Constructor, Ctor_Complete};
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Named))
    return {Destructor, Dtor_Complete};
  if (Named->hasAttr<CUDAGlobalAttr>())
    return {cast<FunctionDecl>(Named), KernelReferenceKind::Kernel};
  return Named;
}

std::string mangledName(const NamedDecl *Named) {
  std::unique_ptr<MangleContext> Mangler(
      Named->getASTContext().createMangleContext());
  if (!Mangler->shouldMangleDeclName(Named))
    return Named->getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Mangler->mangleName(variantOf(Named), Stream);
  return Name;
}

std::string Lowering::linkNameOf(const VarDecl *Global) const {
  if (!Context.getLangOpts().GPURelocatableDeviceCode ||
      !Global->hasGlobalStorage() || Global->isInvalidDecl())
    return "";
  if (Global->hasAttr<CUDASharedAttr>() && Global->hasExternalStorage())
    return "dynamic shared memory";
  if (Global->isExternallyVisible())
    return mangledName(Global);
  const SourceManager &Sources = Text.sources();
  SourceLocation Main = Sources.getLocForStartOfFile(Sources.getMainFileID());
  return mangledName(Global) + " in " + locate(Sources, Main).File;
}

model::Expression Lowering::importCall(const FunctionDecl *Callee,
                                       const std::vector<Binding> &Bindings,
                                       SourceLocation At) {
  model::Call Made;
  Made.Callee = Callee->getNameAsString();
  std::string What = "'" + Made.Callee + "', whose body is not in this file,";
  if (!Context.getLangOpts().GPURelocatableDeviceCode || Callee->isVariadic() ||
      Callee->isInvalidDecl())
    return unknown(At, What);

  model::Import Wanted{mangledName(Callee)};
  Wanted.Missing = unknownEffects(
      At, What,
      "name its file too, so that all link, or define it in a header");
  Made.Obstacle = problem(
      At, Problem::Callee,
      "'" + Made.Callee + "' cannot be expanded here: it is in another file",
      "define it in a header");
  Activation Entered{Callee, Current->Names, Current, At};
  Made.Result = addResult(Entered, Callee->getReturnType(), "", At);
  Expression Arguments = make(Operation::Sequence);
  for (const Binding &Each : Bindings) {
    Statement Bound = bindParameter(Each, Each.Name, Entered);
    Wanted.Arguments.push_back(Bound.Declares.front());
    Arguments.Operands.push_back(std::move(Bound.Code));
  }
  Made.Body = start(model::Shape::Block, {}, {});
  Made.Body.Children.push_back(lowerCode({}, {}, [] {
    Expression Anything = make(Operation::Intrinsic);
    Anything.Does = model::Unknown;
    return Anything;
  }));
  Made.FirstLocal = Made.EndLocal = Out->Variables.size();
  Wanted.Call = Out->Calls.size();
  Out->Imports.push_back(std::move(Wanted));
  return finishCall(std::move(Made), std::move(Arguments));
}

model::Export Lowering::lowerExport() {
  const FunctionDecl *Function = KernelFunction;
  SourceLocation End = Text.sources().getExpansionLoc(Function->getEndLoc());
  Activation Root{Function, TypeNames(Function, Hidden, End)};
  Root.Scopes.emplace_back();
  Current = &Root;
  Out->Name = Function->getNameAsString();
  Out->MangledName = mangledName(Function);
  Out->Identifiers = Text.identifiers();

  model::Export Made{Out};
  auto AddArgument = [&](QualType Type) {
    return Made.Arguments.emplace_back(addTemporary(Type));
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      Method && Method->isInstance())
    Root.Self = AddArgument(Context.getLValueReferenceType(
        Method->getFunctionObjectParameterType()));
  for (const ParmVarDecl *Parameter : Function->parameters())
    Root.Variables[Parameter] = AddArgument(Parameter->getType());
  Made.Result = Root.Result =
      addResult(Root, KernelFunction->getReturnType(), "", {});

  examineFunction(Root, Out->Macros);
  Out->Body = start(model::Shape::Block, Function->getBeginLoc(), {});
  Root.Body = Out->Body.Id;
  lowerCalleeBody(Out->Body);
  finish();
  return Made;
}

} // namespace ksplit::frontend

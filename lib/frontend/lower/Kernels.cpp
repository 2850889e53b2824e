#include "frontend/lower/Kernels.h"
#include "frontend/excerpts/Excerpts.h"
#include "frontend/inline/CalleeCopies.h"
#include "frontend/inline/Relocation.h"
#include "frontend/lower/Callables.h"
#include "frontend/lower/FunctionChecks.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Signature.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/statements/Statements.h"
#include "frontend/tables/Routines.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

/// The same text may name other constants and types in another compilation.
static void addMeaning(const model::Expression &Code, uint64_t &Hash) {
  if (Code.Op == model::Operation::Compute &&
      Code.Text == model::RepeatedOperand)
    return;
  // The tokens show a real operator, and stored plans have a hash without it.
  Hash = llvm::stable_hash_combine(
      {Hash, static_cast<uint64_t>(Code.Op), Code.Size,
       static_cast<uint64_t>(Code.Value.value_or(0)),
       llvm::xxh3_64bits(Code.IsRealOperator ? llvm::StringRef() : Code.Text)});
  for (const model::Expression &Operand : Code.Operands)
    addMeaning(Operand, Hash);
}

static void finishModel(const Lowering &Shared) {
  model::Kernel &Model = Shared.Model;
  if (Model.Obstacle)
    Model.Imports.clear();
  else if (!Model.Imports.empty())
    refuseKernel(Model, Model.Imports.front().Missing);
  // What was lowered of it would only slow the analyses down.
  if (Shared.Size.wasExceeded()) {
    Model.Body.Children.clear();
    Model.Calls.clear();
  }
  Model.DependsOnArchitecture = Shared.Text.comparesArchitecture();
  model::forEachStatement(Model, [&](const Statement &Part) {
    addMeaning(Part.Code, Model.Fingerprint);
  });
  for (const model::Place &Slot : Model.Places)
    Model.Fingerprint =
        llvm::stable_hash_combine(Model.Fingerprint, Slot.Offset, Slot.Size);
}

/// Notes where the body stands, and refuses a kernel that has no text to cut.
static void placeKernel(Activation &Root, const CompoundStmt *Body,
                        SourceLocation End) {
  SourceText &Text = Root.Text;
  const FunctionDecl *Kernel = Root.Function;
  auto Refuse = [&](Problem Kind, const char *Why, const char *Remedy) {
    refuseKernel(Root.Model,
                 problemAt(Text, Kernel->getLocation(), Kind, Why, Remedy));
  };
  if (!Root.HasText)
    return Refuse(Problem::Macro, "a macro writes the kernel",
                  "write the kernel out, or make it a template");
  Span Braces = Root.Shared.RootBraces;
  Root.Model.BodyOffset = Braces.Begin;
  Root.Model.BodyLength = Braces.End - Braces.Begin;
  Root.Shared.Anchors.add(Braces, End);
  Root.Model.IsSkipped |= Text.isSkipped(Text.outerSpan(Kernel->getLocation()));
  for (const IdentifierInfo *Name :
       Text.names(Text.outerSpan({Kernel->getBeginLoc(), Body->getLBracLoc()})))
    if (Name->getName() == "__cluster_dims__")
      Refuse(Problem::Cluster, "the kernel runs in clusters",
             "split it yourself, between its cluster phases");
}

std::shared_ptr<const model::Kernel>
lowerKernel(const FunctionDecl *Kernel, SourceText &Text,
            ArrayRef<ParseError> Errors, const std::set<std::string> &Qualified,
            bool IsLaunchedAlone) {
  auto Model = std::make_shared<model::Kernel>();
  Lowering Shared(Kernel, Text, Errors, *Model);
  Model->Qualified = Shared.Hidden.Qualified = Qualified;
  const auto *Body = dyn_cast<CompoundStmt>(Kernel->getBody());
  if (Body && Body->getLBracLoc().isFileID() && Body->getRBracLoc().isFileID())
    Shared.RootBraces = Text.outerSpan(Body->getSourceRange());
  SourceLocation End =
      Text.sources().getExpansionRange(Kernel->getBody()->getEndLoc()).getEnd();
  Activation Root(Shared, End);
  Root.HasText = static_cast<bool>(Shared.RootBraces);
  Model->Identifiers = Text.identifiers();
  for (const char *Name : model::GeneratedLocals)
    if (Root.Context.Idents.get(Name).hadMacroDefinition())
      Model->LocalIdentifiers.insert(Name);
  Shared.IsLaunchedAlone = IsLaunchedAlone;
  describeSignature(Root);
  placeKernel(Root, Body, End);

  examineFunction(Root, Model->Macros);
  relocateText(Root);
  expandPacks(Root);
  Root.Body = Model->StatementCount++;
  if (Body)
    Model->Body = lowerBlock(Root, Body);
  Model->Body.Id = Root.Body;
  if (Root.Obstacle)
    refuseKernel(*Model, *Root.Obstacle);
  if (!Model->Obstacle)
    describeTables(Root);
  Shared.Anchors.finish();
  finishModel(Shared);
  return Model;
}

/// With its parameters as locals.
static model::Export lowerAlone(const FunctionDecl *Function, SourceText &Text,
                                ArrayRef<ParseError> Errors,
                                const std::shared_ptr<model::Kernel> &Model) {
  Lowering Shared(Function, Text, Errors, *Model);
  Activation Root(Shared,
                  Text.sources().getExpansionLoc(Function->getEndLoc()));
  Model->Name = Function->getNameAsString();
  Model->MangledName = mangledName(Function);
  Model->Identifiers = Text.identifiers();

  model::Export Exported{Model};
  auto AddArgument = [&](QualType Type) {
    return Exported.Arguments.emplace_back(Shared.Variables.addTemporary(Type));
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      Method && Method->isInstance())
    Root.Self = AddArgument(Root.Context.getLValueReferenceType(
        Method->getFunctionObjectParameterType()));
  for (const ParmVarDecl *Parameter : Function->parameters())
    Root.Locals[Parameter] = AddArgument(Parameter->getType());
  Exported.Result = Root.Result =
      Root.addResult(Function->getReturnType(), "", {});

  examineFunction(Root, Model->Macros);
  Model->Body =
      startStatement(Root, model::Shape::Block, Function->getBeginLoc(), {});
  Root.Body = Model->Body.Id;
  lowerCalleeBody(Root, Model->Body);
  finishModel(Shared);
  return Exported;
}

model::Export lowerExport(const FunctionDecl *Function, SourceText &Text,
                          ArrayRef<ParseError> Errors) {
  model::Export Exported =
      lowerAlone(Function, Text, Errors, std::make_shared<model::Kernel>());
  Exported.Text = std::make_shared<model::Excerpt>(excerptOf(Function, Text));
  return Exported;
}

std::shared_ptr<const model::Kernel>
lowerCallable(const LibraryCallable &Run, SourceText &Text,
              ArrayRef<ParseError> Errors) {
  auto Model = std::make_shared<model::Kernel>();
  lowerAlone(Run.Operator, Text, Errors, Model);
  Model->Obstacle.reset();
  Model->Imports.clear();
  nameByCallable(*Model, Run.Kernel, Run.Operator, Text);
  Model->Where = *Model->CallableAt;
  Model->MangledName = mangledName(Run.Operator->getParent());
  return Model;
}

} // namespace ksplit::frontend

#include "frontend/lower/Kernels.h"
#include "frontend/callables/Moving.h"
#include "frontend/callables/Naming.h"
#include "frontend/excerpts/Excerpts.h"
#include "frontend/inline/CalleeCopies.h"
#include "frontend/inline/Relocation.h"
#include "frontend/lower/FormerFingerprints.h"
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

static void finishModel(const Lowering &Shared, const FunctionDecl *Root) {
  model::Kernel &Model = Shared.Model;
  Model.HadOtherFingerprint = hadOtherFingerprint(Root, Model);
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

/// Refuses a kernel that has no text to cut.
static void checkText(Activation &Root) {
  SourceText &Text = Root.Text;
  const FunctionDecl *Kernel = Root.Function;
  auto Refuse = [&](Problem Kind, const char *Why, const char *Remedy) {
    refuseKernel(Root.Model,
                 problemAt(Text, Kernel->getLocation(), Kind, Why, Remedy));
  };
  if (!Root.HasText)
    return Refuse(Problem::Macro, "a macro writes the kernel",
                  "write the kernel out, or make it a template");
  Root.Model.IsSkipped |= Text.isSkipped(Text.outerSpan(Kernel->getLocation()));
  for (const IdentifierInfo *Name : Text.names(Text.outerSpan(
           {Kernel->getBeginLoc(), Kernel->getBody()->getBeginLoc()})))
    if (Name->getName() == "__cluster_dims__")
      Refuse(Problem::Cluster, "the kernel runs in clusters",
             "split it yourself, between its cluster phases");
}

static void startKernel(Activation &Root) {
  const auto *Body = dyn_cast<CompoundStmt>(Root.Function->getBody());
  if (Body && Body->getLBracLoc().isFileID() && Body->getRBracLoc().isFileID())
    Root.Shared.RootBraces = Root.Text.outerSpan(Body->getSourceRange());
  Root.HasText = static_cast<bool>(Root.Shared.RootBraces);
  Root.Model.Identifiers = Root.Text.identifiers();
  for (const char *Name : model::GeneratedLocals)
    if (Root.Context.Idents.get(Name).hadMacroDefinition())
      Root.Model.LocalIdentifiers.insert(Name);
}

static SourceLocation endOf(const FunctionDecl *Kernel,
                            const SourceText &Text) {
  return Text.sources()
      .getExpansionRange(Kernel->getBody()->getEndLoc())
      .getEnd();
}

/// For a kernel whose stages follow it.
static void describeInPlace(Activation &Root) {
  startKernel(Root);
  describeSignature(Root);
  checkText(Root);
  if (Span Braces = Root.Shared.RootBraces) {
    Root.Model.BodyOffset = Braces.Begin;
    Root.Model.BodyLength = Braces.End - Braces.Begin;
    Root.Shared.Anchors.add(Braces, endOf(Root.Function, Root.Text));
  }
}

static void lowerBody(Activation &Root) {
  model::Kernel &Model = Root.Model;
  Model.Qualified = Root.Shared.Hidden.Qualified;
  examineFunction(Root, Model.Macros);
  std::vector<Statement> Aliases = relocateText(Root);
  expandPacks(Root);
  Root.Body = Model.StatementCount++;
  if (const auto *Body = dyn_cast<CompoundStmt>(Root.Function->getBody()))
    Model.Body = lowerBlock(Root, Body);
  Model.Body.Id = Root.Body;
  if (Root.isMoved()) {
    for (Statement &Alias : Aliases)
      Alias.IsParameter = true;
    Model.Body.Children.insert(Model.Body.Children.begin(), Aliases.begin(),
                               Aliases.end());
    Model.Body.Text.clear();
  }
  if (Root.Obstacle)
    refuseKernel(Model, *Root.Obstacle);
  if (!Model.Obstacle)
    describeTables(Root);
  Root.Shared.Anchors.finish();
  finishModel(Root.Shared, Root.Function);
}

std::shared_ptr<const model::Kernel>
lowerKernel(const FunctionDecl *Kernel, SourceText &Text,
            ArrayRef<ParseError> Errors, const std::set<std::string> &Qualified,
            bool IsLaunchedAlone) {
  auto Model = std::make_shared<model::Kernel>();
  Lowering Shared(Kernel, Text, Errors, *Model);
  Shared.Hidden.Qualified = Qualified;
  Shared.IsLaunchedAlone = IsLaunchedAlone;
  Activation Root(Shared, endOf(Kernel, Text));
  describeInPlace(Root);
  lowerBody(Root);
  return Model;
}

std::shared_ptr<model::Kernel>
lowerRunner(const FunctionDecl *Kernel, const CXXMethodDecl *Operator,
            model::Callable Runs, SourceText &Text, ArrayRef<ParseError> Errors,
            const std::set<std::string> &Qualified) {
  auto Model = std::make_shared<model::Kernel>();
  Model->Runs = std::move(Runs);
  nameByCallable(*Model, Operator, Text);
  Lowering Shared(Kernel, Text, Errors, *Model);
  Shared.Hidden.Qualified = Qualified;
  Shared.Hidden.HidesTemplate = true;
  Activation Root(Shared, pointAtEnd(Text));
  startKernel(Root);
  checkText(Root);
  moveToEnd(Root, Operator);
  lowerBody(Root);
  finishMoved(Root);
  return Model;
}

std::shared_ptr<const model::Kernel> lowerSignature(const FunctionDecl *Kernel,
                                                    SourceText &Text) {
  auto Model = std::make_shared<model::Kernel>();
  Lowering Shared(Kernel, Text, {}, *Model);
  // It needs no test of its template arguments.
  Shared.IsLaunchedAlone = true;
  Activation Root(Shared, endOf(Kernel, Text));
  describeInPlace(Root);
  Model->HasOwnWrapper = false;
  Model->ForwardDeclarations.clear();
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
  finishModel(Shared, Function);
  return Exported;
}

model::Export lowerExport(const FunctionDecl *Function, SourceText &Text,
                          ArrayRef<ParseError> Errors) {
  model::Export Exported =
      lowerAlone(Function, Text, Errors, std::make_shared<model::Kernel>());
  Exported.Text = std::make_shared<model::Excerpt>(excerptOf(Function, Text));
  return Exported;
}

std::shared_ptr<model::Kernel> lowerOperator(const CXXMethodDecl *Operator,
                                             SourceText &Text,
                                             ArrayRef<ParseError> Errors) {
  auto Model = std::make_shared<model::Kernel>();
  lowerAlone(Operator, Text, Errors, Model);
  Model->Obstacle.reset();
  Model->Imports.clear();
  nameByCallable(*Model, Operator, Text);
  return Model;
}

} // namespace ksplit::frontend

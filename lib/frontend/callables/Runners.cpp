#include "frontend/callables/Runners.h"
#include "frontend/callables/LibraryCalls.h"
#include "frontend/callables/Naming.h"
#include "frontend/inline/Copying.h"
#include "frontend/lower/Kernels.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/MapVector.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

using Operators = std::vector<const CXXMethodDecl *>;

/// True if no stage that follows \p Kernel could hold the text of \p Operator.
bool isOutOfReach(const CXXMethodDecl *Operator, const FunctionDecl *Kernel) {
  const SourceManager &Sources = Kernel->getASTContext().getSourceManager();
  SourceLocation Own = Sources.getExpansionLoc(Operator->getLocation());
  SourceLocation Kernels = Sources.getExpansionLoc(Kernel->getEndLoc());
  return Operator->getParent()->isLambda() ||
         (Sources.isBeforeInTranslationUnit(Kernels, Own) &&
          (Sources.getFileID(Own) != Sources.getFileID(Kernels) ||
           !Operator->getEnclosingNamespaceContext()->Equals(
               Kernel->getEnclosingNamespaceContext())));
}

std::string nameOf(const FunctionDecl *Function) {
  PrintingPolicy Policy = Function->getASTContext().getPrintingPolicy();
  Policy.SuppressInlineNamespace =
      llvm::to_underlying(PrintingPolicy::SuppressInlineNamespaceMode::All);
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Function->printQualifiedName(Out, Policy);
  return Name;
}

/// Why the library's \p Kernel has no model.
Diagnostic whyUndescribed(const FunctionDecl *Kernel, const Operators &Run,
                          ArrayRef<Handover> Handovers, const Location &Where) {
  std::string Subject = thisCallable(Run.back());
  const Handover *Call = llvm::find_if(Handovers, [&](const Handover &Each) {
    const CXXRecordDecl *Passed = callableIn(Each.Call);
    return !Each.Model && llvm::any_of(Run, [&](const CXXMethodDecl *Operator) {
      return declaresSameEntity(Passed, Operator->getParent()) ||
             Passed->isDerivedFrom(Operator->getParent());
    });
  });
  const std::string Remedy =
      "move the heavy work into a plain loop over a range, such as for_each or "
      "parallel_for, or into a kernel of your own";
  if (Call == Handovers.end())
    return {Where, Problem::Library,
            Subject + " runs in the library's kernel '" +
                Kernel->getNameAsString() +
                "', by a way that ksplit has no description of",
            "pass it with no adaptor around it, or " + Remedy};
  std::string Called = "'" + nameOf(Call->Call->getDirectCallee()) + "'";
  return {Where, Problem::Library,
          Subject + " is passed to " + Called +
              (Call->Description.empty()
                   ? ", of which ksplit has no description"
                   : ", whose description covers other arguments than these"),
          Remedy};
}

std::shared_ptr<const model::Kernel> lowerLoop(const FunctionDecl *Model,
                                               const FunctionDecl *OfLibrary,
                                               ArrayRef<const Handover *> Calls,
                                               const RunnerInputs &In) {
  const TemplateArgumentList &Arguments =
      *Model->getTemplateSpecializationArgs();
  const TemplateArgumentList &Way =
      cast<ClassTemplateSpecializationDecl>(
          Arguments[0].getAsType()->getAsCXXRecordDecl())
          ->getTemplateArgs();
  QualType Body = Arguments[2].getAsType();
  model::Callable Runs;
  Runs.Description = Calls.front()->Description;
  Runs.BlockThreads = Way[0].getAsIntegral().getZExtValue();
  Runs.Type = mangledName(Body->getAsCXXRecordDecl());
  for (const Handover *Call : Calls)
    Runs.Calls.push_back(placeCall(*Call, In.Text));

  std::string Symbol = mangledName(OfLibrary);
  const CXXMethodDecl *Operator = operatorsOf(Model).back();
  std::shared_ptr<model::Kernel> Lowered = lowerRunner(
      Model, Operator, Runs, In.Text, In.Errors, In.Qualified[Symbol]);
  Lowered->MangledName = Symbol;
  if (Way[1].getAsIntegral().getBoolValue() &&
      (!copiesPlainly(Body) || destructionMatters(Body)))
    refuseKernel(*Lowered,
                 {Lowered->Where, Problem::Library,
                  std::string("the library copies ") + thisCallable(Operator) +
                      " on the device, and what it holds does more than that "
                      "as it is copied or destroyed, as a reducer does",
                  "move the heavy work into a loop with no such object"});
  if (llvm::all_of(Runs.Calls, [](const model::LibraryCall &Call) {
        return Call.Obstacle.has_value();
      }))
    refuseKernel(*Lowered, *Runs.Calls.front().Obstacle);
  return Lowered;
}

} // namespace

std::shared_ptr<const model::Kernel> lowerOwnKernel(const FunctionDecl *Kernel,
                                                    bool IsLaunchedAlone,
                                                    const RunnerInputs &In) {
  std::string Symbol = mangledName(Kernel);
  auto ByItself = [&](bool MayHaveOwnWrapper) {
    return lowerKernel(Kernel, In.Text, In.Errors, In.Qualified[Symbol],
                       MayHaveOwnWrapper);
  };
  Operators Run = operatorsOf(Kernel);
  if (Run.empty() || !Kernel->isTemplateInstantiation())
    return ByItself(IsLaunchedAlone);
  if (llvm::none_of(Run, [&](const CXXMethodDecl *Operator) {
        return isOutOfReach(Operator, Kernel);
      }))
    if (auto Plain = ByItself(false);
        !Plain->Obstacle || Plain->Obstacle->Kind != Problem::Template)
      return Plain;

  model::Callable Runs;
  Runs.Launched = lowerSignature(Kernel, In.Text);
  std::shared_ptr<model::Kernel> Runner =
      lowerRunner(Kernel, Run.back(), std::move(Runs), In.Text, In.Errors,
                  In.Qualified[Symbol]);
  Runner->MangledName = Symbol;
  // The kernel can still be cut around its calls of the callable.
  if (Runner->CopyObstacle && IsLaunchedAlone)
    if (auto Around = ByItself(true); !Around->CopyObstacle)
      return Around;
  return Runner;
}

void lowerHandovers(const LibraryKernels &OfLibraries,
                    ArrayRef<Handover> Handovers, const RunnerInputs &In,
                    model::Unit &Out) {
  Out.LibraryKernels = OfLibraries.Names;
  llvm::MapVector<const FunctionDecl *, Operators> Unpaired;
  for (const FunctionDecl *Kernel : OfLibraries.Instances)
    if (Operators Run = operatorsOf(Kernel); !Run.empty())
      Unpaired[Kernel] = std::move(Run);
  llvm::MapVector<const FunctionDecl *, std::vector<const Handover *>> ByModel;
  for (const Handover &Call : Handovers)
    if (Call.Model)
      ByModel[Call.Model].push_back(&Call);

  std::set<const CXXMethodDecl *> Listed;
  for (const auto &[Model, Calls] : ByModel) {
    // A description counts only if it leads to the overloads that the library
    // calls.
    Operators Run = operatorsOf(Model);
    auto *Twin = llvm::find_if(Unpaired, [&](const auto &Entry) {
      return std::ranges::is_permutation(Entry.second, Run);
    });
    if (Twin == Unpaired.end())
      continue;
    Out.Kernels.push_back(lowerLoop(Model, Twin->first, Calls, In));
    Listed.insert(Run.back());
    Unpaired.erase(Twin);
  }
  for (const auto &[Kernel, Run] : Unpaired) {
    if (!Listed.insert(Run.back()).second)
      continue;
    std::shared_ptr<model::Kernel> Refused =
        lowerOperator(Run.back(), In.Text, In.Errors);
    Refused->MangledName = mangledName(Kernel);
    Refused->Runs.emplace().Type = mangledName(Run.back()->getParent());
    refuseKernel(*Refused,
                 whyUndescribed(Kernel, Run, Handovers, Refused->Where));
    Out.Kernels.push_back(std::move(Refused));
  }
}

void tellRunnersApart(model::Unit &Out) {
  std::map<std::string, unsigned> Uses;
  for (std::shared_ptr<const model::Kernel> &Each : Out.Kernels)
    if (Each->Runs && ++Uses[Each->DisplayName] > 1) {
      auto Numbered = std::make_shared<model::Kernel>(*Each);
      Numbered->DisplayName += "#" + std::to_string(Uses[Each->DisplayName]);
      Each = std::move(Numbered);
    }
}

} // namespace ksplit::frontend

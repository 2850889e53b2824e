#include "frontend/lower/state/Lowering.h"
#include "frontend/lower/LinkNames.h"

namespace ksplit::frontend {
using namespace clang;

Lowering::Lowering(const FunctionDecl *Root, SourceText &Text,
                   ArrayRef<ParseError> Errors, model::Kernel &Model)
    : Root(Root), Text(Text), Errors(Errors), Model(Model), Hidden(Root),
      Variables(Root, Hidden, Model), Anchors(Root, Text, Model),
      Summaries(Root, Model) {}

const Closure *Lowering::closureOf(QualType Type) const {
  auto Found = Closures.find(Type.getNonReferenceType()->getAsCXXRecordDecl());
  return Found == Closures.end() ? nullptr : &Found->second;
}

const Closure *Lowering::closureOf(const FunctionDecl *Operator) const {
  const auto *Method = dyn_cast<CXXMethodDecl>(Operator);
  return Method ? closureOf(Root->getASTContext().getCanonicalTagType(
                      Method->getParent()))
                : nullptr;
}

unsigned Lowering::numberOf(const FunctionDecl *Function) {
  auto [Entry, IsNew] =
      FunctionNumbers.try_emplace(Function, Model.Functions.size());
  if (IsNew) {
    Model.Functions.push_back(mangledName(Function));
    Model.BodyLines.push_back(Text.sources().getExpansionLineNumber(
        Function->getBody()->getBeginLoc()));
  }
  return Entry->second;
}

} // namespace ksplit::frontend

#include "frontend/callables/StatementMacros.h"
#include "frontend/callables/Naming.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/ASTLambda.h"

namespace ksplit::frontend {
using namespace clang;

static void addMacrosOf(const CompoundStmt *Block, SourceText &Text,
                        std::set<model::Expansion> &Out) {
  const SourceManager &Sources = Text.sources();
  SourceLocation Previous;
  for (const Stmt *Child : Block->body()) {
    SourceLocation Start = Child->getBeginLoc();
    if (isa<NullStmt>(Child) || !Start.isMacroID() ||
        std::exchange(Previous, Sources.getExpansionLoc(Start)) !=
            Sources.getExpansionLoc(Start))
      continue;
    Span Invocation = Text.outerSpan(Start);
    std::string Body = Invocation ? Text.expandOnce(Invocation) : "";
    if (Body.empty())
      continue;
    Body.append(Sources.getBufferData(Invocation.File)
                    .slice(Invocation.Begin, Invocation.End)
                    .count('\n'),
                '\n');
    Out.insert({locate(Sources, Previous).File, Invocation.Begin,
                Invocation.End, " " + Body + " "});
  }
}

void findStatementMacros(const FunctionDecl *Kernel, SourceText &Text,
                         std::set<model::Expansion> &Out) {
  for (const CXXMethodDecl *Operator : operatorsOf(Kernel))
    if (isLambdaCallOperator(Operator))
      anyBelow(Operator->getBody(), [&](const Stmt *Node) {
        if (const auto *Block = dyn_cast<CompoundStmt>(Node);
            Block && Block->getLBracLoc().isFileID() &&
            Operator->getBody()->getBeginLoc().isFileID())
          addMacrosOf(Block, Text, Out);
        return false;
      });
}

void writeOut(const std::set<model::Expansion> &Macros, const model::Unit &Read,
              FileContents &Texts) {
  for (const model::Expansion &Macro : llvm::reverse(Macros))
    Texts.try_emplace(Macro.File, Read.Sources.at(Macro.File))
        .first->second.replace(Macro.Begin, Macro.End - Macro.Begin,
                               Macro.Text);
}

void adoptCallables(const model::Unit &Expanded,
                    const std::set<model::Expansion> &Macros,
                    model::Unit &Read) {
  auto Identity = [](const std::shared_ptr<const model::Kernel> &Each) {
    return std::pair(Each->MangledName, Each->Runs.has_value());
  };
  if (Expanded.Errors.size() != Read.Errors.size() ||
      !std::ranges::equal(Expanded.Kernels, Read.Kernels, {}, Identity,
                          Identity))
    return;
  Read.Expanded = Macros;
  for (auto [Old, New] : llvm::zip(Read.Kernels, Expanded.Kernels)) {
    if (!Old->Runs || Old->Anchors.empty() || New->Anchors.empty())
      continue;
    // All that leads to an edit keeps the offsets of the user's own text.
    auto Adopted = std::make_shared<model::Kernel>(*New);
    Adopted->Where = Old->Where;
    Adopted->Runs = Old->Runs;
    Adopted->Anchors.front().Offset = Old->Anchors.front().Offset;
    Old = std::move(Adopted);
  }
}

} // namespace ksplit::frontend

// Puts a plan's cuts into the kernel's tree, and refuses those that cannot go
// where they are asked for.
#ifndef KSPLIT_PROGRAM_CUTS_PLACEMENT_H
#define KSPLIT_PROGRAM_CUTS_PLACEMENT_H

#include "analysis/flow/AssumedFolding.h"
#include "program/Variant.h"

namespace ksplit::program {

struct Placement {
  analysis::Node Root;
  /// In the order of the text, which is the order of the stages. Cut N of the
  /// tree is element N - 1. There may be more than the plan has: threads that
  /// took different ways meet again at a cut before a barrier.
  std::vector<Cut> Cuts;
  std::vector<Location> Places;
  /// Of each cut's order.
  std::vector<std::vector<model::PlaceId>> Keys;
  analysis::CallSet Expanded;
  /// See SharedMemory.h.
  std::set<model::VariableId> Hoisted;
  bool KeepsShared = false;
  std::set<model::VariableId> Moved;
  analysis::Concealments Concealed;
};

/// \p Dead are the statements of the arms that the variant leaves out.
llvm::Expected<Placement>
placeCuts(analysis::Facts &Analysis, const plan::Variant &Planned,
          const plan::StatementIds &Dead = {},
          const analysis::Concealments &Concealed = {});

/// The parts of `int a, b;` and of `return f();` become statements of \p Block.
void dissolveGroups(analysis::Node &Block);

/// Takes the \p Dead statements out of \p Tree. Returns whether that changed.
bool leaveOut(const model::Kernel &Kernel, const plan::StatementIds &Dead,
              analysis::Node &Tree);

/// Fails if the statement's text cannot be changed in a stage. Adds the calls
/// that must be expanded for that to \p Expanded.
llvm::Error expose(analysis::Facts &Analysis, model::StatementId Id,
                   bool AddsInitializer, analysis::CallSet &Expanded);
/// Likewise, for the calls that every stage expands.
llvm::Error exposeLambdas(analysis::Facts &Analysis,
                          analysis::CallSet &Expanded);

/// The child indices from \p Root down to cut \p Number.
std::vector<unsigned> pathToCut(const analysis::Node &Root, unsigned Number);

/// For a marker at \p Where, one for each call that reaches it.
std::vector<Cut> cutsAt(const model::Kernel &Kernel, const Location &Where);

} // namespace ksplit::program

#endif

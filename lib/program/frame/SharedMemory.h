// Shared memory ends with a stage. What a later stage may read is copied to
// scratch at the end of each stage that writes it, and back at the start of
// each that uses it. For that a stage needs the object at its top, so it is
// *hoisted* there, and the user's declarations become references to it.
#ifndef KSPLIT_PROGRAM_FRAME_SHAREDMEMORY_H
#define KSPLIT_PROGRAM_FRAME_SHAREDMEMORY_H

#include "program/cuts/Placement.h"

namespace ksplit::program {

/// What some of a kernel's text does.
struct Side {
  model::Traits Does = 0;
  std::set<model::VariableId> SharedRead;
  std::set<model::VariableId> SharedWritten;
  bool FollowsStoredPointer = false;

  void add(const analysis::Facts &Analysis, const analysis::Effects &More);
};

/// Before cut \p Number, and after it.
std::array<Side, 2> sidesOf(const analysis::Facts &Analysis,
                            const analysis::Node &Root, unsigned Number);

/// Fills in what \p Placed needs hoisted and kept. Returns whether it lacks
/// any.
llvm::Expected<bool> findSharedNeeds(const analysis::Facts &Analysis,
                                     const Placement &Placed, Placement &Needs);

/// Decides what each stage restores and saves.
llvm::Error keepSharedMemory(const analysis::Facts &Analysis, Variant &Built);

} // namespace ksplit::program

#endif

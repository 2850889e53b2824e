// Finds the functions of the kernel's file that lie on the way to an edit, and
// so are copied.
#ifndef KSPLIT_PROGRAM_EDITS_ROUTINES_H
#define KSPLIT_PROGRAM_EDITS_ROUTINES_H

#include "analysis/flow/Facts.h"
#include "program/edits/SmallEdits.h"

namespace ksplit::program {

/// The functions that \p Root calls in a text that can be changed: its own, or
/// that of Kernel::Routines.
std::set<std::string> namesCalledBy(analysis::Facts &Analysis,
                                    const analysis::Node &Root);

/// Gives SmallEdits::Copies, for the other members of \p Edited.
std::set<unsigned> findCopies(analysis::Facts &Analysis,
                              const analysis::Node &Root,
                              const SmallEdits &Edited);

/// A copy has fewer callers, so the compiler may see constant arguments in it.
bool exposesArguments(analysis::Facts &Analysis, const SmallEdits &Edited);

} // namespace ksplit::program

#endif

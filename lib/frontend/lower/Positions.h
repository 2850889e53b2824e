// A stage stands on other lines, and perhaps in another file, so __LINE__ and
// __FILE__ are written out. A macro that uses them gets a twin for each place:
//
//   #define FAIL() log(__LINE__)         #define FAIL_line47() log(47)
//   FAIL();  // On line 47.              FAIL_line47();
#ifndef KSPLIT_FRONTEND_LOWER_POSITIONS_H
#define KSPLIT_FRONTEND_LOWER_POSITIONS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Edits the function's body, and adds the twins to \p Macros. Returns the text
/// in which __LINE__ is taken care of.
Span spellOutPositions(Activation &Current, std::set<model::MacroUse> &Macros);

/// True if the token at \p At is what the user's own \p Macro has expanded to.
bool isValueOf(llvm::StringRef Macro, clang::SourceLocation At,
               const clang::SourceManager &Sources);

} // namespace ksplit::frontend

#endif

// A thread that suspends must not destroy its objects. So their destructors
// become statements, which a cut can leave to a later stage:
//
//   Tally tally(out);          ksplit2::Storage<Tally> tally_room;
//                              auto &tally = tally_room.value;
//                              ::new (&tally_room) Tally(out);
//   if (done)                  if (done) {
//     return;                    ksplit2::destroy(tally);
//                                return;
//                              }
//   ...                        ...
//                              ksplit2::destroy(tally);
//
// A stage that leaves the whole block as it is prints the user's text.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_DESTRUCTORS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_DESTRUCTORS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// True if statement \p Index of a block declares one object, and the text has
/// room for its destructor wherever its scope ends. \p Flat is as flatten()
/// gives it.
bool canDestroyExplicitly(const Activation &Current,
                          llvm::ArrayRef<const clang::Stmt *> Flat,
                          size_t Index);

/// For such a statement. Adds the object to Current.Lives.
Statement beginLife(Activation &Current, const clang::Stmt *Source, Span Whole);

/// Appends to \p Block the destructors of all but the first \p Outer of
/// Current.Lives, and forgets those.
void endLives(Activation &Current, size_t Outer,
              const clang::CompoundStmt *Source, Statement &Block);

/// \p Jump, after the destructors of the objects whose scopes it leaves.
Statement afterDestructors(Activation &Current, Statement Jump,
                           clang::SourceLocation At);

} // namespace ksplit::frontend

#endif

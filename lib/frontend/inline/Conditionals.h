// A call in the second part of ?:, && or || cannot move before its statement.
// The whole operator can, as an `if`, and so is modelled as a call itself:
//
//   x = 2 * (hit ? shade(p) : 0);      double choice;
//                                      if (hit) choice = shade(p);
//                                      else choice = 0;
//                                      x = 2 * (choice);
#ifndef KSPLIT_FRONTEND_INLINE_CONDITIONALS_H
#define KSPLIT_FRONTEND_INLINE_CONDITIONALS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// For a ?:, && or || whose calls could not be expanded otherwise. Its
/// value is wanted, as \p Type, and not its address.
std::optional<Expression> lowerAsCall(Activation &Current,
                                      const clang::Expr *Source,
                                      clang::QualType Type);

} // namespace ksplit::frontend

#endif

// The parts of a statement that a team can work out ahead of the rest.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_TERMS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_TERMS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Those of \p Source, whose text is \p Whole. Adds them to Current.Terms.
std::vector<model::Term> findTerms(Activation &Current,
                                   const clang::Stmt *Source, Span Whole);

} // namespace ksplit::frontend

#endif

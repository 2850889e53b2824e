// A loop over a range is modelled as the language defines it, so that its
// position has a name and can cross a cut:
//
//   for (float x : row)      auto &&range = row;
//     use(x);                auto position = range.begin();
//                            auto last = range.end();
//                            for (; position != last; ++position) {
//                              float x = *position;
//                              use(x);
//                            }
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_RANGES_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_RANGES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// True if lowerRange can turn it into a plain loop.
bool canWriteOut(const clang::CXXForRangeStmt *Source, Span Header);
/// Turns \p Loop into a block with a plain loop.
Statement lowerRange(Activation &Current, const clang::CXXForRangeStmt *Source,
                     Span Header, Statement Loop);

} // namespace ksplit::frontend

#endif

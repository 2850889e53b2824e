// Where the text of a library's call is, and where its description can go.
#ifndef KSPLIT_FRONTEND_CALLABLES_LIBRARYCALLS_H
#define KSPLIT_FRONTEND_CALLABLES_LIBRARYCALLS_H

#include "frontend/callables/Libraries.h"
#include "frontend/source/SourceText.h"

namespace ksplit::frontend {

model::LibraryCall placeCall(const Handover &Found, SourceText &Text);

} // namespace ksplit::frontend

#endif

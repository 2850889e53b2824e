// Gives a kernel the bodies of its callees in other source files, so that the
// analyses see what they do. No cut can be in those callees, and they reach
// the kernel's file only as whole copies (Excerpt.h).
#ifndef KSPLIT_MODEL_LINKING_H
#define KSPLIT_MODEL_LINKING_H

#include "model/Unit.h"
#include "llvm/ADT/ArrayRef.h"

namespace ksplit::model {

/// Replaces each kernel of \p Units that has imports: by one with none, or by
/// one whose Obstacle says what stands in the way.
void link(llvm::ArrayRef<Unit *> Units);

} // namespace ksplit::model

#endif

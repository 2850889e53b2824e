// Parts of the model as text, for Kernel::dump and the dumps of the analyses.
#ifndef KSPLIT_MODEL_DUMP_H
#define KSPLIT_MODEL_DUMP_H

#include "model/Kernel.h"

namespace ksplit::model {

/// "x#4", as names repeat. A temporary has only its number.
std::string dumpVariable(const Kernel &Owner, VariableId Id);
/// "p#2.position.x", or "p#2+8" for a private member.
std::string dumpPlace(const Kernel &Owner, PlaceId Id);
/// "store4(&x#4, +(load4(&n#1), 1))".
std::string dumpExpression(const Kernel &Owner, const Expression &Code);
/// "barrier|fence".
std::string dumpTraits(Traits Flags);

} // namespace ksplit::model

#endif

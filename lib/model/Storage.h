// A unit as bytes, so that an unchanged file need not be parsed again.
#ifndef KSPLIT_MODEL_STORAGE_H
#define KSPLIT_MODEL_STORAGE_H

#include "model/Unit.h"
#include "support/Archive.h"

namespace ksplit::model {

void store(const Unit &Read, ArchiveWriter &Out);
Unit load(ArchiveReader &Archive);

} // namespace ksplit::model

#endif

// Copies of functions from other source files. Each stands in a namespace of
// its own, with what it needs of its file.
#ifndef KSPLIT_EMIT_EXCERPTS_H
#define KSPLIT_EMIT_EXCERPTS_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// Argument-dependent lookup could find the originals, so the copies get other
/// names.
void nameExcerpts(const model::Kernel &Kernel, const program::Program &Program,
                  Names &Spellings, std::set<std::string> &Taken);

/// Whether it has copies that only the device's pass may read.
bool isHiddenFromHost(const SplitKernel &Split);

void printExcerpts(const SplitKernel &Split, const Names &Names, Writer &Out);

} // namespace ksplit::emit

#endif

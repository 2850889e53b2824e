// Static tables, and the copies of the functions that lead to them.
#ifndef KSPLIT_EMIT_COPIES_H
#define KSPLIT_EMIT_COPIES_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// Variants with the same edits share their copies.
void nameCopies(const model::Kernel &Kernel, const program::Program &Program,
                llvm::MutableArrayRef<VariantNames> Variants,
                std::set<std::string> &Taken);

void printCopies(const SplitKernel &Split, const Names &Names, Writer &Out);

/// \p Id is one of SmallEdits::Declarations.
void printTable(const model::Kernel &Kernel, const program::SmallEdits &Edited,
                model::VariableId Id, Writer &Out);

} // namespace ksplit::emit

#endif

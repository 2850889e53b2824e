// Declarations whose variables live elsewhere in a stage, as references.
#ifndef KSPLIT_EMIT_DECLARATIONS_H
#define KSPLIT_EMIT_DECLARATIONS_H

#include "emit/Names.h"

namespace ksplit::emit {

/// Of a local in scratch. \p Starts if it gets its initial value here.
std::string movedDeclaration(const model::Kernel &Kernel,
                             const program::Variant &Variant,
                             model::VariableId Id, bool Starts);

/// The text for \p Code, if that declares something moved or hoisted.
std::optional<std::string> relocatedDeclaration(const model::Kernel &Kernel,
                                                const program::Variant &Variant,
                                                const VariantNames &Names,
                                                const analysis::Node &Code,
                                                llvm::StringRef Text);

} // namespace ksplit::emit

#endif

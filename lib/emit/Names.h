// The names that generated code gives to what it adds.
#ifndef KSPLIT_EMIT_NAMES_H
#define KSPLIT_EMIT_NAMES_H

#include "emit/Renaming.h"
#include "program/Program.h"
#include "support/RuntimeNames.h"

namespace ksplit::emit {

struct VariantNames {
  /// Empty if nothing is carried.
  std::string Frame;
  /// The type that a mapping has for the variant, if one does, or its alias.
  std::string MappingType;
  std::vector<std::string> Stages;
  std::vector<std::string> Fields;
  /// The field that says at which cut a thread is suspended.
  std::string Record;
  /// Empty if no shared memory is kept.
  std::string SharedStruct;
  /// Empty if there are no tables.
  std::string TablesStruct;
  /// Of the shared memory that is hoisted or kept.
  std::map<model::VariableId, std::string> Shared;
  CopyNames Copies;

  std::string frameType() const {
    return Frame.empty() ? inRuntime("NoFrame") : Frame;
  }
};

struct Names {
  /// New names at namespace scope are added to \p Taken.
  Names(analysis::Facts &Analysis, const program::Program &Program,
        std::set<std::string> &Taken);

  std::vector<VariantNames> Variants;
  /// Of the functions from other files, which all variants share, and of the
  /// namespace that holds each of Kernel::Excerpts.
  CopyNames Excerpts;
  std::map<unsigned, std::string> ExcerptScopes;
  /// The copy of the kernel that stands in for it, if it has one.
  std::string Fallback;

  /// Of all variants, in order.
  std::vector<std::string> stages() const;
};

/// "p.position[2]" becomes "p_position_2".
std::string asIdentifier(llvm::StringRef Path);

/// One of model::GeneratedLocals, changed if the kernel uses that name.
std::string localName(const model::Kernel &Kernel, std::string Wish);

} // namespace ksplit::emit

#endif

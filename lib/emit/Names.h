// The names that generated code gives to what it adds.
#ifndef KSPLIT_EMIT_NAMES_H
#define KSPLIT_EMIT_NAMES_H

#include "program/Program.h"

namespace ksplit::emit {

struct Names {
  /// New names at namespace scope are added to \p Taken.
  Names(analysis::Facts &Known, const program::Program &Parts,
        std::set<std::string> &Taken);

  /// Empty if nothing is carried.
  std::string Frame;
  std::vector<std::string> Stages;
  std::vector<std::string> Fields;
  /// The field that says at which cut a thread is suspended.
  std::string Record;
  /// Empty if no shared memory is kept.
  std::string SharedStruct;
  /// Of the shared memory that is hoisted or kept.
  std::map<model::VariableId, std::string> Shared;
  /// The copy of the kernel that stands in for it, if it has one.
  std::string Fallback;
  /// The variable that ties the stages to the kernel, for loading.
  std::string Companions;
};

/// One of model::GeneratedLocals, changed if the kernel uses that name.
std::string localName(const model::Kernel &Kernel, std::string Wish);

} // namespace ksplit::emit

#endif

// The wrapper of a kernel, and all the code that goes with it.
#ifndef KSPLIT_EMIT_WRAPPER_H
#define KSPLIT_EMIT_WRAPPER_H

#include "emit/Surroundings.h"

namespace ksplit::emit {

enum class Form {
  Plain,
  /// The wrapper compares the split with the original, for `validate`.
  Checking,
  /// It does so for several splits of one kernel, for `tune`.
  Comparing,
  /// It has no stages, and notes the arguments of each launch.
  Profiling,
};

/// One kernel definition: a plain kernel, or the split instances of a template.
struct Family {
  std::vector<SplitKernel> Splits;
  std::string Wrapper;
  /// The code outlasts this run, so it must notice an edit of the kernel.
  bool IsSealed = false;
  /// Set if other instances run callables, whose wrappers stand elsewhere.
  const model::Callable *Forwards = nullptr;

  const model::Kernel &kernel() const {
    return Splits.empty() ? *Forwards->Launched : Splits.front().kernel();
  }
  const model::Anchor &anchor() const {
    return Splits.empty() ? kernel().Anchors.front() : anchorOf(Splits);
  }
};

/// The frames, the stages and the wrapper. Default arguments may stand only on
/// the first declaration that a file sees.
llvm::Expected<std::string> printDefinitions(const Family &Group, Form Purpose,
                                             bool WithDefaults, bool MapsLines,
                                             std::set<std::string> &Taken);
std::string printDeclarations(const Family &Group);

/// A function that takes the launches of \p Instance as its wrapper would, and
/// only instantiates the kernel and the \p Stages.
std::string printInstantiator(const model::Kernel &Instance,
                              const std::string &Name,
                              llvm::ArrayRef<std::string> Stages);

} // namespace ksplit::emit

#endif

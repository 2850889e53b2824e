#include "emit/Surroundings.h"

namespace ksplit::emit {
using namespace model;

std::string inKernelScope(const Kernel &Kernel, std::string Code) {
  for (const std::string &Name : llvm::reverse(Kernel.Reopened))
    Code =
        "namespace " + Name + " {\n" + Code + "} // namespace " + Name + "\n";
  return Code;
}

const Anchor &anchorOf(llvm::ArrayRef<SplitKernel> Splits) {
  if (Splits.front().End)
    return *Splits.front().End;
  const Anchor *Latest = &Splits.front().kernel().Anchors.front();
  for (const SplitKernel &Split : Splits)
    for (CallId Id : Split.Program->expandedCalls())
      if (const Anchor &Needed =
              Split.kernel().Anchors[Split.kernel().Calls[Id].EarliestAnchor];
          Needed.Offset > Latest->Offset)
        Latest = &Needed;
  for (const SplitKernel &Split : Splits)
    for (unsigned Index : Split.Program->edits().Copies)
      if (const Anchor &Needed =
              Split.kernel()
                  .Anchors[Split.kernel().Routines[Index].EarliestAnchor];
          Needed.Offset > Latest->Offset)
        Latest = &Needed;
  return *Latest;
}

void withDefinitions(const std::map<std::string, std::string> &Definitions,
                     Writer &Out, llvm::function_ref<void()> Print) {
  for (const auto &[Name, Definition] : Definitions) {
    Out.directive("#pragma push_macro(\"" + Name + "\")");
    Out.directive("#undef " + Name);
    if (!Definition.empty())
      Out.directive("#define " + Definition);
  }
  Print();
  for (const auto &[Name, Definition] : Definitions)
    Out.directive("#pragma pop_macro(\"" + Name + "\")");
}

llvm::Error withMacros(llvm::ArrayRef<SplitKernel> Splits, Writer &Out,
                       llvm::function_ref<void()> Print) {
  std::map<std::string, std::string> Definitions;
  for (const SplitKernel &Split : Splits) {
    std::set<MacroUse> Uses = Split.kernel().Macros;
    for (CallId Id : Split.Program->expandedCalls())
      Uses.insert(Split.kernel().Calls[Id].Macros.begin(),
                  Split.kernel().Calls[Id].Macros.end());
    for (unsigned Index : Split.Program->edits().Copies)
      Uses.insert(Split.kernel().Routines[Index].Macros.begin(),
                  Split.kernel().Routines[Index].Macros.end());
    for (const MacroUse &Use : Uses)
      if (Definitions.try_emplace(Use.Name, Use.Definition).first->second !=
          Use.Definition)
        return fail({Split.kernel().Where, Problem::Preprocessor,
                     "'" + Use.Name +
                         "' is one macro in the kernel and another, or none, "
                         "in the callee with the cut",
                     "rename one of the two"});
  }
  const Anchor &At = anchorOf(Splits);
  std::erase_if(Definitions, [&](const auto &Macro) {
    auto Current = At.Macros.find(Macro.first);
    return Current != At.Macros.end() && Current->second == Macro.second;
  });
  withDefinitions(Definitions, Out, Print);
  return llvm::Error::success();
}

} // namespace ksplit::emit

// How a stage is launched, and how it then finds the user's threads.
#ifndef KSPLIT_EMIT_ENTRY_H
#define KSPLIT_EMIT_ENTRY_H

#include "emit/Stages.h"

namespace ksplit::emit {

class Entry {
public:
  Entry(const SplitKernel &Source, const program::Stage &Entered,
        const Names &Chosen);

  struct Parameter {
    std::string Declaration;
    /// What the wrapper passes.
    std::string Argument;
  };
  std::vector<Parameter> parameters() const;
  /// "{grid, block, bytes, stream}", for a launch of \p Name.
  std::string configuration(const std::string &Name) const;
  /// Prints what stands around the stage's statements.
  void print(Writer &Out, llvm::function_ref<void()> PrintBody) const;

private:
  bool needsWholeGrid() const;
  bool stridesOverBlocks() const;
  bool takesBatch() const;
  std::string lambdaHead(const std::string &Declaration) const;
  void standIn(llvm::StringRef Type, llvm::StringRef Name,
               const std::string &Value, Writer &Out) const;
  void printChoice(Writer &Out) const;
  void printBlockPrologue(Writer &Out) const;
  void openQueueBody(Writer &Out) const;
  void printThreadPrologue(Writer &Out) const;
  void printRecord(Writer &Out) const;
  bool usesArrays() const;

  const SplitKernel &Source;
  const model::Kernel &Kernel;
  const program::Program &Parts;
  const program::Stage &Entered;
  const Names &Chosen;
  std::string Launch, Batch, Frames, Frame, Lane, Threads, Thread;
};

/// What each warp has of the scratch.
std::string scratchType(const SplitKernel &Source, const Names &Chosen);
/// Of the object that stands for the threads in stages with another block.
std::string threadsType(const SplitKernel &Source, const Names &Chosen);

} // namespace ksplit::emit

#endif

// A mapping says which GPU threads do the work of which of the user's threads.
// This is what one needs of a stage. plan/Mappings.def lists them.
#ifndef KSPLIT_PROGRAM_MAPPINGS_MAPPING_H
#define KSPLIT_PROGRAM_MAPPINGS_MAPPING_H

#include "program/Variant.h"

namespace ksplit::program {

class Mapping {
public:
  virtual ~Mapping() = default;

  /// Asked once the stage has its settings.
  virtual bool takes(const Variant &Owner, const Stage &Asked) const = 0;
  /// Fails if the stage that it took cannot run this way.
  virtual llvm::Error check(const model::Kernel &, const Variant &,
                            const Stage &) const {
    return llvm::Error::success();
  }
  /// Changes the statements of the stage that it took, or fails.
  virtual llvm::Error adapt(analysis::Facts &, const analysis::Overlap &,
                            const plan::Variant &, Variant &, Stage &) const {
    return llvm::Error::success();
  }
  /// Zero for the user's.
  virtual unsigned usualBlock(const Stage &) const { return 0; }
  /// Zero for no limit.
  virtual unsigned mostBatchBlocks() const { return 0; }
  /// Of a regrouping: the stage after the cut runs only the threads that wait
  /// there. It needs no guards, and a loop around the cut no trip count.
  virtual bool findsItsThreads() const { return false; }
  /// Of a regrouping: what it keeps in the frame for each thread.
  virtual unsigned frameBytes() const { return 0; }
};

const Mapping &mappingOf(plan::MappingKind Kind);

plan::MappingKind chooseMapping(const Variant &Owner, const Stage &Asked);

#define MAPPING(Kind, Name) const Mapping &rulesOf##Kind();
#include "plan/Mappings.def"

} // namespace ksplit::program

#endif

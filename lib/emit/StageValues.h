// The lines of a stage that save, declare and restore values.
#ifndef KSPLIT_EMIT_STAGEVALUES_H
#define KSPLIT_EMIT_STAGEVALUES_H

#include "emit/Names.h"
#include "emit/Writer.h"

namespace ksplit::emit {

std::string fieldType(const model::Kernel &Kernel, const program::Field &Held);

class StageValues {
public:
  /// \p Taken holds the new names of the stage so far.
  StageValues(const model::Kernel &Kernel, const program::Variant &Variant,
              const VariantNames &Names, std::set<std::string> &Taken,
              Writer &Out)
      : Kernel(Kernel), Variant(Variant), Names(Names), Taken(Taken), Out(Out),
        Frame(localName(Kernel, "frame")), Lane(localName(Kernel, "lane")) {}

  void begin(const analysis::Node &Root);
  /// A second name for a variable that another hides where it is needed.
  void printAlias(model::VariableId Id);
  void printDeclaration(model::VariableId Id,
                        llvm::ArrayRef<analysis::Node> Following);
  void printCarry(const analysis::Node &Carry);
  void printRecord(unsigned Cut);
  void printConcealment(model::PlaceId Id);

private:
  void addAlias(model::VariableId Id);
  std::string nameOf(model::VariableId Id, const program::Field &In) const;
  std::string placeOf(const program::Field &Held) const;
  std::string basesOf(const program::Field &Held) const;
  std::string member(unsigned Tag) const;
  /// What a restore assigns; empty if the field writes the place by itself.
  std::string restoredValue(unsigned Tag) const;
  /// True if one of the restores that follow can declare the variable.
  bool isRestoredAtOnce(model::VariableId Id,
                        llvm::ArrayRef<analysis::Node> Following) const;

  const model::Kernel &Kernel;
  const program::Variant &Variant;
  const VariantNames &Names;
  std::set<std::string> &Taken;
  Writer &Out;
  std::string Frame;
  std::string Lane;
  std::map<model::VariableId, std::string> Aliases;
  std::set<model::VariableId> HiddenWhereConcealed;
  /// Variables that their restore declares.
  std::set<model::VariableId> Postponed;
};

} // namespace ksplit::emit

#endif

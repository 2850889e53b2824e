// The keys of a plan in its file.
#ifndef KSPLIT_PLAN_PLANYAML_H
#define KSPLIT_PLAN_PLANYAML_H

#include "plan/PlanFile.h"
#include "llvm/Support/YAMLTraits.h"

LLVM_YAML_IS_SEQUENCE_VECTOR(ksplit::plan::StageSettings)
LLVM_YAML_IS_SEQUENCE_VECTOR(ksplit::plan::NamedCut)
LLVM_YAML_IS_SEQUENCE_VECTOR(ksplit::plan::NamedVariant)

// NOLINTBEGIN(readability-identifier-naming): the library's names.
namespace llvm::yaml {

template <> struct ScalarEnumerationTraits<ksplit::plan::MappingKind> {
  static void enumeration(IO &Text, ksplit::plan::MappingKind &Kind);
};

template <> struct MappingTraits<ksplit::plan::StageSettings> {
  static void mapping(IO &Text, ksplit::plan::StageSettings &Stage);
  static std::string validate(IO &, ksplit::plan::StageSettings &Stage);
  static const bool flow = true;
};

template <> struct MappingTraits<ksplit::plan::Limits> {
  static void mapping(IO &Text, ksplit::plan::Limits &Limits);
  static std::string validate(IO &, ksplit::plan::Limits &Limits);
  static const bool flow = true;
};

template <> struct MappingTraits<ksplit::plan::NamedCut> {
  static void mapping(IO &Text, ksplit::plan::NamedCut &Cut);
};

template <> struct MappingTraits<ksplit::plan::NamedTeam> {
  static void mapping(IO &Text, ksplit::plan::NamedTeam &Team);
  static std::string validate(IO &, ksplit::plan::NamedTeam &Team);
};

template <> struct MappingTraits<ksplit::plan::NamedVariant> {
  static void mapping(IO &Text, ksplit::plan::NamedVariant &Variant);
};

template <> struct MappingTraits<ksplit::plan::NamedPlan> {
  static void mapping(IO &Text, ksplit::plan::NamedPlan &Plan);
};

template <> struct MappingTraits<ksplit::plan::Measurement> {
  static void mapping(IO &Text, ksplit::plan::Measurement &Measured);
  static std::string validate(IO &, ksplit::plan::Measurement &Measured);
};

} // namespace llvm::yaml
// NOLINTEND(readability-identifier-naming)

namespace ksplit::plan {

/// The keys that say what an entry is for.
void mapEntryHead(llvm::yaml::IO &Text, StoredPlan &Entry);

/// Those of a variant that both versions of the file have.
void mapCutsAndSettings(llvm::yaml::IO &Text, NamedVariant &Variant);

} // namespace ksplit::plan

#endif

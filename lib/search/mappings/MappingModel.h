// What a mapping costs, and where it is worth trying. plan/Mappings.def lists
// them. The defaults are those of a stage in the user's own blocks.
#ifndef KSPLIT_SEARCH_MAPPINGS_MAPPINGMODEL_H
#define KSPLIT_SEARCH_MAPPINGS_MAPPINGMODEL_H

#include "search/cost/CostModel.h"

namespace ksplit::search {

class MappingModel {
public:
  virtual ~MappingModel() = default;

  virtual Profile workOf(const analysis::Facts &Analysis,
                         const program::Variant &,
                         const program::Stage &Stage) const {
    return profileOf(Analysis, Stage);
  }
  /// Of the threads, those that the stage runs.
  virtual double shareOf(const program::Variant &,
                         const program::Stage &) const {
    return 1;
  }
  /// Its gain comes from the data, which the model can only guess.
  virtual bool gainsByData() const { return false; }
  /// The model has at least a guess at that gain.
  virtual bool isPredictable() const { return true; }
  /// By which the grid must exceed the size at which the launches are repaid.
  virtual unsigned sizeMargin() const { return 1; }

  // The rest is for regroupings.

  /// Cuts that ask for it, below \p Root.
  virtual std::vector<std::vector<plan::Cut>>
  propose(const analysis::Facts &, const analysis::Node &) const {
    return {};
  }
  /// Likewise, but such as only a measurement can justify.
  virtual std::vector<std::vector<plan::Cut>>
  proposeToMeasure(const analysis::Facts &, const analysis::Node &) const {
    return {};
  }
  /// For one that is not predictable: single cuts that `tune` should time.
  virtual std::vector<plan::Cut> proposeOrders(analysis::Facts &) const {
    return {};
  }
  /// Whether cuts that regroup nothing had better ask for it. \p IsAsked if the
  /// user chose them.
  virtual bool suits(analysis::Facts &, const plan::Variant &,
                     const program::Variant &, bool) const {
    return false;
  }
  /// In place of "chain".
  virtual llvm::StringRef scheduleName() const { return "chain"; }
  /// For the report, to follow "split into".
  virtual std::string describe(const program::Variant &Variant,
                               const std::string &Gain) const;
};

const MappingModel &modelOf(plan::MappingKind Kind);

/// That of the first cut that regroups its threads, if one does.
template <typename AnyVariant>
plan::MappingKind regroupingOf(const AnyVariant &Variant) {
  for (const auto &Cut : Variant.Cuts)
    if (Cut.Regrouping != plan::NoRegrouping)
      return Cut.Regrouping;
  return plan::NoRegrouping;
}

constexpr std::array AllMappings = {
#define MAPPING(Kind, Name) plan::MappingKind::Kind,
#include "plan/Mappings.def"
};

#define MAPPING(Kind, Name) const MappingModel &modelOf##Kind();
#include "plan/Mappings.def"

} // namespace ksplit::search

#endif

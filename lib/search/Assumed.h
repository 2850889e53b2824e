// The variants that --assume asks for.
#ifndef KSPLIT_SEARCH_ASSUMED_H
#define KSPLIT_SEARCH_ASSUMED_H

#include "search/Decision.h"

namespace ksplit::search {

/// Those of Wishes::Assumed whose arguments the kernel has.
std::vector<plan::Constants> assumedOf(const Wishes &Asked,
                                       const Subject &Kernel);

/// \p General, after a copy of its variants for each of \p Assumed. With no
/// variants, it stands for the whole kernel.
template <typename AnyPlan>
AnyPlan withConstants(AnyPlan General,
                      llvm::ArrayRef<plan::Constants> Assumed) {
  auto Own = std::exchange(General.Variants, {});
  for (const plan::Constants &Values : Assumed) {
    size_t First = General.Variants.size();
    llvm::append_range(General.Variants, Own);
    // The launches that would run the original get the constants too.
    if (Own.empty() || !Own.back().Assumes.LeftOut.empty())
      General.Variants.emplace_back();
    for (auto &Copy : llvm::drop_begin(General.Variants, First))
      Copy.Assumes.Constants = Values;
  }
  llvm::append_range(General.Variants, Own);
  return General;
}

/// Gives each decision of \p Out its assumed variants.
llvm::Error addAssumed(const Wishes &Asked, Decisions &Out);

} // namespace ksplit::search

#endif

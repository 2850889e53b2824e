// The ways on which a callee comes to its result.
//
//   if (!isOn)            !isOn:  0
//     return 0;           isOn:   order
//   return order;
#ifndef KSPLIT_ANALYSIS_HOST_RETURNS_H
#define KSPLIT_ANALYSIS_HOST_RETURNS_H

#include "model/Kernel.h"

namespace ksplit::analysis {

struct Return {
  /// The tests on the way, each with its outcome.
  std::vector<std::pair<const model::Expression *, bool>> Tests;
  const model::Expression *Value = nullptr;
};

/// Each call that ends takes exactly one. Empty if they are many, or if one is
/// in a loop or a switch, or among gotos.
std::vector<Return> returnsOf(const model::Call &Site);

} // namespace ksplit::analysis

#endif

#include "Chain.h"

namespace {

template <class Real> void expectPlainUnlessNanOrSubnormal() {
  using Limits = std::numeric_limits<Real>;
  for (Real sign : {Real(1), Real(-1)}) {
    for (Real value :
         {Real(0), Limits::min(), Real(1), Limits::max(), Limits::infinity()})
      EXPECT_TRUE(ksplit2::isPlain(sign * value)) << value;
    for (Real value :
         {Limits::denorm_min(), Limits::min() - Limits::denorm_min(),
          Limits::quiet_NaN()})
      EXPECT_FALSE(ksplit2::isPlain(sign * value)) << value;
  }
}

TEST(Arguments, ArePlainUnlessNanOrSubnormal) {
  expectPlainUnlessNanOrSubnormal<float>();
  expectPlainUnlessNanOrSubnormal<double>();
}

} // namespace

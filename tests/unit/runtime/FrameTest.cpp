#include "Chain.h"

namespace {

TEST(Field, KeepsLanesApartWithNoPadding) {
  using Odd = std::array<short, 3>;
  ksplit2::Field<Odd> field{};
  EXPECT_EQ(sizeof field, ksplit2::kLanes * sizeof(Odd));
  const Odd saved[] = {{1, 2, 3}, {4, 5, 6}};
  field.save(0, saved[0]);
  field.save(1, saved[1]);
  Odd restored{};
  field.restore(0, restored);
  EXPECT_EQ(restored, saved[0]);
}

TEST(PointerField, FollowsTheVariableThatItPointsInto) {
  int oldScalar = 0, newScalar = 0, elsewhere = 0;
  int oldArray[4] = {}, newArray[4] = {};
  auto carried = [&](int *pointer) {
    ksplit2::PointerField field{};
    field.save(5, pointer, oldScalar, oldArray);
    return field.load<int *>(5, newScalar, newArray);
  };
  EXPECT_EQ(carried(&oldScalar), &newScalar);
  EXPECT_EQ(carried(oldArray + 3), newArray + 3);
  EXPECT_EQ(carried(&elsewhere), &elsewhere);
  EXPECT_EQ(carried(nullptr), nullptr);
}

TEST(PointerField, AnOffsetMayBePastTheEndOrNull) {
  int before[4] = {}, after[4] = {};
  ksplit2::PointerField field{};
  field.saveOffset(0, before + 4, before);
  field.saveOffset(1, nullptr, before);
  EXPECT_EQ(field.loadOffset<int *>(0, after), after + 4);
  EXPECT_EQ(field.loadOffset<int *>(1, after), nullptr);
}

} // namespace

#include <gtest/gtest.h>

#include "reference/number.hpp"

namespace dimfuzz::reference {
namespace {

Number f32(double value) { return Number::of_real(DType::float32, value); }

TEST(Tangent, ListsItsSlopesByVariable) {
  const Number a = f32(2).as_variable(7);
  const Number b = f32(3).as_variable(4);
  const Number y = a * b - f32(2).as_variable(7);
  const auto slopes = y.tangent().slopes();
  ASSERT_EQ(slopes.size(), 2);
  EXPECT_EQ(slopes[0].variable, 4);
  EXPECT_EQ(slopes[0].value, 2);
  EXPECT_EQ(slopes[1].variable, 7);
  EXPECT_EQ(slopes[1].value, 2);
  EXPECT_EQ(slopes[1].magnitude, 4);
}

TEST(Tangent, OnlyTheSlopeThatMayOverflowIsUnspecified) {
  const Number y = (f32(1).as_variable(0) * f32(1e10) + f32(1).as_variable(1)) * f32(1e10);
  EXPECT_FALSE(y.derivative(0, DType::float32).specified());
  EXPECT_TRUE(y.derivative(1, DType::float32).specified());
}

TEST(Tangent, AChainMayBeDeeperThanTheStack) {
  Number y = Number::of_real(DType::float64, 1).as_variable(0);
  for (int i = 0; i < 500'000; ++i) y = -y;
  EXPECT_EQ(y.derivative(0, DType::float64).real(), 1);
}

}  // namespace
}  // namespace dimfuzz::reference

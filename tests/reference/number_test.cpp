#include "reference/number.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ranges>
#include <vector>

#include "reference/functions.hpp"

namespace dimfuzz::reference {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Number f32(double value) { return Number::of_real(DType::float32, value); }
Number f64(double value) { return Number::of_real(DType::float64, value); }
Number i32(std::int64_t value) { return Number::of_int(DType::int32, value); }
Number i64(std::int64_t value) { return Number::of_int(DType::int64, value); }

Number sum_of(const std::vector<float>& terms) {
  return sum(DType::float32, terms | std::views::transform(f32) | std::ranges::to<std::vector>());
}

TEST(Number, ASumAdmitsEveryOrderButNotAnErrorOfOneInTenThousand) {
  std::vector terms{-3.3F, -0.7F, 0.001F, 0.1F, 1.9F, 2.3F};
  const Number right = sum_of(terms);
  std::vector<float> totals;
  do {
    totals.push_back(std::ranges::fold_left(terms, 0.0F, std::plus{}));
  } while (std::ranges::next_permutation(terms).found);

  const auto [lowest, highest] = std::ranges::minmax(totals);
  ASSERT_LT(lowest, highest) << "these terms must round differently by order";
  EXPECT_TRUE(right.admits(f32(lowest)));
  EXPECT_TRUE(right.admits(f32(highest)));
  EXPECT_FALSE(right.admits(f32(right.real() + 1e-4)));
  EXPECT_FALSE(right.admits(f32(right.real() - 1e-4)));
}

TEST(Number, TheBoundFollowsTheTermsAndTheDtype) {
  EXPECT_TRUE(sum_of({1e8F, 1, -1e8F}).admits(f32(0)));
  EXPECT_FALSE(sum_of({1e-8F, 1e-8F}).admits(f32(0)));
  EXPECT_FALSE((f64(1) / f64(3)).admits(f64(1.0F / 3.0F)));
}

TEST(Number, AChainOfOperationsCarriesItsBound) {
  const Number right = exp(f32(0.3F) * f32(2.1F)) / (f32(0.7F) + sin(f32(1.1F)));
  const float got = std::exp(0.3F * 2.1F) / (0.7F + std::sin(1.1F));
  EXPECT_TRUE(right.admits(f32(got)));
  EXPECT_FALSE(right.admits(f32(got + 1e-4)));
}

TEST(Number, MovedFloatsCompareExactly) {
  for (const Number& moved : {f32(0.1), maximum(f32(0.1), f32(0)), -f32(-0.1), (f32(1) / f32(10)).stored()}) {
    EXPECT_TRUE(moved.admits(f32(0.1)));
    EXPECT_FALSE(moved.admits(f32(std::nextafter(0.1F, 1.0F))));
  }
}

TEST(Number, IntsCompareExactlyBeyondThePrecisionOfDouble) {
  constexpr std::int64_t large = std::int64_t{1} << 53;
  EXPECT_TRUE((i64(large) + i64(1)).admits(i64(large + 1)));
  EXPECT_FALSE((i64(large) + i64(1)).admits(i64(large)));
}

TEST(Number, NanAndInfAreValuesAndUnspecifiedIsNot) {
  EXPECT_TRUE((f32(inf) - f32(inf)).admits(f32(not_a_number)));
  EXPECT_FALSE((f32(inf) - f32(inf)).admits(f32(0)));
  EXPECT_FALSE((f32(1) + f32(1)).admits(f32(not_a_number)));
  EXPECT_FALSE((f32(inf) + f32(1)).admits(f32(-inf)));
  EXPECT_TRUE((Number::unspecified(DType::float32) * f32(0)).admits(f32(not_a_number)));
}

TEST(Number, OverflowIsUnspecified) {
  using Int32 = std::numeric_limits<std::int32_t>;
  using Int64 = std::numeric_limits<std::int64_t>;
  EXPECT_TRUE((i32(Int32::max() - 1) + i32(1)).specified());
  EXPECT_FALSE((i32(Int32::max()) + i32(1)).specified());
  EXPECT_FALSE((-i64(Int64::min())).specified());
  EXPECT_FALSE(floor_divide(i64(Int64::min()), i64(-1)).specified());
  EXPECT_FALSE(pow(i64(2), i64(Int64::max())).specified());
  EXPECT_FALSE(i64(Int64::max()).to(DType::int32).specified());
  EXPECT_FALSE((f32(3e38) * f32(2)).specified());
  EXPECT_TRUE((f64(3e38) * f64(2)).specified());
  EXPECT_FALSE(f64(1e300).to(DType::float32).specified());
  EXPECT_FALSE(sum_of({3e38F, -3e38F, 3e38F}).specified()) << "overflows in another order";
}

}  // namespace
}  // namespace dimfuzz::reference

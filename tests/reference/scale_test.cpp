// Large valid cases. None is timed: work that grows too fast runs into the budget, and so throws.
#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>

#include "lang/parse.hpp"
#include "reference/evaluate.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

Scope run(const Case& program) {
  const WorkBudget budget;
  Scope scope;
  for (const Step& step : program.steps) advance(step, scope);
  return scope;
}

Tensor result_of(const std::string& fixture, const std::string& name) {
  return std::get<Tensor>(run(parse_file("tests/fixtures/large/" + fixture + ".case")).at(name));
}

/// Runs the statements with a tenth of the budget, after binding `x` to 20,000 distinct floats along `n`.
Tensor y_on_long_vector(const std::string& statements) {
  const WorkBudget budget;
  spend(max_work - max_work / 10);
  return std::get<Tensor>(run(parse(R"(
    n = dim(20000)
    ints = range_over_dim(n)
    floats = range_over_dim(n, dtype="float64")
    step = tensor([], "float64", 0.0001, requires_grad=True)
    x = mul(floats, step)
  )" + statements))
                              .at("y"));
}

TEST(Scale, AMatmulMayHaveMoreProductsThanATensorHasElements) {
  const Tensor z = result_of("small_matmul", "z");
  EXPECT_EQ(std::ranges::count(z.cells(), 102, &Number::real), 102 * 102);
}

TEST(Scale, CumsumIsLinear) {
  const Tensor y = result_of("cumsum_100000", "y");
  EXPECT_TRUE(std::ranges::equal(y.cells(), std::views::iota(1, 100001), {}, &Number::real));
}

TEST(Scale, TheGradientOfSoftmaxIsLinear) {
  const Tensor g = result_of("softmax_gradient_10000", "g");
  EXPECT_EQ(g.specified_count(), 10000);
  EXPECT_TRUE(std::ranges::all_of(g.cells(), [](const Number& x) { return std::abs(x.real()) < 1e-12; }));
}

TEST(Scale, DenseGradientsAreLinear) {
  for (const std::string call :
       {"z = log_softmax(x, axis=n)", "z = normalize(x, axis=n)", "_, z = moments(x, axis=n)",
        "z = cumsum(x, spatial_dim=n)", "z = reduce_max(x, axis=n)", "z, _, _ = sort(x, axis=n)"}) {
    EXPECT_EQ(y_on_long_vector(call + "\ny = gradient(z, x)").specified_count(), 20000) << call;
  }
}

TEST(Scale, OpsThatSearchDoSoOnceForEachRow) {
  for (const std::string statements :
       {"y = search_sorted(x, x, axis=n)", "y = top_k_mask(x, axis=n, k=7)",
        "m = dim(20000)\ny = scatter(x, indices=ints, indices_dim=n, out_dim=m)",
        "once = ones([n], dtype='int32')\ny, _ = repeat(x, in_spatial_dim=n, repeats=once)",
        R"(mask = greater_equal(x, 0)
           z, m = masked_select(x, mask=mask, dims=[n])
           y = masked_scatter(z, mask=mask, dims=[n], in_dim=m))"}) {
    EXPECT_EQ(y_on_long_vector(statements).specified_count(), 20000) << statements;
  }
}

TEST(Scale, AttentionMayHaveMoreEnergiesThanATensorHasElements) {
  const Scope scope = run(parse(R"(
    queries = dim(1025)
    keys = dim(1025)
    feature = dim(1)
    q = ones([queries, feature])
    k = ones([keys, feature])
    v = ones([keys])
    y = dot_attention(q, k, v, key_dim=feature, axis=keys)
  )"));
  EXPECT_EQ(std::ranges::count(std::get<Tensor>(scope.at("y")).cells(), 1, &Number::real), 1025);
}

TEST(Budget, RefusesALargeProductBeforeAnyOfItIsDone) {
  const Case program = parse(R"(
    a = dim(500)
    b = dim(500)
    c = dim(500)
    x = ones([a, b])
    y = ones([b, c])
    z = matmul(x, y, reduce=b)
  )");
  const WorkBudget budget;
  EXPECT_THROW(run(program), TooLarge);
  EXPECT_NO_THROW(spend(max_work / 100 * 99));
}

TEST(Budget, IsSharedByAllStepsInsideItAndEndsWithItsScope) {
  const Case program = parse("n = dim(600)\nx = ones([n])\ny = ones([n])");
  {
    const WorkBudget budget;
    spend(max_work - 1000);
    EXPECT_THROW(run(program), TooLarge);
  }
  EXPECT_NO_THROW(run(program));
}

}  // namespace
}  // namespace dimfuzz::reference

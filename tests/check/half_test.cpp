// Half floats and autocast, as the checker judges them.
#include <gtest/gtest.h>

#include "check/check.hpp"
#include "explain/finding.hpp"
#include "generate/generate.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

class Half : public testing::Test {
 protected:
  /// The target gives this one element for each call of the op.
  void answer(const std::string& op, const std::string& dtype, double value) {
    target.tamper = [=, this](const Case& program, std::size_t index, Trace& trace) {
      trace.autocast = autocast;
      auto* returned = std::get_if<Returned>(&trace.steps[index]);
      if (program.steps[index].op != op || returned == nullptr) return;
      auto& result = std::get<RawTensor>(returned->results.front());
      result.dtype = dtype;
      result.data = std::vector{value};
    };
  }

  Verdict verdict(const std::string& text) { return examine(target, parse(text)); }
  bool passes(const std::string& text) {
    const Verdict given = verdict(text);
    return given.failures.empty() && given.tally.skipped.empty();
  }

  FaultyTarget target;
  std::optional<DType> autocast;
};

TEST_F(Half, RoundsToTheEvenNeighbour) {
  EXPECT_EQ(rounded_to(DType::bfloat16, 257), 256);
  EXPECT_EQ(rounded_to(DType::bfloat16, 259), 260);
  EXPECT_EQ(rounded_to(DType::float16, 0.1), 0.0999755859375);
  EXPECT_EQ(rounded_to(DType::float16, 65519), 65504);
  EXPECT_EQ(rounded_to(DType::float16, -65520), -HUGE_VAL);
  EXPECT_EQ(rounded_to(DType::float16, 4e-8), 0x1p-24);
}

TEST_F(Half, ASumMustBeAccumulatedInFloat32) {
  const std::string sum =
      "n = dim(5)\nx = tensor([n], 'bfloat16', [256, 1, 1, 1, 1])\ny = reduce_sum(x, axis=n)";
  EXPECT_TRUE(passes(sum));
  answer("reduce_sum", "bfloat16", 256);
  EXPECT_TRUE(verdict(sum).failures.at(0).error.is_rounding);
  answer("reduce_sum", "bfloat16", 240);
  EXPECT_FALSE(verdict(sum).failures.at(0).error.is_rounding);
}

TEST_F(Half, AMatmulMustNotRoundItsProducts) {
  // 17 * 17 is 289, which bfloat16 rounds to 288.
  const std::string product =
      "n = dim(2)\na = tensor([n], 'bfloat16', [17, 16])\nb = tensor([n], 'bfloat16', [17, -18])\n"
      "y = matmul(a, b, reduce=n)";
  EXPECT_TRUE(passes(product));
  answer("matmul", "bfloat16", 0);
  EXPECT_FALSE(passes(product));
}

TEST_F(Half, IsANeed) {
  target.answer("neg", Exception{"Oops"},
                [](const Case& program) { return program.steps.front()["dtype"] == Term{"float16"}; });
  const Case program = parse("x = tensor([], 'float16', 1)\ny = neg(x)");
  const Finding finding = investigate(target, program, examine(target, program).failures.at(0));
  ASSERT_EQ(finding.needs.size(), 1);
  EXPECT_EQ(finding.needs.front().name, "half");
}

TEST_F(Half, IsDrawnOnlyForATargetThatAsksForIt) {
  const auto cases_with_half = [](const Storage& storage) {
    const Ops ops = ops_named({"add", "cast", "zeros"});
    int count = 0;
    for (int number = 0; number < 120; ++number) {
      Choices choices(1, number);
      count += print(generate(choices, ops, storage)).contains("float16") ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(cases_with_half({.has_half = true}), 5);
  EXPECT_EQ(cases_with_half({}), 0);
  EXPECT_EQ(cases_with_half({.lacks = {"half"}, .has_half = true}), 0);
}

constexpr const char* near_ones =
    "n = dim(2)\nx = tensor([n], 'float32', [1.003, 1.003], requires_grad=True)\n";

TEST_F(Half, AutocastMayLowerAMatmulButNoSum) {
  const std::string product = std::string(near_ones) + "y = matmul(x, x, reduce=n)";
  answer("matmul", "bfloat16", 2);
  EXPECT_FALSE(passes(product));
  autocast = DType::bfloat16;
  EXPECT_TRUE(passes(product));
  answer("matmul", "float32", 2.012);
  EXPECT_TRUE(passes(product));
  answer("matmul", "bfloat16", 2.25);
  EXPECT_FALSE(passes(product));
  answer("matmul", "float16", 2);
  EXPECT_FALSE(passes(product));
  answer("reduce_sum", "float32", 2);
  EXPECT_FALSE(passes(std::string(near_ones) + "y = reduce_sum(x, axis=n)"));
}

TEST_F(Half, AutocastCountsWhatItCannotCheck) {
  autocast = DType::bfloat16;
  answer("matmul", "bfloat16", 2);
  const Verdict given = verdict(std::string(near_ones) +
                                "y = matmul(x, x, reduce=n)\nexpect(y, [], 2.012018, dtype='float32')\n"
                                "g = gradient(y, x)\nz = exp(x)\nh = gradient(z, x)");
  EXPECT_TRUE(given.failures.empty());
  EXPECT_EQ(given.skipped_steps, (std::set<std::size_t>{3, 4}));
}

}  // namespace
}  // namespace dimfuzz

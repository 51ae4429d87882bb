#include "traits/traits.hpp"

#include <gtest/gtest.h>

#include <ranges>

#include "check/check.hpp"
#include "explain/finding.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

using enum Trait;

constexpr const char* plain = "n = dim(2)\nx = tensor([n], 'float32', [1, 2])\ny = neg(x)";

std::string over_time(const std::string& dim_options, const std::string& tensor_options) {
  return "b = dim(2)\nl = tensor([b], 'int32', [1, 2])\nt = dim(l" + dim_options +
         ")\nx = tensor([b, t], 'float32', [[1], [2, 3]]" + tensor_options + ")\ny = neg(x)";
}

/// For each trait, a case whose last step has it.
std::map<Trait, std::string> examples() {
  return {
      {empty, "n = dim(0)\nx = tensor([n], 'float32', [])\ny = neg(x)"},
      {ragged, over_time("", "")},
      {nested,
       "a = dim(1)\nb = dim(2)\nl = tensor([a, b], 'int32', [[1, 2]])\nt = dim(l)\nu = dim_add(t, 1)"},
      {dynamic, "l = tensor([], 'int32', 2)\nt = dim(l)\nu = dim_add(t, 1)"},
      {batched, over_time("", "")},
      {partial,
       "b = dim(2)\nl = tensor([b], 'int32', [1, 2])\nt = dim(l)\nx = tensor([t], 'int32', [1, 2])\nneg(x)"},
      {broadcast, "n = dim(2)\nx = tensor([n], 'int32', [1, 2])\nw = tensor([], 'int32', 3)\ny = add(x, w)"},
      {name, over_time(", name='time'", "")},
      {kind, over_time(", kind='spatial'", "")},
      {order, over_time("", ", order=[t, b]")},
      {strides, over_time("", ", strides='gapped'")},
      {padding, over_time("", ", pad=9")},
      {nonfinite_padding, over_time("", ", pad=nan")},
      {nonfinite, "x = tensor([], 'float32', inf)\ny = neg(x)"},
      {sparse_dim, "n = dim(2)\nx = tensor([], 'int32', 1, sparse_dim=n)\ny = add(x, 1)"},
      {feature_dim, "n = dim(1)\nx = tensor([n], 'int32', [1], feature_dim=n)\ny = neg(x)"},
      {requires_grad, over_time("", ", requires_grad=True")},
      {negative, "n = dim(2)\nx = tensor([n], 'int32', [1, 2])\ny, m = slice(x, axis=n, end=-1)"},
      {dead_dim, std::string("gone = dim(1)\ndrop(gone)\n") + plain},
      {half, "x = tensor([], 'bfloat16', 1)\ny = neg(x)"},
  };
}

TEST(Traits, EachIsSeenInItsExampleAndCanBeRemoved) {
  ASSERT_EQ(all_traits().size(), std::to_underlying(count));
  for (const auto& [place, definition] : std::views::enumerate(all_traits())) {
    SCOPED_TRACE(definition.name);
    const Trait trait = definition.trait;
    EXPECT_EQ(std::to_underlying(trait), place);
    EXPECT_FALSE(traits_of(refit(parse(plain)).value()).has(trait));

    FailingCase failing_case{refit(parse(examples().at(trait))).value()};
    failing_case.failure.step = failing_case.program.steps.size() - 1;
    EXPECT_TRUE(
        possible_needs(failing_case.program, failing_case.failure).contains(std::string(definition.name)));
    const auto lacks_it = [&](const CaseVariant& variant) {
      const ValidCase valid = refit(variant.program).value();
      // Any order and any padding are tried, so their removals leave an option that names the plain form.
      if (trait == order) return print(variant.program).contains("order=[b, t]");
      if (trait == padding) return print(variant.program).contains("pad=0");
      return !traits_of(valid).has(trait);
    };
    EXPECT_TRUE(std::ranges::any_of(definition.removals(failing_case) | std::views::join, lacks_it));
  }
}

TEST(Traits, TheShrinkerAddsNoneThatTheCaseLacked) {
  // -1 is the simpler number, but a negative end may fail for a reason of its own.
  FaultyTarget target;
  target.answer("slice", Exception{"Oops"}, [](const Case& program) {
    return print(program).contains("end=5") || print(program).contains("end=-1");
  });
  const Case program =
      parse("n = dim(6)\nx = tensor([n], 'int32', [1, 2, 3, 4, 5, 6])\ny, m = slice(x, axis=n, end=5)");
  const Finding finding = investigate(target, program, examine(target, program).failures.at(0));
  EXPECT_TRUE(print(finding.program).contains("end=5")) << print(finding.program);
}

TEST(Traits, TheShrinkerMayWriteOutAResultThatNothingUses) {
  FaultyTarget target;
  target.answer("range_over_dim", Exception{"Oops"});
  const Case program = parse(
      "n = dim(2)\nx = tensor([n], 'float32', [1, 2])\ny, sparse, k = top_k(x, axis=n, k=1)\nz = "
      "range_over_dim(k)");
  const Finding finding = investigate(target, program, examine(target, program).failures.at(0));
  EXPECT_FALSE(print(finding.program).contains("top_k")) << print(finding.program);
}

TEST(Traits, TheShrinkerKeepsAGrossErrorGross) {
  FaultyTarget target;
  target.tamper_with("exp", [](RawTensor& y) {
    auto& elements = std::get<std::vector<double>>(y.data);
    for (double& element : elements) element *= elements.size() > 1 ? 2 : 1 + 1e-8;
  });
  const Case program = parse("n = dim(3)\nx = tensor([n], 'float64', [1, 2, 3])\ny = exp(x)");
  const Finding finding = investigate(target, program, examine(target, program).failures.at(0));
  EXPECT_FALSE(finding.failure.error.is_rounding);
  EXPECT_TRUE(print(finding.program).contains("dim(2)")) << print(finding.program);
}

}  // namespace
}  // namespace dimfuzz

#include "explain/finding.hpp"

#include <gtest/gtest.h>

#include "check/check.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

constexpr const char* cluttered_text = R"(
batch = dim(3, name="b")
feat = dim(2)
lens = tensor([batch], "int64", [2, 4, 0])
time = dim(lens)
raw = tensor([batch, time, feat], "float64", [[[1.5, 2], [3, 4]], [[5, 6], [7, 8], [9, 1], [2, 3]], []],
             order=[feat, time, batch], strides="gapped", feature_dim=feat)
unused = neg(raw)
x = add(raw, 7)
y = reduce_sum(x, axis=[time])
z = mul(y, y)
expect(y, [batch, feat], [[18.5, 20], [51, 46], [0, 0]])
)";

class Investigate : public testing::Test {
 protected:
  Finding finding(const Case& program, const std::optional<CaseHistory>& origin = std::nullopt) {
    return investigate(target, program, examine(target, program).failures.at(0), origin);
  }

  FaultyTarget target;
  const Case cluttered = parse(cluttered_text);
};

TEST_F(Investigate, ShrinksToTheFewLinesThatShowTheFault) {
  target.skip_mask_in("reduce_sum");
  const Finding found = finding(cluttered);
  EXPECT_EQ(print(found.program), R"(format(1)
batch = dim(2)
lens = tensor([batch], "int32", [1, 2])
time = dim(lens)
x = tensor([batch, time], "float32", [[0], [0, 0]], pad=1)
y = reduce_sum(x, axis=time)
expect(y, [batch], [0, 0], dtype="float32")
)");
  EXPECT_EQ(found.signature(), "reduce_sum: wrong-value: padding, ragged");
  EXPECT_FALSE(found.is_flaky);
  EXPECT_FALSE(found.is_minor());
  EXPECT_EQ(finding(found.program).signature(), found.signature());
  EXPECT_TRUE(examine(*target.impl, found.program).failures.empty());
}

TEST_F(Investigate, DoesNotShrinkToWhereNoValueIsRight) {
  target.answer("floor_divide", Exception{"Oops", "f"});
  const Finding found =
      finding(parse("a = tensor([], 'int32', 6)\nb = tensor([], 'int32', 3)\ny = floor_divide(a, b)"));
  EXPECT_TRUE(found.program.steps.back()["values"].is_number()) << print(found.program);
}

TEST_F(Investigate, StatesValuesWithWideBoundsBesideTheirTolerance) {
  target.answer("reduce_sum", Exception{"Oops", "f"});
  const Case program =
      parse("n = dim(2)\nx = tensor([n], 'float32', [1000, -1000])\ny = reduce_sum(x, axis=n)");
  const Case stated = outline(program, examine(target, program).failures.at(0)).program;
  EXPECT_EQ(print(stated.steps.back()), R"(expect(y, [], 0, dtype="float32", atol=0.01))");
  const auto is_met = [&](double value) {
    Case other = stated;
    other.steps.back().set("values", {value});
    return !check_on_reference(other, "");
  };
  EXPECT_TRUE(is_met(0.009));
  EXPECT_FALSE(is_met(0.011));
}

TEST_F(Investigate, SaysSoIfItsTimeRunsOut) {
  target.skip_mask_in("reduce_sum");
  const Failure failure = examine(target, cluttered).failures.at(0);
  const Finding rough =
      investigate(target, cluttered, failure, std::nullopt, nullptr, std::chrono::seconds(0));
  EXPECT_TRUE(rough.is_cut_short);
  EXPECT_TRUE(print(rough.program).contains("add(raw, 7)"));
}

TEST_F(Investigate, DescribesTheFailureWithItsLine) {
  target.skip_mask_in("reduce_sum");
  Finding found = finding(cluttered, CaseHistory{});
  found.program = parse(print(found.program));
  EXPECT_EQ(describe(found, {"lib", "1.0"}), R"(wrong-value in reduce_sum on lib 1.0

  6 | y1 = reduce_sum(x1, axis=d2)

  at d1=0: got 1, want 0   (1 of 2 elements differ)
  needs: batched (passes when d1 has one entry less)
  needs: padding (passes when x1 is padded with 0)
  needs: ragged (passes when d2 is static)
)");
}

TEST_F(Investigate, FindsThatAFaultNeedsAnOrderHoweverItIsWritten) {
  // Takes the last axis in storage for the one that was asked for.
  std::map<std::string, Term> last_axes;
  target.rewrite = [&](Step& step) {
    if (step.op == "tensor" && !step["dims"].items().empty()) {
      last_axes[step.results[0]] = step[step.find("order") != nullptr ? "order" : "dims"].items().back();
    }
    if (step.op == "softmax") step.set("axis", last_axes.at(step["a"].as<Name>().text));
  };
  const std::string dims = "a = dim(2)\nb = dim(3)\nx = tensor([a, b], 'float32', [[1, 2, 3], [4, 5, 7]]";
  EXPECT_EQ(finding(parse(dims + ")\ny = softmax(x, axis=a)")).signature(), "softmax: wrong-value: order");
  EXPECT_EQ(finding(parse(dims + ", order=[b, a])\ny = softmax(x, axis=b)")).signature(),
            "softmax: wrong-value: order");
}

TEST_F(Investigate, RanksAFaultThatNeedsNanInThePaddingLast) {
  bool has_nan = false;
  target.rewrite = [&](Step& step) {
    if (step.op == "tensor") has_nan = print(step).contains("pad=nan");
    if (step.op == "reduce_sum" && has_nan) step.set("use_mask", {false});
  };
  Case program = cluttered;
  program.steps[4].set("pad", {std::nan("")});
  const Finding found = finding(program);
  EXPECT_EQ(found.signature(), "reduce_sum: wrong-value: nonfinite-padding, ragged");
  EXPECT_TRUE(found.is_minor());
}

TEST_F(Investigate, SignsAnExceptionWithItsSite) {
  target.answer("neg", Exception{"KeyError", "Cache.get", "gone"},
                [](const Case& program) { return print(program).contains("drop("); });
  const Finding found =
      finding(parse("a = dim(3)\nb = dim(2)\nx = tensor([b], 'int32', [5, 6])\ndrop(a)\nneg(x)"));
  EXPECT_EQ(found.signature(), "neg: raised: KeyError in Cache.get (gone)");
  ASSERT_EQ(found.needs.size(), 1);
  EXPECT_EQ(found.needs[0].name, "dead-dim");
  EXPECT_EQ(found.program.steps.back().op, "expect");
}

TEST_F(Investigate, SignsAnExceptionWithItsCallerAndThePlainWordsOfItsMessage) {
  const auto signature = [&](const std::string& op, const std::string& message) {
    target.answer(op, Exception{"Oops", "mask", message, "helper"});
    return finding(parse(fmt::format("x = tensor([], 'float32', 1)\n{}(x)", op))).signature();
  };
  EXPECT_EQ(signature("neg", "Dim{'a'}: size 3 is too large"), "helper: raised: Oops in mask (size is too)");
  EXPECT_EQ(signature("exp", "Dim{'b'}: size 4 is too large"), "helper: raised: Oops in mask (size is too)");
  EXPECT_EQ(signature("exp", "no dims"), "helper: raised: Oops in mask (no dims)");
}

TEST_F(Investigate, NamesAFaultThatOpsShareAfterTheFirstOfThem) {
  target.rewrite = [](Step& step) {
    if (step.op == "reduce_max" || step.op == "reduce_min") step.op = "reduce_sum";
  };
  const Finding found =
      finding(parse("a = dim(2)\nx = tensor([a], 'float32', [1, 2])\nreduce_min(x, axis=a)"));
  EXPECT_EQ(found.failure.symptom.op, "reduce_min");
  EXPECT_EQ(found.signature(), "reduce_max: wrong-value");
}

TEST_F(Investigate, NamesDimsThatAreConfusedByTheirKindAlikeInEachOp) {
  target.tamper = [](const Case& program, std::size_t, Trace& trace) {
    if (program.steps.front().find("kind") != nullptr && trace.dims.size() == 2) trace.dims[1].equals = 0;
  };
  EXPECT_EQ(finding(parse("a = dim(2, kind='batch')\nb = dim_mul(a, 2)")).signature(),
            "dim: wrong-size: kind");
}

TEST_F(Investigate, LeavesTiesOpenButPrefersValuesWithoutAny) {
  target.answer("reduce_argmax", Exception{"Oops"},
                [](const Case& program) { return print(program).contains("dim(2)"); });
  const Finding found =
      finding(parse("a = dim(2)\nx = tensor([a], 'float32', [1, 2])\ny = reduce_argmax(x, axis=a)"));
  EXPECT_EQ(print(found.program.steps.back()), R"(expect(y, [], 1, dtype="int64", sparse_dim=a))");
  const Case tied = parse("a = dim(2)\nx = tensor([a], 'float32', [1, 1])\ny = reduce_argmax(x, axis=a)");
  EXPECT_EQ(print(outline(tied, found.failure).program.steps.back()),
            R"(expect(y, [], _, dtype="int64", sparse_dim=a))");
}

TEST_F(Investigate, JoinsAFailureWithTheEarlierCaseThatItNeeds) {
  bool is_poisoned = false;
  target.on_restart = [&] { is_poisoned = false; };
  target.tamper = [&](const Case& program, std::size_t index, Trace& trace) {
    if (program.steps[index].op == "dim_mul") is_poisoned = true;
    if (program.steps[index].op == "dim_add" && is_poisoned) trace.steps[index] = Exception{"Stale"};
  };
  std::vector earlier{parse("a = dim(2)\nb = dim_mul(a, 2)"), parse("a = dim(2)\nb = dim_sub(a, 1)")};
  const Case program = parse("a = dim(2)\nb = dim_add(a, 1)");

  examine(target, earlier[0]);
  const Finding joined = finding(program, CaseHistory{[&] { return earlier; }});
  EXPECT_FALSE(joined.is_flaky) << print(joined.program);
  EXPECT_TRUE(print(joined.program).contains("dim_mul"));
  EXPECT_FALSE(print(joined.program).contains("dim_sub"));

  examine(target, earlier[0]);
  const Finding alone = finding(program);
  EXPECT_TRUE(alone.is_flaky);
  EXPECT_EQ(alone.program, program);
}

TEST_F(Investigate, IsNotHeldUpByADiscardedDimOrAWrongRefusal) {
  target.answer("neg", Exception{"Oops"});
  const Finding found = finding(
      parse("a = dim(2)\nx = tensor([a], 'int32', [1, 2])\ny, _ = slice(x, axis=a, start=1)\nz = neg(y)\n"
            "expect_refusal()\n_ = add(x, 1)"));
  EXPECT_FALSE(found.is_flaky);
  EXPECT_FALSE(print(found.program).contains("slice"));
  EXPECT_EQ(found.program.steps.back().op, "expect");
}

TEST_F(Investigate, ClaimsOnlyWhatAFlipShowed) {
  target.tamper = [](const Case& program, std::size_t index, Trace& trace) {
    const Step& step = program.steps[index];
    if (step.op == "gather")
      trace.steps[index] = Exception{step["clip_to_valid"].as<bool>() ? "Oops" : "Other"};
  };
  const Finding found = finding(parse(
      "a = dim(2)\nx = tensor([a], 'int32', [1, 2])\ny = gather(x, indices=0, axis=a, clip_to_valid=True)"));
  ASSERT_EQ(found.needs.size(), 1);  // the call is invalid without `axis`
  EXPECT_EQ(found.needs[0].evidence, "fails in another way when it is left out");
}

TEST_F(Investigate, BlamesAWrongGradientOnItsOpAndCutsTheChainAroundIt) {
  // Has the right values where the two factors are equal, but sends all of the gradient to the first.
  target.rewrite = [](Step& step) {
    if (step.op == "mul") step.set("b", step["a"]);
  };
  const Case chain = parse(R"(
    n = dim(2)
    x = tensor([n], "float32", [1, 2], requires_grad=True)
    w = tensor([n], "float32", [-1, -2])
    a = neg(x)
    b = mul(a, w)
    y = reduce_sum(b, axis=n)
    g = gradient(y, x))");
  EXPECT_EQ(examine(target, chain).failures.at(0).symptom.op, "mul");
  const Finding found = finding(chain);
  EXPECT_TRUE(found.signature().starts_with("mul: wrong-gradient")) << found.signature();
  EXPECT_FALSE(print(found.program).contains("neg") || print(found.program).contains("reduce_sum"));
  EXPECT_TRUE(examine(*target.impl, found.program).failures.empty());
}

TEST_F(Investigate, NeedsASetupOnlyIfTheShrunkCaseDoes) {
  for (const bool small_cases_fail : {false, true}) {
    target.answer("reduce_sum", Died{false, "signal 11"}, [&](const Case& program) {
      return target.setup == "plain" || (small_cases_fail && program.steps.size() < cluttered.steps.size());
    });
    target.set_up("plain");
    const Finding found =
        investigate_in("plain", target, cluttered, examine(target, cluttered).failures.at(0));
    EXPECT_EQ(std::ranges::contains(found.needs, "plain", &Need::name), !small_cases_fail);
  }
}

TEST_F(Investigate, GivesUpEarlyOnAHang) {
  int hangs = 0;
  target.answer("reduce_sum", Died{true, "10 s"}, [&](const Case&) { return ++hangs > 0; });
  EXPECT_EQ(finding(cluttered).failure.symptom.kind, FailureKind::timeout);
  EXPECT_LT(hangs, 15);
}

}  // namespace
}  // namespace dimfuzz

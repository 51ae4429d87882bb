#include "check/check.hpp"

#include <gtest/gtest.h>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

using Floats = std::vector<double>;
using Ints = std::vector<std::int64_t>;

constexpr const char* inputs = R"(
batch = dim(2)
lens = tensor([batch], "int32", [1, 2])
time = dim(lens)
x = tensor([batch, time], "float32", [[1], [2, 3]], pad=9)
)";

class Check : public testing::Test {
 protected:
  Verdict verdict(const std::string& calls) { return examine(target, parse(inputs + calls)); }

  /// The only failure as "op kind: detail", or "" without any.
  std::string failure(const std::string& calls) {
    const std::vector<Failure> failures = verdict(calls).failures;
    if (failures.empty()) return "";
    EXPECT_EQ(failures.size(), 1);
    const Failure& only = failures.front();
    return fmt::format("{} {}: {}", only.symptom.op, name_of(only.symptom.kind), only.detail);
  }

  /// Changes the report of the dim that is made last.
  void tamper_with_last_dim(const std::function<void(DimReport&)>& change) {
    target.tamper = [=](const Case&, std::size_t index, Trace& trace) {
      if (index == 0) change(trace.dims.back());
    };
  }

  FaultyTarget target;
};

TEST_F(Check, BlamesTheFirstBadStepAndGoesOnWithTheRest) {
  target.skip_mask_in("reduce_sum");
  const std::string calls = "y = reduce_sum(x, axis=time)\nz = neg(y)\nw = neg(x)";
  EXPECT_EQ(failure(calls), "reduce_sum wrong-value: at batch=0: got 10, want 1   (1 of 2 elements differ)");
  EXPECT_EQ(verdict(calls).tally.steps_checked, 2);
  EXPECT_EQ(verdict(calls).tally.skipped.at("an earlier step failed or was skipped"), 1);
}

TEST_F(Check, AdmitsRoundingButNoMore) {
  target.tamper_with("softmax", [](RawTensor& y) { std::get<Floats>(y.data)[0] *= 1 + 1.2e-7; });
  EXPECT_EQ(failure("y = softmax(x, axis=time)"), "");
  target.tamper_with("softmax", [](RawTensor& y) { std::get<Floats>(y.data)[0] *= 1 + 1e-4; });
  EXPECT_TRUE(failure("y = softmax(x, axis=time)").starts_with("softmax wrong-value"));
  target.tamper_with("gather", [](RawTensor& y) { std::get<Floats>(y.data)[0] *= 1 + 1.2e-7; });
  EXPECT_TRUE(failure("y = gather(x, indices=0, axis=time)").starts_with("gather wrong-value"));
}

TEST_F(Check, GoesOnFromTheTargetsOwnValues) {
  // Either index is right. `neg` is then judged by the one that the target chose, which `impl` did not see.
  target.tamper_with("reduce_argmax", [](RawTensor& y) { y.data = Ints{0, 1}; });
  const std::string tie = "zeros = mul(x, 0)\ny = reduce_argmax(zeros, axis=time)\n";
  EXPECT_EQ(failure(tie), "");
  EXPECT_TRUE(failure(tie + "z = neg(y)").starts_with("neg wrong-value: at batch=1: got 0, want -1"));
  target.tamper_with("reduce_argmax", [](RawTensor& y) { y.data = Ints{1, 1}; });
  EXPECT_TRUE(failure(tie).starts_with("reduce_argmax wrong-value"));
}

TEST_F(Check, IgnoresPaddingUnlessItIsPromised) {
  target.tamper_with("neg", [](RawTensor& y) { std::get<Floats>(y.data)[1] = 42; });
  EXPECT_EQ(failure("y = neg(x)"), "");
  EXPECT_EQ(verdict("y = neg(x)").held.back().front().pad, Term{42});
  target.tamper_with("sequence_mask", [](RawTensor& y) { y.data = Ints(4, 1); });
  EXPECT_TRUE(failure("y = sequence_mask(time)").contains("got True, want False"));
}

TEST_F(Check, ComparesShapeAndType) {
  const std::vector<std::pair<std::function<void(RawTensor&)>, std::string>> faults{
      {[](RawTensor& y) { y.shape = {4, 1}; },
       "wrong-size: got raw shape [4, 1] for dims [batch, time], want [2, 2]"},
      {[](RawTensor& y) { y.dims = {0, 0}; }, "wrong-type: got dims [batch, batch], want [batch, time]"},
      {[](RawTensor& y) { y.dtype = "float64"; }, "wrong-type: got dtype float64, want float32"},
      {[](RawTensor& y) { y.sparse_dim = 0; }, "wrong-type: got sparse_dim batch, want None"}};
  for (const auto& [fault, message] : faults) {
    target.tamper_with("neg", fault);
    EXPECT_EQ(failure("y = neg(x)"), "neg " + message);
  }
  target.tamper_with("reduce_sum", [](RawTensor& y) { y.feature_dim = 1; });
  EXPECT_TRUE(failure("y = reduce_sum(x, axis=time)").contains("feature_dim time is not among"));
}

TEST_F(Check, ComparesSizes) {
  tamper_with_last_dim([](DimReport& dim) { std::get<RawTensor>(dim.sizes).data = Ints{3, 3}; });
  EXPECT_EQ(failure("d = dim_add(time, 1)"), "dim_add wrong-size: dim d: at batch=0: got size 3, want 2");
  tamper_with_last_dim([](DimReport& dim) { dim.largest = 4; });
  EXPECT_EQ(failure("d = dim_add(time, 1)"), "dim_add wrong-size: dim d: got largest size 4, want 3");
  tamper_with_last_dim([](DimReport& dim) { dim.sizes = Exception{"Oops", "sizes", "no"}; });
  EXPECT_EQ(failure("d = dim_add(time, 1)"), "dim_add raised: Oops in sizes: no");
}

TEST_F(Check, LetsATargetCallDimsEqualIfTheirSizesAgree) {
  tamper_with_last_dim([](DimReport& dim) { dim.equals = 1; });
  EXPECT_TRUE(failure("d = dim_add(time, 1)").contains("dim d is called equal to time"));
  const Verdict agreed = verdict("d = dim_add(time, 0)\ny = replace_dim_v2(x, in_dim=time, out_dim=d)");
  EXPECT_TRUE(agreed.failures.empty());
  EXPECT_EQ(agreed.tally.skipped.at("the target's own inputs make the step invalid"), 1);
}

TEST_F(Check, ReportsChangedInputsAndDeaths) {
  target.answer("neg", Returned{{std::monostate{}}, {"x"}});
  EXPECT_EQ(failure("y = neg(x)"), "neg input-changed: the call changed x");
  target.answer("neg", Died{false, "SIGSEGV"});
  EXPECT_EQ(failure("y = neg(x)"), "neg crashed: SIGSEGV");
  target.answer("neg", Died{true, "10 s"});
  EXPECT_EQ(failure("y = neg(x)"), "neg timeout: 10 s");
}

TEST_F(Check, CountsWhatTheTargetLacks) {
  target.offered.library = "lib";
  target.offered.ops.erase("neg");
  target.offered.ops.at("softmax").erase("use_mask");
  const Tally tally = verdict("y = neg(x)\nz = softmax(x, axis=time, use_mask=True)").tally;
  EXPECT_EQ(tally.steps_checked, 0);
  EXPECT_EQ(tally.skipped.at("the adapter for lib has no neg"), 1);
  EXPECT_EQ(tally.skipped.at("the adapter for lib has no 'use_mask' for softmax"), 1);
  target.offered.knows_all_ops = true;
  EXPECT_EQ(verdict("y = neg(x)").tally.skipped.at("this version of lib has no neg"), 1);
}

TEST_F(Check, ExcusesARefusalUnlessItHangsOnStorage) {
  target.offered.refusals = {{"neg", "Nope", "not offered", "no negation"}};
  target.answer("neg", Exception{"Nope", "f", std::string(2000, 'x') + " is not offered"});
  EXPECT_EQ(verdict("y = neg(x)").tally.skipped.at("no negation"), 1);
  EXPECT_EQ(failure("y = neg(x)"), "");
  target.answer("neg", Exception{"Nope", "f", "something else"});
  EXPECT_EQ(failure("y = neg(x)"), "neg raised: Nope in f: something else");
  target.answer("neg", Exception{"Nope", "f", "not offered"},
                [](const Case& program) { return print(program).contains("pad="); });
  EXPECT_TRUE(failure("y = neg(x)").ends_with("(not refused with plain storage)"));
}

TEST_F(Check, WantsAnInvalidCallRefused) {
  const std::string calls = "other = dim(2)\nexpect_refusal()\n_ = reduce_sum(x, axis=other)";
  EXPECT_EQ(failure(calls), "");
  target.answer("reduce_sum", Returned{{std::monostate{}}});
  EXPECT_TRUE(failure(calls).starts_with("reduce_sum accepted-invalid"));
}

TEST_F(Check, SkipsARefusalThatEqualDimsMakeNeedless) {
  tamper_with_last_dim([](DimReport& dim) { dim.equals = 0; });
  const Verdict equal = verdict("d = dim_add(batch, 0)\nexpect_refusal()\n_ = reduce_sum(x, axis=d)");
  EXPECT_TRUE(equal.failures.empty());
  EXPECT_EQ(equal.tally.skipped.at("the target's own inputs make the step valid"), 1);
}

TEST_F(Check, LetsAnExpectNameAnyRightAnswer) {
  const std::string tie = "zeros = mul(x, 0)\ny = reduce_argmax(zeros, axis=time)\n";
  EXPECT_EQ(failure(tie + "expect(y, [batch], [0, 1])"), "");
  EXPECT_TRUE(failure(tie + "expect(y, [batch], [1, 1])").ends_with("at batch=0: it is 0, not 1"));
}

TEST_F(Check, DoesNotCountAStepWithoutASpecifiedElement) {
  const Tally tally = verdict("y = reduce_max(x, axis=batch)\nz = gather(y, indices=1, axis=time)").tally;
  EXPECT_EQ(tally.steps_checked, 1);
  EXPECT_EQ(tally.elements, 3);
  EXPECT_EQ(tally.elements_unspecified, 2);
}

TEST(Rehearse, HoldsTheReferenceToEachExpectation) {
  const auto unmet = [](const std::string& lines) {
    const auto failure = check_on_reference(parse(inputs + ("y = reduce_sum(x, axis=time)\n" + lines)), "f");
    return failure ? failure->detail : "";
  };
  EXPECT_EQ(unmet("expect(y, [batch], [1.000001, _], dtype='float32', sparse_dim=None)"), "");
  EXPECT_TRUE(unmet("expect(y, [batch], [1.0001, 5])").ends_with("at batch=0: it is 1, not 1.0001"));
  EXPECT_TRUE(unmet("expect(y, [batch], [1, inf])").ends_with("it is 5, not inf"));
  EXPECT_TRUE(unmet("expect(y, [batch], [1])").contains("has 1 items"));
  EXPECT_TRUE(unmet("expect(y, [time], [1, 5])").ends_with("dims is [batch], not [time]"));
  EXPECT_TRUE(unmet("expect(y, [batch], [1, 5], dtype='int32')").contains("dtype is"));
  EXPECT_TRUE(unmet("expect(y, [batch], [1, 5], feature_dim=batch)").contains("feature_dim is None"));
  EXPECT_TRUE(unmet("expect(time, [batch], [1, 1])").ends_with("it is 2, not 1"));
  EXPECT_TRUE(
      unmet("z = reduce_max(x, axis=batch)\nexpect(z, [time], [2, 3])").contains("it is unspecified"));
  EXPECT_THROW(unmet("expect(lens, [batch], [1, 2.5])"), BadInput);
  EXPECT_TRUE(unmet("expect_refusal()\n_ = neg(y)").contains("finds this call valid"));
}

TEST(Rehearse, NamesTheLineOfAnInvalidStep) {
  try {
    check_on_reference(parse("a = dim(1)\nb = dim_sub(a, 2)"), "f.case");
    FAIL();
  } catch (const BadInput& error) {
    EXPECT_STREQ(error.what(), "f.case:2:5: a size cannot be negative, as -1 is");
  }
}

}  // namespace
}  // namespace dimfuzz

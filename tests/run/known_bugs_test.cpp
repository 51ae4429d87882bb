#include "run/known_bugs.hpp"

#include <gtest/gtest.h>

#include "check/check.hpp"
#include "lang/parse.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

Finding finding(const std::string& op, std::initializer_list<const char*> needs, bool is_rounding = false) {
  Finding made{.failure{.symptom{op, FailureKind::wrong_value, "values"}, .error{is_rounding}}};
  for (const char* need : needs) made.needs.emplace_back(need);
  return made;
}

bool explains(const KnownBug& bug, const Finding& other, bool is_old = true) {
  return KnownBugs({bug}).explain(other, is_old) != nullptr;
}

TEST(KnownBugs, ARoundingErrorNeverExplainsAGrossOne) {
  const KnownBug rounding{finding("reduce_mean", {"ragged"}, true), true};
  EXPECT_TRUE(explains(rounding, rounding.finding));
  EXPECT_FALSE(explains(rounding, finding("reduce_mean", {"ragged"})));
}

TEST(KnownBugs, AnOldBugNeverExplainsARegression) {
  const Finding same = finding("pool", {"ragged"});
  EXPECT_FALSE(explains({same, true}, same, /*is_old=*/false));
  EXPECT_TRUE(explains({same, false}, same, /*is_old=*/false)) << "it is the accepted regression itself";
}

TEST(KnownBugs, ExplainVariantsOnlyWhereNoneCanBeARegression) {
  const Finding known = finding("pool", {"padding", "ragged"});
  for (const Finding& variant :
       {finding("pool", {"padding", "ragged", "strides"}), finding("pool", {"nonfinite-padding", "ragged"}),
        finding("pool", {"padding"})}) {
    EXPECT_TRUE(explains({known, true}, variant)) << variant.signature();
    EXPECT_FALSE(explains({known, false}, variant)) << variant.signature();
  }
  EXPECT_FALSE(explains({known, true}, finding("pool", {"ragged"})));
  EXPECT_FALSE(explains({known, true}, finding("conv", {"padding", "ragged"})));
  EXPECT_FALSE(explains({finding("pool", {}), true}, finding("pool", {"ragged"})))
      << "it has no trigger to test";
}

TEST(KnownBugs, ExplainAnUnshrunkFailureOnlyIfItGoesWithTheTrigger) {
  const Case program = parse(R"(
    b = dim(2)
    l = tensor([b], "int32", [1, 2])
    t = dim(l)
    x = tensor([b, t], "float32", [[1], [2, 3]], pad=9)
    y = reduce_sum(x, axis=t))");
  const KnownBugs known({{finding("reduce_sum", {"padding", "ragged"}), true}});
  const auto is_explained = [&](Target& target) {
    return known.explain_unshrunk(target, program, examine(target, program).failures.at(0), "", true) !=
           nullptr;
  };
  FaultyTarget unmasked;
  unmasked.skip_mask_in("reduce_sum");
  EXPECT_TRUE(is_explained(unmasked));
  FaultyTarget always_wrong;
  always_wrong.tamper_with("reduce_sum",
                           [](RawTensor& y) { std::get<std::vector<double>>(y.data).at(0) += 1; });
  EXPECT_FALSE(is_explained(always_wrong));
}

}  // namespace
}  // namespace dimfuzz

// The dynamic programme against the definition: plain arithmetic on a list of all alignments.
#include "reference/ops/ctc.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "reference/functions.hpp"
#include "reference/ops/ctc_lattice.hpp"
#include "reference/ops/reduce.hpp"

namespace dimfuzz::reference {
namespace {

constexpr std::int64_t classes = 3;

CtcProblem random_problem(std::mt19937& random) {
  const DType dtype = random() % 2 == 0 ? DType::float32 : DType::float64;
  const auto frames = static_cast<std::int64_t>(random() % 8);
  Labels targets(random() % 4);
  for (std::int64_t& target : targets) target = 1 + random() % (classes - 1);
  Numbers scores;
  for (std::int64_t i = 0; i < frames * classes; ++i) {
    const double score = random() % 50 == 0 ? -HUGE_VAL : 1 - static_cast<double>(random()) * 0x1p-29;
    scores.push_back(Number::of_real(dtype, score).as_variable(i));
  }
  return {{.blank = 0, .label_loop = random() % 2 == 0},
          targets,
          frames,
          dtype,
          [=](std::int64_t frame, std::int64_t label) { return scores[frame * classes + label]; }};
}

Numbers scores_of_alignments(const CtcProblem& problem) {
  Numbers totals;
  for (const Labels& path : Alignments(problem.topology).of(problem.targets, problem.frames)) {
    Numbers scores;
    for (std::int64_t frame = 0; frame < problem.frames; ++frame)
      scores.push_back(problem.score(frame, path[frame]));
    totals.push_back(sum(problem.dtype, scores));
  }
  return totals;
}

void expect_alike(const Number& got, const Number& listed) {
  ASSERT_EQ(got.is_finite(), listed.is_finite());
  if (!listed.is_finite()) return;
  EXPECT_NEAR(got.real(), listed.real(), 1e-12);
  EXPECT_LE(got.error(), 1.5 * listed.error());
}

void expect_as_listed(Number (*programme)(const CtcProblem&), Number (*reduce)(DType, const Numbers&)) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same problems in each run
  for (int round = 0; round < 500; ++round) {
    SCOPED_TRACE(round);
    const CtcProblem problem = random_problem(random);
    const Number got = programme(problem);
    const Number listed = reduce(problem.dtype, scores_of_alignments(problem));
    expect_alike(got, listed);
    for (Variable i = 0; listed.is_finite() && i < problem.frames * classes; ++i)
      expect_alike(got.derivative(i, problem.dtype), listed.derivative(i, problem.dtype));
  }
}

TEST(Ctc, SumsAllAlignments) {
  expect_as_listed(all_alignments,
                   [](DType dtype, const Numbers& terms) { return log_sum_exp(dtype, terms); });
}

TEST(Ctc, FindsTheBestAlignment) { expect_as_listed(best_alignment, largest); }

TEST(Ctc, HasNoSlopeWhereTheBestAlignmentsTie) {
  const auto score = [](std::int64_t frame, std::int64_t label) {
    return Number::of_int(DType::float32, -1).as_variable(frame * classes + label);
  };
  const Number best = best_alignment({{.blank = 0, .label_loop = true}, {1}, 2, DType::float32, score});
  EXPECT_EQ(best.real(), -2);
  EXPECT_FALSE(best.derivative(1, DType::float32).specified());
  EXPECT_TRUE(best.derivative(2, DType::float32).specified());
}

}  // namespace
}  // namespace dimfuzz::reference

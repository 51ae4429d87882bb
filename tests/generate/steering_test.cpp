#include "generate/steering.hpp"

#include <gtest/gtest.h>

#include "run/steering_schedule.hpp"

namespace dimfuzz {
namespace {

Situations common() { return {1, 2}; }
Situations other() { return {1, 3}; }

CallOutcome failing(const Situations& call, const std::string& site) {
  return {call, true, Symptom{"neg", FailureKind::raised, site}};
}

TEST(Experience, TurnsAwayFromCallsThatKeepFailingAlike) {
  Experience experience;
  for (int i = 0; i < 100; ++i) {
    experience.learn(failing(common(), "always"));
    experience.learn({other()});
  }
  EXPECT_LT(experience.promise(common()), 0.1);
  EXPECT_GT(experience.promise(common()), 0);
  EXPECT_EQ(experience.promise(other()), 1);
  EXPECT_GT(experience.risk(common()), 0.9);

  experience.learn(failing(common(), "a rare bug behind it"));
  EXPECT_EQ(experience.promise(common()), 1);
}

TEST(Experience, FavoursACallWithOneUntriedSituation) {
  Experience experience;
  for (int i = 0; i < 100; ++i) experience.learn({common()});
  EXPECT_EQ(experience.novelty(other()), 1);
  EXPECT_LT(experience.novelty(common()), 0.5);
}

TEST(SteeringSchedule, WaitsForAnEarlyBatchThatComesLate) {
  constexpr std::int64_t far = 200;
  SteeringSchedule hindsight;
  for (std::int64_t batch = 1; batch < far; ++batch) hindsight.submit(batch, {failing(common(), "always")});
  EXPECT_EQ(hindsight.for_batch(0)->risk(common()), 0);
  EXPECT_EQ(hindsight.for_batch(far), nullptr);
  hindsight.submit(0, {});
  ASSERT_NE(hindsight.for_batch(far), nullptr);
  EXPECT_GT(hindsight.for_batch(far)->risk(common()), 0.9);
}

}  // namespace
}  // namespace dimfuzz

#include "run/campaign.hpp"

#include <gtest/gtest.h>
#include <sys/time.h>

#include <mutex>
#include <ranges>

#include "lang/parse.hpp"
#include "run/step_alarm.hpp"
#include "run/triage.hpp"
#include "tests/fixtures/faulty_target.hpp"

namespace dimfuzz {
namespace {

class Campaigns : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// The text of each finding.
  std::vector<std::string> findings() {
    std::filesystem::remove_all(folder);
    Store store(folder);
    progress = run(campaign, store).progress;
    std::vector<std::string> texts;
    for (const StoredFinding& finding : store.ranked()) {
      EXPECT_EQ(parse_file(finding.file), finding.program);
      texts.push_back(print(finding));
    }
    return texts;
  }

  void plant(const std::function<void(FaultyTarget&)>& fault) {
    campaign.start_target = [fault] {
      static std::mutex setting_up_aten;
      const std::scoped_lock lock(setting_up_aten);
      auto target = std::make_unique<FaultyTarget>();
      fault(*target);
      return target;
    };
  }

  std::filesystem::path folder = testing::TempDir() + fmt::format("dimfuzz-campaign-{}", getpid());
  Campaign campaign{.source{.seed = 1, .ops = ops_named({"reduce_sum", "neg", "slice"})}, .cases = 200};
  Progress progress;
};

TEST_F(Campaigns, FindTheSameWithAnyNumberOfJobs) {
  plant([](FaultyTarget& target) { target.skip_mask_in("reduce_sum"); });
  const std::vector<std::string> alone = findings();
  ASSERT_FALSE(alone.empty());
  for (const std::string& text : alone) EXPECT_TRUE(text.starts_with("# reduce_sum: wrong-value")) << text;
  campaign.jobs = 3;
  EXPECT_EQ(findings(), alone);
  EXPECT_EQ(progress.cases, 200);
}

TEST_F(Campaigns, FindASmallErrorAmongAllOps) {
  plant([](FaultyTarget& target) {
    target.tamper_with("softmax", [](RawTensor& y) {
      for (double& element : std::get<std::vector<double>>(y.data)) element *= 1 + 1e-4;
    });
  });
  campaign.source.ops = ops_named();
  campaign.cases = 600;
  const std::vector<std::string> found = findings();
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(found[0].starts_with("# softmax: wrong-value\n"));
}

TEST_F(Campaigns, LeaveOutKnownBugs) {
  plant([](FaultyTarget& target) { target.answer("neg", Exception{"Oops", "f"}); });
  EXPECT_EQ(findings().size(), 1);
  campaign.known = KnownBugs({{Store(folder).ranked().at(0)}});
  EXPECT_TRUE(findings().empty());
  EXPECT_EQ(progress.known, std::set<std::string>{"neg: raised: Oops in f"});
}

TEST_F(Campaigns, RunTheTargetInEachOfItsSetups) {
  plant([](FaultyTarget& target) {
    target.offered.setups = {"plain"};
    target.rewrite = [&target](Step& step) {
      if (step.op == "neg" && target.setup == "plain") step.op = "abs";
    };
  });
  campaign.source.ops = ops_named({"neg"});
  campaign.cases = 800;
  EXPECT_TRUE(findings().at(0).starts_with("# neg: wrong-value: plain\n"));
}

TEST_F(Campaigns, SplitASeedIntoShards) {
  plant([](FaultyTarget&) {});
  campaign.cases = 128;
  findings();
  const std::int64_t whole = progress.tally.elements;
  campaign.cases = 64;
  campaign.shards = 2;
  std::int64_t parts = 0;
  for (campaign.shard = 0; campaign.shard < 2; ++campaign.shard) {
    findings();
    parts += progress.tally.elements;
  }
  EXPECT_EQ(parts, whole);
}

TEST_F(Campaigns, BlameABatchProcessDeathOnTheCaseThatDoesItAgain) {
  campaign.batch_command = {"sh", "-c", "echo the last words >&2; exit 1"};
  plant([](FaultyTarget& target) { target.answer("neg", Died{false, "SIGSEGV"}); });
  const std::vector<std::string> found = findings();
  ASSERT_FALSE(found.empty());
  for (const std::string& text : found) EXPECT_TRUE(text.starts_with("# neg: crashed")) << text;
  EXPECT_EQ(progress.cases, 200);

  campaign.cases = 3;
  plant([](FaultyTarget&) {});
  EXPECT_TRUE(findings().at(0).starts_with("# unknown: crashed (flaky)"));
}

TEST_F(Campaigns, StartNoFurtherCaseWithAnOpThatHangsOnceTheyAreToEnd) {
  int hangs = 0;
  plant([&](FaultyTarget& target) {
    target.answer("neg", Died{true, "no answer"}, [&](const Case&) { return ++hangs > 0; });
  });
  campaign.is_interrupted = [&] { return hangs > 0; };
  const std::vector<std::string> found = findings();
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(found[0].starts_with("# neg: timeout")) << found[0];
  EXPECT_EQ(progress.tally.by_op["neg"].steps_checked, hangs);
}

TEST(StepAlarmDeathTest, CountsOnlyTheTargetsTime) {
  using namespace std::chrono_literals;
  FaultyTarget library;
  const Case program = parse("a = dim(1)");
  StepAlarm timed(library, 1h);
  timed.run(program, Observe::every_step);
  itimerval left{};
  getitimer(ITIMER_REAL, &left);
  EXPECT_EQ(left.it_value.tv_sec, 0) << "it would go off while the reference works";

  library.rewrite = [](Step&) { pause(); };
  EXPECT_EXIT(StepAlarm(library, 1ms).run(program, Observe::every_step), testing::KilledBySignal(SIGALRM),
              "");
}

TEST(Triage, BacksOffFromACommonFailureInTheOrderOfTheCases) {
  const auto failures = [](std::int64_t first, FailureKind kind) {
    std::vector<SeenFailure> batch;
    for (const std::int64_t number : std::views::iota(first, first + 5)) {
      batch.push_back({number, parse("a = dim(1)"), {0, {"dim", kind}}});
    }
    return batch;
  };
  Triage triage;
  triage.submit(1, failures(6, FailureKind::wrong_size), 0);
  EXPECT_FALSE(triage.take());
  triage.submit(0, failures(1, FailureKind::wrong_size), 0);
  triage.submit(3, failures(21, FailureKind::raised), 0);
  triage.close();
  std::vector<std::int64_t> chosen;
  while (const std::optional<ShrinkTask> task = triage.take()) {
    chosen.push_back(task->seen.number);
    triage.settle(*task, {});
  }
  EXPECT_EQ(chosen, (std::vector<std::int64_t>{1, 4, 21}));
}

TEST(Triage, CountsAllOptionsTogetherOnceAKnownCaseHasExplainedAFailure) {
  const auto chosen_of_64 = [](bool is_known) {
    std::vector<SeenFailure> failures;
    for (int round = 0; round < 32; ++round) {
      for (const char* text : {"a = dim(1)", "a = dim(1, name='b')"})
        failures.push_back({0, parse(text), {0, {"dim", FailureKind::wrong_size}}});
    }
    Triage triage;
    triage.submit(0, failures, 0);
    int count = 0;
    for (; const std::optional<ShrinkTask> task = triage.take(); ++count) triage.settle(*task, {}, is_known);
    return count;
  };
  EXPECT_EQ(chosen_of_64(false), 9);
  EXPECT_EQ(chosen_of_64(true), 4);
}

TEST(Triage, TakesAFailureThatNoFindingSoFarCanExplain) {
  const Failure failure{0, {"dim", FailureKind::wrong_size}};
  const Case with_kind = parse("a = dim(1, kind='batch')");
  Triage triage;
  triage.submit(0, {{1, with_kind, failure}, {2, with_kind, failure}, {3, parse("a = dim(1)"), failure}}, 0);
  const ShrinkTask first = triage.take().value();
  EXPECT_FALSE(triage.take()) << "the others wait for what the first one needs";
  triage.settle(first, {{"kind"}});
  EXPECT_EQ(triage.take().value().seen.number, 3);
}

}  // namespace
}  // namespace dimfuzz

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <future>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "targets/open.hpp"

namespace dimfuzz {
namespace {

using namespace std::chrono_literals;

WorkerCommand python_worker() {
  return {{"env", "PYTHONPATH=targets/python", "python3", "tests/fixtures/fake_worker/fake_worker.py"}, 60s};
}
WorkerCommand cpp_worker() { return {{FAKE_WORKER}, 60s}; }

/// The fakes misbehave as the name of the middle step says.
Trace run_with(Target& target, std::string_view name) {
  return target.run(parse(fmt::format("a = dim(1)\nb = dim(1, name='{}')\nc = dim(1)", name)),
                    Observe::every_step);
}

/// Runs a case, and returns how many the worker's process has then run.
std::int64_t count_cases(Target& target) {
  return std::get<std::int64_t>(run_with(target, "").dims.at(0).sizes);
}

template <class Error, class Action>
testing::AssertionResult fails_with(std::string_view cause, Action action) {
  try {
    action();
  } catch (const Error& error) {
    return testing::AssertionResult(std::string_view(error.what()).contains(cause)) << error.what();
  }
  return testing::AssertionFailure() << "it did not fail";
}

class EitherWorker : public testing::TestWithParam<WorkerCommand> {
 protected:
  std::unique_ptr<Target> target = start_worker(GetParam());
};
INSTANTIATE_TEST_SUITE_P(, EitherWorker, testing::Values(python_worker(), cpp_worker()),
                         [](const auto& test) { return test.index == 0 ? "Python" : "Cpp"; });

TEST_P(EitherWorker, SaysWhatItHas) {
  EXPECT_EQ(target->capabilities().library, "fake");
  EXPECT_EQ(target->capabilities().ops.at("dim"), (std::set<std::string>{"size", "name"}));
  EXPECT_FALSE(target->capabilities().ops.contains("add"));
}

TEST_P(EitherWorker, RestartsInAProcessThatHasRunNoCase) {
  EXPECT_EQ(count_cases(*target), 1);
  EXPECT_EQ(count_cases(*target), 2);
  target->restart();
  target->restart();
  EXPECT_EQ(count_cases(*target), 1);
}

TEST_P(EitherWorker, OutlivesTheThreadThatStartedIt) {
  const std::unique_ptr<Target> started = std::async(std::launch::async, start_worker, GetParam()).get();
  for (std::int64_t count = 1; count <= 50; ++count) ASSERT_EQ(count_cases(*started), count);
}

TEST_P(EitherWorker, BlamesACrashOnItsStepAndGoesOn) {
  const Trace trace = run_with(*target, "crash");
  ASSERT_EQ(trace.steps.size(), 3);
  EXPECT_TRUE(std::holds_alternative<NotRun>(trace.steps[0]));
  EXPECT_TRUE(std::holds_alternative<NotRun>(trace.steps[2]));
  const auto& died = std::get<Died>(trace.steps[1]);
  EXPECT_FALSE(died.timed_out);
  EXPECT_TRUE(died.message.starts_with("killed by SIGABRT")) << died.message;
  EXPECT_TRUE(died.message.contains("about to crash")) << died.message;
  EXPECT_EQ(count_cases(*target), 1);
}

TEST(PythonWorker, GoesOnAfterAHangOrAnExit) {
  const auto target = start_worker({python_worker().arguments, 2s});
  EXPECT_TRUE(std::get<Died>(run_with(*target, "hang").steps[1]).timed_out);
  EXPECT_TRUE(std::get<Died>(run_with(*target, "exit").steps[1]).message.starts_with("exit status 0"));
  EXPECT_EQ(count_cases(*target), 1);
}

TEST(PythonWorker, IsNotDisturbedByPrints) {
  const auto target = start_worker(python_worker());
  EXPECT_EQ(run_with(*target, "print").dims.size(), 3);
  EXPECT_EQ(run_with(*target, "flood").dims.size(), 3);
}

TEST(PythonWorker, ReportsWhatWentWrongInAStep) {
  const auto target = start_worker(python_worker());
  const Trace trace = run_with(*target, "raise");
  EXPECT_EQ(std::get<Exception>(trace.steps[1]).function, "Fake.call");
  EXPECT_EQ(std::get<Exception>(trace.steps[1]).message, "no UTF-8: ?");
  EXPECT_TRUE(std::holds_alternative<Returned>(trace.steps[2]));

  EXPECT_EQ(std::get<Exception>(run_with(*target, "hog").steps[1]).type, "MemoryError");
  const auto junk = std::get<Returned>(run_with(*target, "junk").steps[1]);
  EXPECT_EQ(std::get<RawTensor>(junk.results[0]).dtype, "str (not a tensor)");
}

SourceLine line_of_fake(std::string_view code) {
  std::ifstream file("tests/fixtures/fake_worker/fake_worker.py");
  SourceLine place{"fake_worker.py", 1};
  for (std::string line; std::getline(file, line) && !line.contains(code);) ++place.line;
  return place;
}

TEST(PythonWorker, SaysWhereItsSourceIs) {
  const Capabilities capabilities = start_worker(python_worker())->capabilities();
  EXPECT_TRUE(std::filesystem::equivalent(capabilities.source_folder, "tests/fixtures/fake_worker"));
  EXPECT_FALSE(capabilities.source_digest.empty());
  EXPECT_TRUE(capabilities.can_watch);
}

TEST(PythonWorker, KeepsWatchingInEachCaseAndProcess) {
  const auto target = start_worker({python_worker().arguments, 2s});
  EXPECT_TRUE(run_with(*target, "junk").reached.empty());
  target->watch({line_of_fake("return FakeDim("), line_of_fake(R"(return "junk")")});
  const auto expect_reached = [&](std::string_view when) {
    EXPECT_EQ(run_with(*target, "junk").reached, (Reached{{0, {0}}, {1, {1}}, {2, {0}}})) << when;
  };
  expect_reached("at first");
  expect_reached("in the next case");
  target->restart();
  expect_reached("after a restart");
  target->set_up("other");
  expect_reached("in another setup");
  run_with(*target, "crash");
  expect_reached("after a crash");
  run_with(*target, "hang");
  expect_reached("in a new worker");

  target->watch({line_of_fake(R"(return "junk")")});
  EXPECT_EQ(run_with(*target, "junk").reached, (Reached{{1, {0}}}));
  target->watch({});
  EXPECT_TRUE(run_with(*target, "junk").reached.empty());
}

TEST(PythonWorker, WatchesBesideCoverage) {
  const auto target = start_worker(python_worker());
  target->take_coverage();
  target->watch({line_of_fake(R"(return "junk")")});
  for (int i = 0; i < 2; ++i) EXPECT_EQ(run_with(*target, "junk").reached, (Reached{{1, {0}}}));
  EXPECT_FALSE(target->take_coverage().empty());
}

/// Shakes hands, then runs the shell script.
std::unique_ptr<Target> scripted(const std::string& script) {
  const std::string welcome =
      R"({"welcome":{"protocol":1,"library":"sh","version":"1","ops":{},"refusals":[],"can_watch":true}})";
  return start_worker({{"sh", "-c", fmt::format("read -r hello; echo '{}'; {}", welcome, script)}, 60s});
}

TEST(Worker, BlamesDeferredWorkOnTheStepThatIsAnnouncedAgain) {
  const auto target = scripted(R"(read -r run; printf '{"step":%s}\n' 0 1 2 1)");
  EXPECT_TRUE(std::holds_alternative<Died>(run_with(*target, "").steps[1]));
}

TEST(Worker, SendsTheWatchedLinesOnce) {
  const auto target = scripted(R"(while read -r run; do case $run in *a.py*) n=1;; *) n=0;; esac
      echo '{"trace":{"steps":[null,null,null],"dims":[{"sizes":'$n'}]}}'; done)");
  const auto was_sent = [&] { return std::get<std::int64_t>(run_with(*target, "").dims.at(0).sizes) == 1; };
  target->watch({{"a.py", 1}});
  EXPECT_TRUE(was_sent());
  EXPECT_FALSE(was_sent());
  target->restart();
  EXPECT_TRUE(was_sent());
}

TEST(Worker, NamesAFaultInTheConversation) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"echo garbage", R"(not JSON, in the line "garbage")"},
      {R"(yes '{"step":0}')", "step 0 was announced out of turn"},
      {R"(echo '{"step":3}')", "step 3 was announced out of turn"},
      {R"(echo '{"ready":{}}')", "not a trace"},
      {R"(echo '{"trace":{"steps":[null],"dims":[]}}')", "1 outcomes for 3 steps"},
      {R"(echo '{"trace":{"steps":[null,null,{"returned":{"results":[]}}],"dims":[]}}')",
       "0 results for a dim"},
      {R"(echo '{"trace":{"steps":[null,null,null],"dims":[],"reached":[{"step":0,"lines":[0]}]}}')",
       "line 0 is not among the 0 watched"},
      {"printf '{'", "before its first step: exit status 0 after half a line"}};
  for (const auto& [script, fault] : faults) {
    EXPECT_TRUE(fails_with<TargetError>(fault, [&] { run_with(*scripted(script), ""); }));
  }
}

TEST(Worker, DoesNotBlameACaseForADeathBeforeIt) {
  const auto target =
      scripted(R"(read -r run; echo '{"trace":{"steps":[null,null,null],"dims":[{"sizes":1}]}}')");
  EXPECT_EQ(count_cases(*target), 1);
  EXPECT_EQ(count_cases(*target), 1);
}

TEST(Worker, SaysWhyItDidNotStart) {
  EXPECT_TRUE(fails_with<TargetError>("did not start: exit status 1\nno such library", [] {
    start_worker({{"sh", "-c", "echo no such library >&2; exit 1"}});
  }));
}

TEST(WorkerCommand, RefusesWhatIsNoTarget) {
  EXPECT_TRUE(fails_with<BadInput>("did you mean 'returnn'?", [] { worker_command("return@1.2", {}); }));
  EXPECT_TRUE(fails_with<BadInput>("neither a version", [] { worker_command("returnn@docs", {}); }));
  EXPECT_TRUE(
      fails_with<TargetError>("cannot run no-python", [] { worker_command("returnn", "no-python"); }));
}

}  // namespace
}  // namespace dimfuzz

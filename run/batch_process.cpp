#include "run/batch_process.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "edit/edit.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "run/libfuzzer.hpp"
#include "run/step_alarm.hpp"
#include "targets/parent_channel.hpp"
#include "targets/serve.hpp"

namespace dimfuzz {

namespace fs = std::filesystem;
using nlohmann::json;

void to_json(json& text, const Case& program) { text = print(program); }
void from_json(const json& text, Case& program) { program = parse(text.get<std::string>()); }
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Symptom, op, kind, site, caller)
// As text, since JSON has no NaN or inf.
void to_json(json& list, const WrongElement& element) { list = {element.place, fmt::to_string(element.got)}; }
void from_json(const json& list, WrongElement& element) {
  element = {list.at(0), std::strtod(list.at(1).get<std::string>().c_str(), nullptr)};
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErrorSize, is_rounding, gross)
void to_json(json& list, const Failure& failure) {
  list = {failure.step, failure.symptom, failure.detail, failure.culprit, failure.error, failure.is_refusal};
}
void from_json(const json& list, Failure& failure) {
  failure = {list.at(0), list.at(1), list.at(2), {}, {}, list.at(4), list.at(5)};
  if (!list.at(3).is_null()) failure.culprit = list.at(3).get<std::size_t>();
}
// As a list, since each batch reports these for dozens of ops.
void to_json(json& list, const OpTally& op) {
  list = {op.steps, op.steps_checked, op.elements, op.elements_unspecified, op.with_feature, op.skipped};
}
void from_json(const json& list, OpTally& op) {
  op = {{list.at(0), list.at(1), list.at(2), list.at(3)}, list.at(4), list.at(5)};
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, steps, steps_checked, elements, elements_unspecified, by_op,
                                   skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenFailure, number, program, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchResult, cases, tally, failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, first, count, setup)

namespace {

/// The target has a limit for each step, so only the generator or the reference can take this long.
constexpr std::chrono::hours batch_limit(1);

struct Orders {
  Engine engine;
  std::uint64_t seed;
  std::vector<std::string> ops;
  std::string folder;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Orders, engine, seed, ops, folder)

}  // namespace

BatchProcess::BatchProcess(std::vector<std::string> command, CaseSource source, std::int64_t number,
                           const fs::path& corpora)
    : command_(std::move(command)), source_(std::move(source)), seeds_(source_.seed, number) {
  if (source_.engine == Engine::libfuzzer) folder_ = corpora / std::to_string(number);
}

void BatchProcess::start() {
  // A new seed after each crash, or libFuzzer would walk into it again.
  Orders orders{.engine = source_.engine,
                .seed = source_.engine == Engine::random ? source_.seed : seeds_.between(1, INT32_MAX),
                .folder = folder_};
  for (const OpSchema* op : source_.ops) orders.ops.emplace_back(op->name);
  child_.emplace(command_).write_line(json(orders).dump());
}

BatchResult BatchProcess::run_batch(const Batch& batch, Target& worker) {
  if (!child_) start();
  child_->write_line(json(batch).dump());
  const auto reply = child_->read_line(batch_limit);
  if (const auto* line = std::get_if<std::string>(&reply)) return json::parse(*line);
  child_.reset();
  if (std::get<Died>(reply).timed_out)
    throw TargetError(
        fmt::format("dimfuzz itself hangs on the cases from {} of seed {}", batch.first, source_.seed));
  return after_death(batch, worker, std::get<Died>(reply));
}

BatchResult BatchProcess::after_death(const Batch& batch, Target& worker, const Died& died) const {
  std::vector<Case> suspects;
  if (source_.engine == Engine::libfuzzer) {
    const std::vector<std::uint8_t> bytes = last_input(folder_);
    Choices choices(bytes);
    suspects.push_back(generate(choices, source_.ops, source_.storage));
  } else {
    for (std::int64_t i = 0; i < batch.count; ++i) suspects.push_back(source_.at(batch.first + i).program);
  }
  worker.set_up(batch.setup);
  BatchResult result;
  for (const Case& program : suspects) result.try_case(worker, {program}, batch.first + result.cases);

  const FailureKind kind = StepAlarm::has_ended(died) ? FailureKind::timeout : FailureKind::crashed;
  if (result.has(kind)) return result;
  // No case does it again. It becomes a flaky finding, so that the run cannot pass for a clean one.
  const Case whole = joined(suspects);
  if (whole.steps.empty()) throw TargetError("fuzzing ended before its first case: " + died.message);
  result.failures.push_back({batch.first, whole, {whole.steps.size() - 1, {"unknown", kind}, died.message}});
  return result;
}

void serve_batches(Target& target) {
  ParentChannel parent;
  limit_resources();
  const Orders orders = json::parse(parent.read_line().value());
  const CaseSource source{orders.engine, orders.seed, ops_named(orders.ops),
                          storage_of(target.capabilities())};
  const auto next_batch = [&]() -> Batch {
    const std::optional<std::string> line = parent.read_line();
    if (!line) std::_Exit(0);  // libFuzzer has no way to stop early, and takes `exit` for a crash
    return json::parse(*line);
  };
  const auto report = [&](const BatchResult& result) {
    parent.write_line(json(result).dump(-1, ' ', false, json::error_handler_t::replace));
  };
  while (source.engine == Engine::random) report(run_batch(target, source, next_batch()));

  Batch batch = next_batch();
  BatchResult result;
  run_libfuzzer(orders.folder, orders.seed, [&](std::span<const std::uint8_t> bytes) {
    Choices choices(bytes);
    Steering noted(nullptr);
    target.set_up(batch.setup);
    result.try_case(target, draw_case(choices, source.ops, source.storage, &noted),
                    batch.first + result.cases, &noted);
    for (const CallOutcome& outcome : std::exchange(result.outcomes, {}))
      count_situations(outcome.situations);
    count_places(target.take_coverage());
    // After a hang, the run's time may be up.
    if (result.cases < batch.count && !result.has(FailureKind::timeout)) return;
    report(std::exchange(result, {}));
    batch = next_batch();
  });
}

}  // namespace dimfuzz

#include "run/batch.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "check/check.hpp"
#include "generate/model.hpp"
#include "run/hang_guard.hpp"

namespace dimfuzz {
namespace {

constexpr std::int64_t batches_per_extreme_case = 32;

}  // namespace

ValidCase CaseSource::at(std::int64_t number, Steering* steering) const {
  Choices choices(seed, number);
  if (models.empty()) return draw_case(choices, ops, storage, steering);
  const std::int64_t count = std::ssize(models);
  const Model& model = models[number % count];
  // It is slow, so the first findings come before it.
  const bool is_first_in_process = number % batch_size < count;
  if (is_first_in_process && number / batch_size % batches_per_extreme_case == 1) return extreme_case(model);
  return draw_model_case(choices, model, seed, number / count);
}

bool BatchResult::has(FailureKind kind) const {
  return std::ranges::any_of(failures,
                             [&](const SeenFailure& seen) { return seen.failure.symptom.kind == kind; });
}

void BatchResult::try_case(Target& target, const ValidCase& drawn, std::int64_t number,
                           Steering* steering) try {
  const Case& program = drawn.program;
  Verdict verdict =
      program.steps.empty() ? Verdict() : examine(target, program, drawn.results, Observe::every_step);
  ++cases;
  if (program.steps.empty()) return;
  tally += verdict.tally;
  if (steering != nullptr)
    outcomes.append_range(steering->take_outcomes(program, verdict) | std::views::as_rvalue);
  const std::set<std::size_t> failed(std::from_range,
                                     verdict.failures | std::views::transform(&Failure::step));
  for (Failure& failure : verdict.failures) failures.emplace_back(number, program, std::move(failure));
  for (const Failure& refusal : verdict.refusals) {
    if (!failed.contains(refusal.step)) failures.emplace_back(number, program, refusal);
  }
  for (const std::vector<std::uint32_t>& lines : verdict.reached | std::views::values)
    reached.insert_range(lines);
} catch (const OutOfTime&) {
  return;
}

BatchResult run_batch(Target& target, const CaseSource& source, const Batch& batch,
                      const std::function<bool()>& is_late) {
  // An ordinary batch is run whole, so that a resumed run leaves out no case.
  const auto slow_from = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  target.set_up(batch.setup);
  if (source.restarts_target) target.restart();
  BatchResult result;
  for (std::int64_t number = batch.first; number < batch.first + batch.count; ++number) {
    if (std::chrono::steady_clock::now() > slow_from && is_late()) break;
    Steering own(batch.experience.get(), batch.focus);
    Steering* steering = batch.experience ? &own : nullptr;
    result.try_case(target, source.at(number, steering), number, steering);
  }
  for (SeenFailure& seen : result.failures) {
    seen.experience = batch.experience;
    seen.focus = batch.focus;
  }
  for (CallOutcome& outcome : result.outcomes) outcome.setup = batch.setup;
  return result;
}

}  // namespace dimfuzz

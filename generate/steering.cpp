#include "generate/steering.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "generate/draft.hpp"

namespace dimfuzz {
namespace {

/// After so many stale calls in a row, a situation is accepted less and less often: its calls grow with the
/// root of the draws, so a rare bug behind a common one is late but not lost.
constexpr double patience = 8;
/// A situation is rare if it came up in fewer than one of so many calls.
constexpr double rarity = 4000;
/// Values matter too, so the commonest call keeps this chance.
constexpr double least_novelty = 0.25;

void count_up(std::uint16_t& count) { count += count < UINT16_MAX ? 1 : 0; }

/// A gradient is drawn after the op that it goes through, and a module's method after its constructor.
const std::string& leading_op(const Case& program, std::size_t index) {
  if (program.steps[index].op == "gradient")
    index = definition_of(program, program.steps[index]["y"].as<Name>().text);
  return program.steps[module_of(program, index).value_or(index)].op;
}

}  // namespace

void Experience::learn(const CallOutcome& outcome) {
  const bool is_news = outcome.symptom && symptoms_.insert(*outcome.symptom).second;
  ++calls_;
  reach_.count(outcome.setup, outcome.op, outcome.reached);
  for (const Situation situation : outcome.situations) {
    Record& record = records_[situation];
    if (outcome.is_lost && record.tried < UINT16_MAX) ++record.lost;
    count_up(record.tried);
    count_up(record.stale);
    if (!outcome.is_lost || is_news) record.stale = 0;
  }
}

double Experience::promise(const Situations& call) const {
  double stale = patience;
  for (const Situation situation : call) stale = std::max<double>(stale, records_[situation].stale);
  return patience / stale;
}

double Experience::risk(const Situations& call) const {
  double worst = 0;
  for (const Situation situation : call)
    worst = std::max(worst, records_[situation].lost / (records_[situation].tried + 1.0));
  return worst;
}

double Experience::novelty(const Situations& call) const {
  double fewest = UINT16_MAX;
  for (const Situation situation : call) fewest = std::min<double>(fewest, records_[situation].tried);
  return std::clamp((2 + calls_ / rarity) / (fewest + 1), least_novelty, 1.0);
}

bool Steering::accepts(Draft& draft, std::size_t first) {
  const Case& program = draft.program();
  std::map<std::size_t, Situations> added;
  double promise = 1;
  double novelty = 0;
  double risk = 0;
  for (std::size_t index = first; index < program.steps.size(); ++index) {
    if (!schema_of(program.steps[index].op).is_op()) continue;
    const Situations& call = added[index] = situations_of(program, index, draft.scope());
    if (experience_ == nullptr) continue;
    promise = std::min(promise, experience_->promise(call));
    risk = std::max(risk, experience_->risk(call));
    novelty = std::max(novelty, experience_->novelty(call));
  }
  if (experience_ != nullptr && draft.choices.fraction_without_byte() >= promise * novelty) return false;
  if (risk > 0 && draft.choices.fraction_without_byte() < risk) draft.hide_last_results();
  calls_.merge(added);
  return true;
}

std::vector<CallOutcome> Steering::take_outcomes(const Case& program, const Verdict& verdict) {
  std::set<std::string> lost;
  const auto is_lost = [&](const std::string& name) { return lost.contains(name); };
  std::vector<CallOutcome> outcomes;
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    const bool has_results = !verdict.held[index].empty();
    if (!has_results) lost.insert(step.results.begin(), step.results.end());
    const auto call = calls_.find(index);
    if (call == calls_.end() || (!has_results && std::ranges::any_of(step.inputs(), is_lost))) continue;
    const auto failure = std::ranges::find(verdict.failures, call->first, &Failure::step);
    outcomes.emplace_back(std::move(call->second), !has_results);
    if (failure != verdict.failures.end()) outcomes.back().symptom = failure->symptom;
    outcomes.back().op = leading_op(program, index);
    if (verdict.reached.contains(index)) outcomes.back().reached = verdict.reached.at(index);
  }
  return outcomes;
}

}  // namespace dimfuzz

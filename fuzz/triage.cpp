#include "fuzz/triage.hpp"

#include <bit>
#include <ranges>

#include "lang/print.hpp"
#include "lang/signature.hpp"

namespace dimfuzz {
namespace {

/// The optional arguments of a call. Silent failures that differ in them are often different bugs.
std::string options_of(const Step& step) {
  std::string options;
  for (const auto& [parameter, term] : step.arguments) {
    const std::optional<Term>& fallback = signature_of(step.op)[parameter].fallback;
    if (fallback && term != fallback) options += parameter + ' ';
  }
  return options;
}

}  // namespace

void Triage::submit(std::int64_t batch, std::vector<Sighting> sightings, double seconds) {
  std::vector<Lead>& leads = waiting_[batch];
  for (Sighting& sighting : sightings) leads.emplace_back(std::move(sighting), seconds);
  while (auto ready = waiting_.extract(next_batch_)) {
    consider(std::move(ready.mapped()));
    ++next_batch_;
  }
}

void Triage::close() {
  for (std::vector<Lead>& leads : waiting_ | std::views::values) consider(std::move(leads));
  waiting_.clear();
}

void Triage::consider(std::vector<Lead> leads) {
  for (Lead& lead : leads) {
    const Failure& failure = lead.sighting.failure;
    // An exception's signature is known at once. That of any other failure shows only when it is shrunk,
    // so a few more are: the second, the fourth, the eighth and so on.
    const bool is_exception = is_named_by_site(failure.symptom.kind);
    const std::vector<Step>& steps = lead.sighting.program.steps;
    const bool is_backward = steps[failure.step].op == "gradient";
    const std::string options =
        is_exception ? ""
                     : options_of(steps[is_backward ? failure.culprit.value_or(failure.step) : failure.step]);
    const std::uint64_t count = ++counts_[{failure.symptom, options}];
    if (is_exception ? count == 1 : std::has_single_bit(count)) chosen_.push_back(std::move(lead));
  }
}

std::optional<Lead> Triage::take() {
  if (chosen_.empty()) return std::nullopt;
  Lead lead = std::move(chosen_.front());
  chosen_.pop_front();
  return lead;
}

}  // namespace dimfuzz

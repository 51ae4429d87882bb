#include "run/failure_filter.hpp"

#include <algorithm>
#include <ranges>

#include "explain/eager.hpp"
#include "run/hang_guard.hpp"

namespace dimfuzz {

using enum BaseStatus;

FailureFilter::FailureFilter(Target& target, Target* base, BaseRole role, const KnownBugs& known,
                             const KnownBugs& known_on_eager, TimeLimit shrink_limit)
    : target_(target),
      role_(role),
      known_(known),
      known_on_eager_(known_on_eager),
      shrink_limit_(shrink_limit) {
  if (base != nullptr) base_.emplace(target, *base);
}

void FailureFilter::drop_explained(BatchResult& result, const std::string& setup) {
  if (!has_gate())
    std::erase_if(result.failures, [](const SeenFailure& seen) { return seen.failure.is_refusal; });
  base_ ? base_->set_up(setup) : target_.set_up(setup);
  std::vector<SeenFailure> kept;
  for (SeenFailure& seen : result.failures) {
    seen.setup = setup;
    if (judge(seen, result)) kept.push_back(std::move(seen));
  }
  result.failures = std::move(kept);
}

bool FailureFilter::judge(SeenFailure& seen, BatchResult& result) try {
  if (base_) seen.status = base_->status_of(seen.program, seen.failure);
  const bool is_old = seen.status.value_or(old) == old;
  if (seen.failure.is_refusal && seen.status != regression) return false;
  seen.is_only_counted = has_gate() && is_old;
  if (seen.is_only_counted) return true;
  const KnownBug* bug = nullptr;
  if (const auto eager =
          known_on_eager_.empty() ? std::nullopt : eager_twin(target_, seen.program, seen.failure))
    bug = known_on_eager_.explain_unshrunk(eager->target, seen.program, seen.failure, eager->setup, is_old);
  if (bug == nullptr) bug = known_.explain_unshrunk(target_, seen.program, seen.failure, seen.setup, is_old);
  if (bug != nullptr) result.known.insert(bug->finding.signature());
  return bug == nullptr;
} catch (const OutOfTime&) {
  return true;
}

Finding FailureFilter::shrink_or_outline(const Case& program, const Failure& failure,
                                         const std::string& setup, const CaseHistory& history) try {
  return investigate_in(setup, target_, program, failure, history, base_ ? &*base_ : nullptr, shrink_limit_);
} catch (const OutOfTime&) {
  if (failure.symptom.kind != FailureKind::timeout) throw;
  Finding finding = outline(program, failure);
  finding.is_cut_short = true;
  if (base_) {
    base_->set_up(setup);
    finding.status = base_->status_of(program, failure);
  }
  return finding;
}

ShrunkFailure FailureFilter::shrink(const Case& program, const Failure& failure, const std::string& setup,
                                    const CaseHistory& history) {
  Finding finding = shrink_or_outline(program, failure, setup, history);
  const bool is_old = finding.status.value_or(old) == old;
  if (!has_gate()) {
    finding.differs_from_recorded = !is_old;
    finding.status.reset();
  }
  const KnownBug* bug = known_.explain(finding, is_old);
  if (bug == nullptr && finding.is_shared_with_eager) bug = known_on_eager_.explain(finding, is_old);
  return {std::move(finding), bug};
}

}  // namespace dimfuzz

#include "run/steering_schedule.hpp"

#include <algorithm>
#include <bit>

namespace dimfuzz {
namespace {

constexpr std::int64_t least_lag = 8;

/// Rounds down to three significant bits, so that few snapshots are made: each is a copy of some megabytes.
std::int64_t snapshot_before(std::int64_t batches) {
  const int dropped = std::max(0, std::bit_width(static_cast<std::uint64_t>(batches)) - 3);
  return batches >> dropped << dropped;
}

}  // namespace

void SteeringSchedule::submit(std::int64_t batch, std::vector<CallOutcome> outcomes) {
  waiting_.emplace(batch, std::move(outcomes));
  while (const auto ready = waiting_.extract(learnt_)) {
    for (const CallOutcome& outcome : ready.mapped()) latest_.learn(outcome);
    ++learnt_;
    if (snapshot_before(learnt_) == learnt_)
      snapshots_.emplace(learnt_, std::make_shared<Experience>(latest_));
  }
}

std::shared_ptr<const Experience> SteeringSchedule::for_batch(std::int64_t batch) {
  const std::int64_t lag = std::min(batch, std::max(least_lag, batch / 8));
  const auto snapshot = snapshots_.find(snapshot_before(batch - lag));
  if (snapshot == snapshots_.end()) return nullptr;
  snapshots_.erase(snapshots_.begin(), snapshot);
  return snapshot->second;
}

}  // namespace dimfuzz

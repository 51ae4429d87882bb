// Replays the known cases before a run, to learn which still fail as recorded and what those may explain.
#pragma once

#include <atomic>

#include "cli/known_folder.hpp"
#include "cli/recorded_versions.hpp"
#include "run/failure_filter.hpp"

namespace dimfuzz::cli {

struct ReplayedKnown {
  std::vector<KnownCase> known_cases;
  KnownBugs bugs;
};

/// `compared` may be null. Throws TargetError if it is stopped, since the run could then not tell what is
/// new.
ReplayedKnown replay_known(std::vector<KnownFile> cases, Workers& target, Workers* compared, BaseRole role,
                           RecordedVersions& versions, const std::atomic<bool>& is_stopped);

/// For a run on another back end: the bugs of those cases that still fail on eager PyTorch as they were
/// recorded.
KnownBugs replay_on_eager_pytorch(const std::vector<KnownFile>& cases, const TargetOptions& target,
                                  const std::atomic<bool>& is_stopped);

}  // namespace dimfuzz::cli

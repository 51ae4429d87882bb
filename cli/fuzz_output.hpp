// What `fuzz` prints beside its findings.
#pragma once

#include "cli/commands.hpp"
#include "cli/recorded_versions.hpp"
#include "run/campaign.hpp"

namespace dimfuzz::cli {

/// Where the known cases were seen, if not on the target, and how many have no record.
void print_known_origins(const std::vector<KnownFile>& cases, RecordedVersions& versions,
                         const Subject& target);

/// Prints the first few groups in full as they come up, so that there is something to look at during a run.
class FindingPrinter {
 public:
  FindingPrinter(const TargetOptions& target, const BaseOptions& base) : target_(target), base_(base) {}

  void consider(const StoredFinding& finding, const Summary& summary);

 private:
  const TargetOptions& target_;
  const BaseOptions& base_;
  std::size_t printed_ = 0;
};

/// What was checked, what was not, the findings, and what to try next.
void print_outcome(const Result& result, const Store& store, const TargetOptions& target,
                   const FuzzOptions& options, bool is_complete);

}  // namespace dimfuzz::cli

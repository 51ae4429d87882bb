// The versions that known cases were seen on, as far as they can be had: releases of RETURNN, and commits of
// the target's own checkout.
#pragma once

#include <map>

#include "cli/known_folder.hpp"
#include "cli/workers.hpp"

namespace dimfuzz::cli {

bool is_same_library(const Subject& seen, const Subject& running);
/// False where that cannot be told, as for `impl` and `exec:`, which can change without a trace.
bool is_same_source(const Subject& seen, const Subject& running);
/// The device, the mode, and the release of PyTorch.
bool is_same_platform(const Subject& seen, const Subject& running);

/// A version that cannot be had is named on stderr, and is null.
class RecordedVersions {
 public:
  /// Starts so many workers of the usual version, which is that of most cases.
  RecordedVersions(const std::vector<KnownFile>& cases, Workers& target, std::int64_t workers);

  /// Null also if it is the target itself.
  Workers* usual();
  Workers* of(const KnownFile& known);
  Workers* usual_if_of(const KnownFile& known);
  /// Whether `of` has tried to start it, in vain.
  [[nodiscard]] bool is_unavailable(const KnownFile& known) const;
  bool has_source_of_target(const Subject& seen);
  /// Has its source, and runs on its platform too.
  bool is_target(const Subject& seen);

 private:
  /// A commit or a release, or "".
  [[nodiscard]] std::string name_of(const KnownFile& known) const;
  void start(const std::string& name, std::int64_t workers);
  Workers* running(const std::string& name);

  Workers& target_;
  std::string usual_;
  std::map<std::string, std::unique_ptr<Workers>> versions_;
  std::set<std::string> unavailable_;
  /// The target under each name that it has turned out to have.
  std::vector<Subject> aliases_;
};

}  // namespace dimfuzz::cli

// A scout is a child process that explores with the library linked in. That spares each case the trip
// through the worker protocol, and lets libFuzzer see the library's coverage.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/explore.hpp"
#include "targets/child_process.hpp"

namespace dimfuzz {

class Scout {
 public:
  /// `command` must end up in `run_scout`. Scouts of one source differ by their number.
  Scout(std::vector<std::string> command, Source source, std::int64_t number);
  Scout(const Scout&) = delete;
  Scout& operator=(const Scout&) = delete;
  ~Scout();

  /// If the scout dies, the cases that may have killed it run on `worker`, which can tell the step.
  Harvest explore(Batch batch, Target& worker);

 private:
  void start();
  Harvest after_death(Batch batch, Target& worker, const Died& died) const;

  std::vector<std::string> command_;
  Source source_;
  Choices seeds_;
  /// Holds libFuzzer's corpus, which outlives a crash.
  std::filesystem::path folder_;
  std::optional<ChildProcess> child_;
};

/// The child's side: explores the target until stdin ends.
void run_scout(Target& target);

}  // namespace dimfuzz

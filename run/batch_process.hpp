// A child process that draws, runs and checks batches. With the library linked in, it spares each case the
// trip through the worker protocol. It is also where libFuzzer runs, which needs a process of its own.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "run/batch.hpp"
#include "targets/child_process.hpp"

namespace dimfuzz {

class BatchProcess {
 public:
  /// `command` must end up in `serve_batches`. The processes of one source differ by their number. libFuzzer
  /// keeps the inputs that showed something new below `corpora`.
  BatchProcess(std::vector<std::string> command, CaseSource source, std::int64_t number,
               const std::filesystem::path& corpora);

  /// If the batch process dies, the cases that may have killed it run on `worker`, which can tell the step.
  BatchResult run_batch(const Batch& batch, Target& worker);

 private:
  void start();
  BatchResult after_death(const Batch& batch, Target& worker, const Died& died) const;

  std::vector<std::string> command_;
  CaseSource source_;
  Choices seeds_;
  /// Holds libFuzzer's corpus, which outlives a crash.
  std::filesystem::path folder_;
  std::optional<ChildProcess> child_;
};

/// The child's side: runs batches on the target until stdin ends.
void serve_batches(Target& target);

}  // namespace dimfuzz

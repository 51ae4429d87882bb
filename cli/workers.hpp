// The workers of one target. They start side by side, and serve first the known cases and then the campaign,
// since importing a Python library takes seconds.
#pragma once

#include <atomic>
#include <future>
#include <memory>

#include <vector>

#include "cli/target_options.hpp"
#include "store/summary.hpp"

namespace dimfuzz::cli {

Subject subject_of(const TargetOptions& options, const Capabilities& capabilities);

/// All but the constructor wait for a worker, and throw TargetError if it does not start.
class Workers {
 public:
  Workers(TargetOptions options, const WorkerCommand& command, std::int64_t count);

  [[nodiscard]] const TargetOptions& options() const { return options_; }
  [[nodiscard]] const WorkerCommand& command() const { return command_; }
  const Capabilities& capabilities();
  const Subject& subject();

  /// Deals the numbers below `count` out to the workers, which work on them at the same time.
  void share_out(std::size_t count,
                 const std::function<void(Target&, const std::vector<std::size_t>&)>& work);
  /// Gives a worker away, in a process that has run no case. Several threads may do so at once.
  std::unique_ptr<Target> take();

 private:
  Target& at(std::size_t job);

  TargetOptions options_;
  WorkerCommand command_;
  std::vector<std::future<std::unique_ptr<Target>>> starting_;
  std::vector<std::unique_ptr<Target>> started_;
  std::atomic<std::size_t> taken_ = 0;
  std::optional<Capabilities> capabilities_;
  std::optional<Subject> subject_;
};

}  // namespace dimfuzz::cli

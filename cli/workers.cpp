#include "cli/workers.hpp"

#include "targets/history.hpp"

namespace dimfuzz::cli {

Subject subject_of(const TargetOptions& options, const Capabilities& capabilities) {
  const std::string commit = commit_of(options.name, options.python);
  return {options.name,
          capabilities.version,
          capabilities.torch_version,
          options.device,
          capabilities.library,
          capabilities.source_digest,
          commit,
          !commit.empty() && has_uncommitted_edits(options.name, options.python),
          options.mode};
}

Workers::Workers(TargetOptions options, const WorkerCommand& command, std::int64_t count)
    : options_(std::move(options)), command_(command), starting_(count), started_(count) {
  for (auto& worker : starting_) worker = std::async(std::launch::async, start_worker, command);
}

Target& Workers::at(std::size_t job) {
  if (starting_.at(job).valid()) started_[job] = starting_[job].get();
  return *started_[job];
}

const Capabilities& Workers::capabilities() {
  if (!capabilities_) capabilities_ = at(0).capabilities();
  return *capabilities_;
}

const Subject& Workers::subject() {
  if (!subject_) subject_ = subject_of(options_, capabilities());
  return *subject_;
}

void Workers::share_out(std::size_t count,
                        const std::function<void(Target&, const std::vector<std::size_t>&)>& work) {
  std::vector<std::vector<std::size_t>> shares(std::min(count, started_.size()));
  for (std::size_t number = 0; number < count; ++number) shares[number % shares.size()].push_back(number);
  std::vector<std::future<void>> jobs(shares.size());
  for (std::size_t job = 0; job < jobs.size(); ++job)
    jobs[job] = std::async(std::launch::async, [&, job] { work(at(job), shares[job]); });
  for (std::future<void>& job : jobs) job.get();
}

std::unique_ptr<Target> Workers::take() {
  const std::size_t job = taken_++;
  at(job).restart();
  return std::move(started_[job]);
}

}  // namespace dimfuzz::cli

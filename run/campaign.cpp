#include "run/campaign.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>

#include "run/batch_process.hpp"
#include "run/hang_guard.hpp"
#include "run/missing.hpp"
#include "run/steering_schedule.hpp"
#include "run/triage.hpp"

namespace dimfuzz {
namespace {

constexpr std::int64_t batches_in_a_stretch = 8;
/// The last stretch of each round runs in another setup of the target.
constexpr std::int64_t stretches_in_a_round = 4;
constexpr std::chrono::seconds slow_shrink_limit(15);
/// One batch in so many is never aimed, since a change can break what it does not seem to touch. A run
/// without `--base` also looks for old bugs, so it leaves more batches unaimed.
std::int64_t batches_per_unaimed(BaseRole role) { return role == BaseRole::gate ? 4 : 2; }

/// Whether what looked like a regression is none after shrinking, as when the base passed by luck.
bool has_turned_out_milder(const SeenFailure& seen, const Finding& finding) {
  if (finding.status) return finding.status > seen.status;
  return seen.status && seen.status != BaseStatus::old && !finding.differs_from_recorded;
}

class Run {
 public:
  Run(const Campaign& campaign, Store& store)
      : campaign_(campaign),
        source_(campaign.source),
        store_(store),
        running_jobs_(campaign.jobs),
        leftovers_(unshrunk_in(store.folder())) {
    triage_.on_chosen = [this](const ShrinkTask& task) {
      store_.keep_unshrunk(name_of(task), unshrunk_of(task));
    };
    triage_.on_dropped = [this](const ShrinkTask& task) { store_.forget_unshrunk(name_of(task)); };
    triage_.on_counted = [this](const ShrinkTask& task) { count_old(task); };
  }

  Result finish() && {
    std::vector<std::future<void>> jobs;
    jobs.reserve(campaign_.jobs);
    for (std::int64_t job = 0; job < campaign_.jobs; ++job) {
      jobs.push_back(std::async(std::launch::async, &Run::work_or_stop_all, this, job));
    }
    for (std::future<void>& job : jobs) job.get();
    result_.progress.seconds = elapsed();
    return result_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - *start_).count();
  }

  [[nodiscard]] bool is_late() const {
    return has_failed_ || campaign_.is_interrupted() ||
           (campaign_.seconds && elapsed() >= *campaign_.seconds);
  }

  void work_or_stop_all(std::int64_t job) try { work(job); } catch (...) {
    const std::scoped_lock lock(mutex_);
    has_failed_ = true;
    has_learnt_.notify_all();
    throw;
  }

  void work(std::int64_t job) {
    const std::unique_ptr<Target> worker = campaign_.start_target();
    const std::unique_ptr<Target> base_worker = campaign_.start_base ? campaign_.start_base() : nullptr;
    const auto late = [this] { return is_late(); };
    HangGuard target(*worker, late, campaign_.is_interrupted);
    std::optional<HangGuard> base;
    if (base_worker) base.emplace(*base_worker, late, campaign_.is_interrupted);
    if (!campaign_.aim.watched().empty()) target.watch(campaign_.aim.watched());
    FailureFilter filter(target, base ? &*base : nullptr, campaign_.base_role, campaign_.known,
                         campaign_.known_on_eager,
                         campaign_.is_slow ? TimeLimit(slow_shrink_limit) : std::nullopt);
    start(target.capabilities(), base_worker.get());
    shrink_leftovers(filter);
    std::optional<BatchProcess> process;
    if (!campaign_.batch_command.empty()) {
      process.emplace(campaign_.batch_command, source_, job * campaign_.shards + campaign_.shard,
                      store_.folder() / "corpus");
    }
    for (std::int64_t round = 0; const auto claimed = claim(job, round); ++round) {
      const auto& [number, batch] = *claimed;
      BatchResult result =
          process ? process->run_batch(batch, target) : run_batch(target, source_, batch, late);
      for (const SeenFailure& seen : result.failures) {
        if (seen.failure.symptom.kind == FailureKind::timeout)
          target.note_hang(seen.program.steps[seen.failure.step].op);
      }
      filter.drop_explained(result, batch.setup);
      record(number, batch.setup, std::move(result));
      shrink_chosen(filter);
    }
    if (const std::scoped_lock lock(mutex_); --running_jobs_ == 0) triage_.close();
    shrink_chosen(filter);
  }

  /// Starting a target may mean compiling the library, which is no part of the time to fuzz.
  void start(const Capabilities& capabilities, const Target* base) {
    const std::scoped_lock lock(mutex_);
    if (start_) return;
    campaign_.on_start(capabilities);
    result_.progress.next_batch = campaign_.first_batch;
    result_.capabilities = capabilities;
    leave_out_lacking_ops();
    source_.storage = storage_of(capabilities);
    if (base != nullptr && campaign_.base_role == BaseRole::gate) {
      for (const Finding& missing : findings_for_missing_ops(capabilities, base->capabilities()))
        keep(missing, campaign_.known.explain(missing, /*is_old=*/false), campaign_.seconds_before);
    }
    start_ = Clock::now();
  }

  /// If the target has none of the ops, they stay, so that the skips say why nothing was compared.
  void leave_out_lacking_ops() {
    const auto is_lacking = [&](const OpSchema* op) { return !result_.capabilities.ops.contains(op->name); };
    if (!std::ranges::all_of(source_.ops, is_lacking))
      result_.lacking_ops = std::erase_if(source_.ops, is_lacking);
  }

  /// A job's next batch, with its number in this run.
  std::optional<std::pair<std::int64_t, Batch>> claim(std::int64_t job, std::int64_t round) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Experience> experience;
    if (campaign_.steers_here()) {
      has_learnt_.wait(lock, [&] { return has_failed_ || (experience = schedule_.for_batch(claimed_)); });
    }
    // With libFuzzer each job has its own batches, so that what it learns does not depend on the others'
    // pace.
    const std::int64_t number =
        source_.engine == Engine::libfuzzer ? (round * campaign_.jobs) + job : claimed_;
    const std::int64_t left = campaign_.cases ? *campaign_.cases - (number * batch_size) : batch_size;
    if (left <= 0 || is_late()) return std::nullopt;
    ++claimed_;
    const std::int64_t first =
        (((campaign_.first_batch + number) * campaign_.shards) + campaign_.shard) * batch_size;
    Batch batch{first, std::min(left, batch_size), setup_of(first), experience};
    if (experience && (number + 1) % batches_per_unaimed(campaign_.base_role) != 0) aim(batch);
    return std::pair(number, std::move(batch));
  }

  /// Also moves the batch to another setup, if the changed lines run mostly there.
  void aim(Batch& batch) {
    if (std::exchange(focused_by_, batch.experience) != batch.experience)
      focus_by_setup_ = campaign_.aim.focus(batch.experience->reach(), source_.ops);
    batch.focus = focus_by_setup_[batch.setup];
    for (const auto& [setup, focus] : focus_by_setup_) {
      if (total_weight(focus) > 4 * total_weight(batch.focus))
        std::tie(batch.setup, batch.focus) = std::tie(setup, focus);
    }
    batch.focus = campaign_.aim.with_survey(std::move(batch.focus), batch.experience->reach(), source_.ops);
  }

  /// A change of setup costs a fresh process, so the others get stretches of batches.
  [[nodiscard]] std::string setup_of(std::int64_t case_number) const {
    const std::vector<std::string>& others = result_.capabilities.setups;
    const std::int64_t stretch = case_number / ((campaign_.is_slow ? 1 : batches_in_a_stretch) * batch_size);
    if (others.empty() || (stretch + 1) % stretches_in_a_round != 0) return "";
    return others[stretch / stretches_in_a_round % others.size()];
  }

  void record(std::int64_t number, const std::string& setup, BatchResult result) {
    const std::scoped_lock lock(mutex_);
    result_.progress.cases += result.cases;
    result_.progress.next_batch = std::max(result_.progress.next_batch, campaign_.first_batch + number + 1);
    result_.progress.tally += result.tally;
    result_.progress.by_setup[setup].add(result.tally);
    result_.progress.known.merge(result.known);
    result_.progress.reached.merge(result.reached);
    if (campaign_.steers_here()) schedule_.submit(number, std::move(result.outcomes));
    has_learnt_.notify_all();
    triage_.submit(number, std::move(result.failures), campaign_.seconds_before + elapsed());
    report();
  }

  [[nodiscard]] std::string name_of(const ShrinkTask& task) const {
    return fmt::format("{}-{}-{}", source_.seed, task.seen.number, task.seen.failure.step);
  }

  [[nodiscard]] Unshrunk unshrunk_of(const ShrinkTask& task) const {
    const SeenFailure& seen = task.seen;
    return {seen.program, seen.failure, seen.setup, task.seconds};
  }

  void shrink_leftovers(FailureFilter& filter) {
    std::unique_lock lock(mutex_);
    while (!leftovers_.empty() && !has_failed_ && !campaign_.is_interrupted()) {
      const auto leftover = leftovers_.extract(leftovers_.begin());
      shrink(filter, leftover.key(), leftover.mapped(), {[] { return std::vector<Case>(); }}, lock);
    }
  }

  void shrink_chosen(FailureFilter& filter) {
    std::unique_lock lock(mutex_);
    while (const std::optional<ShrinkTask> task = has_failed_ ? std::nullopt : triage_.take()) {
      const CaseHistory history{[&] { return cases_before(task->seen); }};
      const auto shrunk = shrink(filter, name_of(*task), unshrunk_of(*task), history, lock);
      if (!shrunk) {
        triage_.settle(*task, {});
      } else if (const auto& [finding, bug] = *shrunk; has_turned_out_milder(task->seen, finding)) {
        triage_.discard(*task);
      } else {
        triage_.settle(*task, finding.needs, bug != nullptr && bug->is_old);
      }
    }
  }

  /// Stores the finding in the place of the unshrunk failure, and returns it, unless time has run out. Lets
  /// go of the lock while it works.
  std::optional<ShrunkFailure> shrink(FailureFilter& filter, const std::string& name, const Unshrunk& seen,
                                      const CaseHistory& history, std::unique_lock<std::mutex>& lock) try {
    lock.unlock();
    const double start = elapsed();
    auto [finding, bug] = filter.shrink(seen.program, seen.failure, seen.setup, history);
    if (bug == nullptr) locate(finding, filter.target());
    finding.shrink_seconds = elapsed() - start;
    lock.lock();
    keep(finding, bug, seen.seconds);
    store_.forget_unshrunk(name);
    report();
    return ShrunkFailure{std::move(finding), bug};
  } catch (const OutOfTime&) {
    lock.lock();
    return std::nullopt;
  }

  void locate(Finding& finding, Target& target) {
    if (const std::scoped_lock lock(mutex_); !store_.would_take(finding)) return;
    try {
      campaign_.locate(finding, target);
    } catch (const OutOfTime&) {
      return;  // the finding is worth keeping without that
    }
  }

  void keep(const Finding& finding, const KnownBug* explained_by, double seconds) {
    if (explained_by != nullptr) {
      result_.progress.known.insert(explained_by->finding.signature());
    } else if (finding.status == BaseStatus::old) {
      if (++result_.progress.old_failures[finding.signature()] == 1) store_.add(finding, seconds);
    } else if (const StoredFinding* added = store_.add(finding, seconds)) {
      campaign_.on_finding(*added);
    }
  }

  void count_old(const ShrinkTask& task) {
    const SeenFailure& seen = task.seen;
    Finding finding{.failure = seen.failure};
    if (!result_.progress.old_failures.contains(finding.signature()))
      finding = outline(seen.program, seen.failure);
    finding.status = BaseStatus::old;
    if (!finding.program.steps.empty()) campaign_.locate_unshrunk(finding);
    keep(finding, nullptr, task.seconds);
  }

  /// The earlier cases of its batch. libFuzzer's cannot be drawn again.
  [[nodiscard]] std::vector<Case> cases_before(const SeenFailure& seen) const {
    std::vector<Case> cases;
    if (source_.engine != Engine::random) return cases;
    for (std::int64_t earlier = seen.number - (seen.number % batch_size); earlier < seen.number; ++earlier) {
      Steering steering(seen.experience.get(), seen.focus);
      cases.push_back(source_.at(earlier, &steering).program);
    }
    return cases;
  }

  void report() {
    result_.progress.seconds = elapsed();
    campaign_.on_progress(result_.progress);
  }

  const Campaign& campaign_;
  CaseSource source_;
  std::optional<Clock::time_point> start_;
  std::atomic<bool> has_failed_ = false;

  /// Guards the members below.
  std::mutex mutex_;
  Store& store_;
  std::int64_t running_jobs_;
  std::map<std::string, Unshrunk> leftovers_;
  std::int64_t claimed_ = 0;
  SteeringSchedule schedule_;
  std::shared_ptr<const Experience> focused_by_;
  std::map<std::string, Focus> focus_by_setup_;
  std::condition_variable has_learnt_;
  Triage triage_;
  Result result_;
};

}  // namespace

Result run(const Campaign& campaign, Store& store) { return Run(campaign, store).finish(); }

}  // namespace dimfuzz

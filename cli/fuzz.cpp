// `dimfuzz fuzz`.
#include <algorithm>
#include <future>
#include <random>
#include <ranges>
#include <regex>

#include "check/base.hpp"
#include "cli/commands.hpp"
#include "cli/folders.hpp"
#include "cli/fuzz_output.hpp"
#include "cli/known.hpp"
#include "cli/models.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "export/test_name.hpp"
#include "lang/error.hpp"
#include "lang/model.hpp"
#include "locate/locator.hpp"
#include "report/text.hpp"
#include "targets/child_process.hpp"

namespace dimfuzz::cli {
namespace {

constexpr double default_seconds = 30;
/// A run that is killed loses the counts of at most so long, and no finding.
constexpr double seconds_between_saves = 5;

/// Shard N is also called 0, so that job arrays may count from either 0 or 1.
void set_shard(Campaign& campaign, const std::string& text) {
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((\d{1,6})/([1-9]\d{0,5}))")) ||
      std::stoi(parts[1]) > std::stoi(parts[2])) {
    throw BadInput(fmt::format("--shard takes I/N with I at most N, such as 2/4, not '{}'", text));
  }
  campaign.shards = std::stoi(parts[2]);
  campaign.shard = std::stoi(parts[1]) % campaign.shards;
}

Campaign plan(const TargetOptions& target, const FuzzOptions& options) {
  const bool has_models = is_model_target(target.name);
  if (has_models && options.engine != "random") throw BadInput("a model takes only --engine random");
  if (options.seconds && !(*options.seconds > 0)) throw BadInput("--time takes a number of seconds above 0");
  Campaign campaign{.source{.engine = options.engine == "random" ? Engine::random : Engine::libfuzzer,
                            .seed = options.seed.value_or(std::random_device()()),
                            .ops = has_models ? Ops() : ops_named(options.ops)},
                    .jobs = options.jobs,
                    .seconds = options.seconds || options.cases ? options.seconds : default_seconds,
                    .cases = options.cases};
  set_shard(campaign, options.shard);
  return campaign;
}

void choose_engine(Campaign& campaign, const TargetOptions& target, const WorkerCommand& worker) {
  // An error on a GPU spoils its process, and only a worker is restarted after one.
  if (target.name == "impl" && target.device == "cpu") {
    campaign.batch_command = {this_program(), "run-batches"};
    return;
  }
  campaign.source.is_steered = true;
  campaign.is_slow = !target.mode.backend.empty();
  if (campaign.source.engine == Engine::libfuzzer) {
    // The batch process's limit on memory would pass on to its worker.
    campaign.batch_command = {"env",
                              "DIMFUZZ_DEVICE=" + target.device,
                              this_program(),
                              "run-batches",
                              "--step-ms",
                              std::to_string(worker.step_limit.count()),
                              "--"};
    campaign.batch_command.append_range(worker.arguments);
  }
}

/// The folder's runs of the campaign's seed and shard. Without `--seed`, it takes a seed of the folder.
Stream resume(Campaign& campaign, const FuzzOptions& options, const Summary& summary) {
  if (!options.seed && !summary.streams.empty()) campaign.source.seed = summary.total().seed;
  Stream fresh{campaign.source.seed, campaign.shards, campaign.shard == 0 ? campaign.shards : campaign.shard,
               options.engine, options.ops};
  const auto earlier = std::ranges::find(summary.streams, fresh.key(), &Stream::key);
  if (earlier == summary.streams.end()) return fresh;
  campaign.first_batch = earlier->batches;
  campaign.seconds_before = earlier->seconds;
  return *earlier;
}

Stream extended(Stream stream, const Progress& progress, Stream::Ending ending) {
  stream.batches = progress.next_batch;
  stream.seconds += progress.seconds;
  stream.cases += progress.cases;
  stream.tally += progress.tally;
  for (const auto& [signature, count] : progress.old_failures) stream.old_failures[signature] += count;
  stream.ending = ending;
  return stream;
}

/// Tells the locator which lines differ from the base, and aims the run at them, or says why it cannot.
ChangeCoverage study_change(Campaign& campaign, Locator& locator, const Capabilities& ours,
                            const Capabilities& theirs, const std::optional<std::filesystem::path>& python) {
  const auto change = locator.compare_sources(ours, theirs, python);
  if (!change) return {.unaimed = change.error()};
  if (!ours.can_watch) return {.unaimed = "coverage needs Python 3.12"};
  if (!campaign.steers_here()) return {.unaimed = "only the random engine can be aimed"};
  campaign.aim = Aim(change->lines);
  return {.not_run{std::from_range, change->lines | std::views::transform(&ChangedLine::place)},
          .other_files = change->other_files};
}

std::filesystem::path output_folder(const FuzzOptions& options, std::uint64_t seed) {
  if (options.out) {
    require_own_report(*options.out);
    return *options.out;
  }
  const std::filesystem::path runs = "dimfuzz-out";
  std::error_code left_to_the_store;
  // It often lands in a checkout, where it is no change of the user's.
  if (std::filesystem::create_directory(runs, left_to_the_store)) write_whole(runs / ".gitignore", "*\n");
  return unused_path(runs / fmt::format("seed-{}", seed));
}

/// The members are in the order in which they start: first what may refuse the input, then the workers.
class FuzzCommand {
 public:
  FuzzCommand(const TargetOptions& target, const FuzzOptions& options)
      : target_(target),
        options_(options),
        known_files_(options.known ? read_known(*options.known, target) : std::vector<KnownFile>()),
        known_on_eager_(target.mode.backend.empty() ? std::vector<KnownFile>()
                                                    : take_eager_cases(known_files_)),
        campaign_(plan(target, options)),
        base_options_(options.base.resolve(target)),
        command_(target.worker()),
        base_command_(base_command_of(base_options_)),
        store_(output_folder(options, campaign_.source.seed)),
        is_interrupted_(catch_interrupts()),
        workers_(target, command_, options.jobs),
        base_(base_options_.transform(
            [&](const TargetOptions& base) { return Workers(base, *base_command_, options.jobs); })),
        versions_(known_files_, workers_, base_ ? 0 : options.jobs) {}

  ExitStatus run() {
    warn_of_losses(store_.summary());
    if (is_model_target(target_.name)) {
      prepare_models();
    } else {
      choose_engine(campaign_, target_, command_);
    }
    set_subjects();
    prepare_comparison();
    before_ = resume(campaign_, options_, store_.summary());
    before_.gaps.clear();
    save({.next_batch = before_.batches});

    const Result result = run_campaign();
    const Summary& summary = store_.summary();
    before_.gaps = gaps_of(result.progress.by_setup, summary.known, options_.min_checked);
    before_.gaps.append_range(gaps_in(models_, result.progress.tally, options_.min_checked));
    std::vector<std::string> shortfalls = before_.gaps;
    // These were printed at the start.
    const std::vector<std::string> complaints = complaints_about(models_);
    before_.gaps.append_range(complaints);
    if (!complaints.empty())
      shortfalls.push_back(fmt::format("Not all was checked; see the {} at the start.",
                                       counted(complaints.size(), "message")));
    save(result.progress, is_interrupted_ ? Stream::Ending::interrupted : Stream::Ending::finished);
    if (is_interrupted_) fmt::println("Interrupted after {:.0f} s.", result.progress.seconds);
    if (const auto left = left_unshrunk(unshrunk_in(store_.folder()).size())) shortfalls.push_back(*left);
    print_outcome(result, store_, target_, options_, shortfalls.empty());
    std::fflush(stdout);
    for (const std::string& reason : shortfalls) fmt::println(stderr, "dimfuzz: {}", as_clause(reason));
    if (summary.is_red()) return found;
    if (!complaints.empty()) return bad_input;
    return shortfalls.empty() ? clean : unchecked;
  }

 private:
  void prepare_models() {
    models_ = models_named(options_.ops, workers_.capabilities());
    print_notes(models_);
    std::ranges::copy_if(models_, std::back_inserter(campaign_.source.models),
                         [](const Model& model) { return !model.inputs.empty(); });
    // CUDA allows no fork, so there a restart would load the model again.
    campaign_.source.restarts_target = target_.device == "cpu";
    campaign_.is_slow = true;
    // One folder may hold the known cases of all models of the file.
    if (!target_.name.contains("::")) return;
    std::erase_if(known_files_, [&](const KnownFile& known) {
      return is_model_case(known.known_case.program) &&
             main_op(known.known_case.program) != models_.front().name;
    });
  }

  void set_subjects() {
    const Subject& subject = workers_.subject();
    if (!base_) return store_.set_subject(subject);
    store_.set_subject(subject, starting_the_base([&] {
                         base_->share_out(1, [](Target& worker, const auto&) { require_working(worker); });
                         return base_->subject();
                       }));
  }

  /// Replays the known cases while it looks for what differs from the base, or from their version.
  void prepare_comparison() {
    Workers* compared = base_ ? &*base_ : versions_.usual();
    campaign_.base_role = base_ ? BaseRole::gate : BaseRole::recorded_version;
    std::future<ChangeCoverage> change;
    if (compared != nullptr) {
      campaign_.start_base = [compared] { return compared->take(); };
      change = std::async(std::launch::async, study_change, std::ref(campaign_), std::ref(locator_),
                          workers_.capabilities(), compared->capabilities(), target_.python);
    }
    print_known_origins(known_files_, versions_, workers_.subject());
    if (!known_files_.empty())
      fmt::println(stderr, "Replaying {}.", counted(known_files_.size(), "known case"));
    const ReplayedKnown known = replay_known(std::move(known_files_), workers_, compared, campaign_.base_role,
                                             versions_, is_interrupted_);
    if (change.valid()) change_ = change.get();
    campaign_.known = known.bugs;
    campaign_.known_on_eager = replay_on_eager_pytorch(known_on_eager_, target_, is_interrupted_);
    if (!known_on_eager_.empty()) {
      fmt::println("Recorded on eager PyTorch, so replayed there and only for failures that it shares: {}.",
                   counted(known_on_eager_.size(), "known case"));
    }
    store_.set_known(known.known_cases);
    if (base_ || change_.not_run.empty()) return;
    fmt::println("Half of the run is aimed at what differs from {}: {}.", describe(compared->subject()),
                 counted(change_.not_run.size(), "line"));
  }

  Result run_campaign() {
    ProgressLine line;
    FindingPrinter printer(target_, options_.base);
    const auto count_groups = [&] {
      return counted(groups_with(BaseStatus::regression, store_.summary()), "finding");
    };
    std::string found_so_far = count_groups();
    campaign_.start_target = [&] { return workers_.take(); };
    campaign_.is_interrupted = [&] { return is_interrupted_.load(); };
    campaign_.locate = [&](Finding& finding, Target& target) { locator_.locate(finding, target); };
    campaign_.locate_unshrunk = std::bind_back(locate_by_stack, workers_.capabilities());
    campaign_.on_start = [&](const Capabilities&) { announce(); };
    campaign_.on_progress = [&, next_save = 0.0](const Progress& progress) mutable {
      line.show(progress, found_so_far);
      if (progress.seconds < next_save) return;
      next_save = progress.seconds + seconds_between_saves;
      save(progress);
    };
    campaign_.on_finding = [&](const StoredFinding& finding) {
      line.clear();
      printer.consider(finding, store_.summary());
      found_so_far = count_groups();
    };
    return dimfuzz::run(campaign_, store_);
  }

  void announce() const {
    fmt::println(
        stderr, "Fuzzing {}{} with seed {}{}{}.", target_.name,
        base_ ? " against " + options_.base.since.value_or(base_options_->name) : "", before_.seed,
        campaign_.seconds ? fmt::format(" for {} s", *campaign_.seconds) : "",
        before_.cases > 0 ? fmt::format(", after the {} in its folder", counted(before_.cases, "case")) : "");
  }

  void save(const Progress& progress, Stream::Ending ending = Stream::Ending::none) {
    store_.set_stream(extended(before_, progress, ending));
    change_.mark_run(campaign_.aim.run_by(progress.reached));
    store_.add_change(change_);
    store_.save();
  }

  const TargetOptions& target_;
  const FuzzOptions& options_;
  std::vector<KnownFile> known_files_;
  std::vector<KnownFile> known_on_eager_;
  Campaign campaign_;
  std::optional<TargetOptions> base_options_;
  WorkerCommand command_;
  std::optional<WorkerCommand> base_command_;
  Store store_;
  const std::atomic<bool>& is_interrupted_;
  Workers workers_;
  std::optional<Workers> base_;
  RecordedVersions versions_;
  Locator locator_{/*is_for_groups=*/true};
  ChangeCoverage change_;
  /// Those that were asked for, if the target has models.
  std::vector<Model> models_;
  /// What earlier runs of this seed and shard have done.
  Stream before_;
};

}  // namespace

ExitStatus fuzz(const TargetOptions& target, const FuzzOptions& options) {
  return FuzzCommand(target, options).run();
}

}  // namespace dimfuzz::cli

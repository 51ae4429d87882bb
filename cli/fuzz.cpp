// `dimfuzz fuzz`.
#include <algorithm>
#include <random>
#include <regex>

#include "cli/commands.hpp"
#include "cli/folders.hpp"
#include "cli/known.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "lang/error.hpp"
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
  if (options.seconds && !(*options.seconds > 0)) throw BadInput("--time takes a number of seconds above 0");
  Campaign campaign{.source{.engine = options.engine == "random" ? Engine::random : Engine::libfuzzer,
                            .seed = options.seed.value_or(std::random_device()()),
                            .ops = ops_named(options.ops)},
                    .jobs = options.jobs,
                    .seconds = options.seconds || options.cases ? options.seconds : default_seconds,
                    .cases = options.cases};
  set_shard(campaign, options.shard);
  const WorkerCommand worker = target.worker();
  campaign.start_target = std::bind_front(start_worker, worker);
  if (target.name == "impl") {
    campaign.scout_command = {this_program(), "scout", "--device", target.device};
  } else if (campaign.source.engine == Engine::libfuzzer) {
    campaign.scout_command = {this_program(), "scout", "--"};
    campaign.scout_command.append_range(worker.arguments);
    campaign.scout_limit = std::chrono::hours(1);  // its worker has limits of its own
  } else {
    campaign.is_steered = true;
  }
  return campaign;
}

/// The folder's runs of the campaign's seed and shard. Without `--seed`, it takes a seed of the folder.
Stream resume(Campaign& campaign, const FuzzOptions& options, const Summary& summary) {
  if (!options.seed && !summary.streams.empty()) campaign.source.seed = summary.total().seed;
  const Stream fresh{campaign.source.seed, campaign.shards,
                     campaign.shard == 0 ? campaign.shards : campaign.shard, options.engine, options.ops};
  const auto earlier = std::ranges::find(summary.streams, fresh.key(), &Stream::key);
  return earlier == summary.streams.end() ? fresh : *earlier;
}

Stream extended(Stream stream, const Progress& progress) {
  stream.batches = progress.next_batch;
  stream.seconds += progress.seconds;
  stream.cases += progress.cases;
  stream.tally += progress.tally;
  return stream;
}

void print_checked(const Result& result, const TargetOptions& target) {
  const Progress& done = result.progress;
  const Tally& tally = done.tally;
  fmt::println("Checked {} in {}, in {:.1f} s ({:.0f} cases a second).", counted(tally.steps_checked, "step"),
               counted(done.cases, "case"), done.seconds, done.cases / done.seconds);
  fmt::println("Left unspecified: {} of {}.", grouped(tally.elements_unspecified),
               counted(tally.elements, "element"));
  for (const auto& [reason, count] : commonest_first(tally.skipped))
    fmt::println("Skipped {}: {}.", counted(count, "step"), reason);
  if (result.lacking_ops > 0) {
    fmt::println("Not generated: {} that the target lacks; see {}.", counted(result.lacking_ops, "op"),
                 command_line("ops", target));
  }
  if (!done.known.empty()) fmt::println("Not reported: {}.", counted(done.known.size(), "known finding"));
}

void print_known(const Summary& summary) {
  for (const Witness& witness : summary.known_as(Witness::Status::fixed))
    fmt::println("Known, and now fixed: {} ({})", witness.title, witness.file);
  if (const auto skipped = summary.known_as(Witness::Status::skipped); !skipped.empty())
    fmt::println("Not testable on this target: {}.", counted(skipped.size(), "known case"));
}

void print_no_findings(const TargetOptions& target) {
  fmt::println("\nNo findings. To try next:");
  if (target.name == "impl") {
    fmt::println("  {}\n      a RETURNN release with real bugs",
                 command_line("fuzz", {"returnn@1.20250119.205709"}));
    fmt::println("  {}\n      guided by coverage", command_line("fuzz", target, {"--engine", "libfuzzer"}));
  }
  fmt::println("  {}\n      a longer run", command_line("fuzz", target, {"--time", "600", "--jobs", "2"}));
}

void print_findings(const Store& store, const TargetOptions& target, const std::filesystem::path& known) {
  const std::vector<StoredFinding> findings = store.summary().new_findings();
  fmt::println("\n{} in {}, worst first:", counted(findings.size(), "finding"), store.folder().string());
  for (const StoredFinding& finding : findings) {
    const std::string signature = finding.signature();
    const std::string& op = finding.failure.symptom.op;
    fmt::println("  {}{}{}", signature, signature.starts_with(op + ':') ? "" : ", seen in " + op,
                 finding.is_flaky ? " (flaky)" : "");
  }
  fmt::println("\nTo try next:\n  {}\n      the first of them, explained",
               command_line("replay", target, {findings.front().file}));
  if (known == shipped_known) return;
  fmt::println("  {}\n  {}\n      a run that reports new ones only",
               command_line("accept", {}, {"--known", known, store.folder()}),
               command_line("fuzz", target, {"--known", known}));
}

}  // namespace

ExitStatus fuzz(const TargetOptions& target, const FuzzOptions& options) {
  std::vector<Witness> known =
      options.known ? read_witnesses(known_path(*options.known, target.name)) : std::vector<Witness>();
  Campaign campaign = plan(target, options);
  Store store(options.out.value_or(unused_path(fmt::format("dimfuzz-out/seed-{}", campaign.source.seed))));
  const std::atomic<bool>& is_interrupted = catch_interrupts();
  if (!known.empty()) fmt::println(stderr, "Replaying {}.", counted(known.size(), "known case"));
  replay_witnesses(known, campaign, is_interrupted);
  for (const Witness& witness : known) {
    if (witness.finding) campaign.known.insert(witness.finding->signature());
  }

  Stream before = resume(campaign, options, store.summary());
  campaign.on_start = [&](const Capabilities& capabilities) {
    store.set_subject({target.name, capabilities.version, capabilities.torch_version, target.device});
    // The counts of another version are gone now.
    if (store.summary().streams.empty())
      before = {before.seed, before.shards, before.shard, before.engine, before.ops};
    campaign.first_batch = before.batches;
    campaign.seconds_before = before.seconds;
    store.set_stream(before);
    store.set_known(known);
    store.save();
    fmt::println(
        stderr, "Fuzzing {} with seed {}{}{}.", target.name, before.seed,
        campaign.seconds ? fmt::format(" for {} s", *campaign.seconds) : "",
        before.cases > 0 ? fmt::format(", after the {} in its folder", counted(before.cases, "case")) : "");
  };
  ProgressLine line;
  campaign.on_progress = [&, next_save = 0.0](const Progress& progress) mutable {
    line.show(progress);
    if (progress.seconds >= next_save) {
      next_save = progress.seconds + seconds_between_saves;
      store.set_stream(extended(before, progress));
      store.save();
    }
    return !is_interrupted;
  };
  campaign.on_finding = [&](const StoredFinding& finding, const Capabilities& capabilities) {
    line.clear();
    fmt::println("{}  replay: {}\n", with_headline(describe(finding, capabilities)),
                 command_line("replay", target, {finding.file}));
    std::fflush(stdout);
  };
  const Result result = run(campaign, store);
  line.clear();
  store.set_stream(extended(before, result.progress));
  store.save();

  print_checked(result, target);
  print_known(store.summary());
  fmt::println("The report is {}.", write_report(store.folder(), store.summary()).string());
  if (!store.summary().new_findings().empty()) {
    print_findings(store, target, options.known.value_or("known"));
    return found;
  }
  if (result.progress.tally.steps_checked == 0) throw TargetError("nothing was compared");
  print_no_findings(target);
  return clean;
}

}  // namespace dimfuzz::cli

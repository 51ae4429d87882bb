// `dimfuzz fuzz`.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <ranges>
#include <regex>

#include "cli/case_files.hpp"
#include "cli/commands.hpp"
#include "cli/text.hpp"
#include "fuzz/campaign.hpp"
#include "lang/error.hpp"
#include "targets/child_process.hpp"
#include "targets/open.hpp"

namespace dimfuzz::cli {
namespace {

constexpr double default_seconds = 30;

/// After the first Ctrl-C or SIGTERM the run winds up. A second one ends it.
const std::atomic<bool>& catch_interrupts() {
  static std::atomic<bool> is_interrupted = false;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int number) {
      is_interrupted = true;
      std::signal(number, SIG_DFL);
    });
  }
  return is_interrupted;
}

/// One line on a terminal that is rewritten in place.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const Progress& progress) {
    if (!is_terminal_ || progress.seconds < next_seconds_) return;
    next_seconds_ = progress.seconds + 0.1;
    fmt::print(stderr, "\r{:.0f} s   {}   {} checked   {}\x1b[K", progress.seconds,
               counted(progress.cases, "case"), counted(progress.tally.steps_checked, "step"),
               counted(progress.findings, "finding"));
  }
  void clear() {
    if (is_terminal_) std::fputs("\r\x1b[K", stderr);
    next_seconds_ = 0;
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  double next_seconds_ = 0;
};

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

std::set<std::string> known_signatures(const std::filesystem::path& folder, const Campaign& campaign) {
  const std::vector<std::filesystem::path> files = case_files(folder);
  const std::unique_ptr<Target> target = campaign.start_target();
  std::set<std::string> signatures;
  for (const std::filesystem::path& file : files) {
    if (const auto finding = judge(*target, CaseFile(file)).finding) {
      signatures.insert(finding->signature());
    } else {
      fmt::println(stderr, "dimfuzz: the known case {} does not fail here", file.string());
    }
  }
  return signatures;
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
  const WorkerCommand worker = worker_command(target.name, target.python);
  campaign.start_target = std::bind_front(start_worker, worker);
  if (target.name == "impl") {
    campaign.scout_command = {this_program(), "scout"};
  } else if (campaign.source.engine == Engine::libfuzzer) {
    campaign.scout_command = {this_program(), "scout", "--"};
    campaign.scout_command.append_range(worker.arguments);
    campaign.scout_limit = std::chrono::hours(1);  // its worker has limits of its own
  } else {
    campaign.is_steered = true;
  }
  if (options.known) campaign.known = known_signatures(*options.known, campaign);
  return campaign;
}

void print_checked(const Progress& done) {
  const Tally& tally = done.tally;
  fmt::println("Checked {} in {}, in {:.1f} s ({:.0f} cases a second).", counted(tally.steps_checked, "step"),
               counted(done.cases, "case"), done.seconds, done.cases / done.seconds);
  fmt::println("Left unspecified: {} of {}.", fmt::group_digits(tally.elements_unspecified),
               counted(tally.elements, "element"));
  std::vector<std::pair<std::string, std::int64_t>> skipped(std::from_range, tally.skipped);
  std::ranges::stable_sort(skipped, std::greater(), &std::pair<std::string, std::int64_t>::second);
  for (const auto& [reason, count] : skipped) fmt::println("Skipped {}: {}.", counted(count, "step"), reason);
  if (!done.known.empty()) fmt::println("Not reported: {}.", counted(done.known.size(), "known finding"));
}

void print_findings(const Store& store, const TargetOptions& target) {
  const std::vector<StoredFinding> findings = store.ranked();
  if (findings.empty()) {
    fmt::println("\nNo findings. To try next:");
    if (target.name == "impl") {
      fmt::println("  {}\n      a RETURNN release with real bugs",
                   command_line("fuzz", {"returnn@1.20250119.205709"}));
      fmt::println("  {}\n      guided by coverage", command_line("fuzz", target, {"--engine", "libfuzzer"}));
    }
    fmt::println("  {}\n      a longer run", command_line("fuzz", target, {"--time", "600", "--jobs", "2"}));
    return;
  }
  fmt::println("\n{} in {}, worst first:", counted(findings.size(), "finding"), store.folder().string());
  for (const StoredFinding& finding : findings) {
    const std::string signature = finding.signature();
    const std::string& op = finding.failure.symptom.op;
    fmt::println("  {}{}{}", signature, signature.starts_with(op + ':') ? "" : ", seen in " + op,
                 finding.is_flaky ? " (flaky)" : "");
  }
  fmt::println("\nTo try next:\n  {}\n      the first of them, explained",
               command_line("replay", target, {findings.front().file}));
  fmt::println("  {}\n      a run that reports new ones only",
               command_line("fuzz", target, {"--known", store.folder()}));
}

}  // namespace

ExitStatus fuzz(const TargetOptions& target, const FuzzOptions& options) {
  Campaign campaign = plan(target, options);
  const std::uint64_t seed = campaign.source.seed;
  Store store(options.out.value_or(fmt::format("dimfuzz-out/seed-{}", seed)));
  fmt::println(stderr, "Fuzzing {} with seed {}{}.", target.name, seed,
               campaign.seconds ? fmt::format(" for {} s", *campaign.seconds) : "");

  ProgressLine line;
  const std::atomic<bool>& is_interrupted = catch_interrupts();
  campaign.on_progress = [&](const Progress& progress) {
    line.show(progress);
    return !is_interrupted;
  };
  campaign.on_finding = [&](const StoredFinding& finding, const Capabilities& capabilities) {
    line.clear();
    fmt::println("{}  replay: {}\n", describe(finding, capabilities),
                 command_line("replay", target, {finding.file}));
    std::fflush(stdout);
  };
  const auto [done, capabilities, lacking_ops] = run(campaign, store);
  line.clear();

  store.write({target.name, capabilities, options.engine, seed, done.seconds, done.cases, done.tally});
  print_checked(done);
  if (lacking_ops > 0) {
    fmt::println("Not generated: {} that the target lacks; see {}.", counted(lacking_ops, "op"),
                 command_line("ops", target));
  }
  if (store.size() == 0 && done.tally.steps_checked == 0) throw TargetError("nothing was compared");
  print_findings(store, target);
  return store.size() > 0 ? found : clean;
}

}  // namespace dimfuzz::cli

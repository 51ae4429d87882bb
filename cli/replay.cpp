// `dimfuzz replay` and `dimfuzz minimize`.
#include <algorithm>
#include <future>
#include <nlohmann/json.hpp>

#include <ranges>
#include "check/base.hpp"
#include "cli/annotations.hpp"
#include "cli/commands.hpp"
#include "cli/debugging.hpp"
#include "cli/terminal.hpp"
#include "cli/workers.hpp"
#include "lang/error.hpp"
#include "lang/suggest.hpp"
#include "report/junit.hpp"
#include "report/text.hpp"
#include "store/place_json.hpp"
#include "store/store.hpp"
#include "traits/storage_options.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

using Json = nlohmann::ordered_json;

/// Cases are run in groups, which share a process for each setup. The limits bound the wait and the memory.
constexpr std::size_t most_waiting = 32;
constexpr std::size_t most_waiting_terms = 100'000;

Json failure_json(const Finding& finding) {
  Json json{{"verdict", "fail"},
            {"op", finding.failure.symptom.op},
            {"kind", name_of(finding.failure.symptom.kind)},
            {"signature", finding.signature()},
            {"severity", severity_of(finding)},
            {"where", finding.where}};
  if (finding.status) json["status"] = name_of(*finding.status);
  if (finding.is_shared_with_eager) json["shared_with_eager"] = true;
  return json;
}

class Replay {
 public:
  Replay(const TargetOptions& target, const ReplayOptions& options)
      : target_options_(target),
        options_(options),
        command_(target.worker()),
        base_command_(base_command_of(options.base.resolve(target))) {
    command_.is_verbose = options.verbose;
  }

  ExitStatus run() {
    for (const fs::path& path : options_.paths) {
      std::vector<fs::path> files;
      unless_bad(path, [&] {
        files = case_files(path);
        if (files.empty()) throw BadInput(path.string() + ": the folder has no .case file");
      });
      for (const fs::path& file : files) {
        unless_bad(file, [&] { read(file); });
        if (waiting_.size() == most_waiting || waiting_terms_ > most_waiting_terms || options_.pdb)
          check_waiting();
      }
    }
    check_waiting();
    if (options_.junit) write_whole(*options_.junit, junit(target_options_.name, results_));
    if (!options_.json) {
      fmt::println("{} passed, {} failed{}, {} skipped{}; {} checked", count(""), count("failure"),
                   base_ ? fmt::format(" as regressions, {} on the base too", wrong_on_base_too_) : "",
                   count("skipped") - wrong_on_base_too_,
                   count("error") == 0 ? "" : fmt::format(", {} not read", count("error")),
                   counted(tally_.steps_checked, "step"));
    }
    if (count("error") > 0) return bad_input;
    if (count("failure") > 0) return found;
    const std::int64_t checked = count("") + wrong_on_base_too_;
    const std::optional<std::string> shortfall =
        checked == 0 && tally_.is_empty()
            ? nothing_compared
            : too_few_checked(checked, std::ssize(results_), "case", options_.min_checked);
    std::fflush(stdout);
    if (shortfall) fmt::println(stderr, "dimfuzz: {}", as_clause(*shortfall));
    return shortfall ? unchecked : clean;
  }

 private:
  [[nodiscard]] std::int64_t count(std::string_view outcome) const {
    return std::ranges::count(results_, outcome, &TestCase::outcome);
  }

  /// One bad file does not stop the rest.
  void unless_bad(const fs::path& path, const std::function<void()>& action) try {
    action();
  } catch (const BadInput& error) {
    check_waiting();  // to keep the order
    fmt::println(stderr, "dimfuzz: {}", error.what());
    results_.emplace_back(path, "error", error.what());
  }

  void start() {
    std::future<std::unique_ptr<Target>> base;
    if (base_command_) base = std::async(std::launch::async, start_worker, *base_command_);
    target_ = start_worker(command_);
    name_ = display_name(subject_of(target_options_, target_->capabilities()));
    if (base.valid())
      base_ = starting_the_base([&] {
        std::unique_ptr<Target> started = base.get();
        require_working(*started);
        return started;
      });
  }

  void read(const fs::path& path) {
    const CaseFile& file = waiting_.emplace_back(path);
    waiting_paths_.push_back(path);
    for (const Step& step : file.program.steps) {
      for (const Argument& argument : step.arguments)
        for_each_term(argument.term, [&](const Term&) { ++waiting_terms_; });
    }
  }

  void check_waiting() {
    if (waiting_.empty()) return;
    const std::vector<CaseFile> files = std::exchange(waiting_, {});
    const std::vector<fs::path> paths = std::exchange(waiting_paths_, {});
    waiting_terms_ = 0;
    if (!target_) start();
    check(paths, files);
  }

  void check(std::span<const fs::path> paths, std::span<const CaseFile> files) {
    std::vector<Judgement> judgements;
    try {
      judgements = base_ ? judge_against(*base_, *target_, files) : judge_unshrunk(*target_, files);
    } catch (const TargetError&) {
      // One by one, so that the cases before the one that breaks the target are still reported.
      if (files.size() == 1) throw;
      for (std::size_t index = 0; index < files.size(); ++index)
        check(paths.subspan(index, 1), files.subspan(index, 1));
      throw;
    }
    for (auto [path, file, judgement] : std::views::zip(paths, files, judgements))
      unless_bad(path, [&] { report(path, file, judgement); });
  }

  /// In a file that a user wrote, an option that the target does not declare is most likely a slip.
  void require_known_options(const fs::path& path, const Case& program) const {
    const Storage& storage = storage_of(target_->capabilities());
    for (const Step& step : program.steps) {
      const Argument* option = undeclared_option(step, storage);
      if (option == nullptr || !stored_signature(path).empty() || notes_of(path).contains("title")) continue;
      std::vector<std::string_view> names(std::from_range,
                                          storage.options | std::views::transform(&StorageOption::name));
      names.append_range(schema_of(step.op).parameters | std::views::transform(&Parameter::name));
      throw BadInput(path.string(), step.position,
                     fmt::format("{} has no argument '{}' on {}{}", step.op, option->parameter, name_,
                                 suggestion(option->parameter, names)));
    }
  }

  void report(const fs::path& path, const CaseFile& file, Judgement& judgement) {
    require_known_options(path, file.program);
    tally_ += judgement.tally;

    Json json{{"file", path.string()}, {"verdict", "pass"}};
    TestCase result{path};
    // What is wrong with a model is put in words once its needs are known.
    if (judgement.failure && !judgement.failure->symptom.is_in_model())
      state_failure({file.program, *judgement.failure}, result);
    if (options_.pdb) {
      run_in_pdb(*target_, file, judgement);
    } else if (options_.verbose) {
      run_verbosely(*target_, file, judgement);
    }
    if (judgement.failure) {
      json.update(failure_json(explain_failure(judgement, file, result)));
    } else if (const std::string reason = judgement.skip_reason(); !reason.empty()) {
      result = {path, "skipped", reason};
      json.update({{"verdict", "skip"}, {"reason", reason}});
      say(fmt::format("{}: skipped: {}\n", path.string(), reason));
    } else if (!stored_signature(path).empty()) {
      say(fmt::format("{}: passes\n", path.string()));
    }
    results_.push_back(std::move(result));
    if (options_.json) fmt::println("{}", json.dump(-1, ' ', false, Json::error_handler_t::replace));
    std::fflush(stdout);
  }

  void state_failure(const Finding& finding, TestCase& result) const {
    result.message = describe_failure(finding.program, finding.failure, name_, finding.needs);
    say(fmt::format("{}: {}", result.name, with_headline(result.message)));
  }

  /// Completes the result, and returns the shrunk finding.
  Finding explain_failure(Judgement& judgement, const CaseFile& file, TestCase& result) {
    if (base_ && judgement.status != BaseStatus::old && !std::exchange(has_compared_sources_, true))
      std::ignore =
          locator_.compare_sources(target_->capabilities(), base_->capabilities(), target_options_.python);
    explain(judgement, file, *target_, locator_, base_.get());
    const Finding& shrunk = *judgement.finding;
    const bool counts = shrunk.status.value_or(BaseStatus::regression) == BaseStatus::regression;
    wrong_on_base_too_ += counts ? 0 : 1;
    const Finding own = options_.json && !options_.junit ? shrunk : as_written(judgement, file, *target_);
    if (own.failure.symptom.is_in_model()) state_failure(own, result);
    const std::string explanation = describe_explanation(own);
    result = {result.name, counts ? "failure" : "skipped", result.message + explanation,
              own.likeliest_place()};
    const std::string before = stored_signature(result.name);
    const bool has_changed =
        !before.empty() && before != shrunk.signature() && shrunk.status != BaseStatus::old;
    say(fmt::format("{}  signature: {}\n{}  replay: {}\n\n", explanation, shrunk.signature(),
                    has_changed ? fmt::format("  it was found as: {}\n", before) : "",
                    command_line("replay", target_options_, options_.base.with_flags({result.name}))));
    if (counts && !options_.json) annotate(own, target_->capabilities());
    return shrunk;
  }

  /// At once, since what follows may take seconds.
  void say(const std::string& text) const {
    if (!options_.json) fmt::print("{}", text);
    std::fflush(stdout);
  }

  const TargetOptions& target_options_;
  const ReplayOptions& options_;
  WorkerCommand command_;
  std::optional<WorkerCommand> base_command_;
  /// Started for the first good file, so that a bad one is refused at once.
  std::unique_ptr<Target> target_;
  std::unique_ptr<Target> base_;
  std::string name_;
  Locator locator_;
  bool has_compared_sources_ = false;
  std::vector<CaseFile> waiting_;
  std::vector<fs::path> waiting_paths_;
  std::size_t waiting_terms_ = 0;
  std::vector<TestCase> results_;
  /// JUnit has these among the skipped.
  std::int64_t wrong_on_base_too_ = 0;
  Tally tally_;
};

}  // namespace

ExitStatus replay(const TargetOptions& target, const ReplayOptions& options) {
  return Replay(target, options).run();
}

ExitStatus minimize(const TargetOptions& options, const fs::path& path) {
  const CaseFile file(path);
  const std::unique_ptr<Target> target = start_worker(options.worker());
  const Judgement judgement = judge(*target, file);
  if (judgement.finding) {
    const std::string name = display_name(subject_of(options, target->capabilities()));
    const Finding own = as_written(judgement, file, *target);
    fmt::println(stderr, "{}{}", describe_failure(own.program, own.failure, name, own.needs),
                 describe_explanation(own));
    fmt::print("{}", print(*judgement.finding));
    return found;
  }
  const std::string reason = judgement.skip_reason();
  fmt::println(stderr, "dimfuzz: {} {} on {}, so there is nothing to shrink{}", path.string(),
               reason.empty() ? "passes" : "is skipped", options.name, reason.empty() ? "" : ": " + reason);
  return reason.empty() ? clean : unchecked;
}

}  // namespace dimfuzz::cli

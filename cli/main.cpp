// The command line.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <regex>

#include "cli/commands.hpp"
#include "cli/examples.hpp"
#include "cli/vocabulary.hpp"
#include "lang/error.hpp"
#include "run/batch_process.hpp"
#include "run/step_alarm.hpp"
#include "store/summary.hpp"
#include "targets/impl/impl_target.hpp"
#include "targets/installation.hpp"
#include "targets/open.hpp"
#include "targets/serve.hpp"

namespace dimfuzz::cli {
namespace {

constexpr std::int64_t max_jobs = 1024;

/// CLI11 takes a leading 0 for octal, and seeds are often dates or padded numbers.
std::string as_decimal(const std::string& number) {
  return std::regex_replace(number, std::regex(R"(^(\s*\+?)0+(?=\d))"), "$1");
}

void add_min_checked_option(CLI::App& command, double& share, const std::string& counted) {
  command
      .add_option("--min-checked", share,
                  fmt::format("Exit 3 if a smaller share of the {} is checked", counted))
      ->check([](const std::string& text) {
        double value = 0;
        return CLI::detail::lexical_cast(text, value) && value >= 0 && value <= 1
                   ? ""
                   : "give a share from 0 to 1";
      })
      ->type_name("SHARE")
      ->capture_default_str();
}

void add_device_option(CLI::App& command, TargetOptions& target) {
  command.add_option("--device", target.device, "Where the target computes")
      ->check(CLI::IsMember({"cpu", "cuda"}))
      ->capture_default_str();
}

void add_mode_options(CLI::App& command, Mode& mode) {
  std::vector<std::string> backends{std::string(eager_backend)};
  for (const Backend& backend : other_backends) backends.emplace_back(backend.name);
  const auto choose = [&mode](const std::string& name) { mode.backend = name == eager_backend ? "" : name; };
  command.add_option_function<std::string>("--backend", choose, "What returnn or torch-nested runs on")
      ->check(CLI::IsMember(backends))
      ->default_str(backends.front());
  command
      .add_option("--behavior-version", mode.behavior_version, "RETURNN's; the release's newest by default")
      ->transform(as_decimal)
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
      ->type_name("N");
}

void add_base_options(CLI::App& command, BaseOptions& base) {
  CLI::Option* name =
      command
          .add_option("--base", base.name, "Another target; only what is right there and wrong here counts")
          ->type_name("TARGET");
  command
      .add_option("--base-python", base.python,
                  "The base's interpreter; alone, it compares two installations")
      ->type_name("PATH");
  command.add_option("--since", base.since, "Take the base from the git history of the target's checkout")
      ->type_name("REV")
      ->excludes(name);
}

void add_fuzz_options(CLI::App& command, FuzzOptions& options) {
  command.add_option("--time", options.seconds, "Seconds to run (30 unless --cases is given)");
  command.add_option("--cases", options.cases, "Stop after this many cases")
      ->transform(as_decimal)
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
  command.add_option("--seed", options.seed, "With --cases, makes a run repeatable (random by default)")
      ->transform(as_decimal);
  command.add_option("--jobs", options.jobs, "Targets to run side by side")
      ->transform(as_decimal)
      ->check(CLI::Range(std::int64_t{1}, max_jobs).description(""))
      ->capture_default_str();
  command.add_option("--ops", options.ops, "Only these ops or models")->delimiter(',')->type_name("A,B");
  command.add_option("--engine", options.engine, "What makes the generator's choices")
      ->check(CLI::IsMember({"random", "libfuzzer"}))
      ->capture_default_str();
  command
      .add_option("--out", options.out,
                  "Where findings go; a run that is there is resumed (dimfuzz-out/seed-N by default)")
      ->type_name("DIR");
  command.add_option("--known", options.known, "Cases whose failures are not to be reported, or @shipped")
      ->type_name("DIR");
  command.add_option("--shard", options.shard, "Run part I of N disjoint parts of a seed's cases")
      ->type_name("I/N");
  add_base_options(command, options.base);
  add_min_checked_option(command, options.min_checked, "steps or known cases");
}

void add_replay_options(CLI::App& command, ReplayOptions& options) {
  command.add_option("paths", options.paths, "Case files, or folders of them")->required();
  CLI::Option* json = command.add_flag("--json", options.json, "Print one JSON object for each case");
  command.add_option("--junit", options.junit, "Also write a JUnit report")->type_name("FILE");
  command.add_flag("--verbose", options.verbose, "Show the library's prints, and whole tracebacks");
  command.add_flag("--pdb", options.pdb, "Stop in pdb at the failing step, and at any breakpoint()")
      ->excludes(json);
  add_base_options(command, options.base);
  add_min_checked_option(command, options.min_checked, "cases");
}

void add_export_options(CLI::App& command, ExportOptions& options) {
  command.add_option("--to", options.to, "gtest is for impl; pytest takes returnn unless a target is named")
      ->check(CLI::IsMember({"pytest", "gtest", "markdown"}))
      ->required();
  command.add_option("--out", options.out, "Write a file for each case into this folder")->type_name("DIR");
  command.add_option("paths", options.paths, "A case file; with --out, several, or folders of them")
      ->required();
}

void add_bisect_options(CLI::App& command, BisectOptions& options) {
  command.get_option("--target")
      ->description("returnn for releases, or returnn@PATH for the commits of a checkout")
      ->default_str("returnn");
  command.add_option("--from", options.from, "The oldest release or commit to try (early 2024 by default)");
  command.add_option("--to", options.to, "The newest one (the last release, or HEAD, by default)");
  command.add_option("file", options.file, "A case file")->required();
}

void add_folder_commands(CLI::App& app, ExitStatus& status) {
  const auto reporting = std::make_shared<ReportOptions>();
  CLI::App& report_command =
      *app.add_subcommand("report", "Write a folder's report.html, and print a summary")
           ->callback([&status, reporting] { status = report(*reporting); });
  report_command.add_option("folder", reporting->folder, "An output folder")->required();
  report_command.add_option("--junit", reporting->junit, "Also write a JUnit report")->type_name("FILE");

  const auto merging = std::make_shared<MergeOptions>();
  CLI::App& merge_command =
      *app.add_subcommand("merge", "Join the output folders of shards or runs")->callback([&status, merging] {
        status = merge(*merging);
      });
  merge_command.add_option("--out", merging->out, "The folder that takes them")->type_name("DIR")->required();
  merge_command.add_option("folders", merging->folders, "Output folders")->required();

  const auto accepting = std::make_shared<AcceptOptions>();
  CLI::App& accept_command =
      *app.add_subcommand("accept", "Copy a run's findings into a folder of known ones")
           ->callback([&status, accepting] { status = accept(*accepting); });
  accept_command.add_option("--known", accepting->known, "The folder that takes them")
      ->type_name("DIR")
      ->required();
  accept_command.add_option("folder", accepting->run, "An output folder")->required();
  accept_command.add_option("ids", accepting->ids, "Only these findings");
  accept_command.add_flag("--prune", accepting->prune,
                          "Also remove the known cases that the run found fixed");
}

/// The processes that the other commands start. An empty group hides them from the help.
void add_child_commands(CLI::App& app) {
  const auto target = std::make_shared<TargetOptions>();
  const auto worker = std::make_shared<WorkerCommand>();
  const auto add = [&](const char* name, const std::function<void()>& action) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name)->group("")->callback([target, action] {
      if (target->device == "cuda") run_impl_on_cuda();
      action();
    });
    add_device_option(command, *target);
    return command;
  };
  add("worker", [] { serve(make_impl_target); });
  CLI::App& batches = add("run-batches", [worker] {
    if (!worker->arguments.empty()) return serve_batches(*start_worker(*worker));
    std::optional<StepAlarm> timed;
    const auto library = make_impl_target([&](std::size_t) { timed->renew(); });
    serve_batches(timed.emplace(*library, worker->step_limit));
  });
  batches.add_option("worker", worker->arguments);
  batches.add_option_function<std::int64_t>(
      "--step-ms", [worker](std::int64_t limit) { worker->step_limit = std::chrono::milliseconds(limit); });
}

Vocabulary vocabulary_of(const CLI::App& app) {
  Vocabulary vocabulary;
  for (const CLI::App* command :
       app.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); })) {
    Flags& flags = vocabulary[command->get_name()];
    for (const CLI::Option* option : command->get_options(&CLI::Option::nonpositional)) {
      // CLI11 lists the choices in the name of the type.
      const std::string type = option->get_type_name();
      std::smatch choices;
      flags[option->get_name()] = std::regex_search(type, choices, std::regex(R"(\{(.*)\})"))
                                      ? CLI::detail::split(choices[1], ',')
                                      : std::vector<std::string>();
    }
    for (const char* flag : {"--target", "--base"}) {
      if (flags.contains(flag)) flags[flag] = {"impl", "returnn", "torch-nested"};
    }
  }
  return vocabulary;
}

void add_completion_command(CLI::App& app) {
  const auto shell = std::make_shared<std::string>();
  app.add_subcommand("completion", "Print a script that completes commands and flags")
      ->callback([&app, shell] { fmt::print("{}", completion_script(vocabulary_of(app), *shell)); })
      ->add_option("shell", *shell)
      ->check(CLI::IsMember({"bash", "zsh"}))
      ->required();
}

void add_examples(CLI::App& app) {
  app.footer(std::string(overview));
  for (const auto& [command, text] : examples)
    app.get_subcommand(command)->footer(fmt::format("Examples:\n{}", text));
  app.get_formatter()->enable_footer_formatting(false);
}

/// A misspelt flag also leaves its value over, or a required one missing. So it is named first.
void parse(CLI::App& app, int argc, char** argv) try {
  app.parse(argc, argv);
} catch (const CLI::ParseError& error) {
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  if (error.get_exit_code() == 0 || unknown.empty()) throw;
  const std::vector<CLI::App*> commands = app.get_subcommands();
  throw BadInput(unknown_word(vocabulary_of(app), commands.empty() ? "" : commands.front()->get_name(),
                              unknown.front()));
}

int run(int argc, char** argv) {
  CLI::App app(
      "Finds where padding changes a model's results, and bugs in tensor libraries with ragged dims.",
      "dimfuzz");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("dimfuzz {}", dimfuzz_version()));

  ExitStatus status = clean;
  TargetOptions target;
  const auto add = [&](const char* name, const char* purpose,
                       const std::function<ExitStatus()>& action) -> CLI::App& {
    CLI::App& command =
        *app.add_subcommand(name, purpose)->callback([&status, action] { status = action(); });
    command.add_option("--target", target.name, fmt::format("One of {}", target_forms))
        ->default_str(has_impl() ? target.name : "");
    command.add_option("--python", target.python, "The interpreter for a Python target")->type_name("PATH");
    add_device_option(command, target);
    add_mode_options(command, target.mode);
    return command;
  };

  FuzzOptions fuzzing;
  add_fuzz_options(
      add("fuzz", "Run random cases, and shrink those that fail", [&] { return fuzz(target, fuzzing); }),
      fuzzing);

  ReplayOptions replaying;
  add_replay_options(add("replay", "Check case files", [&] { return replay(target, replaying); }), replaying);

  std::filesystem::path file;
  add("minimize", "Print a failing case, shrunk", [&] { return minimize(target, file); })
      .add_option("file", file, "A case file")
      ->required();

  // `impl` has neither Python nor a history, so the next two take RETURNN where no target is named.
  const auto or_returnn = [&] {
    if (app.get_subcommands().front()->count("--target") == 0) target.name = "returnn";
    return target;
  };
  ExportOptions exporting;
  const auto export_action = [&] {
    return export_cases(exporting.to == "pytest" ? or_returnn() : target, exporting);
  };
  add_export_options(add("export", "Print a case as a test or a bug report", export_action), exporting);

  BisectOptions bisecting;
  const auto bisect_action = [&] { return bisect(or_returnn(), bisecting); };
  add_bisect_options(add("bisect", "Name the version that broke or fixed a case", bisect_action), bisecting);

  OpsOptions listing;
  CLI::App& ops_command =
      add("ops", "List the ops, and which of them the target has", [&] { return ops(target, listing); });
  CLI::Option* json = ops_command.add_flag("--json", listing.json, "Print one JSON object for each op");
  ops_command.add_flag("--markdown", listing.markdown, "Print the signatures as tables")->excludes(json);

  add_folder_commands(app, status);
  add_completion_command(app);
  add_child_commands(app);
  add_examples(app);

  try {
    parse(app, argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? clean : bad_input;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return bad_input;
}

int run_and_tell(int argc, char** argv) try {
  prefer_bundled_programs();
  return run(argc, argv);
} catch (const BadInput& error) {
  fmt::println(stderr, "dimfuzz: {}", error.what());
  return bad_input;
} catch (const std::exception& error) {
  fmt::println(stderr, "dimfuzz: {}", error.what());
  return unchecked;
}

}  // namespace
}  // namespace dimfuzz::cli

int main(int argc, char** argv) {
  const int status = dimfuzz::cli::run_and_tell(argc, argv);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  std::fputs("dimfuzz: the output could not be written in full; make room, or send it elsewhere\n", stderr);
  return dimfuzz::cli::bad_input;
}

// The command line.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "fuzz/scout.hpp"
#include "lang/error.hpp"
#include "targets/impl/impl_target.hpp"
#include "targets/open.hpp"
#include "targets/serve.hpp"

namespace dimfuzz::cli {
namespace {

constexpr std::int64_t max_jobs = 1024;

void add_fuzz_options(CLI::App& command, FuzzOptions& options) {
  command.add_option("--time", options.seconds, "Seconds to run (30 unless --cases is given)");
  command.add_option("--cases", options.cases, "Stop after this many cases")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
  command.add_option("--seed", options.seed, "With --cases, makes a run repeatable (random by default)");
  command.add_option("--jobs", options.jobs, "Targets to run side by side")
      ->check(CLI::Range(std::int64_t{1}, max_jobs).description(""))
      ->capture_default_str();
  command.add_option("--ops", options.ops, "Only these ops")->delimiter(',')->type_name("A,B");
  command.add_option("--engine", options.engine, "What makes the generator's choices")
      ->check(CLI::IsMember({"random", "libfuzzer"}))
      ->capture_default_str();
  command.add_option("--out", options.out, "Where findings go (dimfuzz-out/seed-N by default)")
      ->type_name("DIR");
  command.add_option("--known", options.known, "Cases whose failures are not to be reported")
      ->type_name("DIR");
  command.add_option("--shard", options.shard, "Run part I of N disjoint parts of a seed's cases")
      ->type_name("I/N");
}

int run(int argc, char** argv) {
  CLI::App app("Finds bugs in tensor libraries with named, ragged dims.", "dimfuzz");
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 nothing found, 1 a finding or failing case, 2 bad usage or input,\n"
      "3 the target could not start or nothing was compared.");

  ExitStatus status = clean;
  TargetOptions target;
  const auto add = [&](const char* name, const char* purpose,
                       const std::function<ExitStatus()>& action) -> CLI::App& {
    CLI::App& command =
        *app.add_subcommand(name, purpose)->callback([&status, action] { status = action(); });
    command
        .add_option("--target", target.name, "impl, returnn, returnn@VERSION, returnn@PATH or torch-nested")
        ->capture_default_str();
    command.add_option("--python", target.python, "The interpreter for a Python target")->type_name("PATH");
    return command;
  };

  FuzzOptions fuzzing;
  add_fuzz_options(
      add("fuzz", "Run random cases, and shrink those that fail", [&] { return fuzz(target, fuzzing); }),
      fuzzing);

  ReplayOptions replaying;
  CLI::App& replay_command = add("replay", "Check case files", [&] { return replay(target, replaying); });
  replay_command.add_option("paths", replaying.paths, "Case files, or folders of them")->required();
  replay_command.add_flag("--json", replaying.json, "Print one JSON object for each case");
  replay_command.add_option("--junit", replaying.junit, "Also write a JUnit report")->type_name("FILE");

  std::filesystem::path file;
  add("minimize", "Print a failing case, shrunk", [&] { return minimize(target, file); })
      .add_option("file", file, "A case file")
      ->required();

  bool json = false;
  add("ops", "List the ops, and which of them the target has", [&] {
    return ops(target, json);
  }).add_flag("--json", json, "Print one JSON object for each op");

  // The processes that the commands above start. An empty group hides them from the help.
  app.add_subcommand("worker")->group("")->callback([] { serve(make_impl_target); });
  WorkerCommand scouted;
  app.add_subcommand("scout")
      ->group("")
      ->callback(
          [&] { run_scout(*(scouted.arguments.empty() ? make_impl_target() : start_worker(scouted))); })
      ->add_option("worker", scouted.arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? clean : bad_input;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return bad_input;
}

}  // namespace
}  // namespace dimfuzz::cli

int main(int argc, char** argv) {
  using namespace dimfuzz;
  try {
    return cli::run(argc, argv);
  } catch (const BadInput& error) {
    fmt::println(stderr, "dimfuzz: {}", error.what());
    return cli::bad_input;
  } catch (const std::exception& error) {
    fmt::println(stderr, "dimfuzz: {}", error.what());
    return cli::unchecked;
  }
}

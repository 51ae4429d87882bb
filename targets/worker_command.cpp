// What each `--target` runs.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "lang/error.hpp"
#include "lang/suggest.hpp"
#include "targets/child_process.hpp"
#include "targets/installation.hpp"
#include "targets/open.hpp"
#include "targets/script.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

bool is_version(std::string_view text) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  return !text.empty() && is_digit(text.front()) && is_digit(text.back()) && text.contains('.') &&
         std::ranges::all_of(text, [&](char letter) { return is_digit(letter) || letter == '.'; });
}

/// The installer's arguments for what follows the `@`.
std::vector<std::string> returnn_source(const std::string& source) {
  if (is_version(source)) return {"--release", source};
  std::error_code unreadable;
  if (source.empty() || !fs::exists(fs::path(source) / "returnn" / "__init__.py", unreadable)) {
    throw BadInput(fmt::format(
        "'{}' is neither a version such as 1.20260105.192646 nor a checkout that holds returnn/__init__.py",
        source));
  }
  return {"--checkout", fs::canonical(source)};
}

/// The fixed hash seed makes runs repeatable; one thread makes the process safe to fork.
WorkerCommand in_environment(const std::string& device, const std::vector<std::string>& arguments) {
  WorkerCommand command{{"env", "PYTHONHASHSEED=0", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1",
                         "OPENBLAS_NUM_THREADS=1", "DIMFUZZ_DEVICE=" + device}};
  command.arguments.append_range(arguments);
  return command;
}

std::chrono::seconds start_limit(std::int64_t if_unset) {
  const char* text = std::getenv("DIMFUZZ_START_SECONDS");
  const std::int64_t seconds = text != nullptr ? std::strtol(text, nullptr, 10) : if_unset;
  if (seconds <= 0) throw BadInput("DIMFUZZ_START_SECONDS takes a whole number above 0");
  return std::chrono::seconds(seconds);
}

/// A user's own worker, which can import `dimfuzz_worker`.
WorkerCommand exec_command(const std::string& line, const std::string& device) {
  if (line.find_first_not_of(' ') == std::string::npos)
    throw BadInput("exec: needs a command, as in --target 'exec:python3 adapter.py'");
  const char* others = std::getenv("PYTHONPATH");
  const std::string path = python_folder().string() + (others != nullptr ? fmt::format(":{}", others) : "");
  WorkerCommand command = in_environment(device, {"PYTHONPATH=" + path, "sh", "-c", line});
  command.start_limit = start_limit(30);
  return command;
}

WorkerCommand returnn_command(const std::vector<std::string>& source, const std::string& python,
                              const std::string& device, const Mode& mode) {
  std::vector<std::string> installer{python, script("returnn_install.py")};
  installer.append_range(source);
  if (!mode.backend.empty()) installer.insert(installer.end(), {"--backend", mode.backend});
  WorkerCommand command = in_environment(device, {python, script("returnn_worker.py")});
  command.arguments.append_range(ask_script(installer, "arguments").get<std::vector<std::string>>());
  return command;
}

WorkerCommand model_command(const std::string& target, const std::string& python, const std::string& device) {
  const std::string kind = kind_of(target);
  if (!target.starts_with(kind + ':') || target == kind + ':')
    throw BadInput(
        "name the model, as in --target model:encoder.py or --target hf:google-bert/bert-base-uncased");
  if (kind == "hf") ask_script({python, script("transformers_install.py")}, "arguments");
  WorkerCommand command = in_environment(device, {python, script("model_worker.py"), target});
  // A step calls the model many times, so the worker limits each call itself.
  command.step_limit = std::chrono::days(1);
  // The start may download weights.
  command.start_limit = start_limit(1800);
  return command;
}

/// Without the flags of the mode.
WorkerCommand plain_command(const std::string& target, const std::optional<fs::path>& python,
                            const std::string& device, const Mode& mode) {
  if (target == "impl") return {{this_program(), "worker", "--device", device}};
  if (target == "torch-nested")
    return in_environment(device, {interpreter(python), script("torch_nested_worker.py")});
  if (target.starts_with("exec:")) return exec_command(target.substr(target.find(':') + 1), device);
  if (is_model_target(target)) return model_command(target, interpreter(python), device);

  const std::size_t at = target.find('@');
  const std::string library = target.substr(0, at);
  if (library == "returnn") {
    const auto source =
        at == std::string::npos ? std::vector<std::string>{} : returnn_source(target.substr(at + 1));
    return returnn_command(source, interpreter(python), device, mode);
  }
  if (target.ends_with(".py"))
    throw BadInput(fmt::format("unknown target '{0}'; did you mean 'model:{0}'?", target));
  const std::string hint = suggestion(library, {"impl", "returnn", "torch-nested"});
  throw BadInput(fmt::format("unknown target '{}'{}", target,
                             hint.empty() ? fmt::format("; there are {}", target_forms) : hint));
}

}  // namespace

WorkerCommand worker_command(const std::string& target, const std::optional<fs::path>& python,
                             const std::string& device, const Mode& mode) {
  const Backend* backend = backend_of(mode, kind_of(target));
  if (backend != nullptr && backend->library == "returnn" && device != "cpu")
    throw BadInput(fmt::format("--backend {} runs only on the CPU", backend->name));
  WorkerCommand command = plain_command(target, python, device, mode);
  if (backend != nullptr) {
    command.step_limit = backend->step_limit;
    command.eager_arguments = command.arguments;
    command.eager_arguments.append_range(flags_of({.behavior_version = mode.behavior_version}));
  }
  command.arguments.append_range(flags_of(mode));
  return command;
}

}  // namespace dimfuzz

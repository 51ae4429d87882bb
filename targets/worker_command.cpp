// What each `--target` runs.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "lang/error.hpp"
#include "lang/suggest.hpp"
#include "targets/child_process.hpp"
#include "targets/open.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes install_limit(10);

fs::path script(std::string_view name) { return fs::path(DIMFUZZ_PYTHON_DIR) / name; }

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

/// Runs the installer, and returns the arguments that it has for the worker.
std::vector<std::string> install(const std::vector<std::string>& command) {
  ChildProcess installer(command);
  while (true) {
    const auto line = installer.read_line(install_limit);
    if (const auto* died = std::get_if<Died>(&line))
      throw TargetError("cannot install the target: " + died->message);
    // The interpreter may print lines of its own as it starts.
    const auto message =
        nlohmann::json::parse(std::get<std::string>(line), nullptr, /*allow_exceptions=*/false);
    if (message.contains("note")) fmt::println(stderr, "dimfuzz: {}", message.at("note").get<std::string>());
    if (message.contains("error")) throw TargetError(message.at("error").get<std::string>());
    if (message.contains("arguments")) return message.at("arguments");
  }
}

/// The fixed hash seed makes runs repeatable; one thread makes the process safe to fork.
WorkerCommand python_command(const std::string& python, const std::string& device, std::string_view worker) {
  return {{"env", "PYTHONHASHSEED=0", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
           "DIMFUZZ_DEVICE=" + device, python, script(worker)}};
}

WorkerCommand returnn_command(const std::vector<std::string>& source, const std::string& python,
                              const std::string& device) {
  std::vector<std::string> installer{python, script("returnn_install.py")};
  installer.append_range(source);
  WorkerCommand command = python_command(python, device, "returnn_worker.py");
  command.arguments.append_range(install(installer));
  return command;
}

}  // namespace

WorkerCommand worker_command(const std::string& target, const std::optional<fs::path>& python,
                             const std::string& device) {
  if (target == "impl") return {{this_program(), "worker", "--device", device}};
  if (target == "torch-nested")
    return python_command(python.value_or("python3"), device, "torch_nested_worker.py");

  const std::size_t at = target.find('@');
  const std::string library = target.substr(0, at);
  if (library == "returnn") {
    const auto source =
        at == std::string::npos ? std::vector<std::string>{} : returnn_source(target.substr(at + 1));
    return returnn_command(source, python.value_or("python3"), device);
  }
  const std::string hint = suggestion(library, {"impl", "returnn", "torch-nested"});
  throw BadInput(fmt::format(
      "unknown target '{}'{}", target,
      hint.empty() ? "; there are impl, returnn, returnn@VERSION, returnn@PATH and torch-nested" : hint));
}

}  // namespace dimfuzz

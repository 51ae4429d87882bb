// From the text of `--target` to a running target.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "targets/mode.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

inline constexpr std::string_view target_forms =
    "model:FILE, hf:NAME, impl, returnn, returnn@VERSION, returnn@PATH, torch-nested and exec:COMMAND";

/// "model", "hf", "impl", "returnn", "torch-nested" or "exec".
inline std::string kind_of(const std::string& target) { return target.substr(0, target.find_first_of("@:")); }
inline bool is_model_target(const std::string& target) {
  return kind_of(target) == "model" || kind_of(target) == "hf";
}

/// How to start a worker. Finding that out may install a library, so it is done once and shared by all jobs.
struct WorkerCommand {
  std::vector<std::string> arguments;
  /// A step that takes longer is a `timeout` finding.
  std::chrono::milliseconds step_limit = std::chrono::seconds(10);
  /// A library may compile an extension on first use, or wait for another worker that does.
  std::chrono::milliseconds start_limit = std::chrono::minutes(5);
  /// What the library prints as it starts goes to our stderr.
  bool is_verbose = false;
  /// With another back end, the arguments that start the same library on eager PyTorch.
  std::vector<std::string> eager_arguments;
};

/// Resolves the text of `--target`. Says on stderr when it installs.
/// Throws BadInput for a target that is misspelt, TargetError for one that cannot be had.
WorkerCommand worker_command(const std::string& target, const std::optional<std::filesystem::path>& python,
                             const std::string& device = "cpu", const Mode& mode = {});

/// Starts the worker and shakes hands. Throws TargetError, or BadInput for models that cannot be checked.
std::unique_ptr<Target> start_worker(const WorkerCommand& command);

}  // namespace dimfuzz

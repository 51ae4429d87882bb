// The flags that choose a target, and a base to compare it with.
#pragma once

#include <concepts>

#include "targets/open.hpp"

namespace dimfuzz::cli {

struct TargetOptions {
  std::string name = "impl";
  std::optional<std::filesystem::path> python;
  std::string device = "cpu";
  Mode mode;

  /// Another version of the library, run in the same way.
  [[nodiscard]] TargetOptions with_name(std::string other) const {
    return {std::move(other), python, device, mode};
  }
  /// Throws BadInput or TargetError.
  [[nodiscard]] WorkerCommand worker() const;
};

struct BaseOptions {
  std::optional<std::string> name;
  std::optional<std::filesystem::path> python;
  std::optional<std::string> since;

  /// Nothing if no flag asks for a base. What the flags leave open is the target's. Throws BadInput.
  [[nodiscard]] std::optional<TargetOptions> resolve(const TargetOptions& target) const;
  /// The flags as they were given, then the arguments.
  [[nodiscard]] std::vector<std::string> with_flags(const std::vector<std::string>& arguments) const;
};

/// Says so in the message if it is the base that does not start.
auto starting_the_base(const std::invocable auto& start) try {
  return start();
} catch (const TargetError& error) {
  throw TargetError(std::string("the base cannot be run: ") + error.what());
}

inline std::optional<WorkerCommand> base_command_of(const std::optional<TargetOptions>& base) {
  return starting_the_base([&] { return base.transform(&TargetOptions::worker); });
}

inline bool is_checkout(const std::string& target) {
  return target.starts_with("returnn@") && std::filesystem::is_directory(target.substr(target.find('@') + 1));
}

/// A line that a shell runs as this subcommand, on this target, started the way that the user started us.
std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments = {});

}  // namespace dimfuzz::cli

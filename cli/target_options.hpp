// The flags that choose a target.
#pragma once

#include "targets/open.hpp"

namespace dimfuzz::cli {

struct TargetOptions {
  std::string name = "impl";
  std::optional<std::filesystem::path> python;
  std::string device = "cpu";

  [[nodiscard]] WorkerCommand worker() const { return worker_command(name, python, device); }
};

/// A line that a shell runs as this subcommand, on this target, started the way that the user started us.
std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments = {});

}  // namespace dimfuzz::cli

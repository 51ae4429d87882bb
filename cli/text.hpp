// Pieces of the commands' output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace dimfuzz::cli {

/// A line that a shell runs as this subcommand, on this target, started the way that the user started us.
std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments = {});

/// "1 case", "12,000 cases".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace dimfuzz::cli

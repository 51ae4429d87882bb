// The Python scripts that come with dimfuzz.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace dimfuzz {

std::filesystem::path script(std::string_view name);

/// The interpreter that was named, or else `$DIMFUZZ_PYTHON`, which the wheel sets, or else `python3`.
std::string interpreter(const std::optional<std::filesystem::path>& named);

/// Runs a script that prints JSON Lines, shows its notes on stderr, and returns its answer under the key.
/// Throws BadInput or TargetError, as the script says. `task` completes "cannot ..." if it dies.
nlohmann::json ask_script(const std::vector<std::string>& command, const std::string& key,
                          std::string_view task = "install the target");

}  // namespace dimfuzz

// The subcommands. Each returns its exit status, or throws BadInput or TargetError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dimfuzz::cli {

enum ExitStatus { clean = 0, found = 1, bad_input = 2, unchecked = 3 };

struct TargetOptions {
  std::string name = "impl";
  std::optional<std::filesystem::path> python;
};

struct FuzzOptions {
  std::optional<double> seconds;
  std::optional<std::int64_t> cases;
  std::optional<std::uint64_t> seed;
  std::int64_t jobs = 1;
  std::vector<std::string> ops;
  std::string engine = "random";
  std::optional<std::filesystem::path> out;
  std::optional<std::filesystem::path> known;
  std::string shard = "1/1";
};

struct ReplayOptions {
  std::vector<std::filesystem::path> paths;
  bool json = false;
  std::optional<std::filesystem::path> junit;
};

ExitStatus fuzz(const TargetOptions& target, const FuzzOptions& options);
ExitStatus replay(const TargetOptions& target, const ReplayOptions& options);
ExitStatus minimize(const TargetOptions& target, const std::filesystem::path& file);
ExitStatus ops(const TargetOptions& target, bool json);

}  // namespace dimfuzz::cli

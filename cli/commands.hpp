// The subcommands. Each returns its exit status, or throws BadInput or TargetError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/target_options.hpp"
#include "report/shortfalls.hpp"

namespace dimfuzz::cli {

enum ExitStatus { clean = 0, found = 1, bad_input = 2, unchecked = 3 };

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
  BaseOptions base;
  double min_checked = default_min_checked;
};

struct ReplayOptions {
  std::vector<std::filesystem::path> paths;
  bool json = false;
  std::optional<std::filesystem::path> junit;
  BaseOptions base;
  double min_checked = default_min_checked;
  bool verbose = false;
  bool pdb = false;
};

struct OpsOptions {
  bool json = false;
  bool markdown = false;
};

struct ExportOptions {
  std::vector<std::filesystem::path> paths;
  /// "pytest", "gtest" or "markdown".
  std::string to;
  std::optional<std::filesystem::path> out;
};

struct BisectOptions {
  std::filesystem::path file;
  std::string from;
  std::string to;
};

struct ReportOptions {
  std::filesystem::path folder;
  std::optional<std::filesystem::path> junit;
};

struct MergeOptions {
  std::filesystem::path out;
  std::vector<std::filesystem::path> folders;
};

struct AcceptOptions {
  std::filesystem::path known;
  std::filesystem::path run;
  /// All new findings if there are none.
  std::vector<std::string> ids;
  bool prune = false;
};

ExitStatus fuzz(const TargetOptions& target, const FuzzOptions& options);
ExitStatus replay(const TargetOptions& target, const ReplayOptions& options);
ExitStatus minimize(const TargetOptions& target, const std::filesystem::path& file);
ExitStatus export_cases(const TargetOptions& target, const ExportOptions& options);
ExitStatus bisect(const TargetOptions& target, const BisectOptions& options);
ExitStatus ops(const TargetOptions& target, const OpsOptions& options);
ExitStatus report(const ReportOptions& options);
ExitStatus merge(const MergeOptions& options);
ExitStatus accept(const AcceptOptions& options);

}  // namespace dimfuzz::cli

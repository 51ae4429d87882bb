// What an output folder says of its runs, in `summary.json`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/finding.hpp"

namespace dimfuzz {

inline constexpr int folder_format = 1;

struct StoredFinding : Finding {
  std::string id;
  std::filesystem::path file;
  /// When the case that led to it was run.
  double first_seen_seconds = 0;
  /// It was stored as new, and a later run into the folder had a witness for it.
  bool is_known = false;
};

/// A case of the `--known` folder, and how it fared on the target.
struct Witness {
  enum class Status { failing, fixed, skipped };

  std::string file;
  std::string title;
  std::string link;
  std::string reason;
  Case program;
  Status status = Status::skipped;
  /// Shrunk, if it is failing.
  std::optional<Finding> finding;
};

/// The cases of one seed and shard, as far as they were run.
struct Stream {
  std::uint64_t seed = 0;
  std::int64_t shards = 1;
  /// From 1 to `shards`.
  std::int64_t shard = 1;
  std::string engine;
  /// Those of `--ops`.
  std::vector<std::string> ops;

  std::int64_t batches = 0;
  double seconds = 0;
  std::int64_t cases = 0;
  Tally tally;

  /// Streams with one key have the same cases.
  [[nodiscard]] auto key() const { return std::tie(seed, shards, shard, engine, ops); }
};

struct Subject {
  /// As `--target` names it.
  std::string target;
  std::string version;
  std::string torch_version;
  std::string device = "cpu";
};

struct Summary {
  Subject subject;
  /// By key.
  std::vector<Stream> streams;
  /// Worst first.
  std::vector<StoredFinding> findings;
  /// By file.
  std::vector<Witness> known;

  /// The sums, with the seed and engine of the last stream.
  [[nodiscard]] Stream total() const;
  /// Such as "3/4 of seed 7".
  [[nodiscard]] std::vector<std::string> missing_shards() const;
  [[nodiscard]] std::vector<StoredFinding> new_findings() const;
  [[nodiscard]] std::vector<Witness> known_as(Witness::Status status) const;
};

std::string_view dimfuzz_version();

}  // namespace dimfuzz

// What an output folder says of its runs, in `summary.json`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "explain/finding.hpp"
#include "targets/mode.hpp"

namespace dimfuzz {

inline constexpr int folder_format = 1;

struct StoredFinding : Finding {
  std::string id;
  std::filesystem::path file;
  /// When the case that led to it was run.
  double first_seen_seconds = 0;
  /// It was stored as new, and a later run into the folder had a known case for it.
  bool is_known = false;
  /// Why its file cannot be read, or "". It then has no case, and counts all the same.
  std::string loss;
};

struct Subject {
  /// As `--target` names it.
  std::string target;
  std::string version;
  std::string torch_version;
  std::string device = "cpu";
  /// These two are the worker's own words; see `Capabilities`.
  std::string library;
  std::string source_digest;
  /// That of a checkout's HEAD.
  std::string commit;
  bool has_uncommitted_edits = false;
  Mode mode;
};

/// For people: "returnn 1.20260105.192646", or "returnn@../mine at 0123456789" for a checkout.
std::string display_name(const Subject& subject);

/// A case of the `--known` folder, and how it fared on the target.
struct KnownCase {
  enum class Status {
    failing,
    fixed,
    skipped,
    /// It fails, but not as it was recorded.
    changed,
    /// It passes, but nothing shows that a bug was fixed.
    passing,
  };

  std::string file;
  std::string title;
  std::string link;
  std::string reason;
  Case program;
  Status status = Status::skipped;
  /// How it fails now. One that has changed has no needs.
  std::optional<Finding> finding;
  /// Why it counts as changed or passing.
  std::string note;
  /// Its file says how it fails and what it needs, so it did not have to be shrunk.
  bool is_recorded = false;
};

using Witness [[deprecated("use KnownCase")]] = KnownCase;

/// The cases of one seed and shard, as far as they were run.
struct Stream {
  enum class Ending {
    finished,
    /// By a signal, after which it wound up.
    interrupted,
    /// It still runs, or it was killed or broke down.
    none,
  };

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
  /// How often each finding with the status `old` came up, by signature.
  std::map<std::string, std::int64_t> old_failures;
  /// That of the last run.
  Ending ending = Ending::finished;
  /// How that run checked too little, in sentences.
  std::vector<std::string> gaps;

  /// Streams with one key have the same cases.
  [[nodiscard]] auto key() const { return std::tie(seed, shards, shard, engine, ops); }
};

/// Which of the lines that differ from the base were run by a checked step.
struct ChangeCoverage {
  std::set<SourceLine> run;
  std::set<SourceLine> not_run;
  /// Files that differ and have no lines to watch.
  std::vector<std::string> other_files;
  /// Why the run was not aimed at the change, or "" if it was.
  std::string unaimed;

  void mark_run(const std::set<SourceLine>& lines);
};

struct Summary {
  Subject subject;
  /// By key.
  std::vector<Stream> streams;
  /// Worst first.
  std::vector<StoredFinding> findings;
  /// By file.
  std::vector<KnownCase> known;
  /// Both only for runs with a base.
  std::optional<Subject> base;
  ChangeCoverage change;
  /// Folders that were to be merged, and whose runs had ended before they saved anything.
  std::set<std::string> empty_folders;

  /// The sums, with the seed and engine of the last stream.
  [[nodiscard]] Stream total() const;
  /// Such as "3/4 of seed 7".
  [[nodiscard]] std::vector<std::string> missing_shards() const;
  /// Those that no known case explains. With a base, only the regressions.
  [[nodiscard]] std::vector<StoredFinding> new_findings() const;
  [[nodiscard]] std::vector<StoredFinding> findings_with(BaseStatus status) const;
  /// There is a new finding, or a known case has changed: the exit status is 1.
  [[nodiscard]] bool is_red() const;
  /// Whether its failures have all that a record needs. Folders that name no library are from before records.
  [[nodiscard]] bool says_how_cases_fail() const { return !subject.library.empty(); }
  [[nodiscard]] std::vector<KnownCase> known_as(KnownCase::Status status) const;
};

std::string_view dimfuzz_version();

}  // namespace dimfuzz

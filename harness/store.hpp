// The output folder of a run: one case file for each signature, and `summary.json`.
#pragma once

#include <filesystem>
#include <map>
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
};

struct Summary {
  /// As `--target` names it.
  std::string target;
  Capabilities capabilities;
  std::string engine;
  std::uint64_t seed = 0;
  double seconds = 0;
  std::int64_t cases = 0;
  Tally tally;
};

/// Each file appears whole or not at all. Throws BadInput where it cannot write.
class Store {
 public:
  explicit Store(std::filesystem::path folder);

  /// Keeps the simplest case of each signature. Returns the finding if its signature is new, or else null.
  const StoredFinding* add(const Finding& finding, double seen_seconds);
  /// Silent faults first, and what a library may not promise last.
  [[nodiscard]] std::vector<StoredFinding> ranked() const;
  [[nodiscard]] std::size_t size() const { return by_signature_.size(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  void write(const Summary& summary) const;

 private:
  [[nodiscard]] std::string new_id(const std::string& signature) const;

  std::filesystem::path folder_;
  std::map<std::string, StoredFinding> by_signature_;
};

/// The text of a finding's case file, with its signature in a comment.
std::string print(const Finding& finding);

/// Throws BadInput.
void write_whole(const std::filesystem::path& file, std::string_view text);

}  // namespace dimfuzz

// The output folder of a run. It opens whole however the run ends: each file appears whole or not at all, and
// a case is written before the summary that lists it.
#pragma once

#include <cstdio>
#include <map>
#include <memory>

#include "store/summary_json.hpp"

namespace dimfuzz {

/// Throws BadInput where it cannot write.
class Store {
 public:
  /// Takes up what the folder holds. Throws BadInput if another store has it open.
  explicit Store(std::filesystem::path folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] const std::vector<StoredFinding>& ranked() const { return summary_.findings; }
  [[nodiscard]] std::size_t size() const { return summary_.findings.size(); }

  /// Throws BadInput if the folder has findings on another target, version, device or base.
  void set_subject(const Subject& subject, const std::optional<Subject>& base = std::nullopt);
  /// Lines that earlier runs into the folder have run stay so.
  void add_change(const ChangeCoverage& change);
  /// Replaces the stream of the same key.
  void set_stream(const Stream& stream);
  void set_known(std::vector<KnownCase> known);

  /// Keeps the simplest case of each signature and status, and saves unless that is `old`. Returns the
  /// finding if there was none like it, or else null. That is valid until the next change.
  const StoredFinding* add(const Finding& finding, double seen_seconds);
  /// Whether `add` would keep it.
  [[nodiscard]] bool would_take(const Finding& finding) const;
  /// Joins another output folder to this one, and saves. A stream that both have counts once.
  void merge(const std::filesystem::path& other);
  /// The same for the folder of a run that saved nothing. It counts as missing until it is merged in full.
  void note_empty(const std::filesystem::path& other);
  void save() const;

  void keep_unshrunk(const std::string& name, const Unshrunk& unshrunk) const;
  void forget_unshrunk(const std::string& name) const;

 private:
  /// Whether anything changed.
  bool place(const Finding& finding, double seen_seconds, const std::string& loss = "");
  [[nodiscard]] const StoredFinding* find(const Finding& like) const;
  [[nodiscard]] std::string new_id(const Finding& finding) const;
  void rank();

  std::filesystem::path folder_;
  /// Holds a lock, which ends with the process.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  Summary summary_;
};

/// Throws BadInput unless the run in `folder` is on the same library, version and device as ours.
void require_mergeable(const std::filesystem::path& folder, const Subject& theirs, const Subject& ours);
/// The same, and against the same base.
void require_mergeable(const std::filesystem::path& folder, const Summary& theirs, const Summary& ours);

/// The failures that runs into the folder saw and did not get to shrink, by name.
std::map<std::string, Unshrunk> unshrunk_in(const std::filesystem::path& folder);

/// The text of a finding's case file, with its signature in a comment.
std::string print(const Finding& finding);
/// A line that stays a comment of a case, whatever the text holds.
std::string comment(std::string text);
/// Such as "returnn 1.20260105.192646". It has no path of a checkout, which differs between machines.
std::string describe(const Subject& subject);
/// The comment that says where a case failed.
std::string seen_on(const Subject& subject);

/// Throws BadInput.
void write_whole(const std::filesystem::path& file, std::string_view text);

}  // namespace dimfuzz

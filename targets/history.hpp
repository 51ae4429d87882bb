// The versions of a target, for `bisect` and `--since`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dimfuzz {

struct Version {
  /// A release or a commit.
  std::string name;
  /// For people.
  std::string title;
  /// The number that a release of that moment has. They are padded, so they sort as text.
  std::string number;
};

/// RETURNN's own spelling of a release, such as 1.20261016.023644 for the 1.20261016.23644 of PyPI. Any other
/// text stays as it is.
std::string padded_release(const std::string& version);

/// RETURNN's releases, or the commits of a checkout that change its package.
class History {
 public:
  /// Takes `returnn`, `returnn@VERSION` or `returnn@PATH`. Throws BadInput for any other target.
  History(const std::string& target, const std::optional<std::filesystem::path>& python);

  /// Oldest first, with both ends. An end that is "" is that of the history. Throws BadInput or TargetError.
  [[nodiscard]] std::vector<Version> versions(const std::string& from, const std::string& to) const;
  /// The version as `--target` names it. A commit is unpacked into the cache, so the checkout is only read.
  [[nodiscard]] std::string target_for(const Version& version) const;
  [[nodiscard]] bool has_commits() const { return checkout_.has_value(); }

 private:
  [[nodiscard]] std::vector<std::string> command(std::vector<std::string> arguments) const;

  std::string python_;
  std::optional<std::string> checkout_;
  std::string last_release_;
};

/// For `returnn@PATH`, that git revision as `--target` names it. It is unpacked into the cache, so the
/// checkout is only read. Throws BadInput or TargetError.
std::string target_at(const std::string& target, const std::string& revision,
                      const std::optional<std::filesystem::path>& python);

/// The full hash of HEAD for a `returnn@PATH` whose package git tracks, and "" for any other target.
std::string commit_of(const std::string& target, const std::optional<std::filesystem::path>& python);
/// For a target that has a commit: whether its package differs from that. Throws TargetError.
bool has_uncommitted_edits(const std::string& target, const std::optional<std::filesystem::path>& python);

}  // namespace dimfuzz

// Names the lines of the library that a finding points to. docs/manual/findings.md describes the method.
#pragma once

#include <expected>
#include <mutex>

#include "locate/background.hpp"
#include "targets/change.hpp"

namespace dimfuzz {

/// Serves the workers of one target, also at the same time.
class Locator {
 public:
  /// Without groups, an exception is not run again for its `cause`.
  explicit Locator(bool is_for_groups = false) : is_for_groups_(is_for_groups) {}

  /// From now on, the changed lines are the first suspects for a failure that the base does not have. Returns
  /// them, or why they cannot be had.
  std::expected<Change, std::string> compare_sources(const Capabilities& target, const Capabilities& base,
                                                     const std::optional<std::filesystem::path>& python);

  /// Fills in the finding's `where` and `cause`. Leaves the target in any setup. If the worker breaks down,
  /// the finding keeps what it has so far.
  void locate(Finding& finding, Target& target);

 private:
  /// Returns the lines that the case ran, likeliest first.
  std::vector<Place> study_lines(Finding& finding, Target& target, bool is_silent);
  const Background& background_in(const std::string& setup, Target& target);

  bool is_for_groups_;
  std::string base_folder_;
  std::vector<ChangedLine> changed_;
  std::mutex mutex_;
  /// By setup.
  std::map<std::string, Background> backgrounds_;
};

/// The part that takes no run: the traceback of an exception, or the stack of a crash or a hang.
void locate_by_stack(Finding& finding, const Capabilities& target);

/// The folder that the files of `where` are relative to: the one above the library's outermost package.
std::filesystem::path import_root(const Capabilities& target);

}  // namespace dimfuzz

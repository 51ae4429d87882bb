// The text of `summary.json`. docs/manual/output-folder.md lists its keys.
#pragma once

#include "store/summary.hpp"

namespace dimfuzz {

std::string summary_text(const Summary& summary, const std::filesystem::path& folder);

/// With the case of each finding. Throws BadInput for a folder that is no output folder, or a newer one.
Summary read_summary(const std::filesystem::path& folder);

/// How a known case failed when it was accepted.
struct FailureRecord {
  Subject subject;
  Failure failure;
  /// Without one, the case is still to be shrunk for that and for its needs.
  std::optional<std::string> signature;
  std::vector<Need> needs;
  /// It was accepted from a run with a base, which is what lets it silence a regression.
  bool is_accepted_regression = false;
};

/// One line of JSON.
std::string print(const FailureRecord& record);
/// Throws BadInput.
FailureRecord read_record(const std::string& text);

/// A failure that was seen, as it is kept until it is shrunk.
struct Unshrunk {
  Case program;
  Failure failure;
  std::string setup;
  double seconds = 0;
};

/// A case file, whose first line is a comment with the rest.
std::string print(const Unshrunk& unshrunk);
Unshrunk read_unshrunk(const std::filesystem::path& file);

}  // namespace dimfuzz

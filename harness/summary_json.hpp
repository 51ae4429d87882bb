// The text of `summary.json`. docs/nightly.md lists its keys.
#pragma once

#include "harness/summary.hpp"

namespace dimfuzz {

std::string summary_text(const Summary& summary, const std::filesystem::path& folder);

/// With the case of each finding. Throws BadInput for a folder that is no output folder, or a newer one.
Summary read_summary(const std::filesystem::path& folder);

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

// Markdown, as GitHub reads it. Text from cases and errors goes only into code spans and blocks.
#pragma once

#include "harness/summary.hpp"

namespace dimfuzz {

/// For the summary of a CI job.
std::string markdown_summary(const Summary& summary, std::size_t unshrunk);

struct Snippet {
  std::string language;
  std::string code;
};

/// To file with the library. `test` is the finding's export, and `replay` the command for its case.
std::string bug_report(const Finding& finding, const Capabilities& target, const Snippet& test,
                       const std::string& replay);

}  // namespace dimfuzz

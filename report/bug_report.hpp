// A bug report in Markdown, to file with the library.
#pragma once

#include "explain/finding.hpp"
#include "report/markdown_quoting.hpp"

namespace dimfuzz {

struct BugReport {
  Finding finding;
  /// These three are the case's own comments. Each may be empty.
  std::string title;
  std::string reason;
  std::string link;
  /// Such as "returnn 1.20260105.192646".
  std::string library;
  std::string torch_version;
  /// The finding's export.
  Snippet test;
  /// The command for its case.
  std::string replay;
};

std::string to_markdown(const BugReport& report);

}  // namespace dimfuzz

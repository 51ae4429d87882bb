// A bug report in Markdown.
#pragma once

#include "harness/finding.hpp"
#include "report/markdown_quoting.hpp"

namespace dimfuzz {

/// To file with the library. `test` is the finding's export, and `replay` the command for its case.
std::string bug_report(const Finding& finding, const Capabilities& target, const Snippet& test,
                       const std::string& replay);

}  // namespace dimfuzz
